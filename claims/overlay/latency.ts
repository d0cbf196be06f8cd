import { randomLcg } from 'd3-random';
import { linearRegression, mean, quantile, sampleWithReplacement } from 'simple-statistics';
import type { Claim, Experiment, Figure, Measurement } from '../kit/claim.ts';
import { measureMean } from '../kit/measure.ts';
import { panels } from './panels.ts';
import { designOf, type Setting, settingOf } from './settings.ts';
import { changes, meanLatencies } from './timing.ts';
import { sampleAll } from './trial.ts';
import { byAgreement, bySign, columns, pooled, rangeText, type Series } from './verdict.ts';

const PAPER_CROSSING = 38;
/** A crossing within this share of the paper's is "about" the same. */
const TOLERANCE = 0.25;
const RESAMPLES = 400;
const POLICIES = ['heuristic', 'baseline'] as const;

/** The mean latencies of one setting, by count of relays and by set of sites. */
interface Curves extends Record<(typeof POLICIES)[number], number[][]> {
  readonly setting: Setting;
  readonly batch: number;
}

function gapsAt(all: readonly Curves[], stage: number): Series[] {
  return all.map(({ setting, heuristic, baseline }) => ({
    setting,
    values: changes(heuristic[stage], baseline[stage]),
  }));
}

/** Where a straight line through the gaps falls through 0, if it does so within the counts that were tried. */
export function crossing(counts: readonly number[], gaps: readonly number[]): number | undefined {
  const { m, b } = linearRegression(counts.map((count, stage) => [count, gaps[stage]]));
  return m * counts[0] + b > 0 && m * counts.at(-1)! + b < 0 ? -b / m : undefined;
}

/** The crossing of the gaps' means over all settings, with a bootstrap interval that ends at the counts tried. */
function pooledCrossing(counts: readonly number[], all: readonly Curves[], seed: number): Measurement | undefined {
  const gaps = counts.map((_, stage) => pooled(gapsAt(all, stage)));
  const sets = [...gaps[0].keys()];
  const means = (chosen: number[]): number[] => gaps.map((values) => mean(chosen.map((set) => values[set])));
  const value = crossing(counts, means(sets));
  if (value === undefined) return undefined;
  const random = randomLcg(seed);
  const resampled = Array.from({ length: RESAMPLES }, () => {
    const drawn = means(sampleWithReplacement(sets, sets.length, random));
    return crossing(counts, drawn) ?? (mean(drawn) > 0 ? counts.at(-1)! : counts[0]);
  });
  return { value, interval: [quantile(resampled, 0.025), quantile(resampled, 0.975)], samples: sets.length };
}

function crossingClaim(counts: readonly number[], all: readonly Curves[], seed: number): Claim {
  const cases = all.map(({ setting, heuristic, baseline }) => {
    const gaps = counts.map((_, stage) => mean(changes(heuristic[stage], baseline[stage])));
    return { setting, at: crossing(counts, gaps) };
  });
  const found = cases.flatMap(({ at }) => at ?? []);
  const where = found.length > 0 ? `: ${rangeText(found, 'relays')}` : '';
  const range = `The heuristic overtakes the baseline in ${found.length} of ${all.length} settings${where}.`;
  return {
    id: 'crossing',
    quantity: 'Count of relays from which the heuristic is faster, by a straight line through the differences',
    paper: `about ${PAPER_CROSSING}, taken here as within ${100 * TOLERANCE}%`,
    section: '§VIII.B',
    unit: 'relays',
    measured: pooledCrossing(counts, all, seed),
    ...byAgreement(cases, ({ at = Infinity }) => Math.abs(at / PAPER_CROSSING - 1) <= TOLERANCE, range),
  };
}

function gapClaim(count: number, gaps: readonly Series[]): Claim {
  const baselineWins = count < PAPER_CROSSING;
  return {
    id: `latency/${count}`,
    quantity: `By how much the heuristic's mean latency exceeds the baseline's, with ${count} relays`,
    paper: baselineWins ? 'the baseline is faster: above 0' : 'the heuristic is faster: below 0',
    section: '§VIII.B',
    ...bySign(gaps, baselineWins ? 1 : -1),
  };
}

function figure(counts: readonly number[], all: readonly Curves[], batch: number): Figure {
  return {
    id: `latency-${batch}s`,
    title: `Mean latency by count of relays, with batches of ${batch} s`,
    rows: all
      .filter((curves) => curves.batch === batch)
      .flatMap((curves) =>
        POLICIES.flatMap((policy) =>
          counts.map((count, stage) => ({
            ...curves.setting,
            policy,
            count,
            unit: 'ms',
            ...columns(measureMean(curves[policy][stage])),
          })),
        ),
      ),
    plot: panels({ x: ['count', 'relays'], yLabel: 'latency (ms)', curve: 'policy' }),
  };
}

export const latency: Experiment = {
  title: 'The heuristic against the randomized baseline',
  async run(context) {
    const design = designOf(context.params);
    const { relayCounts: joins, batchSeconds, linkMbps } = design;
    const results = await sampleAll(context, design, [{ joins }, { joins, config: { policy: 'baseline' } }]);
    const all = results.flatMap(({ layout, samples }) =>
      batchSeconds.map((batch): Curves => {
        const [heuristic, baseline] = samples.map((sample) =>
          joins.map((_, stage) => meanLatencies(sample, stage, { batch, linkMbps })),
        );
        return { setting: settingOf(layout, batch), batch, heuristic, baseline };
      }),
    );
    const ends = [...new Set([0, joins.length - 1])].map((stage) => gapClaim(joins[stage], gapsAt(all, stage)));
    return {
      claims: joins.length > 1 ? [...ends, crossingClaim(joins, all, context.seed)] : ends,
      figures: batchSeconds.map((batch) => figure(joins, all, batch)),
    };
  },
};
