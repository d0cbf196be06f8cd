// Checked by the compiler, not run: each @ts-expect-error fails the type check if its line is accepted.

import { fromCallback, fromPromise, fromTransition, setup } from 'xstate';
import { defineScenario, reachable, safety } from '../../harness/index.ts';

const form = setup({
  types: { context: {} as { errors: number } },
  actors: { validate: fromPromise(async () => true) },
}).createMachine({
  context: { errors: 0 },
  initial: 'valid',
  states: { valid: { invoke: { src: 'validate' } } },
});

const checkout = setup({
  types: { events: {} as { type: 'PAY' } },
  actors: { form, pay: fromPromise(async () => ({ receipt: 1 })), listen: fromCallback(() => {}) },
}).createMachine({ initial: 'open', states: { open: { invoke: [{ src: 'form', id: 'form' }, { src: 'pay' }] } } });

const counter = fromTransition((count: number, { by }: { type: 'ADD'; by: number }) => count + by, 0);
const client = fromPromise(async ({ input }: { input: string }) => input.length);

defineScenario({
  name: 'children',
  nodes: { tab: { machine: checkout } },
  workload: [{ at: [0, 3000], to: 'tab', event: { type: 'PAY' } }],
  promiseLatency: { pay: [50, 200], '*': 0 },
  faults: {
    reject: { max: 1, actors: ['pay', 'validate'] },
    stall: {
      max: 1,
      by: [100, 5000],
      actors: [
        // @ts-expect-error a misspelt actor
        'pya',
        // @ts-expect-error a machine is no promise
        'form',
      ],
    },
    jump: { max: 1, by: [-5000, 5000] },
  },
  horizon: 5000,
  properties: [
    reachable('valid', ({ nodes }) => nodes.tab.child('form')?.matches('valid')),
    safety('errors', ({ nodes }) => nodes.tab.child('form')?.context.errors === 0),
    safety('output', ({ nodes }) => nodes.tab.child('pay')?.output?.receipt === 1),
    safety('deep', ({ nodes }) => nodes.tab.child('form')?.child('validate')?.output === true),
    safety('by system id', ({ nodes }) => nodes.tab.child('someSystemId')?.matches('valid') === true),
    safety('emitted', ({ step }) => step?.emitted[0]?.type !== 'PAID'),
    // @ts-expect-error a misspelt state of a child
    reachable('r', ({ nodes }) => nodes.tab.child('form')?.matches('vaild')),
    // @ts-expect-error a misspelt key of a child's context
    safety('s', ({ nodes }) => nodes.tab.child('form')?.context.erors === 0),
  ],
});

defineScenario({
  name: 'other logic',
  nodes: { counter: { machine: counter }, client: { machine: client, input: 'text' } },
  workload: [
    { at: 0, to: 'counter', event: { type: 'ADD', by: 1 } },
    // @ts-expect-error an event that the reducer does not take
    { at: 0, to: 'counter', event: { type: 'SUBTRACT' } },
  ],
  faults: { reject: { max: 1, actors: ['one that a class keeps to itself'] } },
  horizon: 10,
  properties: [
    safety('typed', ({ nodes }) => nodes.counter.context.toFixed() !== '' && nodes.client.output?.toFixed() !== ''),
    // @ts-expect-error a reducer has no states
    safety('states', ({ nodes }) => nodes.counter.matches('idle')),
  ],
});

defineScenario({
  name: 'input',
  // @ts-expect-error the input of a promise
  nodes: { client: { machine: client, input: 1 } },
  horizon: 10,
  properties: [],
});
