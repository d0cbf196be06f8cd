// The source of the slide "Staleness Formulation", whose updates are the process N_U. That it can settle is our addition.

import { assign, sendTo, setup } from 'xstate';
import { peer } from '../kit.ts';
import { type Beat, firstBeat, nextBeat, type Rhythm } from './intervals.ts';
import type { Pull, Snapshot } from './messages.ts';

export interface SourceConfig {
  readonly id: string;
  readonly updates: Rhythm;
  /** By its own clock: it changes no more from this time on. Default: it never stops. */
  readonly settlesAt?: number;
}

export interface SourceInput {
  readonly config: SourceConfig;
  /** What an earlier life of the source persisted. */
  readonly version?: number;
}

export interface SourceContext {
  readonly config: SourceConfig;
  readonly version: number;
  readonly next: Beat;
}

function timeLeft({ settlesAt }: SourceConfig): number {
  return settlesAt === undefined ? Infinity : Math.max(0, settlesAt - Date.now());
}

export function snapshotFor({ context, event }: { context: SourceContext; event: Pull }): Snapshot {
  return { type: 'SNAPSHOT', source: context.config.id, serial: event.serial, version: context.version };
}

/** Changes in its own rhythm, answers pulls, and never pushes. */
export const source = setup({
  types: { context: {} as SourceContext, events: {} as Pull, input: {} as SourceInput },
  guards: { hasSettled: ({ context }) => timeLeft(context.config) === 0 },
  actions: {
    update: assign(({ context: { config, version, next } }) => ({
      version: version + 1,
      next: nextBeat(config.updates, next),
    })),
    sendSnapshot: sendTo(({ system, event }) => peer(system, event.replica), snapshotFor),
  },
  delays: { untilUpdate: ({ context }) => Math.min(context.next.wait, timeLeft(context.config)) },
}).createMachine({
  id: 'source',
  context: ({ input: { config, version = 0 } }) => ({ config, version, next: firstBeat(config.updates) }),
  initial: 'changing',
  on: { PULL: { actions: 'sendSnapshot' } },
  states: {
    changing: {
      after: {
        untilUpdate: [
          { guard: 'hasSettled', target: 'settled' },
          { target: 'changing', reenter: true, actions: 'update' },
        ],
      },
    },
    settled: {},
  },
});
