import { randomLcg } from 'd3-random';
import { type FaultModel, InputError, requireOneOf, requireRange, type System } from '../../harness/index.ts';
import {
  COST,
  EQUAL_WEIGHTS,
  type Metrics,
  type OverlayConfig,
  POLICIES,
  roundTrip,
} from '../../machines/overlay/index.ts';
import {
  type Cluster,
  DEFAULTS,
  DETECTOR,
  graph,
  type Member,
  nodesOf,
  PATIENCE,
  relayIds,
  ROOT,
  type Version,
} from './cluster.ts';
import { deliveries } from './deliveries.ts';
import { geography } from './geography.ts';
import { overlayProperties } from './properties.ts';
import { restsFrom } from './rest.ts';
import { rttParam } from './rtt-file.ts';

interface Settings {
  readonly relays: number;
  /** The relays take these in turn. */
  readonly capacities: readonly number[];
  /** By how much the root's capacity exceeds the largest relay's. */
  readonly headroom: number;
  /** The time between one relay's start and the next's. */
  readonly stagger: number;
  /** Seeds where the nodes stand and which feeds they want. */
  readonly map: number;
  readonly policy: string;
  readonly weights: Partial<Metrics>;
  readonly backups: number;
  readonly queue: number;
  /** How many rounds a suspicion must last. */
  readonly alpha: number;
  /** What a relay that restarts comes back as. The relays take these in turn. */
  readonly returns: readonly string[];
  readonly rtt: string;
  readonly rttUnit: string;
  readonly isPublished?: boolean;
}

export interface Timeline {
  readonly relays: readonly string[];
  readonly lastStart: number;
}

const SIZES = DEFAULTS.sizes.slice(0, 4);
/** One round of doubt, and one slot on a backup link: short, so that both interleave with joins and repairs. */
const ROUND = 200;
const SLOT = 700;

/** No two batches are alike. Half of the feeds carry bytes, and half JSON. */
function dataOf(feed: number, serial: number): unknown {
  return feed % 2 === 0 ? Uint8Array.of(feed, serial, 255) : { reading: serial };
}

function weightsOf(given: Partial<Metrics>): Metrics {
  for (const [name, weight] of Object.entries(given)) {
    requireOneOf('weights', name, Object.keys(EQUAL_WEIGHTS));
    requireRange(`weights.${name}`, weight, { min: 0 });
  }
  return { ...EQUAL_WEIGHTS, ...given };
}

function requireSettings({
  relays,
  capacities,
  headroom,
  stagger,
  map,
  backups,
  queue,
  alpha,
  returns,
}: Settings): void {
  requireRange('relays', relays, { min: 1, max: 100_000, integer: true });
  requireRange('capacities.length', capacities.length, { min: 1 });
  for (const capacity of capacities) requireRange('capacities', capacity, { min: 0, integer: true });
  if (headroom < 0) throw new InputError(`Parameter "headroom" is ${headroom}, but no relay may exceed the root.`);
  requireRange('headroom', headroom, { min: 0, integer: true });
  requireRange('stagger', stagger, { min: 0 });
  requireRange('map', map, { min: 0, integer: true });
  requireRange('backups', backups, { min: 1, integer: true });
  requireRange('queue', queue, { min: 1, integer: true });
  requireRange('alpha', alpha, { min: 0, max: 100 });
  requireRange('returns.length', returns.length, { min: 1 });
  for (const way of returns) requireOneOf('returns', way, ['maintained', 'new']);
}

/** An overlay that relays join one after another while the root publishes, judged by the properties with `labels`. */
export function overlaySystem(
  settings: Settings,
  version: Version,
  labels: readonly string[],
  faultsOf: (timeline: Timeline) => FaultModel<Cluster> & { until: number },
): System<Cluster> {
  requireSettings(settings);
  const { capacities, headroom, stagger, policy, backups, queue, alpha, returns } = settings;
  requireOneOf('policy', policy, POLICIES);
  const relays = relayIds(settings.relays);
  const random = randomLcg(Math.imul(settings.map + 1, 0x9e3779b1) >>> 0);
  const rtt = geography([ROOT, ...relays], random, rttParam(settings.rtt, settings.rttUnit));
  const weights = weightsOf(settings.weights);
  const config: OverlayConfig = {
    ...DEFAULTS,
    sizes: SIZES,
    rtt,
    policy,
    weights,
    backups,
    queue,
    slot: SLOT,
    doubt: alpha * ROUND,
  };
  const members: Member[] = [
    { id: ROOT, capacity: Math.max(COST.parent, ...capacities.slice(0, relays.length)) + headroom },
    ...relays.map((id, index) => ({
      id,
      capacity: capacities[index % capacities.length],
      wants: 1 + Math.floor(random() * (2 ** SIZES.length - 1)),
      startAt: 1 + index * stagger,
      remembers: returns[index % returns.length] === 'maintained',
    })),
  ];
  const lastStart = 1 + (relays.length - 1) * stagger;
  const faults = faultsOf({ relays, lastStart });
  // Patience doubles, so the wait after the last fault can be as long as all the time before it.
  const quietAt = 2 * faults.until + 8 * PATIENCE;
  // Two batches of each feed are spread over the joins and the faults. A third follows when all is quiet.
  const times = SIZES.flatMap((_, feed) => [
    { feed, at: ((feed + 1) * (lastStart + 500)) / SIZES.length },
    { feed, at: lastStart + ((feed + 1) * (faults.until - lastStart)) / SIZES.length - 1000 },
    { feed, at: quietAt + 1 },
  ]);
  const rests = restsFrom(0);
  const properties = overlayProperties({ config, members, rests, quietAt, isPublished: settings.isPublished });
  return {
    nodes: nodesOf(version, config, members),
    workload: times.map(({ feed, at }, index) => ({
      at,
      to: ROOT,
      event: { type: 'PUBLISH', feed, data: dataOf(feed, index) },
    })),
    network: { latency: (from, to) => [roundTrip(rtt, from, to) / 2, roundTrip(rtt, from, to)] },
    detector: DETECTOR,
    faults,
    clockOffset: 0,
    horizon: quietAt + 10 * PATIENCE,
    observers: [rests, deliveries],
    properties: labels.map((label) => properties[label]),
    graph,
  };
}
