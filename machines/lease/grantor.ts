// The VoD server of §3 and §4, which shortens its leases under load as §6 suggests. Its limit on a holder's turn, its
// memory across a restart and its handling of duplicates are ours.

import { assertEvent, assign, sendTo, setup } from 'xstate';
import { peer } from '../kit.ts';
import { type Ask, type Cancel, type Grant, isSameLease, type Refusal } from './messages.ts';
import {
  end,
  type ExpiryRule,
  grant,
  hasRoom,
  liveLease,
  nextExpiry,
  type Policy,
  type Records,
  spend,
  type Table,
  type Term,
  usedKbps,
} from './table.ts';

export interface GrantorInput {
  readonly policy: Policy;
  /** What an earlier life of the grantor persisted. */
  readonly records?: Records;
}

type GrantorEvent = Ask | Cancel;
type Args = { context: Table; event: GrantorEvent };

const ASKS: Ask['type'][] = ['REQUEST', 'RENEW'];

function granting(rule: ExpiryRule): (args: Args, term: Term) => Partial<Table> {
  return ({ context, event }, term) => {
    assertEvent(event, ASKS);
    return grant(context, event, term, Date.now(), rule);
  };
}

const leaseAskedFor = ({ context, event }: Args): ReturnType<typeof liveLease> => liveLease(context, event, Date.now());

const chart = setup({
  types: { context: {} as Table, events: {} as GrantorEvent, input: {} as GrantorInput },
  guards: {
    hasExpiredLeases: ({ context }) => nextExpiry(context) <= Date.now(),
    hasNoLeases: ({ context }) => context.leases.length === 0,
    isFull: ({ context }) => !hasRoom(context),
    isLoaded: ({ context }) => usedKbps(context) >= context.policy.loadedAt * context.policy.capacityKbps,
    isLive: (args) => leaseAskedFor(args) !== undefined,
    /** A duplicate, or a transmission that a later one has overtaken. */
    isAnswered: ({ context, event }) => {
      assertEvent(event, ASKS);
      return (liveLease(context, event, Date.now())?.seq ?? 0) >= event.seq;
    },
    hasHadItsTurn: (args) => Date.now() - (leaseAskedFor(args)?.openedAt ?? Infinity) >= args.context.policy.turn,
    isSpent: ({ context, event }) => context.spent[event.holder] >= event.serial,
    asksTooLittle: ({ context, event }) => {
      assertEvent(event, 'REQUEST');
      return event.duration !== 'any' && event.duration < context.policy.minLease;
    },
  },
  actions: {
    /** A renewal never brings the end forward: the holder may not hear of it, and still trusts the earlier grant. */
    grant: assign(granting(Math.max)),
    spendSerial: assign(({ context, event }) => spend(context, event)),
    endCancelledLease: assign(({ context, event }) => end(context, (lease) => isSameLease(lease, event))),
    endExpiredLeases: assign(({ context }) => end(context, (lease) => lease.expiresAt <= Date.now())),
    sendGrant: sendTo(
      ({ system, event }) => peer(system, event.holder),
      (args): Grant => {
        const { serial, seq, duration } = leaseAskedFor(args)!;
        return { type: 'GRANT', serial, seq, duration };
      },
    ),
    refuse: sendTo(
      ({ system, event }) => peer(system, event.holder),
      ({ event }, type: Refusal['type']): Refusal => {
        assertEvent(event, ASKS);
        return { type, serial: event.serial, seq: event.seq };
      },
    ),
  },
  delays: { untilNextExpiry: ({ context }) => nextExpiry(context) - Date.now() },
});

const answerAgain = { guard: 'isAnswered', actions: 'sendGrant' } as const;
const deny = { actions: ['spendSerial', { type: 'refuse', params: 'DENY' }] } as const;
const unknown = { actions: { type: 'refuse', params: 'UNKNOWN_LEASE' } } as const;
const usual = { target: '#grantor.reviewing', actions: [{ type: 'grant', params: 'usual' }, 'sendGrant'] } as const;
const short = { target: '#grantor.reviewing', actions: [{ type: 'grant', params: 'short' }, 'sendGrant'] } as const;

/** A `REQUEST` for a live lease is a retry whose first grant went astray, and is treated like a renewal. */
export const grantor = chart.createMachine({
  id: 'grantor',
  context: ({ input: { policy, records = { leases: [], spent: {} } } }) => ({
    policy,
    ...records,
    streams: records.leases.map(({ holder, serial }) => ({ holder, serial })),
  }),
  initial: 'reviewing',
  on: {
    CANCEL: { target: '.reviewing', actions: ['endCancelledLease', 'spendSerial'] },
    RENEW: unknown,
  },
  states: {
    reviewing: {
      always: [
        { guard: 'hasExpiredLeases', actions: 'endExpiredLeases' },
        { guard: 'hasNoLeases', target: 'idle' },
        { guard: 'isFull', target: 'streaming.full' },
        { guard: 'isLoaded', target: 'streaming.loaded' },
        { target: 'streaming.light' },
      ],
    },
    idle: {
      on: { REQUEST: [{ guard: 'isSpent', ...deny }, { guard: 'asksTooLittle', ...deny }, usual] },
    },
    streaming: {
      after: { untilNextExpiry: 'reviewing' },
      initial: 'light',
      states: {
        light: {
          on: {
            REQUEST: [
              answerAgain,
              { guard: 'isLive', ...usual },
              { guard: 'isSpent', ...deny },
              { guard: 'asksTooLittle', ...deny },
              usual,
            ],
            RENEW: [answerAgain, { guard: 'isLive', ...usual }],
          },
        },
        loaded: {
          on: {
            REQUEST: [
              answerAgain,
              { guard: 'isLive', ...short },
              { guard: 'isSpent', ...deny },
              { guard: 'asksTooLittle', ...deny },
              short,
            ],
            RENEW: [answerAgain, { guard: 'isLive', ...short }],
          },
        },
        full: {
          on: {
            REQUEST: [answerAgain, { guard: 'isLive', ...short }, deny],
            RENEW: [answerAgain, { guard: 'hasHadItsTurn', ...deny }, { guard: 'isLive', ...short }],
          },
        },
      },
    },
  },
});

/** The literal reading of the paper's `TE = TG + LG`: a renewal sets the end, even to sooner than was promised. */
export const publishedGrantor: typeof grantor = grantor.provide({
  actions: { grant: assign(granting((_promised, offered) => offered)) },
});
