// What the command uses of this folder.

export { InputError, isInputError, messageOf, unknownName } from './errors.ts';
export { readJson, readText, writeText } from './files.ts';
export { count, printable } from './text.ts';
