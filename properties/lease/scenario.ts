import fc from 'fast-check';
import {
  defineScenario,
  type FaultModel,
  type NodeSpec,
  type ParamValues,
  requireOneOf,
  requireRange,
  type System,
} from '../../harness/index.ts';
import { type Ask, grantor, holder, type Policy, publishedGrantor } from '../../machines/lease/index.ts';
import { findingText } from '../finding.ts';
import { idsOf } from '../kit.ts';
import type { Cluster, HolderId } from './cluster.ts';
import { diagnose } from './diagnosis.ts';
import { type Mutant, MUTANTS, type Version } from './mutants.ts';
import { promises } from './promises.ts';
import { type Assumptions, leaseProperties } from './properties.ts';
import { type Timing, TIMING_PARAMS, timingOf } from './timing.ts';

export const STREAM_KBPS = 1482;
/** How wrong a clock's rate may be by default. The holders of `lease:published` always allow for this much. */
const DRIFT = 0.02;

const params = {
  holders: fc.integer({ min: 1, max: 5 }),
  /** How many streams the bandwidth allows. */
  capacity: fc.integer({ min: 1, max: 6 }),
  /** The time between one holder's arrival and the next's. */
  stagger: fc.integer({ min: 0, max: 500 }),
  /** The durations that the holders ask for, in turn. */
  asks: fc.array(fc.constantFrom<Ask['duration']>('any', 600, 2000, 100), { minLength: 1, maxLength: 3, size: 'max' }),
  ...TIMING_PARAMS,
};

function build(
  { holders: count, capacity, stagger, asks }: ParamValues<typeof params>,
  timing: Timing,
  version: Version & Pick<Assumptions, 'renewalsSupersede' | 'countsFromCrash'>,
  faults: (holders: HolderId[]) => FaultModel<Cluster>,
): System<Cluster> {
  requireRange('holders', count, { min: 1, max: 100_000, integer: true });
  requireRange('capacity', capacity, { min: 1, integer: true });
  requireRange('stagger', stagger, { min: 0 });
  requireRange('asks.length', asks.length, { min: 1 });
  for (const ask of asks) if (ask !== 'any') requireRange('asks', ask, { min: 0 });
  const holders = idsOf('h', count);
  const { minLease, maxLease, latency, retry, backOff, drift, margin, turn, film } = timing;
  const policy: Policy = {
    minLease,
    maxLease,
    streamKbps: STREAM_KBPS,
    capacityKbps: capacity * STREAM_KBPS,
    loadedAt: 0.6,
    turn,
  };
  const holderNode = (id: string, index: number): NodeSpec<typeof holder> => {
    const config = { id, grantor: 'grantor', ask: asks[index % asks.length], retry, backOff, drift: margin };
    return {
      machine: version.holder ?? holder,
      input: { config },
      restart: (last) => ({ config, serial: last.context.serial }),
      // Messages carry only durations, so clocks need not agree.
      clockOffset: 10_000 * (index + 1),
    };
  };
  const lastStop = film + stagger * count;
  return {
    nodes: {
      grantor: {
        machine: version.grantor ?? grantor,
        input: { policy },
        restart: ({ context: { leases, spent } }) =>
          version.forgetful ? { policy } : { policy, records: { leases, spent } },
      },
      ...Object.fromEntries(holders.map((id, index) => [id, holderNode(id, index)])),
    },
    workload: holders.flatMap((to, index) => [
      { at: index * stagger, to, event: { type: 'WATCH' as const } },
      { at: index * stagger + film, to, event: { type: 'STOP' as const } },
    ]),
    network: { latency },
    faults: { until: lastStop, ...faults(holders) },
    clockOffset: 0,
    horizon: lastStop + 3 * maxLease,
    observers: [promises],
    properties: leaseProperties({
      holders,
      policy,
      retry,
      drift: Math.max(drift, margin),
      maxLatency: latency[1],
      renewalsSupersede: version.renewalsSupersede,
      countsFromCrash: version.countsFromCrash,
    }),
  };
}

function slowOrDown({ outage, drift }: Timing): FaultModel<Cluster> {
  return {
    delay: { max: 3, by: [1, outage] },
    drop: { max: 4 },
    partition: { max: 1, for: [10, outage] },
    ...(drift > 0 && { drift: { rate: drift } }),
  };
}

function remarkOn(timing: Timing): System<Cluster>['remark'] {
  return (violation, world) => {
    const finding = diagnose(timing, violation, world);
    return finding && findingText(finding);
  };
}

export const lease = defineScenario({
  name: 'lease',
  description: 'Leases on video streams, under crashes, pauses, a faulty network and clocks that drift but do not jump',
  params: { ...params, drift: DRIFT, mutant: 'none' },
  build: ({ mutant, ...values }) => {
    requireOneOf('mutant', mutant, Object.keys(MUTANTS) as Mutant[]);
    const timing = timingOf({ ...values, margin: values.drift });
    const system = build(values, timing, MUTANTS[mutant], (holders) => ({
      ...slowOrDown(timing),
      // A holder may die for good; the grantor always comes back.
      crash: { max: 2, downFor: [10, timing.outage], orForever: holders },
      duplicate: { max: 2 },
      pause: { max: 1, for: [10, timing.outage] },
    }));
    return mutant === 'none' ? { ...system, remark: remarkOn(timing) } : system;
  },
});

export const publishedLease = defineScenario({
  name: 'lease:published',
  description: "Leases as published, under the paper's faults. They hold, unless a parameter picks a harsher reading",
  params: {
    ...params,
    drift: 0,
    /** Whether a renewal only `extends` a lease, or `replaces` its end (L3). */
    renewal: 'extends',
    /** Whether the bound on an unnoticed failure runs from the last `grant` or from the `crash` (L2). */
    unnoticedFrom: 'grant',
  },
  formerParams: { renewal: 'replaces' },
  build: ({ renewal, unnoticedFrom, ...values }): System<Cluster> => {
    requireOneOf('renewal', renewal, ['extends', 'replaces']);
    requireOneOf('unnoticedFrom', unnoticedFrom, ['grant', 'crash']);
    const timing = timingOf({ ...values, margin: DRIFT });
    const version = {
      ...(renewal === 'replaces' && { grantor: publishedGrantor, renewalsSupersede: true }),
      countsFromCrash: unnoticedFrom === 'crash',
    };
    const system = build(values, timing, version, (holders) => ({
      ...slowOrDown(timing),
      crash: { max: 2, nodes: holders },
    }));
    return { ...system, remark: remarkOn(timing) };
  },
});
