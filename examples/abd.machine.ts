// The ABD register with several writers, after "Sharing Memory Robustly in Message-Passing Systems".
//
// A client asks a majority of the replicas for the newest version that they have, and then stores a version at a
// majority. A write stores a newer one. A read stores the one that it found, so that no later read finds an older one.

import { broadcast, choose, reply } from 'statequake/net';
import { assign, emit, setup } from 'xstate';

export const REPLICAS = ['r1', 'r2', 'r3'] as const;

/** Versions are ordered by `stamp`: a counter, then the writer, then the writer's operation. */
export interface Version {
  stamp: readonly number[];
  value: string;
}
type Message<Type> = { type: Type; from: string; op: number; version: Version };

export const EMPTY: Version = { stamp: [0], value: '' };

export function compare({ stamp: a }: Version, { stamp: b }: Version): number {
  return a[0] - b[0] || a[1] - b[1] || a[2] - b[2] || 0;
}

export type Cell = { id: string; version: Version };

export const replica = setup({
  types: { context: {} as Cell, input: {} as Cell, events: {} as Message<'QUERY' | 'STORE'> },
  guards: { isNewer: ({ context, event }) => compare(event.version, context.version) > 0 },
  actions: {
    store: assign({ version: ({ event }) => event.version }),
    answer: reply(({ context, event }, type: 'VERSION' | 'STORED') => ({
      type,
      from: context.id,
      op: event.op,
      version: context.version,
    })),
  },
}).createMachine({
  id: 'replica',
  context: ({ input }) => input,
  on: {
    QUERY: { actions: { type: 'answer', params: 'VERSION' } },
    STORE: [
      { guard: 'isNewer', actions: ['store', { type: 'answer', params: 'STORED' }] },
      { actions: { type: 'answer', params: 'STORED' } },
    ],
  },
});

/** What a client keeps through a crash. `op` counts its operations, and `rank` sets its stamps apart from others'. */
export type Session = { id: string; rank: number; op: number };

export const client = setup({
  types: {
    context: {} as Session & { writing: boolean; heard: readonly string[]; version: Version },
    input: {} as Session,
    events: {} as Message<'VERSION' | 'STORED'>,
  },
  guards: {
    answersThisQuery: ({ context, event }) => event.op === context.op,
    answersThisStore: ({ context, event }) => event.op === context.op,
    hasQuorum: ({ context }) => context.heard.length > REPLICAS.length / 2,
    isWrite: ({ context }) => context.writing,
    mustWriteBack: () => true,
  },
  actions: {
    pick: assign({ writing: () => choose([false, true]) }),
    begin: assign({ op: ({ context }) => context.op + 1, version: EMPTY, heard: [] }),
    // For `linearizable`. A write's value is known from the start, and is the client's id and the operation's number.
    reportCall: emit(({ context: { id, op, writing } }) => ({
      type: 'operation.call',
      input: writing ? ['write', `${id}.${op}`] : ['read'],
    })),
    reportReturn: emit(({ context: { writing, version } }) => ({
      type: 'operation.return',
      output: writing ? undefined : version.value,
    })),
    resetCount: assign({ heard: [] }),
    count: assign({
      heard: ({ context: { heard }, event: { from } }) => (heard.includes(from) ? heard : [...heard, from]),
    }),
    keepNewest: assign({
      version: ({ context, event }) => (compare(event.version, context.version) > 0 ? event.version : context.version),
    }),
    stamp: assign({
      version: ({ context: { id, rank, op, version } }) => ({
        stamp: [version.stamp[0] + 1, rank, op],
        value: `${id}.${op}`,
      }),
    }),
    ask: broadcast(
      ({ context }) => REPLICAS.filter((id) => !context.heard.includes(id)),
      ({ context: { id: from, op, version } }, type: 'QUERY' | 'STORE') => ({ type, from, op, version }),
    ),
  },
  delays: { thinking: 20 },
}).createMachine({
  id: 'client',
  context: ({ input }) => ({ ...input, writing: false, heard: [], version: EMPTY }),
  initial: 'starting',
  states: {
    starting: { after: { thinking: { target: 'querying', actions: ['pick', 'begin', 'reportCall'] } } },
    querying: {
      entry: { type: 'ask', params: 'QUERY' },
      after: { 100: { target: 'querying', reenter: true } },
      always: { guard: 'hasQuorum', target: 'choosing', actions: 'resetCount' },
      on: { VERSION: { guard: 'answersThisQuery', actions: ['count', 'keepNewest'] } },
    },
    choosing: {
      always: [
        { guard: 'isWrite', target: 'storing', actions: 'stamp' },
        { guard: 'mustWriteBack', target: 'storing' },
        { target: 'returned' },
      ],
    },
    storing: {
      entry: { type: 'ask', params: 'STORE' },
      after: { 100: { target: 'storing', reenter: true } },
      always: { guard: 'hasQuorum', target: 'returned' },
      on: { STORED: { guard: 'answersThisStore', actions: 'count' } },
    },
    returned: {
      entry: 'reportReturn',
      after: { thinking: { target: 'querying', actions: ['pick', 'begin', 'reportCall'] } },
    },
  },
});
