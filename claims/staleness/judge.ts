import { mean } from 'simple-statistics';
import {
  growthOf,
  type Intervals,
  meanPenalty,
  type Metric,
  PENALTIES,
  trace,
} from '../../machines/staleness/index.ts';
import type { Claim, Judgement, MaybeJudged, Measurement, Row } from '../kit/claim.ts';
import { numberText } from '../kit/format.ts';
import { agrees, measureMean } from '../kit/measure.ts';
import { judge } from '../kit/verdict.ts';
import type { Finding } from '../../properties/finding.ts';
import type { SamplePath } from '../../properties/staleness/sample.ts';

export const metricName = ({ penalty, weight }: Metric): string => `${penalty === 'source' ? 'η' : 'ρ'}, w = ${weight}`;
export const theoremOf = ({ penalty }: Metric): number => (penalty === 'source' ? 1 : 2);

/** Both penalties with the user's weight, if there is one, by the names of their rows. */
export function ownMetrics(weight: string): Record<string, Metric> {
  return weight ? Object.fromEntries(PENALTIES.map((penalty) => [`own-weight/${penalty}`, { penalty, weight }])) : {};
}

/** Theorems 1 and 2. */
export const FORMULAS = { source: 'λμ ∬ P(U > y) w(x) P(D > x + y) dx dy', update: 'λμ E[w₃(D)]' } as const;

const UNITS: Partial<Record<string, string>> = {
  'source 1': 'of the time',
  'source x': 'days',
  'update 1': 'updates',
  'update x': 'update-days',
};

/** Any other weight is a pure number. */
export const unitOf = ({ penalty, weight }: Metric): string | undefined => UNITS[`${penalty} ${weight}`];

/** The mean of `first − second`, run by run. */
export function measureGap(first: readonly number[], second: readonly number[]): Measurement {
  return measureMean(first.map((value, run) => value - second[run]));
}

export type Gap = Required<Pick<Claim, 'exact' | 'measured'>>;

/** For a paper that says that a gap is not negative. Either its exact value or the runs can show otherwise. */
export function judgeGap({ exact, measured }: Gap, ifNegative?: Finding): Gap & Judgement {
  const isNegative = exact < -1e-6 || (measured.value < 0 && !agrees(measured, 0));
  return { exact, measured, ...judge(!isNegative, ifNegative) };
}

export function plotted({ value, interval = [value, value] }: Measurement): Row {
  return { measured: value, low: interval[0], high: interval[1] };
}

export interface Pair {
  readonly updates: Intervals;
  readonly pulls: Intervals;
}

interface Reading {
  readonly value: number;
  /** What the theorem gives for the very download intervals that the run drew. Only where the variance is infinite. */
  readonly forOwnPulls?: number;
}

/** Reads a penalty off a run of one source that had no warm-up. */
export function readingOf(metric: Metric, { updates, pulls }: Pair, path: SamplePath, duration: number): Reading {
  const value = path.penalty(metric);
  if (pulls.kind !== 'pareto' || pulls.shape > 2 * growthOf(metric)) return { value };
  // A run starts fresh and is closed at its end, as if by downloads.
  const times = [0, ...path.histories[0].downloads, duration];
  const drawn = trace(times.slice(1).map((time, index) => time - times[index]));
  return { value, forOwnPulls: meanPenalty(metric, updates, drawn) };
}

/** Compares readings with Theorem 1 or 2. */
export function againstTheorem(
  metric: Metric,
  { updates, pulls }: Pair,
  readings: readonly Reading[],
): Required<Pick<Claim, 'exact' | 'measured'>> & MaybeJudged & Pick<Claim, 'note'> {
  const exact = meanPenalty(metric, updates, pulls);
  const values = readings.map(({ value }) => value);
  const measured = measureMean(values);
  if (readings[0].forOwnPulls === undefined) {
    const { value, interval = [value, value] } = measured;
    const [isMet, isPrecise] = [agrees(measured, exact), interval[0] > 0.9 * value];
    if (isMet || isPrecise) return { exact, measured, ...judge(isMet) };
    return { exact, measured, note: 'Rare long waits decide this mean, and the runs met too few of them to judge it.' };
  }
  const caveat =
    exact === Infinity
      ? 'The mean is infinite, so longer runs measure ever more.'
      : 'The variance is infinite, so the mean converges slowly and the interval is only a guide.';
  const expected = readings.map(({ forOwnPulls }) => forOwnPulls!);
  return {
    exact,
    measured,
    ...judge(agrees(measureGap(values, expected), 0)),
    note: `${caveat} The verdict compares it with the theorem on the download intervals that these runs drew, which gives ${numberText(mean(expected))}.`,
  };
}
