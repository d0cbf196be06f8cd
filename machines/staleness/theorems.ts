import { expectation } from './expectation.ts';
import type { Intervals } from './intervals.ts';
import { type Metric, WEIGHTS } from './weights.ts';

/** The penalty that builds up, on average, between two downloads that are `gap` apart. */
export function costOfGap({ penalty, weight }: Metric, updates: Intervals, gap: number): number {
  const { band } = WEIGHTS[weight];
  const area = penalty === 'update' ? band(gap, gap) : expectation(updates, (u) => band(gap, u), { cap: gap });
  return area / updates.mean;
}

/** The power of a long gap that its cost grows like. Its mean is finite if that moment of the gaps is. */
export function growthOf({ penalty, weight }: Metric): number {
  return WEIGHTS[weight].growth - (penalty === 'source' ? 1 : 0);
}

/**
 * The long-run mean of a penalty, for update intervals U and download intervals D whose ages are independent.
 * Theorem 2 is ρ̄ = λμ E[w₃(D)]. Theorem 1, with its two integrals done, is η̄ = λμ E[w₃(D) − w₃((D − U)₊)].
 */
export function meanPenalty(metric: Metric, updates: Intervals, pulls: Intervals): number {
  if (pulls.kind === 'pareto' && pulls.shape <= growthOf(metric)) return Infinity;
  const kink = updates.kind === 'constant' ? updates.mean : undefined;
  return expectation(pulls, (gap) => costOfGap(metric, updates, gap), { kink }) / pulls.mean;
}
