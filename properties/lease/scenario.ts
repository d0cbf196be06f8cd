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
import { idsOf } from '../kit.ts';
import type { Cluster, HolderId } from './cluster.ts';
import { type Mutant, MUTANTS, type Version } from './mutants.ts';
import { promises } from './promises.ts';
import { leaseProperties } from './properties.ts';

export const STREAM_KBPS = 1482;
const LATENCY = [1, 10] as const;
const TIMING = { retry: 40, backOff: 300, drift: 0.02 };
/** How long each holder watches. */
const FILM = 5000;

const params = {
  holders: fc.integer({ min: 1, max: 5 }),
  /** How many streams the bandwidth allows. */
  capacity: fc.integer({ min: 1, max: 6 }),
  /** The time between one holder's arrival and the next's. */
  stagger: fc.integer({ min: 0, max: 500 }),
  /** The durations that the holders ask for, in turn. */
  asks: fc.array(fc.constantFrom<Ask['duration']>('any', 600, 2000, 100), { minLength: 1, maxLength: 3, size: 'max' }),
};

function build(
  { holders: count, capacity, stagger, asks }: ParamValues<typeof params>,
  version: Version,
  faults: (holders: HolderId[]) => FaultModel<Cluster>,
): System<Cluster> {
  requireRange('holders', count, { min: 1, max: 100_000, integer: true });
  requireRange('capacity', capacity, { min: 1, integer: true });
  requireRange('stagger', stagger, { min: 0 });
  requireRange('asks.length', asks.length, { min: 1 });
  for (const ask of asks) if (ask !== 'any') requireRange('asks', ask, { min: 0 });
  const holders = idsOf('h', count);
  const policy: Policy = {
    minLease: 200,
    maxLease: 1000,
    streamKbps: STREAM_KBPS,
    capacityKbps: capacity * STREAM_KBPS,
    loadedAt: 0.6,
    turn: 3000,
  };
  const holderNode = (id: string, index: number): NodeSpec<typeof holder> => {
    const config = { id, grantor: 'grantor', ask: asks[index % asks.length], ...TIMING };
    return {
      machine: version.holder ?? holder,
      input: { config },
      restart: (last) => ({ config, serial: last.context.serial }),
      // Messages carry only durations, so clocks need not agree.
      clockOffset: 10_000 * (index + 1),
    };
  };
  const lastStop = FILM + stagger * count;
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
      { at: index * stagger + FILM, to, event: { type: 'STOP' as const } },
    ]),
    network: { latency: LATENCY },
    faults: { until: lastStop, ...faults(holders) },
    clockOffset: 0,
    horizon: lastStop + 3000,
    observers: [promises],
    properties: leaseProperties({
      holders,
      policy,
      ...TIMING,
      maxLatency: LATENCY[1],
      renewalsSupersede: version.renewalsSupersede ?? false,
    }),
  };
}

const SLOW_OR_DOWN = {
  delay: { max: 3, by: [1, 1500] },
  drop: { max: 4 },
  partition: { max: 1, for: [10, 1500] },
} as const;

export const lease = defineScenario({
  name: 'lease',
  description: 'Leases on video streams, under every kind of fault',
  params: { ...params, mutant: 'none' },
  build: ({ mutant, ...values }) => {
    requireOneOf('mutant', mutant, Object.keys(MUTANTS) as Mutant[]);
    return build(values, MUTANTS[mutant], (holders) => ({
      ...SLOW_OR_DOWN,
      // A holder may die for good; the grantor always comes back.
      crash: { max: 2, downFor: [10, 1500], orForever: holders },
      duplicate: { max: 2 },
      pause: { max: 1, for: [10, 1500] },
      drift: { rate: TIMING.drift },
    }));
  },
});

export const publishedLease = defineScenario({
  name: 'lease:published',
  description: 'Leases as published, under the faults that the paper allows: a short renewal revokes early',
  params,
  build: (values) =>
    build(values, { grantor: publishedGrantor, renewalsSupersede: true }, (holders) => ({
      ...SLOW_OR_DOWN,
      crash: { max: 2, nodes: holders },
    })),
});
