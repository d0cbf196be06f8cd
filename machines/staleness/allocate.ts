// The slides "Bandwidth Estimation" and "Aggregation": the best rates for evenly spaced pulls. The method is ours, and
// gives Theorem 4's split for ρ with w = 1. Each source's penalty is convex in its rate, so at the optimum one more pull
// buys the same everywhere: there is one price, and a source whose first pull is worth less gets none. That holds for ρ
// with any weight, and for η with one that never falls.

import type { Intervals } from './intervals.ts';
import { costOfGap, penaltyAfter } from './theorems.ts';
import type { Metric } from './weights.ts';

export interface Demand {
  readonly updates: Intervals;
  /** Its share of the reads. */
  readonly share: number;
}

/** Rates are found to this fraction of their total. */
const PRECISION = 1e-10;

/** A compensated sum would turn an infinite penalty into NaN. */
const sum = (parts: readonly number[]): number => parts.reduce((total, part) => total + part, 0);

/** The mean penalty of one source at `rate` evenly spaced pulls. */
export function penaltyAt(metric: Metric, updates: Intervals, rate: number): number {
  return rate === 0 ? penaltyAfter(metric, updates, Infinity) : rate * costOfGap(metric, updates, 1 / rate);
}

/** The mean penalty that a read meets. */
export function overallPenalty(metric: Metric, demands: readonly Demand[], rates: readonly number[]): number {
  return sum(demands.map(({ updates, share }, i) => (share > 0 ? share * penaltyAt(metric, updates, rates[i]) : 0)));
}

/** How fast the overall penalty falls as this source's rate rises: minus the derivative of `penaltyAt`. */
function worth(metric: Metric, { updates, share }: Demand, rate: number): number {
  const cost = costOfGap(metric, updates, 1 / rate);
  // A saving below the precision of the cost is only rounding.
  return share * (penaltyAfter(metric, updates, 1 / rate) / rate - cost * (1 + 1e-11));
}

/** The rates, of at most `ceiling` each, at the price where `surplus` is zero. It must rise with the rates. */
function balance(
  metric: Metric,
  demands: readonly Demand[],
  ceiling: number,
  surplus: (rates: readonly number[]) => number,
): number[] {
  let [fewer, more] = [demands.map(() => 0), demands.map(({ share }) => (share > 0 ? ceiling : 0))];
  const ratesAt = (price: number): number[] =>
    demands.map((demand, i) => {
      let [low, high] = [fewer[i], more[i]];
      while (high - low > ceiling * PRECISION) {
        const rate = (low + high) / 2;
        if (worth(metric, demand, rate) > price) low = rate;
        else high = rate;
      }
      return high === more[i] && low > fewer[i] ? high : low;
    });
  let [cheap, dear] = [1e-300, 1e300];
  while (dear > cheap * (1 + PRECISION)) {
    const price = Math.sqrt(cheap) * Math.sqrt(dear);
    const rates = ratesAt(price);
    if (surplus(rates) >= 0) [cheap, more] = [price, rates];
    else [dear, fewer] = [price, rates];
  }
  // Where a penalty is straight, as for regular updates, a whole range of rates has the same price.
  const [under, over] = [surplus(fewer), surplus(more)];
  const part = Number.isFinite(under) && over > under ? under / (under - over) : 1;
  return fewer.map((rate, i) => rate + part * (more[i] - rate));
}

/** The split of `budget` pulls that gives the least overall penalty. */
export function splitBudget(metric: Metric, demands: readonly Demand[], budget: number): number[] {
  return balance(metric, demands, budget, (rates) => sum(rates) - budget);
}

/** The rates with the least total that hold the overall penalty to `target`, which must be less than no pulls give. */
export function ratesForTarget(metric: Metric, demands: readonly Demand[], target: number): number[] {
  const surplus = (rates: readonly number[]): number => target - overallPenalty(metric, demands, rates);
  const suffices = (rate: number): boolean => surplus(demands.map(() => rate)) >= 0;
  let even = 1 / demands[0].updates.mean;
  while (suffices(even) && even > Number.MIN_VALUE) even /= 2;
  while (surplus(demands.map(() => even)) < 0) even *= 2;
  return balance(metric, demands, even * demands.length, surplus);
}
