// The entry `statequake/overlay`: what a researcher needs to try a placement heuristic, as §IX.B invites.

import { InputError, unknownName } from '../../harness/index.ts';
import type { Heuristic } from '../../machines/overlay/index.ts';
import { AS_PUBLISHED, withHeuristic } from '../../properties/overlay/cluster.ts';
import { measureMean } from '../kit/measure.ts';
import { designOf, PARAMS, settingOf } from './settings.ts';
import { changes, meanLatencies, meanOf } from './timing.ts';
import { type Sample, sampleAll } from './trial.ts';
import { columns } from './verdict.ts';

export type { Candidate, Heuristic } from '../../machines/overlay/index.ts';
export { overlayWith } from '../../properties/overlay/scenario.ts';

/** The parameters of `statequake claims overlay` that do not concern crashes, and its seed. */
export type ComparisonOptions = Partial<Omit<typeof PARAMS, 'crashAmong' | 'crashCounts'> & { seed: number }>;

/** One count of relays in one setting. */
export interface Comparison {
  readonly setting: string;
  readonly relays: number;
  /** The mean latency in ms, and the mean count of relays that it leaves out because they got no place. */
  readonly thesis: { readonly ms: number; readonly unplaced: number };
  readonly yours: { readonly ms: number; readonly unplaced: number };
  /** By how many percent your latency exceeds the thesis's on the same sites, with its 95% interval. */
  readonly change: { readonly mean: number; readonly low: number; readonly high: number };
}

function unplaced(sample: Sample, stage: number): number {
  const reports = sample.flat().map((trees) => [...trees[stage].topology.values()]);
  return meanOf(reports.map((places) => places.filter(({ report }) => report === 'refused').length));
}

/** Lets the same sites join by the thesis's heuristic and by this one, and works out their latency as §VIII.A does. */
export async function compareLatency(heuristic: Heuristic, options: ComparisonOptions = {}): Promise<Comparison[]> {
  const { seed = 1, ...params } = options;
  const known = Object.keys(PARAMS).filter((name) => !name.startsWith('crash'));
  const stray = Object.keys(params).find((name) => !known.includes(name));
  if (stray) throw new InputError(unknownName('option of compareLatency:', stray, [...known, 'seed']));
  const design = designOf({ ...params, crashAmong: 2, crashCounts: [1] });
  const { relayCounts: joins, batchSeconds, linkMbps } = design;
  const trials = [{ joins }, { joins, version: withHeuristic(AS_PUBLISHED, heuristic) }];
  const results = await sampleAll({ seed, progress: () => {} }, design, trials);
  return results.flatMap(({ layout, samples }) =>
    batchSeconds.flatMap((batch) =>
      joins.map((relays, stage) => {
        const latencies = samples.map((sample) => meanLatencies(sample, stage, { batch, linkMbps }));
        const [thesis, yours] = samples.map((sample, at) => ({
          ms: meanOf(latencies[at]),
          unplaced: unplaced(sample, stage),
        }));
        const change = columns(measureMean(changes(latencies[1], latencies[0])));
        return { setting: Object.values(settingOf(layout, batch)).join(', '), relays, thesis, yours, change };
      }),
    ),
  );
}
