import { randomLcg } from 'd3-random';
import { linearRegression, mean, quantile, sampleWithReplacement } from 'simple-statistics';
import type { Claim, Experiment, Figure } from '../../claims/claim.ts';
import { measureMean } from '../../claims/measure.ts';
import { AS_PUBLISHED } from '../cluster.ts';
import { BATCH_SIZES, BATCHES, type BatchSize, benchFor, ONE_OF_EACH } from './trial.ts';
import { bySign, columns } from './verdict.ts';

const SIZES = [20, 30, 40, 50, 70, 100];
const PAPER_CROSSING = 38;
const RESAMPLES = 400;

/** The latencies of paired builds of one size. */
interface Point {
  readonly relays: number;
  readonly heuristic: number[];
  readonly baseline: number[];
}

function gaps({ heuristic, baseline }: Point): number[] {
  return heuristic.map((latency, build) => latency - baseline[build]);
}

/** Where a straight line through the mean differences falls through 0, kept within the sizes that were tried. */
function crossing(points: readonly Point[], pick: (gaps: number[]) => number[]): number {
  const { m, b } = linearRegression(points.map((point) => [point.relays, mean(pick(gaps(point)))]));
  const [first, last] = [points[0].relays, points.at(-1)!.relays];
  if (m * last + b > 0) return last;
  return m * first + b <= 0 ? first : -b / m;
}

function crossingClaim(batch: BatchSize, points: readonly Point[], seed: number): Claim {
  const random = randomLcg(seed);
  const resampled = Array.from({ length: RESAMPLES }, () =>
    crossing(points, (all) => sampleWithReplacement(all, all.length, random)),
  );
  const interval = [quantile(resampled, 0.025), quantile(resampled, 0.975)] as const;
  const value = crossing(points, (all) => all);
  const [first, last] = [points[0].relays, points.at(-1)!.relays];
  const claim = {
    id: `crossing/${batch}`,
    quantity: `Size from which the heuristic is faster, with batches of ${BATCHES[batch]} s`,
    paper: `about ${PAPER_CROSSING}`,
    unit: 'relays',
  };
  if (value > first && value < last) {
    return {
      ...claim,
      measured: { value, interval, samples: points.length * points[0].baseline.length },
      // The paper's hosts are not known, so only that the curves cross can be compared with it.
      verdict: interval[0] > first && interval[1] < last ? 'qualified' : 'not reproducible',
      note: 'From a line through the differences, with a bootstrap interval. It depends on the hosts and the batch size.',
    };
  }
  const contradicted = [points[0], points.at(-1)!].some((point) => gapClaim(batch, point).verdict === 'refuted');
  return {
    ...claim,
    verdict: contradicted ? 'refuted' : 'not reproducible',
    note: `From ${first} to ${last} relays, the baseline does not first lead and then fall behind.`,
  };
}

function gapClaim(batch: BatchSize, point: Point): Claim {
  const measured = measureMean(gaps(point));
  const baselineWins = point.relays < PAPER_CROSSING;
  return {
    id: `latency/${batch}/${point.relays}`,
    quantity: `Mean latency, heuristic less baseline, of ${point.relays} relays with batches of ${BATCHES[batch]} s`,
    paper: baselineWins ? 'above 0' : 'below 0',
    unit: 'ms',
    measured,
    ...bySign(measured, baselineWins ? 1 : -1),
  };
}

function figure(batch: BatchSize, points: readonly Point[]): Figure {
  return {
    id: `latency-${batch}`,
    title: `Mean latency by number of relays, with batches of ${BATCHES[batch]} s`,
    rows: points.flatMap((point) =>
      (['heuristic', 'baseline'] as const).map((policy) => ({
        relays: point.relays,
        policy,
        ...columns(measureMean(point[policy])),
      })),
    ),
    plot: (Plot, rows) => ({
      y: { label: 'latency (ms)', grid: true },
      color: { legend: true },
      marks: [
        Plot.areaY(rows, { x: 'relays', y1: 'low', y2: 'high', fill: 'policy', fillOpacity: 0.15 }),
        Plot.line(rows, { x: 'relays', y: 'mean', stroke: 'policy', marker: true }),
      ],
    }),
  };
}

const IDD_OF_2006: Claim = {
  id: 'idd-2006',
  quantity: 'Mean latency against the IDD topology of 2006',
  paper: 'lower',
  verdict: 'not reproducible',
  note: 'The paper gives neither that topology nor its capacities and round trips.',
};

export const latency: Experiment = {
  title: 'The heuristic against the randomized baseline',
  async run(context) {
    const bench = benchFor(context);
    const sizes = bench.fitting(SIZES);
    const curves = BATCH_SIZES.map(() => sizes.map((relays): Point => ({ relays, heuristic: [], baseline: [] })));
    for (let build = 0; build < bench.builds; build++) {
      for (const [index, relays] of sizes.entries()) {
        const trial = { version: AS_PUBLISHED, relays, build, rounds: ONE_OF_EACH };
        const heuristic = await bench.measure(trial);
        const baseline = await bench.measure({ ...trial, config: { policy: 'baseline' } });
        curves.forEach((points, round) => {
          points[index].heuristic.push(heuristic.latencies[round]);
          points[index].baseline.push(baseline.latencies[round]);
        });
      }
      context.progress((build + 1) / bench.builds);
    }
    const claims = BATCH_SIZES.flatMap((batch, round) => [
      gapClaim(batch, curves[round][0]),
      gapClaim(batch, curves[round].at(-1)!),
      crossingClaim(batch, curves[round], context.seed),
    ]);
    return {
      claims: [...claims, IDD_OF_2006],
      figures: BATCH_SIZES.map((batch, round) => figure(batch, curves[round])),
    };
  },
};
