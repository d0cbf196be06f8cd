import {
  type Distribution,
  DISTRIBUTIONS,
  intervals,
  type Metric,
  METRICS,
  PENALTIES,
  weightOf,
} from '../../machines/staleness/index.ts';
import type { Claim, Experiment, Figure, Judgement } from '../kit/claim.ts';
import { FINDINGS } from '../../properties/staleness/findings.ts';
import { sample } from '../../properties/staleness/sample.ts';
import {
  againstTheorem,
  FORMULAS,
  judgeGap,
  measureGap,
  metricName,
  ownMetrics,
  plotted,
  readingOf,
  theoremOf,
  unitOf,
} from './judge.ts';
import { type Given, paramsOf, ratesText } from './params.ts';

const metricsOf = ({ weight }: Given): Metric[] =>
  PENALTIES.flatMap((penalty) =>
    [...new Set(['1', 'x', '1/(1+x)', weight || '1'])].map((each) => ({ penalty, weight: each })),
  );
const RUNS = 40;
/** Of a run, in mean times between events of either kind. */
const LENGTH = 4000;
/** Two constant rhythms keep their phase, so they need many short runs. */
const LOCKED = { runs: 2000, length: 2 };

/** One metric of one pair of distributions. */
interface Cell {
  readonly updates: Distribution;
  readonly pulls: Distribution;
  readonly metric: Metric;
  readonly values: readonly number[];
  readonly result: ReturnType<typeof againstTheorem>;
}

async function measurePair(given: Given, updates: Distribution, pulls: Distribution, seed: number): Promise<Cell[]> {
  const { updateRate, pullRate, paretoShape } = given;
  const pair = {
    updates: intervals(updates, 1 / updateRate, paretoShape),
    pulls: intervals(pulls, 1 / pullRate, paretoShape),
  };
  const isLocked = updates === 'constant' && pulls === 'constant';
  const { runs, length } = isLocked ? LOCKED : { runs: RUNS, length: LENGTH };
  const duration = (2 * length) / (updateRate + pullRate);
  const warmUp = { constant: 1, exponential: 20, pareto: 0 }[pulls] / pullRate;
  const metrics = metricsOf(given);
  const byRun = await sample({ sources: [pair], warmUp, duration }, { seed, runs }, (path) =>
    metrics.map((metric) => readingOf(metric, pair, path, duration)),
  );
  return metrics.map((metric, index) => {
    const readings = byRun.map((all) => all[index]);
    const values = readings.map(({ value }) => value);
    return { updates, pulls, metric, values, result: againstTheorem(metric, pair, readings) };
  });
}

function theoremClaim({ updates, pulls, metric, result }: Cell): Claim {
  return {
    id: `theorem-${theoremOf(metric)}/${updates}-${pulls}/w=${metric.weight}`,
    quantity: `${metricName(metric)}: ${updates} updates, ${pulls} pulls${updates === 'constant' && pulls === 'constant' ? ', over random phases' : ''}`,
    section: `Theorem ${theoremOf(metric)}`,
    paper: FORMULAS[metric.penalty],
    unit: unitOf(metric),
    ...result,
  };
}

function orderClaims(given: Given, cells: readonly Cell[]): Claim[] {
  const compare = (
    metric: Metric,
    worse: string,
    better: string,
  ): Pick<Claim, 'unit' | 'exact' | 'measured'> & Judgement => {
    const [high, low] = [worse, better].map((pair) =>
      cells.find((cell) => `${cell.updates}/${cell.pulls}` === pair && metricName(cell.metric) === metricName(metric))!,
    );
    const measured = measureGap(high.values, low.values);
    const isUnsuitable = metric.penalty === 'source' && weightOf(metric.weight).falls;
    const gap = { exact: high.result.exact - low.result.exact, measured };
    const note = 'T2: for η, a suitable weight has to be one that never decreases, and this one does.';
    return {
      unit: unitOf(metric),
      ...judgeGap(gap, isUnsuitable ? FINDINGS.T2 : undefined),
      ...(isUnsuitable && { note }),
    };
  };
  return [
    ...Object.entries({
      ...METRICS,
      decaying: { penalty: 'update', weight: '1/(1+x)' } as const,
      ...ownMetrics(given.weight),
    }).map(([name, metric]) => ({
      id: `corollary-1/${name}`,
      quantity: `${metricName(metric)}: exponential pulls less constant ones, for exponential updates`,
      section: 'Corollary 1',
      paper: 'constant pulls are best, so this is not negative',
      ...compare(metric, 'exponential/exponential', 'exponential/constant'),
    })),
    {
      id: 'theorem-7/pulls',
      quantity: 'η, w = 1: Pareto pulls less exponential ones, for exponential updates',
      section: 'Theorem 7',
      paper: 'more regular pulls are better, so this is not negative',
      ...compare(METRICS.stale, 'exponential/pareto', 'exponential/exponential'),
    },
    {
      id: 'theorem-7/updates',
      quantity: 'η, w = 1: exponential updates less Pareto ones, for constant pulls',
      section: 'slide "Best Download Strategy"',
      paper: 'burstier updates leave a replica fresher, so this is not negative',
      ...compare(METRICS.stale, 'exponential/constant', 'pareto/constant'),
    },
  ];
}

function figureOf(given: Given, cells: readonly Cell[]): Figure {
  return {
    id: 'pairs',
    title: `Each penalty as measured (dots) and by its theorem (ticks), for α = ${given.paretoShape}, ${ratesText(given)}`,
    rows: cells.map(({ updates, pulls, metric, result }) => ({
      metric: metricName(metric),
      updates,
      pulls,
      exact: result.exact,
      ...plotted(result.measured),
    })),
    plot: (Plot, all) => {
      // A logarithmic axis has no place for 0 or infinity.
      const rows = all.filter(({ exact, measured }) => Number.isFinite(Math.log(Number(exact) * Number(measured))));
      const place = { fy: 'metric', y: 'updates', stroke: 'pulls' };
      return {
        height: 440,
        marginLeft: 104,
        marginRight: 110,
        x: {
          type: 'log',
          inset: 12,
          label: 'Mean penalty, with x in days',
          grid: true,
          tickFormat: '~g',
        },
        y: { label: 'Updates' },
        fy: { label: null, domain: metricsOf(given).map(metricName), padding: 0.2 },
        color: { legend: true, tickFormat: (kind: string) => `${kind} pulls` },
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
  title: 'Theorems 1, 2 and 7 on nine pairs of distributions',
  async run({ seed, params, progress }) {
    const given = paramsOf(params);
    const cells: Cell[] = [];
    for (const pulls of DISTRIBUTIONS) {
      for (const updates of DISTRIBUTIONS) {
        cells.push(...(await measurePair(given, updates, pulls, seed)));
        progress(cells.length / (9 * metricsOf(given).length + 1));
      }
    }
    return { claims: [...cells.map(theoremClaim), ...orderClaims(given, cells)], figures: [figureOf(given, cells)] };
  },
};
