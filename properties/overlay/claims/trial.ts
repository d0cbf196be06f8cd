// One build of an overlay, with rounds of data sent through it and timed.

import { randomLcg } from 'd3-random';
import { mean } from 'simple-statistics';
import { defineScenario, type Fault, requireRange, termination } from '../../../harness/index.ts';
import { hasFeed, type OverlayConfig } from '../../../machines/overlay/index.ts';
import { runHolding } from '../../kit.ts';
import type { ExperimentContext } from '../../claims/claim.ts';
import {
  type Cluster,
  DEFAULTS,
  DETECTOR,
  type Member,
  nodesOf,
  PATIENCE,
  relayIds,
  ROOT,
  type Version,
  type W,
} from '../cluster.ts';
import { deliveries } from '../deliveries.ts';
import { drawn, geography } from '../geography.ts';
import { type RttMatrix, rttParam } from '../rtt-file.ts';
import { type Topology, topologyOf } from '../topology.ts';

export const PARAMS = { rtt: '', rttUnit: '', builds: 60 };

/** 10 Mbit/s. */
const BYTES_PER_MS = 1250;
const CONTROL_BYTES = 100;
const ROOT_CAPACITY = 34;
/** A timer that is any longer overflows, and fires at once. */
const LONGEST_DELAY = 2 ** 31 - 1;
/** Joins, crashes and rounds follow one another at this distance, so that none overlaps the next. */
const GAP = 3 * PATIENCE;

/** How many seconds of each feed one batch holds. The paper does not say. */
export const BATCHES = { small: 0.01, large: 1 } as const;
export type BatchSize = keyof typeof BATCHES;
export const BATCH_SIZES = Object.keys(BATCHES) as BatchSize[];

export interface Round {
  readonly batch: BatchSize;
  /** How many relays have crashed before it, in all. */
  readonly crashed?: number;
}

export const ONE_OF_EACH: readonly Round[] = BATCH_SIZES.map((batch) => ({ batch }));

export interface Trial {
  readonly version: Version;
  readonly relays: number;
  /** Trials with the same `build` and `relays` have the same sites, join order and victims. */
  readonly build: number;
  readonly config?: Partial<OverlayConfig>;
  readonly rounds?: readonly Round[];
}

export interface Outcome {
  readonly topology: Topology;
  /** For each round: the time until a relay has the batch of every feed that it wants, in ms, averaged over relays. */
  readonly latencies: readonly number[];
}

export interface Bench {
  readonly builds: number;
  /** The sizes, cut down to what the matrix has hosts for. */
  fitting(sizes: readonly number[]): number[];
  measure(trial: Trial): Promise<Outcome>;
}

/** A relay that has no primary route never gets the round, and is left out. */
function meanLatency(world: W, members: readonly Member[], round: number): number {
  const { published, accounts } = world.read(deliveries);
  const waits = members.map(({ id, wants = 0 }) => {
    const { arrivals } = accounts.get(id)!;
    const wait = (feed: number): number => (arrivals[feed]?.[round] ?? Infinity) - published[feed][round];
    return Math.max(...published.map((_, feed) => (hasFeed(wants, feed) ? wait(feed) : 0)));
  });
  return mean(waits.filter((wait) => wait < GAP));
}

async function measure(trial: Trial, baseSeed: number, matrix: RttMatrix | undefined): Promise<Outcome> {
  const { version, relays: count, build, rounds = [] } = trial;
  const seed = Math.imul(Math.imul(baseSeed, 1009) + count, 0x9e3779b1) + Math.imul(build + 1, 0x85ebca6b);
  const random = randomLcg(seed >>> 0);
  const ids = relayIds(count);
  const rtt = geography([ROOT, ...ids], random, matrix);
  // The paper times primary routes, so no backup gets a slot in which to send.
  const config = { ...DEFAULTS, rtt, slot: LONGEST_DELAY, ...trial.config };
  const members = ids.map((id, index) => ({
    id,
    capacity: 10 + Math.floor(21 * random()),
    wants: 1 + Math.floor(random() * (2 ** config.sizes.length - 1)),
    startAt: (index + 1) * GAP,
  }));
  const crashesBefore = (round: number): number => rounds[round].crashed ?? 0;
  const victims = drawn(ids, rounds.length > 0 ? crashesBefore(rounds.length - 1) : 0, random);
  const faults: Fault[] = [];
  let time = count * GAP;
  const workload = rounds.flatMap((_, round) => {
    while (faults.length < crashesBefore(round))
      faults.push({ kind: 'crash', node: victims[faults.length], at: (time += GAP) });
    const at = (time += GAP);
    return config.sizes.map((_size, feed) => ({ at, to: ROOT, event: { type: 'PUBLISH' as const, feed } }));
  });
  const bytes = (feed: number, n: number): number => (config.sizes[feed] * 1e6 * BATCHES[rounds[n - 1].batch]) / 3600;
  const scenario = defineScenario<Cluster>({
    name: 'overlay trial',
    nodes: nodesOf(version, config, [{ id: ROOT, capacity: ROOT_CAPACITY }, ...members]),
    workload,
    network: {
      latency: (from, to) => rtt(from, to) / 2,
      bandwidth: BYTES_PER_MS,
      size: (event) => (event.type === 'DATA' ? bytes(event.feed as number, event.n as number) : CONTROL_BYTES),
    },
    detector: DETECTOR,
    faults: { until: time, crash: { max: Math.max(1, faults.length), nodes: ids } },
    clockOffset: 0,
    horizon: time + GAP,
    observers: [deliveries],
    properties: [termination('the network falls quiet', { done: ({ inFlight }) => inFlight === 0 })],
  });
  const { world } = await runHolding(scenario, { seed: seed | 0, faults });
  return { topology: topologyOf(world), latencies: rounds.map((_, round) => meanLatency(world, members, round)) };
}

export function benchFor({ seed, params }: ExperimentContext): Bench {
  const { rtt, rttUnit, builds } = { ...PARAMS, ...params };
  requireRange('builds', builds, { min: 2, integer: true });
  const matrix = rttParam(rtt, rttUnit);
  // Below 51 hosts, it is left to `geography` to say that there are too few.
  const most = Math.max(50, matrix ? matrix.ms.length - 1 : Infinity);
  return {
    builds,
    fitting: (sizes) => [...new Set(sizes.map((size) => Math.min(size, most)))],
    measure: (trial) => measure(trial, seed, matrix),
  };
}
