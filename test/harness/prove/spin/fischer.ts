// Fischer's mutual exclusion, as in Lamport's "A Fast Mutual Exclusion Algorithm", with the shared variable on a node of
// its own. Each process enters once. `fischer.test.ts` works out for which waits it is safe.

import { defineScenario, reachable, reply, safety, sendToNode } from 'statequake';
import { assign, setup } from 'xstate';

export const LONGEST_WRITE = 3;

const register = setup({
  actions: {
    store: assign({ value: ({ event }) => event.value }),
    confirm: reply({ type: 'WRITTEN' }),
    show: reply(({ context }) => ({ type: 'VALUE', value: context.value })),
  },
}).createMachine({
  id: 'register',
  context: { value: null },
  on: { READ: { actions: 'show' }, WRITE: { actions: ['store', 'confirm'] } },
});

const contender = setup({
  guards: {
    isFree: ({ event }) => event.value === null,
    isOwn: ({ context, event }) => event.value === context.id,
  },
  actions: {
    read: sendToNode('register', ({ context }) => ({ type: 'READ', from: context.id })),
    claim: sendToNode('register', ({ context }) => ({ type: 'WRITE', from: context.id, value: context.id })),
    release: sendToNode('register', ({ context }) => ({ type: 'WRITE', from: context.id, value: null })),
  },
  delays: { wait: ({ context }) => context.wait, stay: ({ context }) => context.wait + 3 },
}).createMachine({
  id: 'process',
  context: ({ input }) => input,
  initial: 'looking',
  states: {
    looking: {
      entry: 'read',
      on: { VALUE: [{ guard: 'isFree', target: 'claiming' }, { actions: 'read' }] },
    },
    claiming: { entry: 'claim', on: { WRITTEN: 'waiting' } },
    waiting: { after: { wait: 'checking' } },
    checking: { entry: 'read', on: { VALUE: [{ guard: 'isOwn', target: 'critical' }, { target: 'looking' }] } },
    critical: { after: { stay: 'leaving' } },
    leaving: { entry: 'release', on: { WRITTEN: 'finished' } },
    finished: {},
  },
});

export default defineScenario({
  name: 'fischer',
  params: { processes: 2, wait: LONGEST_WRITE + 1 },
  build: ({ processes, wait }) => {
    const ids = Array.from({ length: processes }, (_, index) => `p${index}`);
    return {
      nodes: {
        register: { machine: register },
        ...Object.fromEntries(ids.map((id) => [id, { machine: contender, input: { id, wait } }])),
      },
      network: { latency: (_, to) => (to === 'register' ? [1, LONGEST_WRITE] : [1, 2]) },
      interchangeable: [ids],
      horizon: 200,
      properties: [
        safety('one at a time', ({ nodes }) => ids.filter((id) => nodes[id].matches('critical')).length <= 1),
        reachable('all finish', ({ nodes }) => ids.every((id) => nodes[id].matches('finished'))),
      ],
    };
  },
});
