// Latency as §VIII.A and §VIII.B of the paper calculate it: each link is timed with all the data that it carries, and a
// relay's latency is the sum along its primary route.

import { mean } from 'simple-statistics';
import { sizeOf } from '../../machines/overlay/index.ts';
import { DEFAULTS } from '../../properties/overlay/cluster.ts';
import { primaryPath } from '../../properties/overlay/topology.ts';
import type { Sample, Tree } from './trial.ts';

export interface Traffic {
  /** How many seconds of each feed are sent at once. */
  readonly batch: number;
  readonly linkMbps: number;
}

/** In ms, by relay. One that has no primary route is left out. */
export function latenciesOf({ topology, rtt }: Tree, { batch, linkMbps }: Traffic): Map<string, number> {
  const latencies = new Map<string, number>();
  for (const id of topology.keys()) {
    const links = primaryPath(topology, id)?.slice(1) ?? [];
    let total = 0;
    for (const child of links) {
      const megabits = (8 * sizeOf(child.carried, DEFAULTS.sizes) * batch) / 3600;
      total += rtt(child.parent!, child.id) / 2 + (1000 * megabits) / linkMbps;
    }
    if (links.length > 0) latencies.set(id, total);
  }
  return latencies;
}

export function meanOf(values: readonly number[]): number {
  return values.length === 0 ? 0 : mean([...values]);
}

/** For each set of sites, a number taken from its trees of one stage, averaged over the join orders. */
export function bySet(sample: Sample, stage: number, take: (tree: Tree) => number): number[] {
  return sample.map((runs) => mean(runs.map((trees) => take(trees[stage]))));
}

/** The mean latency in ms, for each set of sites. */
export function meanLatencies(sample: Sample, stage: number, traffic: Traffic): number[] {
  return bySet(sample, stage, (tree) => meanOf([...latenciesOf(tree, traffic).values()]));
}

/** By how many percent each of `values` exceeds its partner in `bases`. */
export function changes(values: readonly number[], bases: readonly number[]): number[] {
  return values.map((value, set) => (value === bases[set] ? 0 : 100 * (value / bases[set] - 1)));
}
