// Chang and Roberts's election on a ring of FIFO links. `ring.pml` is the same in Promela.

import { broadcast, defineScenario, safety } from 'statequake';
import { setup } from 'xstate';

const member = setup({
  guards: {
    isOwn: ({ context, event }) => event.rank === context.rank,
    isHigher: ({ context, event }) => event.rank > context.rank,
  },
  actions: {
    stand: broadcast(
      ({ context }) => [context.next],
      ({ context }) => ({ type: 'CANDIDATE', rank: context.rank }),
    ),
    announce: broadcast(
      ({ context }) => [context.next],
      () => ({ type: 'ELECTED' }),
    ),
    passOn: broadcast(
      ({ context }) => [context.next],
      ({ event }) => event,
    ),
  },
}).createMachine({
  id: 'member',
  context: ({ input }) => input,
  initial: 'idle',
  states: {
    idle: {
      on: {
        WAKE: { target: 'running', actions: 'stand' },
        CANDIDATE: [
          { guard: 'isHigher', target: 'running', actions: 'passOn' },
          { target: 'running', actions: 'stand' },
        ],
      },
    },
    running: {
      on: {
        CANDIDATE: [
          { guard: 'isOwn', target: 'leader', actions: 'announce' },
          { guard: 'isHigher', actions: 'passOn' },
        ],
        ELECTED: { target: 'follower', actions: 'passOn' },
      },
    },
    leader: {},
    follower: {},
  },
});

/** The bug: it passes on every rank but its own. */
const passesAll = member.provide({ guards: { isHigher: ({ context, event }) => event.rank !== context.rank } });

export default defineScenario({
  name: 'ring',
  params: { members: 5, bug: false },
  build: ({ members, bug }) => {
    const ids = Array.from({ length: members }, (_, index) => `m${index}`);
    const nodeOf = (index: number) => ({
      machine: bug ? passesAll : member,
      input: { rank: members - index, next: ids[(index + 1) % members] },
    });
    return {
      nodes: Object.fromEntries(ids.map((id, index) => [id, nodeOf(index)])),
      workload: ids.map((to) => ({ at: 0, to, event: { type: 'WAKE' } })),
      network: { fifo: true },
      horizon: 1000,
      properties: [safety('one leader', ({ nodes }) => ids.filter((id) => nodes[id].matches('leader')).length <= 1)],
    };
  },
});
