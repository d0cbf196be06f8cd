// The ABD register with several writers: ask a majority for the newest version, then store a version at a majority.

import { defineScenario, observer, reachable, safety } from 'statequake';
import { assign, enqueueActions, setup } from 'xstate';
import { planter } from './bug.ts';
import { byId, FAULTS, HORIZON, including, isMajority, keepContext, send } from './kit.ts';

const REPLICAS = ['r1', 'r2', 'r3'] as const;
const CLIENTS = ['c1', 'c2'] as const;

/** Versions are ordered by `stamp`: a counter, then the writer, then the writer's operation. */
interface Version {
  stamp: readonly number[];
  value: string;
}
type Message<Type> = { type: Type; from: string; op: number; version: Version };

const EMPTY: Version = { stamp: [0], value: '' };

function compare({ stamp: a }: Version, { stamp: b }: Version): number {
  return a[0] - b[0] || a[1] - b[1] || a[2] - b[2] || 0;
}

type Cell = { id: string; version: Version };

const replica = setup({
  types: { context: {} as Cell, input: {} as Cell, events: {} as Message<'QUERY' | 'STORE'> },
  guards: { isNewer: ({ context, event }) => compare(event.version, context.version) > 0 },
  actions: {
    store: assign({ version: ({ event }) => event.version }),
    reply: enqueueActions((args, type: 'VERSION' | 'STORED') =>
      send(args, args.event.from, { type, from: args.context.id, op: args.event.op, version: args.context.version }),
    ),
  },
}).createMachine({
  id: 'replica',
  context: ({ input }) => input,
  on: {
    QUERY: { actions: { type: 'reply', params: 'VERSION' } },
    STORE: [
      { guard: 'isNewer', actions: ['store', { type: 'reply', params: 'STORED' }] },
      { actions: { type: 'reply', params: 'STORED' } },
    ],
  },
});

type Session = { id: string; rank: number; op: number };

const client = setup({
  types: {
    context: {} as Session & { writing: boolean; heard: readonly string[]; version: Version },
    input: {} as Session,
    events: {} as Message<'VERSION' | 'STORED'>,
  },
  guards: {
    answersThisQuery: ({ context, event }) => event.op === context.op,
    answersThisStore: ({ context, event }) => event.op === context.op,
    hasQuorum: ({ context }) => isMajority(context.heard.length, REPLICAS.length),
    isWrite: ({ context }) => context.writing,
    mustWriteBack: () => true,
  },
  actions: {
    begin: assign({
      op: ({ context }) => context.op + 1,
      writing: () => Math.random() < 0.4,
      version: EMPTY,
      heard: [],
    }),
    resetCount: assign({ heard: [] }),
    count: assign({ heard: ({ context, event }) => including(context.heard, event.from) }),
    keepNewest: assign({
      version: ({ context, event }) => (compare(event.version, context.version) > 0 ? event.version : context.version),
    }),
    stamp: assign({
      version: ({ context: { id, rank, op, version } }) => ({
        stamp: [version.stamp[0] + 1, rank, op],
        value: `${id}.${op}`,
      }),
    }),
    ask: enqueueActions((args, type: 'QUERY' | 'STORE') => {
      const { id: from, op, version, heard } = args.context;
      send(
        args,
        REPLICAS.filter((id) => !heard.includes(id)),
        { type, from, op, version },
      );
    }),
  },
  delays: { thinking: () => 80 + Math.floor(Math.random() * 120) },
}).createMachine({
  id: 'client',
  context: ({ input }) => ({ ...input, writing: false, heard: [], version: EMPTY }),
  initial: 'starting',
  states: {
    starting: { after: { thinking: { target: 'querying', actions: 'begin' } } },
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
    returned: { after: { thinking: { target: 'querying', actions: 'begin' } } },
  },
});

type Cluster = Record<(typeof CLIENTS)[number], typeof client> & Record<(typeof REPLICAS)[number], typeof replica>;

/** The newest version that any operation has returned: now, and when each client's operation began. */
const returned = observer<{ newest: Version; began: Record<string, { op: number; after: Version }> }, Cluster>(
  () => ({ newest: EMPTY, began: {} }),
  (state, { step, nodes }) => {
    const id = CLIENTS.find((other) => other === step?.node);
    if (!id) return;
    const { op, version } = nodes[id].context;
    if (state.began[id]?.op !== op) state.began[id] = { op, after: state.newest };
    if (nodes[id].matches('returned') && compare(version, state.newest) > 0) state.newest = version;
  },
);

const plant = planter('abd', (name, parts: Partial<{ client: typeof client; replica: typeof replica }>) =>
  defineScenario({
    name,
    nodes: {
      ...byId(CLIENTS, (id, index) => ({
        machine: parts.client ?? client,
        input: { id, rank: index + 1, op: 0 },
        restart: keepContext<Session>,
      })),
      ...byId(REPLICAS, (id) => ({
        machine: parts.replica ?? replica,
        input: { id, version: EMPTY },
        restart: keepContext<Cell>,
      })),
    },
    faults: FAULTS,
    horizon: HORIZON,
    observers: [returned],
    properties: [
      safety(
        'a read is never older than what has been returned before it',
        ({ nodes, read }, id) => {
          const { context } = nodes[id];
          if (!nodes[id].matches('returned') || context.writing) return true;
          const { after } = read(returned).began[id];
          return compare(context.version, after) > 0 || context.version.value === after.value;
        },
        { each: CLIENTS },
      ),
      reachable('five writes return', (w) => w.read(returned).newest.stamp[0] >= 5),
    ],
  }),
);

export const abdBugs = [
  plant('no-write-back', { client: client.provide({ guards: { mustWriteBack: () => false } }) }, 2, [
    { kind: 'crash', node: 'c1', at: { enters: 'storing', nth: 1 }, sends: 1, downFor: 500 },
  ]),
  plant('counts-old-acks', { client: client.provide({ guards: { answersThisStore: () => true } }) }, 13, [
    { kind: 'delay', from: 'r2', to: 'c2', type: 'STORED', nth: 1, by: 130 },
    {
      kind: 'partition',
      nodes: ['c2'],
      others: ['r2', 'r3'],
      oneWay: 'out',
      at: { enters: 'storing', nth: 2 },
      for: 10,
    },
  ]),
  plant('stores-without-comparing', { replica: replica.provide({ guards: { isNewer: () => true } }) }, 1, []),
  plant(
    'stamp-reused-after-crash',
    {
      client: client.provide({
        actions: {
          stamp: assign({
            version: ({ context: { id, rank, op, version } }) => ({
              stamp: [version.stamp[0] + 1, rank],
              value: `${id}.${op}`,
            }),
          }),
        },
      }),
    },
    12,
    [{ kind: 'crash', node: 'c1', at: { enters: 'storing', nth: 1 }, sends: 1, downFor: 10 }],
  ),
];
