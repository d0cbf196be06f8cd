// What the sender signals (§3.1 and §3.2), and the requests and responses of §2. The paper gives a format only for the
// back-off mode. The others are ours, as is `BUSY`.

import type { BackOffMode } from './modes.ts';

/** Describes a delivery before it starts. */
export interface Announce {
  readonly type: 'ANNOUNCE';
  /** One for each subscription tier. */
  readonly modes: readonly BackOffMode[];
  readonly servers: readonly string[];
  /** How many blocks the file has. */
  readonly size: number;
  /** When the delivery will end, for a client that misses `END`. */
  readonly endsAt: number;
}

/** A burst of consecutive blocks, from the index `first`. A block that was lost on the way is null. */
export interface Data {
  readonly type: 'DATA';
  readonly first: number;
  readonly blocks: readonly (string | null)[];
}

export type Broadcast = Announce | Data | { readonly type: 'END' };

/** `attempt` numbers a client's requests, and comes back in the answer. */
export interface RepairRequest {
  readonly type: 'REPAIR_REQUEST';
  readonly client: string;
  readonly attempt: number;
  readonly missing: readonly number[];
}

/** All of the blocks that were asked for, or the first of them. */
export interface RepairResponse {
  readonly type: 'REPAIR_RESPONSE';
  readonly attempt: number;
  readonly blocks: readonly { readonly index: number; readonly data: string }[];
}

export interface Busy {
  readonly type: 'BUSY';
  readonly attempt: number;
  readonly retryAfter: number;
}

export type RepairMessage = RepairRequest | RepairResponse | Busy;
