import { beforeAll, expect, test } from 'vitest';
import type { Claim, Figure } from '../../../properties/claims/claim.ts';
import { claims } from '../../../properties/repair/claims/index.ts';
import { simulator } from '../../../properties/repair/simulate.ts';

const found = new Map<string, Claim>();
const figures = new Map<string, Figure>();

beforeAll(async () => {
  for (const experiment of claims.experiments) {
    const findings = await experiment.run({ seed: 3, params: { repairRuns: 40 }, progress: () => {} });
    for (const claim of findings.claims) found.set(claim.id, claim);
    for (const figure of findings.figures ?? []) figures.set(figure.id, figure);
  }
});

/** Within four standard errors, given the standard deviation of one run. */
function expectNear(id: string, expected: number, deviation: number) {
  const { value, samples } = found.get(id)!.measured!;
  expect(Math.abs(value - expected), id).toBeLessThanOrEqual((4 * deviation) / Math.sqrt(samples));
}

// The peaks come from a Monte Carlo that uses no machines, of 50,000 runs or more.
test.each([
  ['peak', 34.01, 2.28],
  ['exponential/peak', 33.6, 2.5],
  ['no-gap/peak', 34, 2.3],
  ['one-window/peak', 39.5, 2.6],
  ['overlap/peak', 53.3, 3.8],
  ['strict-threshold/peak', 133.3, 5.5],
  ['doubled/peak', 21.1, 1.7],
  ['tripled/peak', 16.4, 1.4],
  ['2-servers/peak', 21.1, 1.7],
  ['3-servers/peak', 16.4, 1.4],
  ['4-servers/peak', 13.8, 1.3],
  ['dead-server/peak', 21.1, 1.7],
  ['admission/peak', 20, 0],
])('%s is %d', (id, expected, deviation) => expectNear(id, expected, deviation));

test.each([
  ['mean-load/fast', 20, 0.1, 'reproduced'],
  ['mean-load/slow', 20, 0.8, 'reproduced'],
  ['time-over', 0.440904, 0.025, 'refuted'],
  ['last-repair', 579.0099, 1, 'reproduced'],
  ['two-clients', 0.75, 0.44, 'refuted'],
  ['one-window/mean-load', 24.4444, 0.2, 'refuted'],
  ['overlap/mean-load', 40, 1.7, 'refuted'],
  ['strict-threshold/mean-load', 110, 2, 'refuted'],
  ['exponential/stragglers', 7.3576, 2.7, 'refuted'],
  ['3-servers/share', 1 / 3, 0.015, 'reproduced'],
  ['within-10-s', 0.5, 0.5, 'refuted'],
  ['mode-0', 10, 5.8, 'refuted'],
  ['gold-first/silver', 0.75, 0.44, 'qualified'],
  ['gold-first/bronze', 0.875, 0.34, 'qualified'],
  ['gold-first/slow', 0, 0, 'refuted'],
  ['stranded/published', 0.5, 0.5, 'qualified'],
  ['stranded/fail-over', 0, 0, 'reproduced'],
])('%s is %d', (id, expected, deviation, verdict) => {
  expectNear(id, expected, deviation);
  expect(found.get(id)).toMatchObject({ exact: expect.closeTo(expected, 3), verdict });
});

test('the maximum of 20 is refuted for the example, and holds with a qualification once the windows are sized for it', () => {
  expect([found.get('peak')!.verdict, found.get('planned/peak')!.verdict]).toEqual(['refuted', 'qualified']);
});

test.each([
  ['figure-1', 900, 0, 450, 10],
  ['figure-2', 100, 460, 560, 20],
])('%s shows %d repairs that start from %d to %d s and take %d s', (id, count, from, to, duration) => {
  const rows = figures.get(id)!.rows as { start: number; end: number }[];
  expect(rows).toHaveLength(count);
  expect(
    rows.filter(({ start, end }) => start < from || start >= to || Math.abs(end - start - duration) > 1e-6),
  ).toEqual([]);
});

test("the load at the servers is the overlap of the clients' repairs", async () => {
  const outcome = await simulator({ fast: 90, slow: 10, servers: 2, modes: 'backoff-mode:(1, 45, 20, 10)' })(5);
  const repairs = outcome.repairs();
  const loads = repairs.map(
    ({ start: at, server: here }) =>
      repairs.filter(({ start, end, server }) => server === here && start <= at && at < end).length,
  );
  expect(outcome.peak).toBe(Math.max(...loads));
  expect(outcome.meanLoad(0, 100)).toBeCloseTo((90 * 10 + 10 * 20) / 100, 6);
});
