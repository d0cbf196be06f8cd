import { expect, test } from 'vitest';
import { intervals, METRICS } from '../../machines/staleness/index.ts';
import { claims } from '../../claims/staleness/index.ts';
import { squareRoot } from '../../claims/staleness/budget.ts';
import { swap } from '../../claims/staleness/swap.ts';
import { againstTheorem, judgeGap } from '../../claims/staleness/judge.ts';
import { ownFile } from '../../claims/staleness/own-file.ts';
import { expectFair, measure } from '../support/claims.ts';
import { scratchFile } from '../properties/staleness/scratch.ts';

test('a measurement that misses its theorem refutes it', () => {
  const pair = { updates: intervals('exponential', 1), pulls: intervals('constant', 1) };
  const verdictAt = (centre: number, forOwnPulls?: number) =>
    againstTheorem(
      METRICS.missing,
      pair,
      [-0.01, 0, 0.01, 0].map((noise) => ({ value: centre + noise, forOwnPulls })),
    ).verdict;
  expect([verdictAt(0.5), verdictAt(0.6)]).toEqual(['reproduced', 'refuted']);
  expect([verdictAt(0.4, 0.4), verdictAt(0.5, 0.4)]).toEqual(['reproduced', 'refuted']);
});

test('runs that seldom meet a cost do not refute a theorem', () => {
  const pair = { updates: intervals('exponential', 1), pulls: intervals('exponential', 1) };
  for (const values of [
    [0, 0, 0, 0],
    [0, 0, 0, 1e-8],
  ]) {
    const claim = againstTheorem(
      { penalty: 'update', weight: 'x > 12' },
      pair,
      values.map((value) => ({ value })),
    );
    expect([claim.exact * Math.exp(12), claim.verdict]).toEqual([expect.closeTo(1, 6), undefined]);
  }
});

test("the theorems hold on a user's file whose gaps are far from independent", async () => {
  // Thirty updates a minute apart, then thirty an hour apart.
  const minutes = Array.from({ length: 61 }, (_, i) => Math.min(i, 30) + 60 * Math.max(0, i - 30));
  const params = {
    ...claims.params,
    updatesFile: scratchFile(minutes.join('\n')),
    timeUnit: 'minute',
    weight: 'x > 0.01',
  };
  const found = await ownFile.run({ seed: 1, params, progress: () => {} });
  expect(found.claims.map(({ verdict }) => verdict)).toEqual(Array(7).fill('reproduced'));
  // For exponential pulls at λ = μ the stale fraction is 1 − E[exp(−λU)].
  expect(found.claims[0].exact).toBeCloseTo(1 - (Math.exp(-1 / 30.5) + Math.exp(-60 / 30.5)) / 2, 3);
});

test('a gap that is negative, exactly or as measured, goes against the paper', () => {
  const verdictAt = (exact: number, value: number) =>
    judgeGap({ exact, measured: { value, interval: [value - 0.1, value + 0.1], samples: 9 } }).verdict;
  expect([verdictAt(1, 1), verdictAt(0, -0.1)]).toEqual(['reproduced', 'reproduced']);
  expect([verdictAt(1, -1), verdictAt(-0.01, 0)]).toEqual(['refuted', 'refuted']);
});

test("Theorem 4 takes the sources' rates, their reads and the budget", async () => {
  const { found } = await measure(claims, { sourceRates: [2, 8], sourceReads: [1, 4], pullBudget: 5 }, [squareRoot]);
  // The least ρ is (Σ √(qμ))² / 2Λ, with qμ = (0.4, 6.4).
  expect(found.get('theorem-4/square-root')).toMatchObject({
    quantity: expect.stringContaining('λ = (1, 4)'),
    exact: expect.closeTo(1, 6),
    verdict: 'reproduced',
  });
  expectFair(found.values(), claims.terms);
});

test.each([
  [{ updateRate: 50 }, 'within a factor of 10, not 50 and 1'],
  [{ sourceReads: [1] }, 'one number for each of the 3 "sourceRates"'],
  [{ weight: '1/x' }, 'It is not finite at x = 0'],
  [{ replicaCounts: [0] }, '"replicaCounts" must be a whole number from 1'],
])('%j is bad input', async (params, message) => {
  await expect(measure(claims, params, [swap])).rejects.toThrow(message);
});
