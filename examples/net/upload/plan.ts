// What the nodes of one upload agree on beforehand. The algorithm is A_DF, whose server can be replaced.

import { allocationTimeout, repeatAfter, roundFrom, type ServerConfig } from 'statequake/machines/upload';

export const BISTROS = ['b1', 'b2', 'b3'] as const;
/** Three pieces, of which any two give the file back. */
export const CODE = { d: 3, m: 2 };

export interface Plan {
  readonly peers: Readonly<Record<string, number | string>>;
  /** The file that the client uploads, and the folder in which the server keeps what it has. */
  readonly file: string;
  readonly folder: string;
  /** When the first round opens, by the clock. */
  readonly opensAt: number;
  /** The wait for one answer, which must cover the transfer of a piece. */
  readonly timeout: number;
}

export const plan = (): Plan => JSON.parse(process.env.PLAN!) as Plan;

/** The options that every node gives to `createNode`. A message may hold the whole file. */
export const network = () => ({ peers: plan().peers, secret: process.env.SECRET, maxBytes: 2 ** 28 });

export function timetable() {
  const { opensAt, timeout } = plan();
  const window = (CODE.d - CODE.m + 1) * allocationTimeout(CODE.d, timeout);
  const collection = (3 * CODE.d + 2) * timeout;
  const timing = { timeout, window, collection, lastCall: window + collection + 16 * repeatAfter(timeout) };
  const server: ServerConfig = {
    id: 'server',
    roster: ['client'],
    bistros: BISTROS,
    capacity: 1,
    code: CODE,
    stopRound: 3,
    opensAt,
    timing,
  };
  return { server, firstRound: roundFrom(1, opensAt, timing, false) };
}
