// The best pull rates for evenly spaced pulls. Each source's penalty is convex in its rate, so at the optimum one more
// pull buys the same everywhere: there is one price, and a source whose first pull is worth less gets none.

import { expectation } from './expectation.ts';
import type { Intervals } from './intervals.ts';
import { costOfGap } from './theorems.ts';
import { type MetricName, METRICS } from './weights.ts';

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
export function penaltyAt(metric: MetricName, updates: Intervals, rate: number): number {
  if (rate === 0) return metric === 'stale' ? 1 : Infinity;
  return rate * costOfGap(METRICS[metric], updates, 1 / rate);
}

/** The mean penalty that a read meets. */
export function overallPenalty(metric: MetricName, demands: readonly Demand[], rates: readonly number[]): number {
  return sum(demands.map(({ updates, share }, i) => (share > 0 ? share * penaltyAt(metric, updates, rates[i]) : 0)));
}

/** How fast the overall penalty falls as this source's rate rises: minus the derivative of `penaltyAt`. */
function worth(metric: MetricName, { updates, share }: Demand, rate: number): number {
  const { penalty, weight } = METRICS[metric];
  const gap = 1 / rate;
  const saving = (u: number): number => (weight === '1' ? (u * u) / 2 : (u * (gap * gap - (u * u) / 3)) / 2);
  return (share * (penalty === 'update' ? saving(gap) : expectation(updates, saving, { cap: gap }))) / updates.mean;
}

/** The rates, of at most `ceiling` each, at the price where `surplus` is zero. It must rise with the rates. */
function balance(
  metric: MetricName,
  demands: readonly Demand[],
  ceiling: number,
  surplus: (rates: readonly number[]) => number,
): number[] {
  let [fewer, more] = [demands.map(() => 0), demands.map(() => ceiling)];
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
  let cheap = Math.max(...demands.map((demand) => worth(metric, demand, ceiling))) / 2;
  let dear = Infinity;
  more = ratesAt(cheap);
  while (cheap > 0 && dear > cheap * (1 + PRECISION)) {
    const price = dear === Infinity ? cheap * 16 : Math.sqrt(cheap) * Math.sqrt(dear);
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
export function splitBudget(metric: MetricName, demands: readonly Demand[], budget: number): number[] {
  return balance(metric, demands, budget, (rates) => sum(rates) - budget);
}

/** The rates with the least total that hold the overall penalty to `target`, which for `stale` must be below 1. */
export function ratesForTarget(metric: MetricName, demands: readonly Demand[], target: number): number[] {
  const surplus = (rates: readonly number[]): number => target - overallPenalty(metric, demands, rates);
  const suffices = (rate: number): boolean => surplus(demands.map(() => rate)) >= 0;
  let even = 1 / demands[0].updates.mean;
  while (suffices(even) && even > Number.MIN_VALUE) even /= 2;
  while (surplus(demands.map(() => even)) < 0) even *= 2;
  return balance(metric, demands, even * demands.length, surplus);
}
