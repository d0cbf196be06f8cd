// Redlock: a client holds the lock while a key of its own lives on a majority of five Redis servers with no disks.

import { broadcast, defineScenario, reachable, safety, sendToNode } from 'statequake';
import { assign, enqueueActions, setup } from 'xstate';
import { planter } from '../bug.ts';
import { byId, FAULTS, HORIZON, including, isMajority, keepContext } from '../kit.ts';

const SERVERS = ['r1', 'r2', 'r3', 'r4', 'r5'] as const;
const CLIENTS = ['c1', 'c2'] as const;
const TTL = 300;
const DRIFT = 0.02;
const ALLOWANCE = 2 * DRIFT * TTL + 2;

type Message<Type> = { type: Type; from: string; token: string };
type Boot = { id: string; restarted: boolean };

const server = setup({
  types: { context: {} as Boot & { token?: string }, input: {} as Boot, events: {} as Message<'SET' | 'DELETE'> },
  guards: {
    mayHaveLostKey: ({ context }) => context.restarted,
    isOwner: ({ context, event }) => event.token === context.token,
  },
  actions: {
    grant: enqueueActions((args) => {
      const { from, token } = args.event;
      args.enqueue.assign({ token });
      args.enqueue(sendToNode(from, { type: 'OK', from: args.context.id, token }));
    }),
  },
  delays: { ttl: TTL },
}).createMachine({
  id: 'server',
  context: ({ input }) => input,
  initial: 'booting',
  states: {
    booting: { always: [{ guard: 'mayHaveLostKey', target: 'waiting' }, { target: 'free' }] },
    waiting: { after: { ttl: 'free' } },
    free: { on: { SET: { target: 'taken', actions: 'grant' } } },
    taken: { after: { ttl: 'free' }, on: { DELETE: { guard: 'isOwner', target: 'free' } } },
  },
});

type Session = { id: string; attempt: number };

const tokenOf = ({ id, attempt }: Session) => `${id}.${attempt}`;

const client = setup({
  types: {
    context: {} as Session & { validUntil: number; granted: readonly string[] },
    input: {} as Session,
    events: {} as Message<'OK'>,
  },
  guards: {
    isForThisAttempt: ({ context, event }) => event.token === tokenOf(context),
    hasMajority: ({ context }) => isMajority(context.granted.length, SERVERS.length),
  },
  actions: {
    begin: assign({ attempt: ({ context }) => context.attempt + 1, granted: [], validUntil: () => Date.now() + TTL }),
    allowForDrift: assign({ validUntil: ({ context }) => context.validUntil - ALLOWANCE }),
    count: assign({ granted: ({ context, event }) => including(context.granted, event.from) }),
    tell: broadcast(SERVERS, ({ context }, type: 'SET' | 'DELETE') => ({
      type,
      from: context.id,
      token: tokenOf(context),
    })),
  },
  delays: {
    backOff: () => 50 + Math.floor(Math.random() * 150),
    validity: ({ context }) => Math.max(1, context.validUntil - Date.now()),
  },
}).createMachine({
  id: 'client',
  context: ({ input }) => ({ ...input, validUntil: 0, granted: [] }),
  initial: 'resting',
  states: {
    resting: { after: { backOff: 'acquiring' } },
    acquiring: {
      entry: ['begin', 'allowForDrift', { type: 'tell', params: 'SET' }],
      always: { guard: 'hasMajority', target: 'holding' },
      after: { 40: 'releasing' },
      on: { OK: { guard: 'isForThisAttempt', actions: 'count' } },
    },
    holding: { after: { validity: 'releasing' } },
    releasing: { entry: { type: 'tell', params: 'DELETE' }, always: 'resting' },
  },
});

const plant = planter('redlock', (name, parts: Partial<{ server: typeof server; client: typeof client }>) =>
  defineScenario({
    name,
    nodes: {
      ...byId(SERVERS, (id) => ({
        machine: parts.server ?? server,
        input: { id, restarted: false },
        restart: () => ({ id, restarted: true }),
      })),
      ...byId(CLIENTS, (id) => ({
        machine: parts.client ?? client,
        input: { id, attempt: 0 },
        restart: keepContext<Session>,
      })),
    },
    // The algorithm's own model has clocks that drift within a bound.
    faults: { ...FAULTS, drift: { rate: DRIFT } },
    horizon: HORIZON,
    properties: [
      safety('at most one client holds the lock', ({ nodes }) =>
        CLIENTS.map((id) => nodes[id]).some(
          (node) => !node.up || !node.matches('holding') || node.localNow >= node.context.validUntil,
        ),
      ),
      reachable('the second client gets the lock', ({ nodes }) => nodes.c2.matches('holding')),
    ],
  }),
);

const generous = client.provide({
  actions: { allowForDrift: assign({ validUntil: ({ context }) => context.validUntil + ALLOWANCE }) },
});

export const redlockBugs = [
  // Kleppmann, "How to do distributed locking". A server forgets a key and grants it again. With one crash, it takes
  // two clients whose back-offs end together, so that they split the servers.
  plant('serves-at-once-after-restart', { server: server.provide({ guards: { mayHaveLostKey: () => false } }) }, 41, [
    { kind: 'crash', node: 'r1', at: 212, downFor: 10 },
  ]),
  // SPSCommerce/redlock-py pull request 3, "Fix logic when calculating `validity`". The allowance has the wrong sign.
  // It shows if the other client's back-off ends just as the keys expire.
  plant('adds-drift-allowance', { client: generous }, 6, []),
];
