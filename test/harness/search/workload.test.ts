import { check, run, safety } from 'statequake';
import { expect, test } from 'vitest';
import { createMachine } from 'xstate';
import { got, sink, toy } from '../../support/toys.ts';

const ranged = (...ranges) => ranges.map((at, i) => ({ at, to: 'a', event: { type: `E${i}` } }));

test('a time is drawn from the whole range, unless the schedule gives it', async () => {
  const scenario = toy({ a: sink }, { workload: ranged([3, 6], 10) });
  const times = new Set();
  for (let seed = 0; seed < 40; seed++) times.add(got(await run(scenario, { seed }), 'a')[0]);
  expect(times).toEqual(new Set(['E0@3', 'E0@4', 'E0@5', 'E0@6']));
  expect(got(await run(scenario, { workloadTimes: [5] }), 'a')).toEqual(['E0@5', 'E1@10']);
});

test.each([1, 2, 3])(
  'a race of 2 ms in ten minutes is found, and moved as early as it can go (seed %i)',
  async (seed) => {
    const machine = createMachine({
      initial: 'idle',
      states: {
        idle: { on: { E0: 'waiting' } },
        waiting: { after: { 5000: 'open' } },
        open: { after: { 2: 'shut' }, on: { E1: 'hit' } },
        shut: {},
        hit: {},
      },
    });
    const properties = [safety('missed', ({ nodes }) => !nodes.a.matches('hit'))];
    const workload = ranged([1234, 600_000], [0, 600_000]);
    const { violation } = await check(toy({ a: machine }, { workload, faults: {}, horizon: 600_000, properties }), {
      seed,
      runs: 500,
    });
    const [first, second] = violation.schedule.workloadTimes;
    expect(first).toBe(1234);
    expect([5000, 5001]).toContain(second - first);
  },
);

test.each([
  [[0, 2000], 'past the horizon'],
  [[9, 3], 'inverted'],
])('the range %j is a mistake', async (at, message) => {
  await expect(run(toy({ a: sink }, { workload: ranged(at) }))).rejects.toThrow(message);
});
