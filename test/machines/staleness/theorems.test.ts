import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  intervals,
  meanPenalty,
  METRICS,
  overallPenalty,
  ratesForTarget,
  splitBudget,
  trace,
} from '../../../machines/staleness/index.ts';

const near = (values: number[], digits: number) => values.map((value) => expect.closeTo(value, digits));
const poisson = (...rates: number[]) =>
  rates.map((rate) => ({ updates: intervals('exponential', 1 / rate), share: 1 / rates.length }));

// From the closed forms of the paper's integrals, for λ = μ = 1 and Pareto shape 4.
test.each([
  ['constant', 'constant', [1 / 2, 1 / 6, 1 / 2, 1 / 6]],
  ['exponential', 'constant', [1 / Math.E, 1 / 2 - 1 / Math.E, 1 / 2, 1 / 6]],
  ['pareto', 'constant', [11 / 32, 1 / 8, 1 / 2, 1 / 6]],
  ['constant', 'exponential', [1 - 1 / Math.E, 1 - 1 / Math.E, 1, 1]],
  ['exponential', 'exponential', [0.5, 0.5, 1, 1]],
  ['pareto', 'exponential', [0.4619, 0.4619, 1, 1]],
  ['constant', 'pareto', [21 / 32, 1.125, 1.5, 4.5]],
  ['exponential', 'pareto', [0.5381, 0.9619, 1.5, 4.5]],
  ['pareto', 'pareto', [0.5, 0.9, 1.5, 4.5]],
] as const)('the theorems for %s updates and %s pulls', (updates, pulls, expected) => {
  const values = Object.values(METRICS).map((metric) =>
    meanPenalty(metric, intervals(updates, 1), intervals(pulls, 1)),
  );
  expect(values).toEqual(near([...expected], 4));
});

test('the ages of 1.5 and 19 hours', () => {
  const [regular, bursty] = [intervals('constant', 12), intervals('pareto', 12, 3)];
  expect(meanPenalty(METRICS.age, bursty, regular)).toBeCloseTo(1.462, 3);
  expect(meanPenalty(METRICS.age, regular, bursty)).toBeCloseTo(48 * Math.log(1.5), 6);
});

test('a decaying weight favours random pulls under η, and not under ρ', () => {
  const costs = (penalty: 'source' | 'update') =>
    (['constant', 'exponential'] as const).map((pulls) =>
      meanPenalty({ penalty, weight: '1/(1+x)' }, intervals('exponential', 0.1), intervals(pulls, 1)),
    );
  expect(costs('source')).toEqual(near([0.6404, 0.5421], 4));
  // 10 (2 ln 2 − 1), and ten times Gompertz's constant.
  expect(costs('update')).toEqual(near([3.862944, 5.963474], 5));
});

test.each([
  [2, [false, true, true, true]],
  [3, [false, false, false, true]],
  [3.1, [false, false, false, false]],
])('Pareto pulls of shape %d make these means infinite: %j', (shape, infinite) => {
  const [updates, pulls] = [intervals('exponential', 1), intervals('pareto', 1, shape)];
  expect(Object.values(METRICS).map((metric) => meanPenalty(metric, updates, pulls) === Infinity)).toEqual(infinite);
});

test.each([
  ['missing', [1, 4, 9], 6, [1, 2, 3]],
  ['summed-age', [1, 4, 9], 6, [1.285, 2.041, 2.674]],
  ['stale', [1, 10], 5, [2.066, 2.934]],
] as const)('the best split for %s, μ = %j and Λ = %d', (metric, rates, budget, expected) => {
  expect(splitBudget(METRICS[metric], poisson(...rates), budget)).toEqual(near([...expected], 3));
});

test('the fast source starves up to a budget of 1.880, and only under the stale fraction', () => {
  expect(splitBudget(METRICS.stale, poisson(1, 10), 1.88)[1]).toBe(0);
  expect(splitBudget(METRICS.stale, poisson(1, 10), 1.881)[1]).toBeGreaterThan(0);
  expect(splitBudget(METRICS.age, poisson(1, 10), 0.01)[1]).toBeGreaterThan(0.004);
});

test('the pulls a day that keep the Wikipedia article 20% stale', () => {
  const fitted = [{ updates: intervals('pareto', 0.93 / 24 / 0.4, 1.4), share: 1 }];
  expect(ratesForTarget(METRICS.stale, poisson(12.13), 0.2)).toEqual(near([26.13], 2));
  expect(ratesForTarget(METRICS.stale, fitted, 0.2)).toEqual(near([15.33], 2));
});

test('no shift of pulls improves on a split, and its penalty as a target gives the budget back', () => {
  const mean = fc.integer({ min: 1, max: 50 }).map((tenths) => tenths / 10);
  const updates = fc.oneof(
    fc.tuple(fc.constantFrom('constant', 'exponential', 'pareto'), mean).map(([kind, m]) => intervals(kind, m, 1.5)),
    fc.array(mean, { minLength: 1, maxLength: 5 }).map(trace),
  );
  const metric = fc.constantFrom(
    ...Object.values(METRICS),
    ...['x^2', '1-exp(-x)', 'x > 0.1', 'min(x, 2)'].map((weight) => ({ penalty: 'source', weight }) as const),
    ...['1/(1+x)', 'exp(-x)', 'x > 0.1'].map((weight) => ({ penalty: 'update', weight }) as const),
  );
  fc.assert(
    fc.property(metric, updates, updates, fc.integer({ min: 1, max: 9 }), mean, (name, a, b, tenths, budget) => {
      const demands = [
        { updates: a, share: tenths / 10 },
        { updates: b, share: 1 - tenths / 10 },
      ];
      const rates = splitBudget(name, demands, budget);
      const best = overallPenalty(name, demands, rates);
      expect(rates[0] + rates[1]).toBeCloseTo(budget, 7);
      for (let part = 0; part <= 1; part += 1 / 64) {
        expect(overallPenalty(name, demands, [part * budget, (1 - part) * budget])).toBeGreaterThanOrEqual(
          best * (1 - 1e-7),
        );
      }
      if (best === 0) return;
      const needed = ratesForTarget(name, demands, best);
      expect(needed[0] + needed[1]).toBeCloseTo(budget, 5);
    }),
    { seed: 1, numRuns: 200 },
  );
});
