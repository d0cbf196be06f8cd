// The errors of system calls, as Node makes them.

import { getSystemErrorMap } from 'node:util';

/** What the disk throws. It has no stack, since the error that node code gets is made later. */
interface Failure {
  readonly failedWith: string;
}

export function fail(code: string): never {
  throw { failedWith: code } satisfies Failure;
}

/** The code of a failure. Anything else is thrown on. */
export function codeOf(thrown: unknown): string {
  const code = (thrown as Partial<Failure> | undefined)?.failedWith;
  if (code === undefined) throw thrown;
  return code;
}

let known: Map<string, readonly [errno: number, text: string]> | undefined;

function entryOf(code: string): readonly [errno: number, text: string] {
  known ??= new Map([...getSystemErrorMap()].map(([errno, [name, text]]) => [name, [errno, text]]));
  return known.get(code) ?? known.get('UNKNOWN')!;
}

export const errnoOf = (code: string): number => entryOf(code)[0];

export function systemError(code: string, syscall: string, path?: string, dest?: string): Error {
  const [errno, text] = entryOf(code);
  const where = `${path === undefined ? '' : ` '${path}'`}${dest === undefined ? '' : ` -> '${dest}'`}`;
  return Object.assign(
    new Error(`${code}: ${text}, ${syscall}${where}`),
    { errno, code, syscall },
    path !== undefined && { path },
    dest !== undefined && { dest },
  );
}
