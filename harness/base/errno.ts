import { getSystemErrorMap } from 'node:util';

let known: Map<string, readonly [errno: number, text: string]> | undefined;

/** What Node says of a system call's failure, such as `ENOENT`. */
export function describeErrno(code: string): readonly [errno: number, text: string] {
  known ??= new Map([...getSystemErrorMap()].map(([errno, [name, text]]) => [name, [errno, text]]));
  return known.get(code) ?? known.get('UNKNOWN')!;
}

export const errnoOf = (code: string): number => describeErrno(code)[0];
