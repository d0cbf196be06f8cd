import { observer, type Observer, type World } from '../../harness/index.ts';
import type { Ask, LeaseId } from '../../machines/lease/index.ts';
import { type Cluster, isAsk, isEvent } from './cluster.ts';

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

interface Promises {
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

function followAnswer(state: Promises, ask: Ask, { step, nodes }: World<Cluster>, now: number): void {
  const answer = step!.sent[0]?.event;
  if (answer === undefined) {
    const account = accountOf(state, ask.holder, ask.serial);
    account.seq = Math.max(account.seq, ask.seq);
    account.unsentEnd = now + nodes.grantor.context.policy.maxLease;
  } else if (answer.type === 'DENY') {
    state.deniedNew = ask.serial >= (state.accounts[ask.holder]?.length ?? 0);
    accountOf(state, ask.holder, ask.serial).denied = true;
  } else if (isEvent(answer, 'GRANT')) {
    const account = accountOf(state, ask.holder, answer.serial);
    // The same answer to a duplicate promises nothing new.
    if (answer.seq > account.seq) {
      account.seq = answer.seq;
      account.furthestEnd = Math.max(account.furthestEnd, now + answer.duration);
    }
  }
}

function followGrantor(state: Promises, world: World<Cluster>): void {
  const { localNow, context } = world.nodes.grantor;
  const now = Math.floor(localNow + 1e-7);
  const { event } = world.step!;
  state.deniedNew = false;
  if (isAsk(event)) followAnswer(state, event, world, now);
  else if (isEvent(event, 'CANCEL')) {
    const account = accountOf(state, event.holder, event.serial);
    account.cancelled = true;
    account.endedAt ??= now;
  }
  followStreams(state, context.streams, now);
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
