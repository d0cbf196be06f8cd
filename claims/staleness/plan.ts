import { sum } from 'simple-statistics';
import { InputError } from '../../harness/index.ts';
import {
  type Demand,
  type Intervals,
  intervals,
  type Metric,
  METRICS,
  overallPenalty,
  penaltyAfter,
  penaltyAt,
  ratesForTarget,
  splitBudget,
  weightOf,
} from '../../machines/staleness/index.ts';
import type { Measurement } from '../kit/claim.ts';
import { numberText } from '../kit/format.ts';
import { measureMean } from '../kit/measure.ts';
import { sample, type Setup } from '../../properties/staleness/sample.ts';

interface PlanRequest {
  readonly sources: readonly Intervals[];
  /** How often each source is read, in any unit. Default: all alike. */
  readonly reads?: readonly number[];
  readonly metric: Metric;
  readonly goal: { readonly target: number } | { readonly budget: number };
  readonly seed: number;
}

interface SourcePlan {
  readonly updateRate: number;
  readonly share: number;
  readonly pullRate: number;
  readonly penalty: number;
}

export interface PullPlan {
  readonly sources: readonly SourcePlan[];
  readonly pullRate: number;
  /** The mean penalty that a read meets, by the theorems. */
  readonly penalty: number;
  /** The same, if the same total were split evenly. */
  readonly evenSplitPenalty: number;
  /** The same, on runs of the machines. Absent if the rates are too far apart to simulate. */
  readonly measured?: Measurement;
}

/** Further digits of a rate would be noise from the search for it. */
const DIGITS = 8;
const RUNS = 30;
/** The steps that a run should take, and the most that it may. */
const [USUAL_STEPS, MOST_STEPS] = [10_000, 300_000];

/** How long a copy that is never pulled takes to get close to its final penalty. */
function settlingTime(metric: Metric, updates: Intervals): number {
  const final = penaltyAt(metric, updates, 0);
  let time = 20 * updates.mean;
  while (time < MOST_STEPS * updates.mean && penaltyAfter(metric, updates, time) < 0.999 * final) time *= 2;
  return time;
}

/** Evenly spaced pulls at these rates. The warm-up lets every source be pulled, or fall behind if it never is. */
export function setupFor(
  metric: Metric,
  demands: readonly Demand[],
  rates: readonly number[],
  duration: number,
): Setup {
  const settlings = demands.map(({ updates, share }, i) =>
    rates[i] > 0 ? 1 / rates[i] : share && settlingTime(metric, updates),
  );
  const sources = demands.map((demand, i) => ({
    ...demand,
    pulls: rates[i] > 0 ? intervals('constant', 1 / rates[i]) : undefined,
  }));
  return { sources, warmUp: Math.max(...settlings), duration };
}

async function verify(
  { metric, seed }: PlanRequest,
  demands: Demand[],
  rates: number[],
): Promise<Measurement | undefined> {
  const stepRate = sum(demands.map(({ updates }, i) => 1 / updates.mean + 3 * rates[i]));
  const { warmUp } = setupFor(metric, demands, rates, 0);
  // Each kind of event has to happen a few times in a run.
  const duration = Math.max(USUAL_STEPS / stepRate, warmUp, ...demands.map(({ updates }) => updates.mean));
  if ((warmUp + duration) * stepRate > MOST_STEPS || !rates.some(Boolean)) return undefined;
  const sampling = { seed, runs: RUNS };
  return measureMean(
    await sample(setupFor(metric, demands, rates, duration), sampling, (path) => path.penalty(metric)),
  );
}

/** The best rates of evenly spaced pulls, checked by running the machines at those rates. */
export async function planPulls(request: PlanRequest): Promise<PullPlan> {
  const { sources, reads = sources.map(() => 1), metric, goal } = request;
  if (reads.length !== sources.length)
    throw new InputError(`Give one share of the reads for each source: ${sources.length}, not ${reads.length}.`);
  if (!reads.some(Boolean)) throw new InputError('At least one source must have a share of the reads above 0.');
  if ('target' in goal && metric === METRICS.stale && goal.target >= 1)
    throw new InputError(`The stale fraction must be below 1, not ${goal.target}. For 20%, write 0.2 or 20%.`);
  if (metric.penalty === 'source' && weightOf(metric.weight).falls)
    throw new InputError(
      `The weight ${metric.weight} falls as x grows. Under the source penalty an older copy then costs less, so evenly spaced ` +
        'pulls need not be best, and no pulls at all may be. Use --penalty update, or a weight that never falls.',
    );
  const allReads = sum([...reads]);
  const demands = sources.map((updates, i) => ({ updates, share: reads[i] / allReads }));
  const noPulls = sources.map(() => 0);
  const unpulled = overallPenalty(metric, demands, noPulls);
  if ('target' in goal && goal.target >= unpulled * (1 - 5e-11))
    throw new InputError(
      `The target ${goal.target} needs no pulls: without any, the penalty is ${numberText(unpulled)}.`,
    );
  const found =
    'target' in goal ? ratesForTarget(metric, demands, goal.target) : splitBudget(metric, demands, goal.budget);
  const rates = found.map((rate) => Number(rate.toPrecision(DIGITS)));
  const pullRate = sum(rates);
  const penalty = overallPenalty(metric, demands, rates);
  if ('target' in goal && !(pullRate > 0 && Math.abs(penalty / goal.target - 1) < 1e-4))
    throw new InputError(`The target ${goal.target} needs rates too extreme to compute. Choose a stricter one.`);
  const even = rates.map(() => pullRate / rates.length);
  return {
    sources: demands.map(({ updates, share }, i) => ({
      updateRate: 1 / updates.mean,
      share,
      pullRate: rates[i],
      penalty: penaltyAt(metric, updates, rates[i]),
    })),
    pullRate,
    penalty,
    evenSplitPenalty: overallPenalty(metric, demands, even),
    measured: await verify(request, demands, rates),
  };
}
