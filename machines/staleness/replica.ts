// The replica of the slide "Staleness Formulation", whose pulls are the process N_D, with several sources as on the slide
// "Aggregation". A download takes no time there, so the handling of late and lost answers is our addition.

import { and, assertEvent, assign, sendTo, setup } from 'xstate';
import { peer } from '../kit.ts';
import { type Beat, firstBeat, nextBeat, type Rhythm } from './intervals.ts';
import type { Pull, Read, Snapshot, Value } from './messages.ts';

export interface Feed {
  readonly source: string;
  readonly pulls: Rhythm;
}

export interface ReplicaConfig {
  readonly id: string;
  /** The sources that it pulls, each in a rhythm of its own. At least one. */
  readonly feeds: readonly Feed[];
}

export interface ReplicaInput {
  readonly config: ReplicaConfig;
  /** What an earlier life of the replica persisted. */
  readonly versions?: ReplicaContext['versions'];
  readonly serial?: number;
}

export interface ReplicaContext {
  readonly config: ReplicaConfig;
  /** Its copies, by source. It starts with version 0 of each. */
  readonly versions: Readonly<Partial<Record<string, number>>>;
  /** The number of its latest pull. */
  readonly serial: number;
  /** For each feed: the wait for its next pull, counted from the latest pull of any feed. Below 0, it is late. */
  readonly beats: readonly Beat[];
  /** The feed with the shortest wait. */
  readonly due: number;
}

export function versionOf({ versions }: Pick<ReplicaContext, 'versions'>, source: string): number {
  return versions[source] ?? 0;
}

/** A beat as a timer keeps it: none takes less than 1 ms. */
function timed(beat: Beat): Beat {
  return beat.wait < 1 ? { ...beat, wait: 1 } : beat;
}

function timetable(beats: readonly Beat[]): Pick<ReplicaContext, 'beats' | 'due'> {
  let due = 0;
  for (let feed = 1; feed < beats.length; feed++) if (beats[feed].wait < beats[due].wait) due = feed;
  return { beats, due };
}

/** Pulls by its timetable, whether or not earlier pulls were answered, and serves reads from what it has. */
export const replica = setup({
  types: { context: {} as ReplicaContext, events: {} as Snapshot | Read, input: {} as ReplicaInput },
  guards: {
    answersLatest: ({ context, event }) => event.serial === context.serial,
    /** Answers can overtake one another, so the last to arrive need not be the newest. */
    isNewer: ({ context, event }) => {
      assertEvent(event, 'SNAPSHOT');
      return event.version > versionOf(context, event.source);
    },
  },
  actions: {
    pull: sendTo(
      ({ system, context }) => peer(system, context.config.feeds[context.due].source),
      ({ context }): Pull => ({ type: 'PULL', replica: context.config.id, serial: context.serial + 1 }),
    ),
    planNextPull: assign(({ context: { config, serial, beats, due } }) => {
      const elapsed = timed(beats[due]).wait;
      const next = beats.map((beat, feed) =>
        feed === due ? timed(nextBeat(config.feeds[feed].pulls, beat)) : { ...beat, wait: beat.wait - elapsed },
      );
      return { serial: serial + 1, ...timetable(next) };
    }),
    store: assign(({ context, event }) => {
      assertEvent(event, 'SNAPSHOT');
      return { versions: { ...context.versions, [event.source]: event.version } };
    }),
    sendValue: sendTo(
      ({ system, event }) => {
        assertEvent(event, 'READ');
        return peer(system, event.consumer);
      },
      ({ context, event: { source, serial } }): Value => ({
        type: 'VALUE',
        replica: context.config.id,
        serial,
        version: versionOf(context, source),
      }),
    ),
  },
  delays: { untilPull: ({ context }) => context.beats[context.due].wait },
}).createMachine({
  id: 'replica',
  context: ({ input: { config, versions = {}, serial = 0 } }) => ({
    config,
    versions,
    serial,
    ...timetable(config.feeds.map(({ pulls }) => firstBeat(pulls))),
  }),
  initial: 'polling',
  states: {
    polling: {
      after: { untilPull: { target: '.downloading', reenter: true, actions: ['pull', 'planNextPull'] } },
      on: { READ: { actions: 'sendValue' }, SNAPSHOT: { guard: 'isNewer', actions: 'store' } },
      initial: 'resting',
      states: {
        resting: {},
        downloading: {
          on: {
            SNAPSHOT: [
              { guard: and(['answersLatest', 'isNewer']), target: 'resting', actions: 'store' },
              { guard: 'answersLatest', target: 'resting' },
            ],
          },
        },
      },
    },
  },
});
