// A model that refuses an operation without an output would accuse a correct store.

import { check, defineScenario, linearizable, linearize, prove, reply, storeClient } from 'statequake';
import { expect, test } from 'vitest';
import { assign, createMachine } from 'xstate';

const careless = { init: 0, step: (count, _, output) => (output === count + 1 ? count + 1 : undefined) };
const careful = {
  init: 0,
  step: (count, _, output, isUnknown) => careless.step(count, _, isUnknown ? count + 1 : output),
};
const MISTAKE = /lets 'add' change the state \d+, but refuses it if it has no output/;

const server = createMachine({
  context: { count: 0 },
  on: {
    REQUEST: {
      actions: [
        assign({ count: ({ context }) => context.count + 1 }),
        reply(({ context, event }) => ({ type: 'REPLY', id: event.id, output: context.count })),
      ],
    },
  },
});
const client = storeClient({ to: 'server', operations: ['add'] });
const counter = (model) =>
  defineScenario({
    name: 'counter',
    nodes: { server: { machine: server }, a: client, b: client },
    horizon: 1000,
    properties: [linearizable('it counts', { model })],
  });

test.each([
  ['check', (scenario) => check(scenario, { runs: 200 })],
  ['prove', (scenario) => prove(scenario, { timeouts: 2 })],
])('%s blames such a model, and not the store', async (_, search) => {
  await expect(search(counter(careless))).rejects.toThrow(MISTAKE);
  expect((await search(counter(careful))).verdict).toBe('holds');
});

test('linearize blames it only if an operation has no answer', () => {
  const first = { call: 0, return: 1, input: 'add', output: 1 };
  const third = { call: 3, return: 4, input: 'add', output: 3 };
  const history = [first, { call: 2, input: 'add' }, third];
  expect(() => linearize(careless, history)).toThrow(MISTAKE);
  expect(linearize(careful, history).verdict).toBe('holds');
  expect(linearize(careless, [first, third]).verdict).toBe('violated');
});

test('a model may refuse an unanswered read, which changes nothing', () => {
  const step = (value, [name, next], output) => (name === 'write' ? next : output === value ? value : undefined);
  const history = [
    { call: 0, return: 1, input: ['read'], output: 0 },
    { call: 2, input: ['read'] },
    { call: 3, return: 4, input: ['write', 1] },
    { call: 5, return: 6, input: ['read'], output: 0 },
  ];
  expect(linearize({ init: 0, step }, history).verdict).toBe('violated');
});
