// What the command uses of this folder.

export { wrapLine } from './columns.ts';
export { InputError, isInputError, messageOf, unknownName } from './errors.ts';
export { DEFAULT_OUT, readJson, readText, writeTexts } from './files.ts';
export { count, printable } from './text.ts';
export { OWN_CODE, ownModule, requireXState5 } from './packages.ts';
export { markUnfinished } from './unfinished.ts';
