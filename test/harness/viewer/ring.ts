import { defineScenario, safety } from 'statequake';
import { assign, sendTo, setup } from 'xstate';

const relay = setup({
  actions: {
    ping: sendTo(
      ({ system, context }) => system.get(context.peer),
      ({ context }) => ({ type: 'PING', from: context.id, round: context.round }),
    ),
    nextRound: assign({ round: ({ context }) => context.round + 1 }),
    note: assign({ heard: ({ context, event }) => ({ ...context.heard, [event.from]: event.round }) }),
  },
}).createMachine({
  id: 'relay',
  context: ({ input }) => ({ ...input, round: 0, heard: {} }),
  type: 'parallel',
  states: {
    talk: {
      initial: 'waiting',
      states: { waiting: { after: { 100: { target: 'waiting', reenter: true, actions: ['nextRound', 'ping'] } } } },
    },
    listen: {
      initial: 'alone',
      states: {
        alone: { on: { PING: { target: 'accompanied', actions: 'note' } } },
        accompanied: { on: { PING: { actions: 'note' } } },
      },
    },
  },
});

/** Every 100 ms each node of a ring pings the next, which takes 10 ms. It is violated when the first reaches `rounds`. */
export const ring = defineScenario({
  name: 'ring',
  params: { ids: ['a', 'b', 'c'], rounds: 7 },
  build: ({ ids, rounds }) => ({
    nodes: Object.fromEntries(
      ids.map((id, i) => [id, { machine: relay, input: { id, peer: ids[(i + 1) % ids.length] } }]),
    ),
    network: { latency: [10, 10] },
    detector: { delay: [1, 1] },
    faults: {
      until: 100 * rounds,
      crash: { max: 2, downFor: [1, 500], orForever: true },
      delay: { max: 1, by: [1, 500] },
      drop: { max: 1 },
      duplicate: { max: 1 },
      partition: { max: 1, for: [1, 500] },
      pause: { max: 1, for: [1, 500] },
      suspect: { max: 1, for: [1, 500] },
      drift: { rate: 0.1 },
    },
    horizon: 100 * rounds + 100,
    graph: ({ nodes }) => ({
      edges: ids.flatMap((to) =>
        Object.keys(nodes[to].context?.heard ?? {}).map((from) => ({ from, to, kind: 'heard' })),
      ),
    }),
    properties: [safety('it stops in time', (w) => w.nodes[ids[0]].context.round < rounds)],
  }),
});

export const EVERY_FAULT = [
  { kind: 'drop', from: 'a', nth: 1 },
  { kind: 'duplicate', from: 'b', nth: 1 },
  { kind: 'delay', from: 'a', nth: 2, by: 50 },
  { kind: 'pause', node: 'c', at: 290, for: 50 },
  { kind: 'partition', nodes: ['a'], at: 390, for: 50 },
  { kind: 'crash', node: 'b', at: { handles: 'xstate.after.100.relay.talk.waiting', nth: 5 }, sends: 0, downFor: 50 },
  { kind: 'suspect', node: 'c', at: 590, for: 50 },
];
