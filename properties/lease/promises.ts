import { observer, type Observer, type World } from '../../harness/index.ts';
import type { Ask, Grant, LeaseId } from '../../machines/lease/index.ts';
import type { Cluster } from './cluster.ts';

/** What the messages about one lease have promised. Times are by the grantor's clock. */
export interface Account extends LeaseId {
  /** The latest transmission that was granted. */
  seq: number;
  /** The furthest end that any grant named. */
  furthestEnd: number;
  /** The furthest end that a grant could have named which a crash kept from leaving. */
  unsentEnd: number;
  cancelled: boolean;
  /** Whether the grantor has denied a request or a renewal of it. */
  denied: boolean;
  /** When the grantor first stopped streaming it, or handled its cancellation. */
  endedAt: number | undefined;
}

export interface Promises {
  /** By holder, then by serial. */
  readonly accounts: Record<string, Account[]>;
  /** Those of the grantor's streams, after its last step. */
  streaming: Account[];
  /** The grantor's own list, to notice when it changes. */
  streams?: readonly LeaseId[];
  /** The earliest time by which one of them has to be closed. */
  firstEnd: number;
  /** Those whose streams its last step closed. */
  closed: Account[];
  /** Whether its last step denied the first that it had heard of a holder's latest lease. */
  deniedNew: boolean;
}

function accountOf({ accounts }: Promises, holder: string, serial: number): Account {
  return ((accounts[holder] ??= [])[serial] ??= {
    holder,
    serial,
    seq: 0,
    furthestEnd: 0,
    unsentEnd: 0,
    cancelled: false,
    denied: false,
    endedAt: undefined,
  });
}

function followGrantor(state: Promises, { step, nodes }: World<Cluster>): void {
  const now = Math.floor(nodes.grantor.localNow + 1e-7);
  const { event, sent } = step!;
  state.deniedNew = false;
  if (sent[0]?.event.type === 'DENY') {
    const { holder, serial } = event as Ask;
    state.deniedNew = serial >= (state.accounts[holder]?.length ?? 0);
    accountOf(state, holder, serial).denied = true;
  } else if (event.type === 'CANCEL') {
    const account = accountOf(state, event.holder as string, event.serial as number);
    account.cancelled = true;
    account.endedAt ??= now;
  } else if (sent[0]?.event.type === 'GRANT') {
    const { serial, seq, duration } = sent[0].event as Grant;
    const account = accountOf(state, (event as Ask).holder, serial);
    // The same answer to a duplicate promises nothing new.
    if (seq > account.seq) {
      account.seq = seq;
      account.furthestEnd = Math.max(account.furthestEnd, now + duration);
    }
  } else if (sent.length === 0 && (event.type === 'REQUEST' || event.type === 'RENEW')) {
    const account = accountOf(state, event.holder as string, event.serial as number);
    account.seq = Math.max(account.seq, event.seq as number);
    account.unsentEnd = now + nodes.grantor.context.policy.maxLease;
  }
  followStreams(state, nodes.grantor.context.streams, now);
}

function followStreams(state: Promises, streams: readonly LeaseId[], now: number): void {
  if (state.closed.length > 0) state.closed = [];
  if (streams !== state.streams) {
    const streaming = streams.map(({ holder, serial }) => accountOf(state, holder, serial));
    state.closed = state.streaming.filter((account) => !streaming.includes(account));
    for (const account of state.closed) account.endedAt ??= now;
    Object.assign(state, { streams, streaming });
  }
  state.firstEnd = state.streaming.reduce(
    (first, { furthestEnd, unsentEnd }) => Math.min(first, Math.max(furthestEnd, unsentEnd)),
    Infinity,
  );
}

/** Keeps an account of each lease from the messages alone, so that the grantor is not judged by its own table. */
export const promises: Observer<Promises, Cluster> = observer<Promises, Cluster>(
  () => ({ accounts: {}, streaming: [], firstEnd: Infinity, closed: [], deniedNew: false }),
  (state, world) => {
    if (world.step?.node === 'grantor') followGrantor(state, world);
  },
);
