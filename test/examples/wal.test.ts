import { check } from 'statequake';
import { expect, test } from 'vitest';
import wal, { mended } from '../../examples/wal.ts';

const under = (scenario: typeof wal, kind: string) => {
  const system = scenario.build({});
  return { ...scenario, build: () => ({ ...system, faults: { [kind]: system.faults[kind] } }) };
};

test.each([1, 2, 3])('a put that is appended to a torn line is lost (seed %i)', async (seed) => {
  const { violation } = await check(under(wal, 'powerLoss'), { seed, shrink: seed === 1 });
  expect(violation.property).toBe('no committed put is lost');
  expect(violation.faults).toHaveLength(2);
  expect(violation.story).toMatch(/db loses power; \/data\/wal.log keeps \d+ of \d+ bytes/);
});

test('the mended log holds, in all its states', async () => {
  const { verdict, report } = await check(mended, { runs: 1000 });
  expect([verdict, report]).toEqual(['holds', expect.stringContaining('Exercised: 3 of 3 states and 5 of 5')]);
});
