import { check, run } from 'statequake';
import { expect, test } from 'vitest';
import scenario, { paths } from '../../examples/model-based.ts';

test('the paths are all the series of up to four clicks that leave something to order', () => {
  // Walks that never go below 0 and end above it: +, ++, +++, ++-, +-+, ++++, +++-, ++-+ and +-++.
  expect(paths.map(({ clicks }) => clicks.length - 1)).toEqual([1, 2, 3, 3, 3, 4, 4, 4, 4]);
});

test('the cart holds on every path', async () => {
  const { verdict, report } = await check(scenario, { runs: 300 });
  expect(verdict, report).toBe('holds');
});

test('its bug passes every path without faults, and is found with one on the shortest', async () => {
  for (const path of paths) expect((await run(scenario, { params: { path, bug: true } })).verdict).toBe('holds');
  const { violation } = await check(scenario, { params: { bug: true } });
  expect([violation.schedule.params.path, violation.faults.length]).toEqual([paths[0], 1]);
});
