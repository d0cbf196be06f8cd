// Three clients take a lock again and again. `lock-server.pml` is the same in Promela.
//
// The bug: the server prefers the waiting client with the lowest id, so two can keep the third out. The cure: a queue.

import { defineScenario, progress, sendToNode } from 'statequake';
import { assign, setup } from 'xstate';

const server = setup({
  guards: { isWanted: ({ context }) => context.waiting.length > 0 },
  actions: {
    enqueue: assign({ waiting: ({ context, event }) => [...context.waiting, event.from] }),
    grant: sendToNode(({ context }) => context.waiting[0], { type: 'GRANT' }),
    dequeue: assign({ waiting: ({ context }) => context.waiting.slice(1) }),
  },
}).createMachine({
  id: 'server',
  context: { waiting: [] },
  initial: 'free',
  on: { ACQUIRE: { actions: 'enqueue' } },
  states: {
    free: { always: { guard: 'isWanted', target: 'held', actions: ['grant', 'dequeue'] } },
    held: { on: { RELEASE: 'free' } },
  },
});

const byPriority = server.provide({
  actions: {
    enqueue: assign({
      waiting: ({ context, event }) => [...context.waiting, event.from].toSorted((a, b) => a.localeCompare(b)),
    }),
  },
});

const client = setup({
  actions: {
    acquire: sendToNode('server', ({ context }) => ({ type: 'ACQUIRE', from: context.id })),
    release: sendToNode('server', { type: 'RELEASE' }),
  },
}).createMachine({
  id: 'client',
  context: ({ input }) => input,
  initial: 'resting',
  states: {
    resting: { after: { 5: 'waiting' } },
    waiting: { entry: 'acquire', on: { GRANT: 'working' } },
    working: { after: { 20: { target: 'resting', actions: 'release' } } },
  },
});

const ids = ['c0', 'c1', 'c2'];

export default defineScenario({
  name: 'lock-server',
  params: { bug: false },
  build: ({ bug }) => ({
    nodes: {
      server: { machine: bug ? byPriority : server },
      ...Object.fromEntries(ids.map((id) => [id, { machine: client, input: { id } }])),
    },
    network: { latency: 1, fifo: true },
    horizon: 300,
    properties: [
      progress('a client that waits gets the lock', {
        each: ids,
        when: ({ nodes }, id) => nodes[id].matches('waiting'),
        eventually: ({ nodes }, id) => nodes[id].matches('working'),
      }),
    ],
  }),
});
