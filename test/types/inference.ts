// Checked by the compiler, not run: each @ts-expect-error fails the type check if its line is accepted.

import fc from 'fast-check';
import { assign, setup } from 'xstate';
import {
  defineScenario,
  defineSystem,
  progress,
  reachable,
  safety,
  termination,
  tolerance,
} from '../../harness/index.ts';

const counter = setup({
  types: {
    context: {} as { count: number },
    input: {} as { from: number },
    events: {} as { type: 'ADD'; amount: number },
    tags: {} as 'busy',
  },
}).createMachine({
  context: ({ input }) => ({ count: input.from }),
  initial: 'counting',
  states: {
    counting: {
      initial: 'slowly',
      states: { slowly: {} },
      on: { ADD: { actions: assign({ count: ({ context, event }) => context.count + event.amount }) } },
    },
  },
});

defineScenario({
  name: 'right',
  nodes: {
    a: { machine: counter, input: { from: 0 }, restart: (last) => ({ from: last.context.count }) },
    b: { machine: counter, input: { from: 0 }, restart: 'snapshot' },
  },
  workload: [{ at: 0, to: 'a', event: { type: 'ADD', amount: 1 } }],
  network: { latency: [1, 10] },
  faults: { crash: { max: 1, nodes: ['a'], downFor: [1, 2], when: (w) => w.nodes.b.up } },
  horizon: 10,
  properties: [
    safety('s', ({ nodes }) => nodes.a.context.count >= 0 && nodes.b.matches('counting.slowly')),
    safety('each', ({ nodes }, id) => nodes[id].context.count >= 0, { each: ['a', 'b'] }),
    progress('p', { when: (w) => w.nodes.a.hasTag('busy'), eventually: (w) => w.nodes.a.status === 'done' }),
    tolerance('t', { recovers: (w) => w.nodes.a.matches({ counting: 'slowly' }), within: 5 }),
    termination('end'),
    // @ts-expect-error a misspelt node
    reachable('r1', (w) => w.nodes.c.up),
    // @ts-expect-error a misspelt context key
    reachable('r2', (w) => w.nodes.a.context.cuont > 0),
    // @ts-expect-error a misspelt state
    reachable('r3', (w) => w.nodes.a.matches('countign')),
    // @ts-expect-error a misspelt tag
    reachable('r4', (w) => w.nodes.a.hasTag('bsuy')),
  ],
});

const nodes = { a: { machine: counter, input: { from: 0 } } };
const rest = { name: 'wrong', horizon: 10, properties: [] };

// @ts-expect-error a misspelt receiver
defineScenario({ ...rest, nodes, workload: [{ at: 0, to: 'b', event: { type: 'ADD', amount: 1 } }] });
// @ts-expect-error a misspelt event
defineScenario({ ...rest, nodes, workload: [{ at: 0, to: 'a', event: { type: 'AD', amount: 1 } }] });
// @ts-expect-error a misspelt victim
defineScenario({ ...rest, nodes, faults: { crash: { max: 1, nodes: ['b'] } } });
// @ts-expect-error a misspelt input
defineScenario({ ...rest, nodes: { a: { machine: counter, input: { form: 0 } } } });

defineScenario({
  name: 'generated',
  params: { from: fc.nat(), limit: 10 },
  build: ({ from, limit }) =>
    defineSystem({
      nodes: { a: { machine: counter, input: { from } } },
      workload: [{ at: 0, to: 'a', event: { type: 'ADD', amount: limit } }],
      network: { latency: [1, 10] },
      horizon: 10,
      properties: [
        safety('s', (w) => w.nodes.a.context.count < limit),
        // @ts-expect-error a misspelt node
        safety('r', (w) => w.nodes.b.up),
      ],
    }),
});

defineScenario({
  name: 'without defineSystem',
  params: { from: fc.nat() },
  build: ({ from }) => ({
    nodes: { a: { machine: counter, input: { from } } },
    workload: [{ at: 0, to: 'a', event: { type: 'ADD', amount: 1 } }],
    horizon: 10,
    properties: [safety('s', (w) => w.nodes.a.context.count >= 0)],
  }),
});
