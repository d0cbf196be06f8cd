import { sum } from 'simple-statistics';
import {
  type Demand,
  intervals,
  type Metric,
  METRICS,
  overallPenalty,
  splitBudget,
} from '../../machines/staleness/index.ts';
import type { Claim, Experiment, Figure, Row } from '../kit/claim.ts';
import { numberText } from '../kit/format.ts';
import { agrees, measureMean } from '../kit/measure.ts';
import { judge } from '../kit/verdict.ts';
import { setupFor } from './plan.ts';
import { sample } from '../../properties/staleness/sample.ts';
import { FINDINGS } from '../../properties/staleness/findings.ts';
import { type Gap, judgeGap, measureGap, plotted, unitOf } from './judge.ts';
import { paramsOf } from './params.ts';

/** Without `reads`, all are read alike. */
function poissonSources(rates: readonly number[], reads: readonly number[] = []): Demand[] {
  const all = rates.map((_, index) => reads[index] ?? 1);
  return rates.map((rate, index) => ({ updates: intervals('exponential', 1 / rate), share: all[index] / sum(all) }));
}

const listText = (values: readonly number[]): string => `(${values.map(numberText).join(', ')})`;

interface Trial {
  readonly metric: Metric;
  readonly demands: readonly Demand[];
  readonly seed: number;
  /** Of each run. */
  readonly duration: number;
}

function costs({ metric, demands, seed, duration }: Trial, rates: readonly number[]): Promise<number[]> {
  return sample(setupFor(metric, demands, rates, duration), { seed, runs: 30 }, (path) => path.penalty(metric));
}

/** How much more the `rival` rates cost than the `usual` ones. */
async function contest(trial: Trial, usual: readonly number[], rival: readonly number[]): Promise<Gap> {
  const { metric, demands } = trial;
  return {
    exact: overallPenalty(metric, demands, rival) - overallPenalty(metric, demands, usual),
    measured: measureGap(await costs(trial, rival), await costs(trial, usual)),
  };
}

/** Updates and pulls in one run. */
const EVENTS = 8000;

export const squareRoot: Experiment = {
  title: 'A budget of pulls, shared among sources with Poisson updates',
  async run({ seed, params }) {
    const { sourceRates, sourceReads, pullBudget } = paramsOf(params);
    const demands = poissonSources(sourceRates, sourceReads);
    const byPower = (power: number): number[] => {
      const weights = demands.map(({ share }, index) => (share * sourceRates[index]) ** power);
      return weights.map((weight) => (pullBudget * weight) / sum(weights));
    };
    const roots = byPower(1 / 2);
    const trial: Trial = { metric: METRICS.missing, demands, seed, duration: EVENTS / (sum(sourceRates) + pullBudget) };
    const measured = measureMean(await costs(trial, roots));
    const best = overallPenalty(METRICS.missing, demands, splitBudget(METRICS.missing, demands, pullBudget));
    const paper = 'rates in proportion to √(qμ) are best';
    const theorem = { section: 'Theorem 4', paper: `${paper}, so this is not negative`, unit: unitOf(METRICS.missing) };
    const claims: Claim[] = [
      {
        id: 'theorem-4/square-root',
        quantity: `ρ, w = 1, for μ = ${listText(sourceRates)} at λ = ${listText(roots)}. The exact value is the least that any split of Λ = ${pullBudget} gives`,
        ...theorem,
        paper,
        exact: best,
        measured,
        ...judge(agrees(measured, best)),
      },
    ];
    for (const [name, rival] of Object.entries({ even: byPower(0), proportional: byPower(1) })) {
      claims.push({
        id: `theorem-4/${name}`,
        quantity: `ρ, w = 1: the ${name} split less the square-root split`,
        ...theorem,
        ...judgeGap(await contest(trial, roots, rival)),
      });
    }
    const cubeRoots = splitBudget(METRICS['summed-age'], demands, pullBudget);
    claims.push({
      id: 'T1/cube-root',
      quantity: `ρ, w = x: λ = ${listText(cubeRoots)} less the square-root split`,
      ...theorem,
      unit: unitOf(METRICS['summed-age']),
      ...judgeGap(await contest({ ...trial, metric: METRICS['summed-age'] }, roots, cubeRoots), FINDINGS.T1),
      note: 'T1: for w = x the best rates follow the cube root. They keep their order and none is 0, as the theorem says.',
    });
    return { claims };
  },
};

async function splitFigure(trial: Trial, budgets: readonly number[]): Promise<Figure> {
  const rows: Row[] = [];
  for (const budget of budgets) {
    for (const share of [0, 0.2, 0.4, 0.6, 0.8]) {
      const rates = [(1 - share) * budget, share * budget];
      const exact = overallPenalty(METRICS.stale, trial.demands, rates);
      rows.push({
        budget: `Λ = ${budget}`,
        share,
        exact,
        ...plotted(measureMean(await costs({ ...trial, duration: trial.duration / 4 }, rates))),
      });
    }
  }
  return {
    id: 'starvation',
    title:
      'What it costs to give pulls to the fast source, on a small and an ample budget: Theorem 1 (lines) and runs (dots)',
    rows,
    plot: (Plot) => ({
      x: { label: "The fast source's share of the pulls", tickFormat: '.0%' },
      y: { label: 'Stale fraction (share of the time)', grid: true, nice: true },
      color: { legend: true },
      marks: [
        Plot.line(rows, { x: 'share', y: 'exact', stroke: 'budget', curve: 'monotone-x' }),
        Plot.dot(rows, { x: 'share', y: 'measured', fill: 'budget', r: 3.5 }),
      ],
    }),
  };
}

export const starvation: Experiment = {
  title: 'Starvation, for a slow source and a fast one',
  async run({ seed, params }) {
    const { starvedRate } = paramsOf(params);
    const demands = poissonSources([1, starvedRate]);
    const trial: Trial = { metric: METRICS.stale, demands, seed, duration: 400 };
    let [starved, fed] = [0.1, starvedRate];
    while (fed - starved > 1e-5) {
      const budget = (starved + fed) / 2;
      if (splitBudget(METRICS.stale, demands, budget)[1] === 0) starved = budget;
      else fed = budget;
    }
    const ample = starvedRate / 2;
    const [forAmple, forAge] = [splitBudget(METRICS.stale, demands, ample), splitBudget(METRICS.age, demands, 1)];
    const common = { section: 'slide "Aggregation"', unit: unitOf(METRICS.stale) };
    const claims: Claim[] = [
      {
        id: 'starvation/small-budget',
        quantity: `η, w = 1, μ = (1, ${starvedRate}), Λ = 1: giving the fast source a fifth of the pulls less giving it none`,
        ...common,
        paper: 'under η, a small budget can leave a source unpulled, so this is not negative',
        ...judgeGap(await contest(trial, [1, 0], [0.8, 0.2])),
        note: `The best split gives it none up to Λ = ${numberText(starved)}.`,
      },
      {
        id: 'starvation/ample-budget',
        quantity: `η, w = 1, Λ = ${ample}: giving it none less the best split, λ = ${listText(forAmple)}`,
        ...common,
        ...(await contest(trial, forAmple, [ample, 0])),
      },
      {
        id: 'starvation/age',
        quantity: `η, w = x, Λ = 1: giving it a twentieth less the best split, λ = ${listText(forAge)}`,
        ...common,
        unit: unitOf(METRICS.age),
        ...(await contest({ ...trial, metric: METRICS.age }, forAge, [0.95, 0.05])),
        note: 'Starvation needs a bounded weight. The age of a copy that is never pulled grows without end.',
      },
    ];
    return { claims, figures: [await splitFigure(trial, [1.5, ample])] };
  },
};
