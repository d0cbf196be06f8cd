import { errnoOf } from '../../base/errno.ts';

/** An error as Node makes it for a system call. */
export function socketError(syscall: string, code: string, at?: { address: string; port?: number }): Error {
  const where = at ? ` ${at.address}${at.port ? `:${at.port}` : ''}` : '';
  return Object.assign(new Error(`${syscall} ${code}${where}`), { errno: errnoOf(code), code, syscall, ...at });
}
