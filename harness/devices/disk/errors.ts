// The errors of system calls, as Node makes them.

import { describeErrno } from '../../base/errno.ts';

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

export function systemError(code: string, syscall: string, path?: string, dest?: string): Error {
  const [errno, text] = describeErrno(code);
  const where = `${path === undefined ? '' : ` '${path}'`}${dest === undefined ? '' : ` -> '${dest}'`}`;
  return Object.assign(
    new Error(`${code}: ${text}, ${syscall}${where}`),
    { errno, code, syscall },
    path !== undefined && { path },
    dest !== undefined && { dest },
  );
}
