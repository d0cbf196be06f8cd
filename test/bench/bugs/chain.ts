// Chain replication of a log. A master drops servers that go silent.

import { broadcast, defineScenario, reachable, safety, sendToNode } from 'statequake';
import { and, assign, enqueueActions, setup } from 'xstate';
import { planter } from './bug.ts';
import { clientOf, type NewView, newerView, type Put, type Session } from './client.ts';
import { byId, FAULTS, HORIZON, keepContext, without } from './kit.ts';

const SERVERS = ['s1', 's2', 's3'] as const;

type View = { number: number; chain: readonly string[] };
type Update = { type: 'UPDATE'; from: string; index: number; op: number };
type Stable = { type: 'STABLE'; length: number };

const FIRST: View = { number: 1, chain: SERVERS };

type Roster = { view: View; heardAt: Record<string, number> };

const silent = ({ view, heardAt }: Roster) => view.chain.find((id) => Date.now() - heardAt[id] > 250);

const master = setup({
  types: {
    context: {} as Roster,
    input: {} as { view: View },
    events: {} as { type: 'ALIVE'; from: string },
  },
  guards: { canDropServer: ({ context }) => context.view.chain.length > 1 && silent(context) !== undefined },
  actions: {
    dropServer: assign({
      view: ({ context }) => ({
        number: context.view.number + 1,
        chain: without(context.view.chain, silent(context)!),
      }),
    }),
    hear: assign({ heardAt: ({ context, event }) => ({ ...context.heardAt, [event.from]: Date.now() }) }),
    publish: broadcast([...SERVERS, 'client'], ({ context }) => ({ type: 'VIEW', view: context.view })),
  },
}).createMachine({
  id: 'master',
  context: ({ input: { view } }) => ({ view, heardAt: byId(view.chain, () => Date.now()) }),
  initial: 'watching',
  states: {
    watching: {
      entry: 'publish',
      after: {
        100: [
          { guard: 'canDropServer', target: 'watching', reenter: true, actions: 'dropServer' },
          { target: 'watching', reenter: true },
        ],
      },
      on: { ALIVE: { actions: 'hear' } },
    },
  },
});

interface Replica {
  id: string;
  view: View;
  log: readonly number[];
  /** How much of the log the tail is known to have. */
  stable: number;
  /** The client's latest operation that this server has applied. */
  latest: number;
}

const neighbour = ({ id, view: { chain } }: Replica, offset: number) =>
  chain[chain.indexOf(id) + offset] as string | undefined;

const server = setup({
  types: { context: {} as Replica, input: {} as Replica, events: {} as NewView<View> | Put | Update | Stable },
  guards: {
    isDropped: ({ context }) => !context.view.chain.includes(context.id),
    isNewAtHead: ({ context, event }) => context.view.chain[0] === context.id && (event as Put).op > context.latest,
    isFinished: ({ context, event }) => context.log.slice(0, context.stable).includes((event as Put).op),
    isFromPredecessor: ({ context, event }) => (event as Update).from === neighbour(context, -1),
    isNext: ({ context, event }) => (event as Update).index === context.log.length,
    isUnsettledTail: ({ context }) => !neighbour(context, 1) && context.stable < context.log.length,
  },
  actions: {
    adoptView: assign({ view: newerView }),
    reportAlive: sendToNode('master', ({ context }) => ({ type: 'ALIVE', from: context.id })),
    append: assign({ log: ({ context, event }) => [...context.log, (event as Put).op] }),
    notePut: assign({ latest: ({ event }) => (event as Put).op }),
    noteUpdate: assign({ latest: ({ event }) => (event as Update).op }),
    forward: enqueueActions((args) => {
      const { id: from, log, stable } = args.context;
      const successor = neighbour(args.context, 1);
      for (let index = stable; successor && index < log.length; index++) {
        args.enqueue(sendToNode(successor, { type: 'UPDATE', from, index, op: log[index] }));
      }
    }),
    settle: assign({ stable: ({ context }) => context.log.length }),
    noteStable: assign({ stable: ({ context, event }) => Math.max(context.stable, (event as Stable).length) }),
    acknowledge: enqueueActions((args) => {
      const { log, stable } = args.context;
      const predecessor = neighbour(args.context, -1);
      if (predecessor) args.enqueue(sendToNode(predecessor, { type: 'STABLE', length: stable }));
      else args.enqueue(sendToNode('client', { type: 'DONE', op: log[stable - 1] }));
    }),
    confirm: sendToNode('client', ({ event }) => ({ type: 'DONE', op: (event as Put).op })),
  },
}).createMachine({
  id: 'server',
  context: ({ input }) => input,
  initial: 'serving',
  states: {
    serving: {
      always: [
        { guard: 'isDropped', target: 'dropped' },
        { guard: 'isUnsettledTail', actions: ['settle', 'acknowledge'] },
      ],
      on: {
        VIEW: { actions: ['adoptView', 'reportAlive', 'forward'] },
        PUT: [
          { guard: 'isNewAtHead', actions: ['append', 'notePut', 'forward'] },
          { guard: 'isFinished', actions: 'confirm' },
        ],
        UPDATE: [
          { guard: and(['isFromPredecessor', 'isNext']), actions: ['append', 'noteUpdate', 'forward'] },
          { guard: 'isFromPredecessor', actions: 'acknowledge' },
        ],
        STABLE: { actions: ['noteStable', 'acknowledge'] },
      },
    },
    dropped: {},
  },
});

const client = clientOf<View>(({ chain }) => chain[0]);

const plant = planter('chain', (name, parts: Partial<{ server: typeof server }>) =>
  defineScenario({
    name,
    nodes: {
      master: { machine: master, input: { view: FIRST }, restart: keepContext<{ view: View }> },
      client: { machine: client, input: { view: FIRST, done: 0 }, restart: keepContext<Session<View>> },
      ...byId(SERVERS, (id) => ({
        machine: parts.server ?? server,
        input: { id, view: FIRST, log: [], stable: 0, latest: 0 },
        restart: keepContext<Replica>,
      })),
    },
    faults: FAULTS,
    horizon: HORIZON,
    properties: [
      safety('the head has each finished operation, once and in order', ({ nodes }) => {
        const { log } = nodes[nodes.master.context.view.chain[0] as (typeof SERVERS)[number]].context;
        return log.length >= nodes.client.context.done && log.every((op, index) => op === index + 1);
      }),
      reachable('five operations finish', ({ nodes }) => nodes.client.context.done >= 5),
    ],
  }),
);

export const chainBugs = [
  plant('only-head-remembers-requests', { server: server.provide({ actions: { noteUpdate: () => {} } }) }, 0, [
    { kind: 'crash', node: 's1', at: { handles: 'PUT', nth: 1 }, downFor: 500 },
  ]),
  plant(
    'retry-confirmed-before-stable',
    {
      server: server.provide({
        guards: { isFinished: ({ context, event }) => context.log.includes((event as Put).op) },
      }),
    },
    0,
    [{ kind: 'partition', nodes: ['s1'], others: ['s2', 'master'], at: 210, for: 500 }],
  ),
];
