import { expect, test } from 'vitest';
import { agrees } from '../../claims/kit/measure.ts';
import { claims } from '../../claims/repair/index.ts';
import { simulator } from '../../properties/repair/simulate.ts';
import { expectFair, measure } from '../support/claims.ts';

const { found, figures } = await measure(claims, { repairRuns: 40 });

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
  ['time-over', 0.440904, 0.025, undefined],
  ['last-repair', 579.0099, 1, undefined],
  ['two-clients', 75, 44, undefined],
  ['one-window/mean-load', 24.4444, 0.2, undefined],
  ['overlap/mean-load', 40, 1.7, undefined],
  ['strict-threshold/mean-load', 110, 2, 'qualified'],
  ['exponential/stragglers', 7.3576, 2.7, undefined],
  ['3-servers/share', 1 / 3, 0.015, 'reproduced'],
  ['within-10-s', 50, 50, 'refuted'],
  ['within-50-s', 100, 0, 'reproduced'],
  ['gold-first/fast/silver', 2.5, 3.3, 'reproduced'],
  ['gold-first/fast/bronze', 7.5, 6, 'reproduced'],
  ['gold-first/slow/bronze', 17.5, 6, 'reproduced'],
  ['stranded/published', 50, 50, undefined],
  ['stranded/fail-over', 0, 0, undefined],
  // Of 900 messages that come at once, the average one is the 450.5th to be carried.
  ['uplink/at-once', 10 + 450.5 * 0.05, 1e-6, undefined],
  ['downlink/at-once', 10 + 450.5 * 0.1, 1e-6, undefined],
  // At two messages a second, by the formula of Pollaczek and Khinchine for an endless queue: D + ρD / 2(1 − ρ).
  ['uplink/windows', 10 + 0.05 + (0.1 * 0.05) / 1.8, 0.0004, undefined],
  ['downlink/windows', 10 + 0.1 + (0.2 * 0.1) / 1.6, 0.0015, undefined],
])('%s is %d', (id, expected, deviation, verdict) => {
  expectNear(id, expected, deviation);
  expect([found.get(id)!.exact, found.get(id)!.verdict]).toEqual([expect.closeTo(expected, 3), verdict]);
});

test('on shared channels, the windows spare the clients long repairs and repeated requests', () => {
  const valueOf = (id: string) => found.get(`shared/${id}`)!.measured!.value;
  expect([valueOf('windows/requests'), valueOf('windows/time')]).toEqual([
    expect.closeTo(1, 2),
    expect.closeTo(11.2, 0),
  ]);
  expect(valueOf('at-once/requests')).toBeGreaterThan(2);
  // The downlink alone takes 90 s over the fast class.
  expect(valueOf('at-once/time')).toBeGreaterThan(55);
});

test("each repair ends when Lindley's recursion for two queues says", async () => {
  const audience = { fast: 90, slow: 10, modes: 'backoff-mode:(1, 20, 0, 20)', uplink: 250, downlink: 200 };
  // Nobody times out, since the slow class has repairs of 200 s.
  const repairs = (await simulator({ ...audience, slowSeconds: 200 })(5)).repairs();
  const queue = (jobs: { index: number; at: number }[], timeOf: (index: number) => number) => {
    let free = 0;
    return jobs
      .toSorted((a, b) => a.at - b.at)
      .map(({ index, at }) => ({ index, at: (free = Math.max(free, at) + timeOf(index)) }));
  };
  const asked = queue(
    repairs.map(({ start }, index) => ({ index, at: start })),
    () => 0.25,
  );
  const served = asked.map(({ index, at }) => ({ index, at: at + (index < 90 ? 10 : 200) }));
  const ends = queue(served, (index) => 0.2 * (index < 90 ? 1 : 2 + (index % 9)));
  expect(ends.map(({ index }) => repairs[index].end)).toEqual(ends.map(({ at }) => expect.closeTo(at, 6)));
});

test('only what the paper says, at its own values, fails', () => {
  expectFair(found.values(), claims.terms);
  expect([...found.values()].flatMap((claim) => (claim.class ? `${claim.id}: ${claim.class}` : []))).toEqual([
    'peak: slip',
    'within-10-s: slip',
    'strict-threshold/mean-load: ambiguity',
  ]);
});

test('another audience meets the exact values, and gets no verdict on the figures of §5', async () => {
  const params = {
    fast: 60,
    slow: 24,
    fastTime: 3,
    slowTime: 2,
    load: 4,
    downlink: 900,
    repairMode: 'backoff-mode:(1, 30, 10, 12)',
  };
  const { found: other } = await measure(claims, { ...params, repairRuns: 60 });
  expect(other.get('peak')!.quantity).toContain('backoff-mode:(1, 45, 48, 12)');
  expect(other.get('peak')).not.toHaveProperty('verdict');
  expect(other.get('own-mode/mean-load')!.exact).toBeCloseTo((60 * 3) / 30 + (24 * 2) / 12, 9);
  const missed = [...other.values()].filter(({ exact, measured }) => exact !== undefined && !agrees(measured!, exact));
  expect(missed).toEqual([]);
});

test.each([
  [{ load: 100 }, '"load" must be below "fast" and "slow"'],
  [{ uplink: 0 }, '"uplink" must be a number from 1'],
  [{ fastTime: 0 }, '"fastTime" must be a number from 0.1'],
  [{ repairMode: 'backoff-mode:(5, 1, 2, 3)' }, '"repairMode" must have 1 backoff-mode line with W = 1'],
  [{ tierModes: 'Gold' }, 'Parameter "tierModes": Line 1'],
])('%j is bad input', async (params, message) => {
  await expect(measure(claims, params)).rejects.toThrow(message);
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
