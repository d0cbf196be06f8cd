// Theorems 1 and 2: the long-run means of the two penalties.

import { expectation } from './expectation.ts';
import type { Intervals } from './intervals.ts';
import { FAR, type Metric, weightOf } from './weights.ts';

/** μ wₙ(x) for the update penalty, and μ E[wₙ(x) − wₙ((x − U)₊)] for the source penalty. */
function accrued(order: 2 | 3, { penalty, weight }: Metric, updates: Intervals, x: number): number {
  const { w } = weightOf(weight);
  const whole = w(order, x);
  const lastPart = (u: number): number => {
    const difference = whole - w(order, x - u);
    // A small difference has lost its digits, and the slope still has them.
    return difference >= 1e-5 * whole ? difference : u * w(order === 3 ? 2 : 1, x - u / 2);
  };
  return (penalty === 'update' ? whole : expectation(updates, lastPart, x)) / updates.mean;
}

/** The penalty that builds up, on average, between two downloads that are `gap` apart. */
export function costOfGap(metric: Metric, updates: Intervals, gap: number): number {
  return accrued(3, metric, updates, gap);
}

/** The mean penalty at a `time` after the latest download, which may be infinite. It is the slope of `costOfGap`. */
export function penaltyAfter(metric: Metric, updates: Intervals, time: number): number {
  if (time < Infinity) return accrued(2, metric, updates, time);
  const { w } = weightOf(metric.weight);
  if (growthOf(metric) > 1) return Infinity;
  return metric.penalty === 'source' ? w(1, FAR) : w(2, FAR) / updates.mean;
}

/** The power of a long gap that its cost grows like. Its mean is finite if that moment of the gaps is. */
export function growthOf({ penalty, weight }: Metric): number {
  return weightOf(weight).growth - (penalty === 'source' ? 1 : 0);
}

/**
 * The long-run mean of a penalty, for update intervals U and download intervals D whose ages are independent.
 * Theorem 2 is ρ̄ = λμ E[w₃(D)]. Theorem 1, with its two integrals done, is η̄ = λμ E[w₃(D) − w₃((D − U)₊)].
 */
export function meanPenalty(metric: Metric, updates: Intervals, pulls: Intervals): number {
  if (pulls.kind === 'pareto' && pulls.shape <= growthOf(metric)) return Infinity;
  return expectation(pulls, (gap) => costOfGap(metric, updates, gap)) / pulls.mean;
}
