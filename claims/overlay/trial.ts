// One run in which relays join one at a time and then crash one at a time, and the trees that it passes through.

import { randomLcg } from 'd3-random';
import { defineScenario, type Fault, observer, termination } from '../../harness/index.ts';
import { type OverlayConfig, roundTrip } from '../../machines/overlay/index.ts';
import { runHolding } from '../../properties/kit.ts';
import type { ExperimentContext } from '../kit/claim.ts';
import {
  AS_PUBLISHED,
  type Cluster,
  DEFAULTS,
  DETECTOR,
  nodesOf,
  PATIENCE,
  relayIds,
  ROOT,
  type Version,
} from '../../properties/overlay/cluster.ts';
import { drawn, geography } from '../../properties/overlay/geography.ts';
import { type Topology, topologyOf } from '../../properties/overlay/topology.ts';
import type { Design, Layout } from './settings.ts';

/** Joins and crashes follow one another at this distance, so that none overlaps the next. */
const GAP = 3 * PATIENCE;

interface Trial {
  /** Default: the published protocol. */
  readonly version?: Version;
  readonly config?: Partial<OverlayConfig>;
  /** The tree is kept after each of these counts of joins, and then after each of these counts of crashes. */
  readonly joins: readonly number[];
  readonly crashes?: readonly number[];
}

export interface Tree {
  readonly topology: Topology;
  readonly rtt: (from: string, to: string) => number;
}

function seedOf(base: number, index: number): number {
  return (Math.imul(base + 1, 0x9e3779b1) + Math.imul(index + 1, 0x85ebca6b)) >>> 0;
}

/** `siteSeed` decides where the sites are and what they want and have. `orderSeed` decides who joins and crashes when. */
async function grow(trial: Trial, layout: Layout, siteSeed: number, orderSeed: number): Promise<Tree[]> {
  const { version = AS_PUBLISHED, joins, crashes = [] } = trial;
  const count = joins.at(-1)!;
  const ids = relayIds(count);
  const [random, shuffle] = [randomLcg(siteSeed), randomLcg(orderSeed)];
  const config = { ...DEFAULTS, rtt: geography([ROOT, ...ids], random, layout.hosts), ...trial.config };
  const rtt: Tree['rtt'] = (from, to) => roundTrip(config.rtt, from, to);
  const [least, most] = layout.relayCapacity;
  const sites = ids.map((id) => ({
    id,
    capacity: least + Math.floor((most - least + 1) * random()),
    wants: 1 + Math.floor(random() * (2 ** config.sizes.length - 1)),
  }));
  const members = drawn(sites, count, shuffle).map((site, index) => ({ ...site, startAt: (index + 1) * GAP }));
  const faults = drawn(ids, crashes.at(-1) ?? 0, shuffle).map((node, index): Fault => ({
    kind: 'crash',
    node,
    at: (count + index + 1) * GAP,
  }));
  const kept = [...joins, ...crashes.map((crashed) => count + crashed)];
  const topologies = observer<Topology[], Cluster>(
    () => [],
    (all, w) => {
      const index = kept.indexOf(Math.floor(w.now / GAP));
      if (index >= 0 && w.inFlight === 0) all[index] = topologyOf(w);
    },
  );
  const until = (count + faults.length + 1) * GAP - 1;
  const scenario = defineScenario<Cluster>({
    name: 'overlay trial',
    nodes: nodesOf(version, config, [{ id: ROOT, capacity: layout.rootCapacity }, ...members]),
    network: { latency: (from, to) => rtt(from, to) / 2 },
    detector: DETECTOR,
    faults: { until, crash: { max: Math.max(1, faults.length), nodes: ids } },
    clockOffset: 0,
    horizon: until,
    observers: [topologies],
    properties: [termination('the network falls quiet', { done: ({ inFlight }) => inFlight === 0 })],
  });
  const { world } = await runHolding(scenario, { seed: orderSeed | 0, faults });
  return world.read(topologies).map((topology) => ({ topology, rtt }));
}

/** The trees of one trial, by set of sites, by join order, and by the count of joins or crashes. */
export type Sample = readonly (readonly (readonly Tree[])[])[];

/** Runs each trial in each layout. All trials of a layout have the same sites, join orders and victims. */
export async function sampleAll(
  { seed, progress }: Omit<ExperimentContext, 'params'>,
  { layouts, builds, orders }: Design,
  trials: readonly Trial[],
): Promise<{ layout: Layout; samples: Sample[] }[]> {
  const results = layouts.map((layout) => ({ layout, samples: trials.map((): Tree[][][] => []) }));
  for (let build = 0; build < builds; build++) {
    const siteSeed = seedOf(seed, build);
    for (const { layout, samples } of results) {
      for (const [index, trial] of trials.entries()) {
        const runs = [];
        for (let order = 0; order < orders; order++)
          runs.push(await grow(trial, layout, siteSeed, seedOf(siteSeed, order)));
        samples[index].push(runs);
      }
    }
    progress((build + 1) / builds);
  }
  return results;
}
