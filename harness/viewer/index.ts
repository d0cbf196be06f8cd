// What the command uses of this folder.

export { type ShownRun } from './collect.ts';
export { openPage, writePage } from './write.ts';
