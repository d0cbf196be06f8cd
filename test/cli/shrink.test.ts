import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { project, statequake } from '../support/cli.ts';

// The clock misses both of its ticks, 50 ms apart, only if it is down for each.
const SCENARIO = `
  import { defineScenario, termination } from 'statequake';
  import { assign, createMachine } from 'xstate';
  const machine = createMachine({ context: { ticks: 0 }, on: { TICK: { actions: assign({ ticks: 1 }) } } });
  export default defineScenario({
    name: 'ticks',
    nodes: { a: { machine, restart: 'snapshot' } },
    workload: [100, 150].map((at) => ({ at, to: 'a', event: { type: 'TICK' } })),
    faults: { crash: { max: 3, downFor: [1, 100] } },
    horizon: 1000,
    properties: [termination('it hears one', ({ nodes }) => nodes.a.context.ticks > 0)],
  });`;

const saved = (...crashes) =>
  JSON.stringify({
    format: 2,
    scenario: 'ticks',
    module: 'ticks.mjs',
    schedule: { faults: crashes.map(([at, downFor]) => ({ kind: 'crash', node: 'a', at, downFor })) },
  });

test('shrink drops and merges faults, and leaves the file that it was given', () => {
  const large = saved([95, 10], [106, 50], [400, 30]);
  const cwd = project({ 'ticks.mjs': SCENARIO, 'large.json': large });
  const { status, json } = statequake(cwd, ['shrink', 'large.json', '--json']);
  const { faults, file } = json().violation;
  expect([status, faults]).toEqual([1, [expect.objectContaining({ kind: 'crash' })]]);
  expect(statequake(cwd, ['replay', file]).status).toBe(1);
  expect(readFileSync(join(cwd, 'large.json'), 'utf8')).toBe(large);
});

test('a schedule that holds has nothing to shrink, and check can go on from it', () => {
  const cwd = project({ 'ticks.mjs': SCENARIO, 'half.json': saved([95, 10]) });
  expect(statequake(cwd, ['shrink', 'half.json'])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('no violation to shrink'),
  });
  expect(statequake(cwd, ['check', 'ticks.mjs', '--from', 'half.json']).status).toBe(1);
  expect(statequake(cwd, ['shrink', 'none.json']).status).toBe(2);
});

// With the default slack it fails without any fault. With a slack of 0 it takes one crash, at any size.
const COUNTING = `
  import fc from 'fast-check';
  import { defineScenario, termination } from 'statequake';
  import { assign, createMachine } from 'xstate';
  const count = assign({ ticks: ({ context }) => context.ticks + 1 });
  const machine = createMachine({ context: { ticks: 0 }, on: { TICK: { actions: count } } });
  export default defineScenario({
    name: 'ticks',
    params: { size: fc.integer({ min: 1, max: 9 }), slack: -1 },
    build: ({ size, slack }) => ({
      nodes: { a: { machine, restart: 'snapshot' } },
      workload: Array.from({ length: size }, (_, i) => ({ at: 100 + 50 * i, to: 'a', event: { type: 'TICK' } })),
      faults: { crash: { max: 1, downFor: [1, 10] } },
      horizon: 1000,
      properties: [termination('it hears enough', ({ nodes }) => nodes.a.context.ticks >= size - slack)],
    }),
  });`;

test('shrink makes generated parameters smaller, and keeps the others as the file has them', () => {
  const file = JSON.parse(saved([95, 10]));
  file.schedule.params = { size: 8, slack: 0 };
  const cwd = project({ 'ticks.mjs': COUNTING, 'large.json': JSON.stringify(file) });
  const shrunk = statequake(cwd, ['shrink', 'large.json', '--json']).json().violation.file;
  const { params, faults } = JSON.parse(readFileSync(resolve(cwd, shrunk), 'utf8')).schedule;
  expect([params, faults.length]).toEqual([{ size: 1, slack: 0 }, 1]);
});

// The node has to be down for both ticks, and no crash lasts from one to the other.
test.each([
  [
    'two faults',
    [100, 400],
    [
      [95, 10],
      [395, 10],
    ],
  ],
  ['one fault, and a workload that may move', [[100, 110]], [[95, 20]]],
])('a schedule with %s that is already least is soon given up', (_, ticks, crashes) => {
  const counting = SCENARIO.replace('[100, 150]', JSON.stringify(ticks)).replace(
    "termination('it hears one', ({ nodes }) => nodes.a.context.ticks > 0)],",
    `termination('it hears one', ({ nodes }) => nodes.a.context.ticks > 0)],
     observers: [{ start: () => void console.error('run'), update() {} }],`,
  );
  const cwd = project({ 'ticks.mjs': counting, 'least.json': saved(...crashes) });
  const { stderr, json } = statequake(cwd, ['shrink', 'least.json', '--json']);
  expect(json().violation.faults).toHaveLength(crashes.length);
  // The whole search has 8,000 runs.
  expect(stderr.split('\n').length).toBeLessThan(2000);
});
