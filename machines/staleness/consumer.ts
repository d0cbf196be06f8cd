// The consumer of the slide "Staleness Cost", which reads at random times. It picks a source as on "Aggregation", and takes
// the freshest replica as on "Load-Balancing". Its timeout is our addition.

import { and, assign, enqueueActions, setup } from 'xstate';
import { peer } from '../kit.ts';
import { type Beat, firstBeat, nextBeat, type Rhythm } from './intervals.ts';
import type { Read, Value } from './messages.ts';

export interface ConsumerConfig {
  readonly id: string;
  readonly replicas: readonly string[];
  /** The sources that it reads, and the share of its reads that each gets. The shares sum to 1. */
  readonly queries: readonly { readonly source: string; readonly share: number }[];
  /** The pauses between reads. Exponential ones make it read at uniformly random times. */
  readonly reads: Rhythm;
  /** How long it waits for the replicas. */
  readonly patience: number;
}

export interface ConsumerInput {
  readonly config: ConsumerConfig;
  /** The last serial that an earlier life of the consumer used. */
  readonly serial?: number;
}

export interface ConsumerContext {
  readonly config: ConsumerConfig;
  readonly next: Beat;
  /** The latest read: its number, what it is for, who has answered, and the freshest answer. */
  readonly serial: number;
  readonly source: string;
  readonly answered: readonly string[];
  readonly version: number;
}

function chooseSource({ queries }: ConsumerConfig): string {
  let rest = Math.random();
  return (queries.find(({ share }) => (rest -= share) < 0) ?? queries[0]).source;
}

/** Reads a source at the freshest of its replicas. */
export const consumer = setup({
  types: { context: {} as ConsumerContext, events: {} as Value, input: {} as ConsumerInput },
  guards: {
    answersThisRead: ({ context, event }) => event.serial === context.serial,
    isFirstFromReplica: ({ context, event }) => !context.answered.includes(event.replica),
    allHaveAnswered: ({ context }) => context.answered.length === context.config.replicas.length,
  },
  actions: {
    beginRead: assign(({ context: { config, serial, next } }) => ({
      serial: serial + 1,
      source: chooseSource(config),
      answered: [],
      version: 0,
      next: nextBeat(config.reads, next),
    })),
    askReplicas: enqueueActions(({ context: { config, source, serial }, system, enqueue }) => {
      const read: Read = { type: 'READ', consumer: config.id, source, serial };
      for (const id of config.replicas) enqueue.sendTo(peer(system, id), read);
    }),
    keepFreshest: assign(({ context, event }) => ({
      answered: [...context.answered, event.replica],
      version: Math.max(context.version, event.version),
    })),
  },
  delays: {
    untilRead: ({ context }) => context.next.wait,
    patience: ({ context }) => context.config.patience,
  },
}).createMachine({
  id: 'consumer',
  context: ({ input: { config, serial = 0 } }) => ({
    config,
    next: firstBeat(config.reads),
    serial,
    source: config.queries[0].source,
    answered: [],
    version: 0,
  }),
  initial: 'between',
  states: {
    between: {
      after: { untilRead: 'reading' },
      initial: 'new',
      // After `timedOut` the result is the freshest of those that answered, if any did.
      states: { new: {}, served: {}, timedOut: {} },
    },
    reading: {
      entry: ['beginRead', 'askReplicas'],
      always: { guard: 'allHaveAnswered', target: 'between.served' },
      after: { patience: 'between.timedOut' },
      on: { VALUE: { guard: and(['answersThisRead', 'isFirstFromReplica']), actions: 'keepFreshest' } },
    },
  },
});
