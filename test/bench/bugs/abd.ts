// The ABD register of the examples, with clients that work at random moments.

import { defineScenario, observer, reachable, safety } from 'statequake';
import { assign } from 'xstate';
import * as example from '../../../examples/abd.machine.ts';
import {
  type Cell,
  compare,
  EMPTY,
  replica,
  REPLICAS,
  type Session,
  type Version,
} from '../../../examples/abd.machine.ts';
import { planter } from './bug.ts';
import { byId, FAULTS, HORIZON, keepContext } from './kit.ts';

const CLIENTS = ['c1', 'c2'] as const;

// Its own property reads the clients' stamps, so they need not report their operations.
const client = example.client.provide({
  actions: { pick: assign({ writing: () => Math.random() < 0.4 }), reportCall: () => {}, reportReturn: () => {} },
  delays: { thinking: () => 80 + Math.floor(Math.random() * 120) },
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
