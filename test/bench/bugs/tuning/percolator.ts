// Percolator's transactions over two keys: lock the primary key, then the secondary, and commit at the primary.
// A client that hears nothing walks away. A reader that meets a lock asks the primary what became of its transaction.
// All clocks agree, and stand in for the timestamp oracle.

import { broadcast, defineScenario, reachable, reply, safety, sendToNode } from 'statequake';
import { and, assign, not, setup } from 'xstate';
import { planter } from '../bug.ts';
import { byId, FAULTS, HORIZON, including, keepContext, monitor, type Ping } from '../kit.ts';

const KEYS = ['primary', 'secondary'] as const;
const CLIENTS = ['c1', 'c2'] as const;
const LOCK_TTL = 120;

/** A transaction is known by the time at which it began. */
type Message<Type> = { type: Type; from: string; txn: number };
type Request = Message<'PREWRITE' | 'COMMIT' | 'ROLLBACK' | 'CHECK' | 'GET'>;
type Answer = 'PREWRITTEN' | 'BUSY' | 'REFUSED' | 'COMMITTED' | 'ROLLED_BACK';

interface Row {
  id: string;
  lock?: { txn: number; at: number };
  commits: readonly number[];
  writtenAt: number;
  rollbacks: readonly number[];
}

const txnOf = (event: unknown) => (event as Request).txn;
const answer = (params: Answer) => ({ type: 'answer', params }) as const;

const store = setup({
  types: { context: {} as Row, input: {} as Row, events: {} as Request | Ping },
  guards: {
    hasLock: ({ context }) => context.lock !== undefined,
    ownsLock: ({ context, event }) => context.lock?.txn === txnOf(event),
    hasExpired: ({ context }) => Date.now() - context.lock!.at > LOCK_TTL,
    isCommitted: ({ context, event }) => context.commits.includes(txnOf(event)),
    mayLock: ({ context, event }) =>
      context.writtenAt < Math.floor(txnOf(event)) && !context.rollbacks.includes(txnOf(event)),
  },
  actions: {
    pong: sendToNode('monitor', { type: 'PONG' }),
    lock: assign({ lock: ({ event }) => ({ txn: txnOf(event), at: Date.now() }) }),
    unlock: assign({ lock: undefined }),
    commit: assign(({ context, event }) => ({ commits: [...context.commits, txnOf(event)], writtenAt: Date.now() })),
    recordRollback: assign({ rollbacks: ({ context, event }) => including(context.rollbacks, txnOf(event)) }),
    answer: reply(({ context, event }, type: Answer) => ({ type, from: context.id, txn: txnOf(event) })),
    showLock: sendToNode('reader', ({ context }) => ({ type: 'LOCKED', from: context.id, txn: context.lock!.txn })),
    showValue: sendToNode('reader', { type: 'VALUE' }),
  },
}).createMachine({
  id: 'store',
  context: ({ input }) => input,
  initial: 'opening',
  on: {
    PING: { actions: 'pong' },
    CHECK: [
      { guard: 'isCommitted', actions: answer('COMMITTED') },
      { guard: not('ownsLock'), actions: ['recordRollback', answer('ROLLED_BACK')] },
    ],
  },
  states: {
    opening: { always: [{ guard: 'hasLock', target: 'locked' }, { target: 'free' }] },
    free: {
      on: {
        GET: { actions: 'showValue' },
        PREWRITE: [
          { guard: 'mayLock', target: 'locked', actions: ['lock', answer('PREWRITTEN')] },
          { actions: answer('REFUSED') },
        ],
      },
    },
    locked: {
      on: {
        GET: { actions: 'showLock' },
        PREWRITE: [{ guard: 'ownsLock', actions: answer('PREWRITTEN') }, { actions: answer('BUSY') }],
        COMMIT: { guard: 'ownsLock', target: 'free', actions: ['commit', 'unlock', answer('COMMITTED')] },
        ROLLBACK: { guard: 'ownsLock', target: 'free', actions: ['recordRollback', 'unlock'] },
        CHECK: {
          guard: and(['ownsLock', 'hasExpired']),
          target: 'free',
          actions: ['recordRollback', 'unlock', answer('ROLLED_BACK')],
        },
      },
    },
  },
});

type Writer = { id: string; rank: number };

const client = setup({
  types: { context: {} as Writer & { txn: number; key: string }, input: {} as Writer, events: {} as Message<Answer> },
  guards: {
    isAwaited: ({ context, event }) => event.txn === context.txn && event.from === context.key,
    isAtPrimary: ({ context }) => context.key === 'primary',
  },
  actions: {
    begin: assign({ txn: ({ context }) => Date.now() + context.rank / 4, key: 'primary' }),
    turnTo: assign({ key: (_, key: (typeof KEYS)[number]) => key }),
    ask: sendToNode(
      ({ context }) => context.key,
      ({ context }, type: 'PREWRITE' | 'COMMIT') => ({ type, from: context.id, txn: context.txn }),
    ),
  },
  delays: { thinking: () => 150 + Math.floor(Math.random() * 200) },
}).createMachine({
  id: 'client',
  context: ({ input }) => ({ ...input, txn: 0, key: 'primary' }),
  initial: 'thinking',
  states: {
    thinking: { after: { thinking: { target: 'prewriting', actions: 'begin' } } },
    prewriting: {
      entry: { type: 'ask', params: 'PREWRITE' },
      after: { 100: 'thinking' },
      on: {
        PREWRITTEN: [
          {
            guard: and(['isAwaited', 'isAtPrimary']),
            target: 'prewriting',
            reenter: true,
            actions: { type: 'turnTo', params: 'secondary' },
          },
          { guard: 'isAwaited', target: 'committing', actions: { type: 'turnTo', params: 'primary' } },
        ],
        BUSY: { guard: 'isAwaited', target: 'backingOff' },
        REFUSED: { guard: 'isAwaited', target: 'thinking' },
      },
    },
    backingOff: { after: { 40: 'prewriting' } },
    committing: {
      entry: { type: 'ask', params: 'COMMIT' },
      after: { 100: 'thinking' },
      on: {
        COMMITTED: {
          guard: 'isAwaited',
          target: 'thinking',
          actions: [
            { type: 'turnTo', params: 'secondary' },
            { type: 'ask', params: 'COMMIT' },
          ],
        },
      },
    },
  },
});

const reader = setup({
  types: { events: {} as Message<'LOCKED' | 'COMMITTED' | 'ROLLED_BACK'> },
  guards: { isFromPrimary: ({ event }) => event.from === 'primary' },
  actions: {
    read: broadcast(KEYS, { type: 'GET' }),
    check: sendToNode('primary', ({ event }) => ({ type: 'CHECK', from: 'reader', txn: event.txn })),
    resolve: sendToNode('secondary', ({ event }, type: 'COMMIT' | 'ROLLBACK') => ({
      type,
      from: 'reader',
      txn: event.txn,
    })),
  },
}).createMachine({
  id: 'reader',
  initial: 'reading',
  states: { reading: { entry: 'read', after: { 100: { target: 'reading', reenter: true } } } },
  on: {
    LOCKED: { actions: 'check' },
    COMMITTED: { guard: 'isFromPrimary', actions: { type: 'resolve', params: 'COMMIT' } },
    ROLLED_BACK: { actions: { type: 'resolve', params: 'ROLLBACK' } },
  },
});

const plant = planter('percolator', (name, parts: Partial<{ store: typeof store }>) =>
  defineScenario({
    name,
    nodes: {
      ...byId(KEYS, (id) => ({
        machine: parts.store ?? store,
        input: { id, commits: [], writtenAt: 0, rollbacks: [] },
        restart: keepContext<Row>,
      })),
      ...byId(CLIENTS, (id, rank) => ({ machine: client, input: { id, rank } })),
      reader: { machine: reader },
      monitor: { machine: monitor, input: { targets: KEYS } },
    },
    faults: FAULTS,
    horizon: HORIZON,
    properties: [
      safety('a transaction writes both keys or neither', ({ nodes }) => {
        const [first, second] = KEYS.map((id) => nodes[id].context);
        return (
          first.commits.every((txn) => second.commits.includes(txn) || second.lock?.txn === txn) &&
          second.commits.every((txn) => first.commits.includes(txn))
        );
      }),
      reachable('five transactions commit', ({ nodes }) => nodes.secondary.context.commits.length >= 5),
    ],
  }),
);

const forgetful = store.provide({ actions: { recordRollback: () => {} } });
const collapsing = store.provide({
  actions: {
    recordRollback: assign({
      rollbacks: ({ context, event }) => [...context.rollbacks.filter((txn) => txn > txnOf(event)), txnOf(event)],
    }),
  },
});

export const percolatorBugs = [
  // pingcap/tla-plus pull request 15 and tikv/tikv issue 16607, which describe the hazard and not an incident. With no
  // record of a rollback, a stale prewrite locks the primary again, and the transaction commits.
  plant('no-rollback-record', { store: forgetful }, 12, [
    { kind: 'duplicate', from: 'c1', to: 'primary', type: 'PREWRITE', nth: 1 },
    { kind: 'delay', from: 'c1', to: 'primary', type: 'PREWRITE', nth: 1, by: 203 },
    { kind: 'delay', from: 'c1', to: 'primary', type: 'COMMIT', nth: 1, by: 325 },
  ]),
  // tikv/tikv pull request 5575, "protect primary locks of pessimistic transactions from being collapsed", and issue
  // 7364. A later rollback replaces the record. Here one prewrite stands for the pessimistic lock and its prewrite.
  plant('collapses-rollback-records', { store: collapsing }, 6, [
    { kind: 'duplicate', from: 'c1', to: 'primary', type: 'PREWRITE', nth: 1 },
    { kind: 'delay', from: 'c1', to: 'primary', type: 'PREWRITE', nth: 1, by: 456 },
    { kind: 'delay', from: 'c1', to: 'primary', type: 'COMMIT', nth: 1, by: 480 },
    { kind: 'drop', from: 'c2', to: 'primary', type: 'COMMIT', nth: 1 },
  ]),
];
