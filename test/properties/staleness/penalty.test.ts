import fc from 'fast-check';
import { expect, test } from 'vitest';
import { intervals, METRICS, trace } from '../../../machines/staleness/index.ts';
import { agrees, measureMean } from '../../../claims/kit/measure.ts';
import { averagePenalty } from '../../../properties/staleness/penalty.ts';
import { sample } from '../../../properties/staleness/sample.ts';

const W = {
  1: () => 1,
  x: (x: number) => x,
  '1/(1+x)': (x: number) => 1 / (1 + x),
  'x > 2.5': (x: number) => +(x > 2.5),
  '1 - exp(-x)': (x: number) => -Math.expm1(-x),
};

test('the exact integrals match the definitions of η and ρ on a fine grid, and 0 ≤ η ≤ ρ', () => {
  const times = fc.array(fc.integer({ min: 0, max: 20 }), { maxLength: 8 }).map((all) => all.toSorted((a, b) => a - b));
  fc.assert(
    fc.property(times, times, fc.constantFrom(...(Object.keys(W) as (keyof typeof W)[])), (madeAt, copies, weight) => {
      const copiedAt = copies.slice(0, madeAt.length).map((at, update) => Math.max(at, madeAt[update]));
      let [eta, rho] = [0, 0];
      for (let now = 3.005; now < 18; now += 0.01) {
        const missing = madeAt.filter((made, update) => made <= now && !(copiedAt[update] <= now));
        const costs = missing.map((made) => W[weight](now - made));
        eta += (costs[0] ?? 0) / 1500;
        rho += costs.reduce((sum, cost) => sum + cost, 0) / 1500;
      }
      const [source, update] = (['source', 'update'] as const).map((penalty) =>
        averagePenalty({ penalty, weight }, { madeAt, copiedAt }, 3, 18),
      );
      expect([source, update]).toEqual([expect.closeTo(eta, 4), expect.closeTo(rho, 4)]);
      expect(source >= 0 && source <= update + 1e-12).toBe(true);
    }),
    { seed: 1, numRuns: 150 },
  );
});

test.each([
  [0.25, [0.625, 0.390625, 0.75, 0.40625]],
  // An update that falls on a pull comes first.
  [0, [0.5, 0.25, 0.5, 0.25]],
])('an update every 1 and a pull every 2, %d later, cost %j', async (phase, expected) => {
  const sources = [{ updates: { ...intervals('constant', 1), phase: 1 }, pulls: intervals('constant', 2) }];
  const [costs] = await sample({ sources, phases: [phase], warmUp: 2, duration: 10 }, { seed: 1, runs: 1 }, (path) =>
    Object.values(METRICS).map((metric) => path.penalty(metric)),
  );
  // A pull at phase 0 waits for the shortest timer, which is a billionth of the run.
  expect(costs).toEqual(expected.map((cost) => expect.closeTo(cost, 6)));
});

test.each([
  ['a trace', trace([0, 1, 9]), 0.3],
  ['Pareto intervals', intervals('pareto', 2, 1.5), 0.5],
])('a source of %s makes updates at its mean rate from the very start', async (_, updates, rate) => {
  const setup = { sources: [{ updates, pulls: intervals('constant', 1) }], warmUp: 0, duration: 2 };
  const rates = await sample(setup, { seed: 1, runs: 2000 }, (path) => path.histories[0].madeAt.length / 2);
  expect(agrees(measureMean(rates), rate)).toBe(true);
});
