import {
  type Distribution,
  DISTRIBUTIONS,
  intervals,
  type Metric,
  METRICS,
  WEIGHT_NAMES,
} from '../../../machines/staleness/index.ts';
import type { Claim, Experiment, Figure } from '../../claims/claim.ts';
import { sample } from '../sample.ts';
import { againstTheorem, isPositive, measureGap, metricName, plotted, readingOf, theoremOf } from './judge.ts';

const ALL_METRICS = (['source', 'update'] as const).flatMap((penalty) =>
  WEIGHT_NAMES.map((weight): Metric => ({ penalty, weight })),
);
const RUNS = 40;
const DOWNLOADS = 4000;
/** Two constant rhythms keep their phase, so they need many short runs. */
const LOCKED = { runs: 2000, duration: 2 };

/** One metric of one pair of distributions. */
interface Cell {
  readonly updates: Distribution;
  readonly pulls: Distribution;
  readonly metric: Metric;
  readonly values: readonly number[];
  readonly result: ReturnType<typeof againstTheorem>;
}

async function measurePair(updates: Distribution, pulls: Distribution, seed: number): Promise<Cell[]> {
  const pair = { updates: intervals(updates, 1), pulls: intervals(pulls, 1) };
  const isLocked = updates === 'constant' && pulls === 'constant';
  const { runs, duration } = isLocked ? LOCKED : { runs: RUNS, duration: DOWNLOADS };
  const warmUp = { constant: 1, exponential: 20, pareto: 0 }[pulls];
  const byRun = await sample({ sources: [pair], warmUp, duration }, { seed, runs }, (path) =>
    ALL_METRICS.map((metric) => readingOf(metric, pair, path, duration)),
  );
  return ALL_METRICS.map((metric, index) => {
    const readings = byRun.map((all) => all[index]);
    const values = readings.map(({ value }) => value);
    return { updates, pulls, metric, values, result: againstTheorem(metric, pair, readings) };
  });
}

function theoremClaim({ updates, pulls, metric, result }: Cell): Claim {
  return {
    id: `theorem-${theoremOf(metric)}/${updates}-${pulls}/w=${metric.weight}`,
    quantity: `${metricName(metric)}: ${updates} updates, ${pulls} pulls`,
    paper: metric.penalty === 'source' ? 'Theorem 1: λμ ∬ P(U > y) w(x) P(D > x + y) dx dy' : 'Theorem 2: λμ E[w₃(D)]',
    ...result,
  };
}

function orderClaims(cells: readonly Cell[]): Claim[] {
  const compare = (metric: Metric, worse: string, better: string): Pick<Claim, 'exact' | 'measured' | 'verdict'> => {
    const [high, low] = [worse, better].map((pair) =>
      cells.find((cell) => `${cell.updates}/${cell.pulls}` === pair && metricName(cell.metric) === metricName(metric))!,
    );
    const measured = measureGap(high.values, low.values);
    return {
      exact: high.result.exact - low.result.exact,
      measured,
      verdict: isPositive(measured) ? 'reproduced' : 'refuted',
    };
  };
  return [
    ...Object.entries(METRICS).map(([name, metric]) => ({
      id: `corollary-1/${name}`,
      quantity: `${metricName(metric)}: exponential pulls less constant ones, for exponential updates`,
      paper: 'Corollary 1: constant pulls are best, so it is positive',
      ...compare(metric, 'exponential/exponential', 'exponential/constant'),
    })),
    {
      id: 'theorem-7/pulls',
      quantity: 'η, w = 1: Pareto pulls less exponential ones, for exponential updates',
      paper: 'Theorem 7: more regular pulls are better, so it is positive',
      ...compare(METRICS.stale, 'exponential/pareto', 'exponential/exponential'),
    },
    {
      id: 'theorem-7/updates',
      quantity: 'η, w = 1: exponential updates less Pareto ones, for constant pulls',
      paper: 'Burstier updates leave a replica fresher, so it is positive',
      ...compare(METRICS.stale, 'exponential/constant', 'pareto/constant'),
    },
  ];
}

function figureOf(cells: readonly Cell[]): Figure {
  return {
    id: 'pairs',
    title: 'Each penalty as measured (dots) and by its theorem (ticks), by the distribution of pulls',
    rows: cells.map(({ updates, pulls, metric, result }) => ({
      metric: metricName(metric),
      updates,
      pulls,
      exact: result.exact,
      ...plotted(result.measured),
    })),
    plot: (Plot, rows) => {
      const place = { fy: 'metric', y: 'updates', stroke: 'pulls' };
      return {
        height: 440,
        marginLeft: 104,
        marginRight: 110,
        x: {
          type: 'log',
          domain: [0.1, 6],
          label: 'Mean penalty',
          grid: true,
          ticks: [0.1, 0.2, 0.5, 1, 2, 5],
          tickFormat: '~g',
        },
        y: { label: 'Updates' },
        fy: { label: null, domain: ALL_METRICS.map(metricName), padding: 0.2 },
        color: { legend: true },
        marks: [
          Plot.frame({ strokeOpacity: 0.15 }),
          Plot.tickX(rows, { ...place, x: 'exact' }),
          Plot.dot(rows, { ...place, x: 'measured', r: 4 }),
        ],
      };
    },
  };
}

export const pairs: Experiment = {
  title: 'Theorems 1, 2 and 7 on nine pairs of distributions, with λ = μ = 1 and Pareto shape 4',
  async run({ seed, progress }) {
    const cells: Cell[] = [];
    for (const pulls of DISTRIBUTIONS) {
      for (const updates of DISTRIBUTIONS) {
        cells.push(...(await measurePair(updates, pulls, seed)));
        progress(cells.length / (9 * ALL_METRICS.length + 1));
      }
    }
    return { claims: [...cells.map(theoremClaim), ...orderClaims(cells)], figures: [figureOf(cells)] };
  },
};
