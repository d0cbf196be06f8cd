import {
  type Demand,
  intervals,
  type MetricName,
  METRICS,
  overallPenalty,
  splitBudget,
} from '../../../machines/staleness/index.ts';
import type { Claim, ClaimVerdict, Experiment, Figure, Row } from '../../claims/claim.ts';
import { numberText } from '../../claims/format.ts';
import { measureMean } from '../../claims/measure.ts';
import { setupFor } from '../plan.ts';
import { sample } from '../sample.ts';
import { isPositive, measureGap, plotted, verdictOn } from './judge.ts';

const poissonSources = (rates: readonly number[]): Demand[] =>
  rates.map((rate) => ({ updates: intervals('exponential', 1 / rate), share: 1 / rates.length }));

const ratesText = (rates: readonly number[]): string => `λ = (${rates.map(numberText).join(', ')})`;

interface Trial {
  readonly metric: MetricName;
  readonly demands: readonly Demand[];
  readonly seed: number;
}

function costs({ metric, demands, seed }: Trial, rates: readonly number[], duration = 400): Promise<number[]> {
  return sample(setupFor(demands, rates, duration), { seed, runs: 30 }, (path) => path.penalty(METRICS[metric]));
}

/** How much more the `rival` rates cost than the paper's. `ifBeaten` is the verdict if they cost less. */
async function contest(
  trial: Trial,
  papers: readonly number[],
  rival: readonly number[],
  ifBeaten: ClaimVerdict = 'refuted',
): Promise<Pick<Claim, 'exact' | 'measured' | 'verdict'>> {
  const { metric, demands } = trial;
  const [ofPapers, ofRival] = [await costs(trial, papers), await costs(trial, rival)];
  const measured = measureGap(ofRival, ofPapers);
  const isBeaten = isPositive(measureGap(ofPapers, ofRival));
  return {
    exact: overallPenalty(metric, demands, rival) - overallPenalty(metric, demands, papers),
    measured,
    verdict: isPositive(measured) ? 'reproduced' : isBeaten ? ifBeaten : 'not reproducible',
  };
}

export const squareRoot: Experiment = {
  title: 'Six pulls shared among three sources with μ = (1, 4, 9)',
  async run({ seed }) {
    const updateRates = [1, 4, 9];
    const demands = poissonSources(updateRates);
    const byPower = (power: number): number[] => {
      const weights = updateRates.map((rate) => rate ** power);
      return weights.map((weight) => (6 * weight) / weights.reduce((sum, part) => sum + part));
    };
    const roots = byPower(1 / 2);
    const trial: Trial = { metric: 'missing', demands, seed };
    const measured = measureMean(await costs(trial, roots));
    const best = overallPenalty('missing', demands, splitBudget('missing', demands, 6));
    const paper = 'Theorem 4: rates in proportion to √(qμ) are best';
    const claims: Claim[] = [
      {
        id: 'theorem-4/square-root',
        quantity: `ρ, w = 1, at ${ratesText(roots)}, against the least that any split gives`,
        paper,
        exact: best,
        measured,
        verdict: verdictOn(measured, best),
      },
    ];
    for (const [name, rival] of Object.entries({ even: byPower(0), proportional: byPower(1) })) {
      claims.push({
        id: `theorem-4/${name}`,
        quantity: `ρ, w = 1: the ${name} split less the square-root split`,
        paper: `${paper}, so it is positive`,
        ...(await contest(trial, roots, rival)),
      });
    }
    const cubeRoots = splitBudget('summed-age', demands, 6);
    claims.push({
      id: 'T1/cube-root',
      quantity: `ρ, w = x: ${ratesText(cubeRoots)} less the square-root split`,
      paper: `${paper}, so it is positive`,
      ...(await contest({ ...trial, metric: 'summed-age' }, roots, cubeRoots, 'qualified')),
      note: 'The square root is best for w = 1 alone. For w = x the best rates follow the cube root.',
    });
    return { claims };
  },
};

async function splitFigure(trial: Trial): Promise<Figure> {
  const rows: Row[] = [];
  for (const budget of [1.5, 5]) {
    for (const share of [0, 0.2, 0.4, 0.6, 0.8]) {
      const rates = [(1 - share) * budget, share * budget];
      const exact = overallPenalty('stale', trial.demands, rates);
      rows.push({ budget: `Λ = ${budget}`, share, exact, ...plotted(measureMean(await costs(trial, rates, 100))) });
    }
  }
  return {
    id: 'starvation',
    title: 'On a small budget every pull of the fast source is wasted: Theorem 1 (lines) and runs (dots)',
    rows,
    plot: (Plot) => ({
      x: { label: "The fast source's share of the pulls", tickFormat: '.0%' },
      y: { label: 'Stale fraction', grid: true, nice: true },
      color: { legend: true },
      marks: [
        Plot.line(rows, { x: 'share', y: 'exact', stroke: 'budget', curve: 'monotone-x' }),
        Plot.dot(rows, { x: 'share', y: 'measured', fill: 'budget', r: 3.5 }),
      ],
    }),
  };
}

export const starvation: Experiment = {
  title: 'Starvation, for two sources with μ = (1, 10)',
  async run({ seed }) {
    const demands = poissonSources([1, 10]);
    const trial: Trial = { metric: 'stale', demands, seed };
    let [starved, fed] = [0.1, 10];
    while (fed - starved > 1e-5) {
      const budget = (starved + fed) / 2;
      if (splitBudget('stale', demands, budget)[1] === 0) starved = budget;
      else fed = budget;
    }
    const [ample, forAge] = [splitBudget('stale', demands, 5), splitBudget('age', demands, 1)];
    const paper = 'Under η, a small budget leaves a fast source unpulled';
    const claims: Claim[] = [
      {
        id: 'starvation/small-budget',
        quantity: 'η, w = 1, Λ = 1: giving the fast source a fifth of the pulls less giving it none',
        paper: `${paper}, so it is positive`,
        ...(await contest(trial, [1, 0], [0.8, 0.2])),
        note: `The best split gives it none up to Λ = ${numberText(starved)}.`,
      },
      {
        id: 'starvation/ample-budget',
        quantity: `η, w = 1, Λ = 5: giving it none less the best split, ${ratesText(ample)}`,
        paper: 'Only a small budget starves it, so it is positive',
        ...(await contest(trial, ample, [5, 0])),
      },
      {
        id: 'T3/age',
        quantity: `η, w = x, Λ = 1: the best split, ${ratesText(forAge)}, less giving it a twentieth`,
        paper: `${paper}, so it is positive`,
        ...(await contest({ ...trial, metric: 'age' }, [0.95, 0.05], forAge, 'qualified')),
        note: 'Starvation needs a bounded weight. The age of a copy that is never pulled grows without end.',
      },
    ];
    return { claims, figures: [await splitFigure(trial)] };
  },
};
