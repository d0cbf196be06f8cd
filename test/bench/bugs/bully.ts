// The bully election: the highest node that is up leads, and says so with every heartbeat.

import { broadcast, defineScenario, reachable, reply, termination } from 'statequake';
import { assign, setup } from 'xstate';
import { planter } from './bug.ts';
import { byId, FAULTS, HORIZON } from './kit.ts';

const NODES = ['n1', 'n2', 'n3', 'n4'] as const;

type Message = { type: 'ELECTION' | 'ALIVE' | 'LEADER'; from: string };

const node = setup({
  types: { context: {} as { id: string; leader?: string }, input: {} as { id: string }, events: {} as Message },
  guards: { hasWaitedEnough: () => true },
  actions: {
    challenge: broadcast(
      ({ context }) => NODES.filter((id) => id > context.id),
      ({ context }) => ({ type: 'ELECTION', from: context.id }),
    ),
    object: reply(({ context }) => ({ type: 'ALIVE', from: context.id })),
    proclaim: broadcast(
      ({ context }) => NODES.filter((id) => id < context.id),
      ({ context }) => ({ type: 'LEADER', from: context.id }),
    ),
    follow: assign({ leader: ({ event }) => event.from }),
  },
}).createMachine({
  id: 'bully',
  context: ({ input }) => input,
  initial: 'electing',
  on: { ELECTION: { actions: 'object' }, LEADER: { target: '.following', actions: 'follow' } },
  states: {
    electing: { entry: 'challenge', after: { 50: 'leading' }, on: { ALIVE: 'outranked' } },
    outranked: { after: { 200: { guard: 'hasWaitedEnough', target: 'electing' } } },
    following: { after: { 200: 'electing' }, on: { ELECTION: { target: 'electing', actions: 'object' } } },
    leading: { entry: 'proclaim', after: { 60: { target: 'leading', reenter: true } } },
  },
});

const plant = planter('bully', (name, parts: Partial<{ node: typeof node }>) =>
  defineScenario({
    name,
    nodes: byId(NODES, (id) => ({ machine: parts.node ?? node, input: { id } })),
    faults: { ...FAULTS, crash: { ...FAULTS.crash, orForever: true } },
    horizon: HORIZON,
    properties: [
      termination('the highest survivor leads the others', {
        done: ({ nodes }) => {
          const survivors = NODES.filter((id) => nodes[id].up);
          const highest = survivors.pop()!;
          return nodes[highest].matches('leading') && survivors.every((id) => nodes[id].context.leader === highest);
        },
      }),
      reachable('the lowest node follows', ({ nodes }) => nodes.n1.matches('following')),
    ],
  }),
);

export const bullyBugs = [
  plant('waits-for-winner-forever', { node: node.provide({ guards: { hasWaitedEnough: () => false } }) }, 0, [
    { kind: 'crash', node: 'n4', at: 30 },
  ]),
];
