import { createHash } from 'node:crypto';
import { constant, InputError } from '../../harness/index.ts';
import {
  type BackOffMode,
  type bearer,
  type channel,
  type client,
  type ClientInput,
  parseModes,
  type RepairTimes,
  type sender,
  type server,
} from '../../machines/repair/index.ts';

export type ClientId = `c${number}`;
export type ServerId = `s${number}`;
export type Cluster = {
  sender: typeof sender;
  bearer: typeof bearer;
  uplink?: typeof channel;
  downlink?: typeof channel;
  [id: ClientId]: typeof client;
  [id: ServerId]: typeof server;
};

/** The machines of one version of the protocol. */
export interface Version {
  readonly client?: typeof client;
  readonly server?: typeof server;
  readonly channel?: typeof channel;
}

/** How many milliseconds each shared channel takes to carry a request or a block. With 0, there is no such channel. */
export interface Channels {
  readonly uplink: number;
  readonly downlink: number;
}

/** One delivery, its audience and its servers. Times are in milliseconds, except in `modes`. */
export interface Setting extends Pick<ClientInput, 'timeout' | 'rounds'>, Channels {
  readonly clients: readonly { readonly id: ClientId; readonly tier: number; readonly loses: number }[];
  readonly servers: readonly ServerId[];
  readonly modes: readonly BackOffMode[];
  readonly times: RepairTimes;
  /** The load that no server may exceed. Without it there is no limit. */
  readonly capacity?: number;
  /** The load that the servers may not exceed on average, while the windows are open. */
  readonly meanLoad?: number;
  readonly burst: number;
  readonly responseBlocks: number;
  readonly latency: readonly [min: number, max: number];
}

export const SECOND = 1000;
/** Between two broadcast messages, and how long past the announced end a client waits for `END`. */
export const INTERVAL = SECOND;
/** Allows for rounding in sums of times, which stays far below it until `MAX_WAIT`. */
export const HAIR = 1e-3;
export const MAX_WAIT = 1e8 * SECOND;
export const MAX_CLIENTS = 200_000;
export const MAX_SERVERS = 10_000;

/** A hundred blocks, so that each is 1% of the file. No two are alike. */
export const FILE: readonly string[] = constant(
  Array.from({ length: 100 }, (_, index) => createHash('sha256').update(`${index}`).digest('hex').slice(0, 8)),
);

/** The paper's 10 s for a client that lost up to 1%, and 20 s for the others. */
export const PAPER_TIMES: RepairTimes = { fewBlocks: 1, short: 10 * SECOND, long: 20 * SECOND };

/** The paper's three tiers, as it writes them. */
export const TIERS = `backoff-mode:(1, 20, 30, 20) //Bronze
backoff-mode:(1, 10, 20, 10) // Silver
backoff-mode:(1, 5, 20, 5) // Gold`;

/** `fast` clients that lose 1% of the file, then `slow` ones that lose 2 to 10%. They take the tiers in turn. */
export function twoClasses(fast: number, slow: number, tiers = 1): Setting['clients'] {
  return Array.from({ length: fast + slow }, (_, index) => ({
    id: `c${index + 1}` as const,
    tier: index % tiers,
    loses: index < fast ? 1 : 2 + (index % 9),
  }));
}

/** Parses `backoff-mode` lines that a user gave as `source`. */
export function readModes(source: string, text: string): BackOffMode[] {
  try {
    return parseModes(text);
  } catch (error) {
    throw error instanceof SyntaxError ? new InputError(`${source}: ${error.message}`) : error;
  }
}

/** The latest time at which a window closes, from the end of delivery. */
export function lastStart(modes: readonly BackOffMode[]): number {
  return SECOND * Math.max(...modes.map((mode) => Math.max(mode.fastWindow, mode.slowOffset + mode.slowWindow)));
}
