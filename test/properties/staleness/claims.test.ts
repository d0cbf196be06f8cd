import { expect, test } from 'vitest';
import { intervals, METRICS } from '../../../machines/staleness/index.ts';
import { claims } from '../../../properties/staleness/claims/index.ts';
import { againstTheorem } from '../../../properties/staleness/claims/judge.ts';
import { ownFile } from '../../../properties/staleness/claims/own-file.ts';
import { scratchFile } from './scratch.ts';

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

test("the theorems hold on a user's file whose gaps are far from independent", async () => {
  // Thirty updates a minute apart, then thirty an hour apart.
  const minutes = Array.from({ length: 61 }, (_, i) => Math.min(i, 30) + 60 * Math.max(0, i - 30));
  const params = { ...claims.params, updatesFile: scratchFile(minutes.join('\n')), timeUnit: 'minute' };
  const found = await ownFile.run({ seed: 1, params, progress: () => {} });
  expect(found.claims.map(({ verdict }) => verdict)).toEqual(Array(5).fill('reproduced'));
  // For exponential pulls at λ = μ the stale fraction is 1 − E[exp(−λU)].
  expect(found.claims[0].exact).toBeCloseTo(1 - (Math.exp(-1 / 30.5) + Math.exp(-60 / 30.5)) / 2, 3);
});
