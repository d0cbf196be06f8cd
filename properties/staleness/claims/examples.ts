import {
  type Intervals,
  intervals,
  meanPenalty,
  type Metric,
  METRICS,
  penaltyAt,
  ratesForTarget,
} from '../../../machines/staleness/index.ts';
import type { Claim, Experiment, Figure, Measurement, Row } from '../../claims/claim.ts';
import { numberText } from '../../claims/format.ts';
import { agrees, measureMean } from '../../claims/measure.ts';
import { sample } from '../sample.ts';
import { againstTheorem, isPositive, measureGap, type Pair, plotted, readingOf } from './judge.ts';

const RUNS = 40;

async function ageClaim(id: string, pair: Pair, hours: number, rounding: number, seed: number): Promise<Claim> {
  const duration = (pair.pulls.kind === 'pareto' ? 15_000 : 4000) * pair.pulls.mean;
  const readings = await sample({ sources: [pair], warmUp: 0, duration }, { seed, runs: RUNS }, (path) =>
    readingOf(METRICS.age, pair, path, duration),
  );
  const result = againstTheorem(METRICS.age, pair, readings);
  return {
    id,
    quantity: `Age for ${pair.updates.kind} updates and ${pair.pulls.kind} pulls, both twice a day`,
    paper: `${hours} hours`,
    unit: 'h',
    ...result,
    verdict: Math.abs(result.exact - hours) <= rounding ? result.verdict : 'refuted',
    note: `The slide gives only the weight and the rates; the distributions and the Pareto shape, 3, are inferred. ${result.note ?? ''}`.trim(),
  };
}

async function decayClaim(seed: number): Promise<Claim> {
  const metric: Metric = { penalty: 'source', weight: '1/(1+x)' };
  const updates = intervals('exponential', 0.1);
  const [regular, random] = [intervals('constant', 1), intervals('exponential', 1)];
  const costs = (pulls: Intervals): Promise<number[]> =>
    sample({ sources: [{ updates, pulls }], warmUp: 20, duration: 400 }, { seed, runs: RUNS }, (path) =>
      path.penalty(metric),
    );
  const [ofRegular, ofRandom] = [await costs(regular), await costs(random)];
  const measured = measureGap(ofRandom, ofRegular);
  const [exactRegular, exactRandom] = [regular, random].map((pulls) => meanPenalty(metric, updates, pulls));
  return {
    id: 'T2/decaying-weight',
    quantity: 'η, w = 1/(1+x): exponential pulls less constant ones, for exponential updates with μ = 10λ',
    paper: 'Corollary 1: constant pulls are best for all suitable weights, so it is positive',
    exact: exactRandom - exactRegular,
    measured,
    verdict: isPositive(measureGap(ofRegular, ofRandom)) ? 'qualified' : 'reproduced',
    note:
      `Constant pulls cost ${numberText(exactRegular)} and exponential ones ${numberText(exactRandom)}. ` +
      'For η, a suitable weight has to be one that never decreases.',
  };
}

export const swap: Experiment = {
  title: 'Which side is regular matters',
  async run({ seed }) {
    const [regular, bursty] = [intervals('constant', 12), intervals('pareto', 12, 3)];
    return {
      claims: [
        await ageClaim('age/regular-pulls', { updates: bursty, pulls: regular }, 1.5, 0.05, seed),
        await ageClaim('age/regular-updates', { updates: regular, pulls: bursty }, 19, 0.5, seed),
        await decayClaim(seed),
      ],
    };
  },
};

const TARGET = 0.2;

export function rateForTarget(updates: Intervals): number {
  return ratesForTarget('stale', [{ updates, share: 1 }], TARGET)[0];
}

/** The stale fraction at `rate` evenly spaced pulls a day, on runs of about `events` updates and pulls. */
export async function staleAt(updates: Intervals, rate: number, events: number, seed: number): Promise<Measurement> {
  const sources = [{ updates, pulls: intervals('constant', 1 / rate) }];
  const setup = { sources, warmUp: 1 / rate, duration: events / (rate + 1 / updates.mean) };
  return measureMean(await sample(setup, { seed, runs: RUNS }, (path) => path.penalty(METRICS.stale)));
}

/** The stale fraction against the rate of pulls, for each kind of updates. */
export async function bandwidthFigure(
  id: string,
  kinds: Readonly<Record<string, Intervals>>,
  rates: readonly number[],
  seed: number,
): Promise<Figure> {
  const rows: Row[] = [];
  for (const [name, updates] of Object.entries(kinds)) {
    for (const rate of rates) {
      const measured = await staleAt(updates, rate, 300, seed);
      rows.push({ updates: name, pullsPerDay: rate, exact: penaltyAt('stale', updates, rate), ...plotted(measured) });
    }
  }
  return {
    id,
    title: 'The stale fraction against the rate of evenly spaced pulls: Theorem 1 (lines) and runs (dots)',
    rows,
    plot: (Plot) => ({
      x: { type: 'log', label: 'Pulls a day' },
      y: { label: 'Stale fraction', grid: true, zero: true },
      color: { legend: true },
      marks: [
        Plot.ruleY([TARGET], { strokeDasharray: '4 3' }),
        Plot.line(rows, { x: 'pullsPerDay', y: 'exact', stroke: 'updates', curve: 'monotone-x' }),
        Plot.ruleX(rows, { x: 'pullsPerDay', y1: 'low', y2: 'high', stroke: 'updates' }),
        Plot.dot(rows, { x: 'pullsPerDay', y: 'measured', fill: 'updates', r: 3.5 }),
      ],
    }),
  };
}

/** In days: 44,296 updates in ten years, and the paper's fit to their tail, with its scale taken to be hours. */
const POISSON = intervals('exponential', 3652.5 / 44_296);
const FITTED = intervals('pareto', 0.93 / 24 / (1.4 - 1), 1.4);

async function bandwidthClaim(name: string, updates: Intervals, rate: number, seed: number): Promise<Claim> {
  const measured = await staleAt(updates, rate, 3000, seed);
  return {
    id: `bandwidth/${rate}-a-day`,
    quantity: `Stale fraction at ${rate} pulls a day, for ${name}`,
    paper: '20%',
    exact: penaltyAt('stale', updates, rate),
    measured,
    verdict: agrees(measured, TARGET, 0.005) ? 'reproduced' : 'not reproducible',
    note: `Here 20% takes ${numberText(rateForTarget(updates))} pulls a day. The article's history is not supplied with the paper.`,
  };
}

export const bandwidth: Experiment = {
  title: 'The most edited Wikipedia article: 95 pulls a day against 8',
  async run({ seed }) {
    const claims = [
      await bandwidthClaim('Poisson updates, 44,296 in ten years', POISSON, 95, seed),
      await bandwidthClaim("the paper's Pareto fit, α = 1.4 and β = 0.93 hours", FITTED, 8, seed),
    ];
    const kinds = { Poisson: POISSON, 'Pareto fit': FITTED };
    return { claims, figures: [await bandwidthFigure('bandwidth', kinds, [2, 4, 8, 15, 26, 50, 95], seed)] };
  },
};
