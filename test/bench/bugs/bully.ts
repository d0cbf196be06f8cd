// The bully election: the highest node that is up leads, and says so with every heartbeat.

import { defineScenario, reachable, termination } from 'statequake';
import { assign, enqueueActions, setup } from 'xstate';
import { planter } from './bug.ts';
import { byId, FAULTS, HORIZON, send } from './kit.ts';

const NODES = ['n1', 'n2', 'n3', 'n4'] as const;

type Message = { type: 'ELECTION' | 'ALIVE' | 'LEADER'; from: string };

const node = setup({
  types: { context: {} as { id: string; leader?: string }, input: {} as { id: string }, events: {} as Message },
  guards: { hasWaitedEnough: () => true },
  actions: {
    challenge: enqueueActions((args) => {
      const from = args.context.id;
      send(
        args,
        NODES.filter((id) => id > from),
        { type: 'ELECTION', from },
      );
    }),
    object: enqueueActions((args) => send(args, args.event.from, { type: 'ALIVE', from: args.context.id })),
    proclaim: enqueueActions((args) => {
      const from = args.context.id;
      send(
        args,
        NODES.filter((id) => id < from),
        { type: 'LEADER', from },
      );
    }),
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
