import { type Intervals, intervals, METRICS, penaltyAt, ratesForTarget } from '../../machines/staleness/index.ts';
import type { Claim, Experiment, Figure, Measurement, Row } from '../kit/claim.ts';
import { numberText } from '../kit/format.ts';
import { agrees, measureMean } from '../kit/measure.ts';
import { answering } from '../kit/verdict.ts';
import { hasValues } from '../../properties/kit.ts';
import { sample } from '../../properties/staleness/sample.ts';
import { plotted, unitOf } from './judge.ts';
import { ARTICLE, paramsOf } from './params.ts';

const RUNS = 40;

export function rateForTarget(updates: Intervals, target: number): number {
  return ratesForTarget(METRICS.stale, [{ updates, share: 1 }], target)[0];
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
  target: number,
  seed: number,
): Promise<Figure> {
  const rows: Row[] = [];
  for (const [name, updates] of Object.entries(kinds)) {
    for (const rate of rates) {
      const measured = await staleAt(updates, rate, 300, seed);
      rows.push({
        updates: name,
        pullsPerDay: rate,
        exact: penaltyAt(METRICS.stale, updates, rate),
        ...plotted(measured),
      });
    }
  }
  return {
    id,
    title: 'The stale fraction against the rate of evenly spaced pulls: Theorem 1 (lines) and runs (dots)',
    rows,
    plot: (Plot) => ({
      x: { type: 'log', label: 'Pulls a day' },
      y: { label: 'Stale fraction (share of the time)', grid: true, zero: true },
      color: { legend: true },
      marks: [
        Plot.ruleY([target], { strokeDasharray: '4 3' }),
        Plot.line(rows, { x: 'pullsPerDay', y: 'exact', stroke: 'updates', curve: 'monotone-x' }),
        Plot.ruleX(rows, { x: 'pullsPerDay', y1: 'low', y2: 'high', stroke: 'updates' }),
        Plot.dot(rows, { x: 'pullsPerDay', y: 'measured', fill: 'updates', r: 3.5 }),
      ],
    }),
  };
}

const TEN_YEARS = 3652.5;

export const bandwidth: Experiment = {
  title: 'The most edited Wikipedia article: 95 pulls a day against 8',
  async run({ seed, params }) {
    const given = paramsOf(params);
    const { articleUpdates, articleShape, articleScale, staleTarget } = given;
    const poisson = intervals('exponential', TEN_YEARS / articleUpdates);
    // The slide gives β without a unit.
    const fitIn = (days: number): Intervals =>
      intervals('pareto', (articleScale * days) / (articleShape - 1), articleShape);
    const fitted = fitIn(1 / 24);
    const needs = (updates: Intervals): string => numberText(rateForTarget(updates, staleTarget));
    const claim = async (name: string, updates: Intervals, rate: number, remark: string): Promise<Claim> => {
      const measured = await staleAt(updates, rate, 3000, seed);
      const verdict = agrees(measured, staleTarget, 0.005) ? 'reproduced' : 'not reproducible';
      return {
        id: `bandwidth/${rate}-a-day`,
        quantity: `Stale fraction at ${rate} evenly spaced pulls a day, for ${name}`,
        section: 'slide "Bandwidth Estimation"',
        ...answering(hasValues(given, ARTICLE), '20% of the time', { verdict }),
        unit: unitOf(METRICS.stale),
        exact: penaltyAt(METRICS.stale, updates, rate),
        measured,
        note: `Here ${numberText(100 * staleTarget)}% takes ${needs(updates)} pulls a day. ${remark}`,
      };
    };
    const claims = [
      await claim(
        `Poisson updates, ${numberText(articleUpdates)} in ten years`,
        poisson,
        95,
        'The slides do not say what rate of updates they used.',
      ),
      await claim(
        `the Pareto fit, α = ${articleShape} and β = ${articleScale} hours`,
        fitted,
        8,
        `With β in minutes it takes ${needs(fitIn(1 / 1440))}, and with β in days ${needs(fitIn(1))}. The slides use the article's real history, which they do not supply.`,
      ),
    ];
    const kinds = { Poisson: poisson, 'Pareto fit': fitted };
    return {
      claims,
      figures: [await bandwidthFigure('bandwidth', kinds, [2, 4, 8, 15, 26, 50, 95], staleTarget, seed)],
    };
  },
};
