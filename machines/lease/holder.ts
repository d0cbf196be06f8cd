// The VoD client of §3 and §4. It counts a lease from its request, as §5 says. Its retries and its margin for drift are
// ours.

import { assertEvent, assign, sendTo, setup } from 'xstate';
import { peer } from '../kit.ts';
import type { Ask, Cancel, Grant, Refusal } from './messages.ts';

export interface HolderConfig {
  readonly id: string;
  readonly grantor: string;
  readonly ask: Ask['duration'];
  /** How long to wait for an answer. It must exceed a round trip. */
  readonly retry: number;
  /** How long to wait after a denial. */
  readonly backOff: number;
  /** The most by which any clock's rate is wrong. */
  readonly drift: number;
}

export interface HolderInput {
  readonly config: HolderConfig;
  /** The last serial that an earlier life of the holder used. */
  readonly serial?: number;
}

export interface HolderContext {
  readonly config: HolderConfig;
  readonly serial: number;
  /** The latest transmission, and when it was sent. */
  readonly seq: number;
  readonly sentAt: number;
  readonly renewAt: number;
  /** By the holder's clock: it believes in its lease until this time. */
  readonly trustUntil: number;
}

export type HolderEvent = { type: 'WATCH' } | { type: 'STOP' } | Grant | Refusal;

/**
 * When to renew a grant and how long to trust it, counted from `start`. The margin covers a slow holder against a
 * fast grantor, and the millisecond to which clocks are read.
 */
export function terms(start: number, duration: number, drift: number): Pick<HolderContext, 'renewAt' | 'trustUntil'> {
  return { renewAt: start + duration / 2, trustUntil: start + Math.floor((duration * (1 - drift)) / (1 + drift)) - 1 };
}

type Args = { context: HolderContext; event: HolderEvent };

function answersLatest({ context, event }: Args): boolean {
  return 'seq' in event && event.serial === context.serial && event.seq === context.seq;
}

/** The grantor began to count no earlier than the request was sent, so that is where the holder counts from. */
function termsOffered({ context, event }: Args): ReturnType<typeof terms> {
  assertEvent(event, 'GRANT');
  return terms(context.sentAt, event.duration, context.config.drift);
}

export const holder = setup({
  types: { context: {} as HolderContext, events: {} as HolderEvent, input: {} as HolderInput },
  guards: {
    answersLatest,
    isUsableGrant: (args) => answersLatest(args) && termsOffered(args).trustUntil > Date.now(),
  },
  actions: {
    takeNewSerial: assign(({ context }) => ({ serial: context.serial + 1, seq: 0 })),
    numberTransmission: assign(({ context }) => ({ seq: context.seq + 1, sentAt: Date.now() })),
    trustGrant: assign(termsOffered),
    ask: sendTo(
      ({ system, context }) => peer(system, context.config.grantor),
      ({ context: { config, serial, seq } }, type: Ask['type']): Ask => ({
        type,
        holder: config.id,
        serial,
        seq,
        duration: config.ask,
      }),
    ),
    cancel: sendTo(
      ({ system, context }) => peer(system, context.config.grantor),
      ({ context }): Cancel => ({ type: 'CANCEL', holder: context.config.id, serial: context.serial }),
    ),
  },
  delays: {
    retry: ({ context }) => context.config.retry,
    backOff: ({ context }) => context.config.backOff,
    untilRenewal: ({ context }) => context.renewAt - Date.now(),
    untilTrustEnds: ({ context }) => context.trustUntil - Date.now(),
  },
}).createMachine({
  id: 'holder',
  context: ({ input: { config, serial = 0 } }) => ({ config, serial, seq: 0, sentAt: 0, renewAt: 0, trustUntil: 0 }),
  initial: 'idle',
  states: {
    idle: { on: { WATCH: { target: 'watching', actions: 'takeNewSerial' } } },
    watching: {
      on: { STOP: { target: 'idle', actions: 'cancel' } },
      initial: 'requesting',
      states: {
        requesting: {
          entry: ['numberTransmission', { type: 'ask', params: 'REQUEST' }],
          after: { retry: { target: 'requesting', reenter: true } },
          on: {
            GRANT: { guard: 'isUsableGrant', target: 'holding', actions: 'trustGrant' },
            DENY: { guard: 'answersLatest', target: 'backingOff' },
          },
        },
        backingOff: { after: { backOff: { target: 'requesting', actions: 'takeNewSerial' } } },
        holding: {
          after: { untilTrustEnds: { target: 'requesting', actions: 'takeNewSerial' } },
          initial: 'resting',
          states: {
            resting: { after: { untilRenewal: 'renewing' } },
            renewing: {
              entry: ['numberTransmission', { type: 'ask', params: 'RENEW' }],
              after: { retry: { target: 'renewing', reenter: true } },
              on: {
                GRANT: {
                  guard: 'isUsableGrant',
                  target: '#holder.watching.holding',
                  reenter: true,
                  actions: 'trustGrant',
                },
                DENY: { guard: 'answersLatest', target: 'lapsing' },
              },
            },
            // A denied renewal leaves the lease as it was.
            lapsing: {},
          },
          // Only a grantor that has broken its promise says this of a lease that the holder still trusts.
          on: { UNKNOWN_LEASE: { guard: 'answersLatest', target: 'requesting', actions: 'takeNewSerial' } },
        },
      },
    },
  },
});
