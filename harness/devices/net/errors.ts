import { constants } from 'node:os';
import type { Host } from '../../model/host.ts';

type Code = keyof typeof constants.errno;

export const errnoOf = (code: Code): number => -constants.errno[code];

export function refuseRealNetwork(host: Host): never {
  host.touchedRealWorld('network I/O');
  throw new Error('A run never reaches a real network.');
}

/** An error as Node makes it for a system call. */
export function socketError(syscall: string, code: Code, at?: { address: string; port?: number }): Error {
  const where = at ? ` ${at.address}${at.port ? `:${at.port}` : ''}` : '';
  return Object.assign(new Error(`${syscall} ${code}${where}`), { errno: errnoOf(code), code, syscall, ...at });
}
