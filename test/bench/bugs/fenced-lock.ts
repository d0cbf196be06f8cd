// Two clients increment a counter in a store, under a lock that expires. The store fences off outdated tokens.

import { defineScenario, reachable, reply, safety, sendToNode } from 'statequake';
import { assign, setup, type SnapshotFrom } from 'xstate';
import { planter } from './bug.ts';
import { byId, FAULTS, HORIZON, keepContext } from './kit.ts';

type Message<Type> = { type: Type; from: string; token: number; value: number };

const lock = setup({
  types: {
    context: {} as { token: number },
    input: {} as { token: number },
    events: {} as Message<'ACQUIRE' | 'RELEASE'>,
  },
  guards: { isHolder: ({ context, event }) => event.token === context.token },
  actions: {
    nextToken: assign({ token: ({ context }) => context.token + 1 }),
    grant: reply(({ context }) => ({ type: 'GRANT', token: context.token })),
  },
}).createMachine({
  id: 'lock',
  context: ({ input }) => input,
  initial: 'free',
  states: {
    free: { on: { ACQUIRE: { target: 'held', actions: ['nextToken', 'grant'] } } },
    held: { after: { 200: 'free' }, on: { RELEASE: { guard: 'isHolder', target: 'free' } } },
  },
});

interface Cell {
  value: number;
  fence: number;
  /** The token of the last write, and how many different ones have written. */
  writer: number;
  writes: number;
}

const store = setup({
  types: { context: {} as Cell, input: {} as Cell, events: {} as Message<'READ' | 'WRITE'> },
  guards: { passesFence: ({ context, event }) => event.token >= context.fence },
  actions: {
    fenceReader: assign({ fence: ({ event }) => event.token }),
    write: assign(({ context, event: { token, value } }) => ({
      value,
      fence: token,
      writer: token,
      writes: context.writes + (token === context.writer ? 0 : 1),
    })),
    reply: reply(({ context, event }, type: 'VALUE' | 'WRITTEN') => ({
      type,
      token: event.token,
      value: context.value,
    })),
  },
}).createMachine({
  id: 'store',
  context: ({ input }) => input,
  on: {
    READ: { guard: 'passesFence', actions: ['fenceReader', { type: 'reply', params: 'VALUE' }] },
    WRITE: { guard: 'passesFence', actions: ['write', { type: 'reply', params: 'WRITTEN' }] },
  },
});

type Session = { from: string; token: number; value: number };

const client = setup({
  types: { context: {} as Session, input: {} as Session, events: {} as Message<'GRANT' | 'VALUE' | 'WRITTEN'> },
  guards: {
    isNewToken: ({ context, event }) => event.token > context.token,
    isForThisToken: ({ context, event }) => event.token === context.token,
  },
  actions: {
    keepToken: assign({ token: ({ event }) => event.token }),
    increment: assign({ value: ({ event }) => event.value + 1 }),
    tellLock: sendToNode('lock', ({ context }, type: 'ACQUIRE' | 'RELEASE') => ({ type, ...context })),
    tellStore: sendToNode('store', ({ context }, type: 'READ' | 'WRITE') => ({ type, ...context })),
  },
}).createMachine({
  id: 'client',
  context: ({ input }) => input,
  initial: 'resting',
  states: {
    resting: { after: { 120: 'acquiring' } },
    acquiring: {
      entry: { type: 'tellLock', params: 'ACQUIRE' },
      after: { 40: { target: 'acquiring', reenter: true } },
      on: { GRANT: { guard: 'isNewToken', target: 'holding', actions: 'keepToken' } },
    },
    holding: {
      exit: { type: 'tellLock', params: 'RELEASE' },
      after: { 150: 'resting' },
      initial: 'reading',
      states: {
        reading: {
          entry: { type: 'tellStore', params: 'READ' },
          on: { VALUE: { guard: 'isForThisToken', target: 'writing', actions: 'increment' } },
        },
        writing: {
          entry: { type: 'tellStore', params: 'WRITE' },
          on: { WRITTEN: { guard: 'isForThisToken', target: '#client.resting' } },
        },
      },
    },
  },
});

interface Parts {
  store: typeof store;
  restartStore: (last: SnapshotFrom<typeof store>) => Cell;
}

const plant = planter('lock', (name, parts: Partial<Parts>) =>
  defineScenario({
    name,
    nodes: {
      lock: { machine: lock, input: { token: 0 }, restart: keepContext },
      store: {
        machine: parts.store ?? store,
        input: { value: 0, fence: 0, writer: 0, writes: 0 },
        restart: parts.restartStore ?? keepContext,
      },
      ...byId(['c1', 'c2'], (from) => ({ machine: client, input: { from, token: 0, value: 0 }, restart: keepContext })),
    },
    faults: FAULTS,
    horizon: HORIZON,
    properties: [
      safety('no increment is lost', ({ nodes }) => nodes.store.context.value === nodes.store.context.writes),
      reachable('the counter reaches ten', ({ nodes }) => nodes.store.context.value >= 10),
    ],
  }),
);

export const lockBugs = [
  plant('no-fence', { store: store.provide({ guards: { passesFence: () => true } }) }, 0, [
    { kind: 'delay', from: 'c1', to: 'store', type: 'WRITE', nth: 1, by: 400 },
  ]),
  plant('reads-do-not-fence', { store: store.provide({ actions: { fenceReader: () => {} } }) }, 8, [
    { kind: 'delay', from: 'c1', to: 'store', type: 'WRITE', nth: 1, by: 165 },
  ]),
  plant(
    'fence-persisted-only-with-writes',
    { restartStore: ({ context }) => ({ ...context, fence: context.writer }) },
    116,
    [
      { kind: 'delay', from: 'c1', to: 'store', type: 'WRITE', nth: 1, by: 178 },
      { kind: 'crash', node: 'store', at: { handles: 'READ', nth: 2 }, downFor: 10 },
    ],
  ),
];
