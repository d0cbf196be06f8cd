import { check, run, safety } from 'statequake';
import { expect, test } from 'vitest';
import { assign, createMachine } from 'xstate';
import { contextOf, toy } from '../../support/toys.ts';

const faults = { jump: { max: 1, by: [-5000, 5000] } };

/** Reads both clocks as it starts and 100 ms later. */
const stopwatch = createMachine({
  context: () => ({ wall: Date.now(), steady: performance.now(), read: false }),
  after: {
    100: {
      actions: assign(({ context }) => ({
        wall: Date.now() - context.wall,
        steady: performance.now() - context.steady,
        read: true,
      })),
    },
  },
});

test.each([-300, 4000])('a jump by %i moves the wall clock, but not timers or performance.now', async (by) => {
  const result = await run(toy({ a: stopwatch }, { faults }), { faults: [{ kind: 'jump', node: 'a', at: 50, by }] });
  expect([contextOf(result, 'a'), result.world.now]).toEqual([{ wall: 100 + by, steady: 100, read: true }, 100]);
});

test('a check finds the smallest jump that makes a duration negative, and none for the steady clock', async () => {
  const positive = (key) => [safety('positive', ({ nodes: { a } }) => !a.context.read || a.context[key] >= 0)];
  const { violation } = await check(toy({ a: stopwatch }, { faults, properties: positive('wall') }));
  expect(violation.faults).toMatchObject([{ kind: 'jump', by: -101 }]);
  expect(violation.story).toContain('has its clock set back by 101 ms');
  expect((await check(toy({ a: stopwatch }, { faults, properties: positive('steady') }), { runs: 200 })).verdict).toBe(
    'holds',
  );
});

test('a jump outside the declared range does not strike', async () => {
  const { skipped } = await run(toy({ a: stopwatch }, { faults }), {
    faults: [{ kind: 'jump', node: 'a', at: 5, by: 5001 }],
  });
  expect(skipped).toMatchObject([{ reason: 'it is outside what faults.jump allows' }]);
});
