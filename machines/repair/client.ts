// The client: it backs off by the rule of §3.1 and §4, case 1, in the mode of its tier (§4, case 3), and picks a server
// at random (§3.2). Time-outs, fail-over and the answer to `BUSY` are our own repairs.

import { assertEvent, assign, sendTo, setup } from 'xstate';
import { LONGEST_TIMER, peer } from '../kit.ts';
import { addressed } from './channel.ts';
import { type Copy, emptyCopy, gapsOf, withBurst, withRepair } from './copy.ts';
import type { Announce, Broadcast, Busy, RepairResponse } from './messages.ts';
import { type BackOffMode, mostFastLosses } from './modes.ts';

export interface ClientInput {
  readonly id: string;
  /** The index of its mode in the announcement. */
  readonly tier: number;
  /** How long past the announced end it waits for `END`. */
  readonly grace: number;
  /** How long it waits for an answer in its first round. It must exceed the longest repair plus a round trip. */
  readonly timeout: number;
  /** How many times it goes through the list of servers before it gives up. */
  readonly rounds: number;
  /** The shared channel that carries its requests, if any. */
  readonly uplink?: string;
}

export interface ClientContext extends Copy {
  readonly config: ClientInput;
  readonly announced: Announce | null;
  /** The server that it is using, and those that it has not ruled out in this round. */
  readonly server: string;
  readonly candidates: readonly string[];
  readonly round: number;
  readonly attempt: number;
}

export type ClientEvent = Broadcast | RepairResponse | Busy;

const SECOND = 1000;

function modeOf({ announced, config }: ClientContext): BackOffMode {
  return announced!.modes[config.tier];
}

const chart = setup({
  types: { context: {} as ClientContext, events: {} as ClientEvent, input: {} as ClientInput },
  guards: {
    offersTierAndServers: ({ context, event }) => {
      assertEvent(event, 'ANNOUNCE');
      return event.modes[context.config.tier] !== undefined && event.servers.length > 0;
    },
    isComplete: ({ context }) => context.missing === 0,
    /** An error rate of exactly W is fast, as the paper's sizing assumes. */
    hasFewLosses: ({ context }) => context.missing <= mostFastLosses(modeOf(context), context.blocks.length),
    answersLatest: ({ context, event }) => {
      assertEvent(event, ['REPAIR_RESPONSE', 'BUSY']);
      return event.attempt === context.attempt;
    },
    failsOver: () => true,
    hasCandidates: ({ context }) => context.candidates.length > 0,
    hasRoundsLeft: ({ context }) => context.round < context.config.rounds,
  },
  actions: {
    tuneIn: assign(({ event }) => {
      assertEvent(event, 'ANNOUNCE');
      return { announced: event, ...emptyCopy(event.size) };
    }),
    storeBurst: assign(({ context, event }) => {
      assertEvent(event, 'DATA');
      return withBurst(context, event);
    }),
    storeRepair: assign(({ context, event }) => {
      assertEvent(event, 'REPAIR_RESPONSE');
      return withRepair(context, event);
    }),
    startRound: assign(({ context }) => ({ round: context.round + 1, candidates: context.announced!.servers })),
    pickServer: assign(({ context: { candidates } }) => ({
      server: candidates[Math.floor(Math.random() * candidates.length)],
    })),
    ruleOutServer: assign(({ context }) => ({ candidates: context.candidates.filter((id) => id !== context.server) })),
    numberAttempt: assign(({ context }) => ({ attempt: context.attempt + 1 })),
    ask: sendTo(
      ({ system, context }) => peer(system, context.config.uplink ?? context.server),
      ({ context }) => {
        const { config, server, attempt } = context;
        const request = { type: 'REPAIR_REQUEST', client: config.id, attempt, missing: gapsOf(context) } as const;
        return addressed(request, server, config.uplink);
      },
    ),
  },
  delays: {
    untilAnnouncedEnd: ({ context }) => Math.max(0, context.announced!.endsAt + context.config.grace - Date.now()),
    fastBackOff: ({ context }) => Math.random() * modeOf(context).fastWindow * SECOND,
    slowBackOff: ({ context }) => (modeOf(context).slowOffset + Math.random() * modeOf(context).slowWindow) * SECOND,
    /** Silence may mean congestion, which each further request makes worse. So the wait doubles with each round. */
    timeout: ({ context: { config, round } }) => Math.min(config.timeout * 2 ** (round - 1), LONGEST_TIMER),
    retryAfter: ({ event }) => {
      assertEvent(event, 'BUSY');
      return event.retryAfter;
    },
  },
});

const whole = { guard: 'isComplete', target: '#client.complete' } as const;
const firstRequest = { target: '#client.incomplete.asking', actions: ['startRound', 'pickServer'] } as const;

/** Follows one delivery. A later announcement is for the next delivery, and changes nothing here. */
export const client = chart.createMachine({
  id: 'client',
  context: ({ input: config }) => ({
    config,
    announced: null,
    blocks: [],
    missing: 0,
    server: '',
    candidates: [],
    round: 0,
    attempt: 0,
  }),
  initial: 'unannounced',
  states: {
    unannounced: {
      on: {
        ANNOUNCE: [{ guard: 'offersTierAndServers', target: 'receiving', actions: 'tuneIn' }, { target: 'rejected' }],
      },
    },
    receiving: {
      on: { DATA: { actions: 'storeBurst' }, END: 'assessing' },
      after: { untilAnnouncedEnd: 'assessing' },
    },
    assessing: {
      always: [
        whole,
        { guard: 'hasFewLosses', target: 'incomplete.backingOff.fast' },
        { target: 'incomplete.backingOff.slow' },
      ],
    },
    incomplete: {
      // Blocks are welcome however late they come.
      on: { DATA: { actions: 'storeBurst' }, REPAIR_RESPONSE: { actions: 'storeRepair' } },
      always: whole,
      initial: 'backingOff',
      states: {
        backingOff: {
          initial: 'fast',
          states: {
            fast: { after: { fastBackOff: firstRequest } },
            slow: { after: { slowBackOff: firstRequest } },
          },
        },
        asking: {
          entry: ['numberAttempt', 'ask'],
          on: {
            REPAIR_RESPONSE: { guard: 'answersLatest', target: 'answered', actions: 'storeRepair' },
            BUSY: { guard: 'answersLatest', target: 'deferred' },
          },
          after: { timeout: { guard: 'failsOver', target: 'failingOver', actions: 'ruleOutServer' } },
        },
        answered: { always: [whole, { target: 'asking' }] },
        deferred: { after: { retryAfter: 'asking' } },
        failingOver: {
          always: [
            { guard: 'hasCandidates', target: 'asking', actions: 'pickServer' },
            { guard: 'hasRoundsLeft', target: 'asking', actions: ['startRound', 'pickServer'] },
            { target: '#client.failed' },
          ],
        },
      },
    },
    complete: { type: 'final' },
    failed: { type: 'final' },
    rejected: { type: 'final' },
  },
});

/** The paper's client: it has no time-out and no second choice of server. */
export const publishedClient: typeof client = client.provide({ guards: { failsOver: () => false } });
