import fc from 'fast-check';
import {
  constant,
  defineScenario,
  type FaultModel,
  type NodeSpec,
  type ParamValues,
  requireOneOf,
  requireRange,
  type System,
} from '../../harness/index.ts';
import {
  consumer,
  DISTRIBUTIONS,
  type Intervals,
  intervals,
  replica,
  source,
  trace,
} from '../../machines/staleness/index.ts';
import { idsOf } from '../kit.ts';
import type { Cluster } from './cluster.ts';
import { duties } from './duties.ts';
import { history } from './history.ts';
import { type Mutant, MUTANTS, type Version } from './mutants.ts';
import { stalenessProperties } from './properties.ts';
import { readUpdateTimes } from './update-times.ts';

const LATENCY = [1, 10] as const;
const DRIFT = 0.02;
const PULL_EVERY = 100;
/** Random pull intervals are cut off here: without a longest one, no bound on staleness could be promised. */
const LONGEST_PULL = 3 * PULL_EVERY;
const READS = { reads: intervals('exponential', 120), patience: 50 };
/** Updates and faults stop at this time. */
const SETTLES_AT = 1000;
const OUTAGE = [10, 400] as const;

const FAULTS: FaultModel<Cluster> = {
  until: SETTLES_AT,
  delay: { max: 3, by: [1, OUTAGE[1]] },
  drop: { max: 4 },
  duplicate: { max: 2 },
  partition: { max: 1, for: OUTAGE },
  pause: { max: 1, for: OUTAGE },
  drift: { rate: DRIFT },
};

const params = {
  sources: fc.integer({ min: 1, max: 3 }),
  replicas: fc.integer({ min: 1, max: 3 }),
  updates: fc.constantFrom(...DISTRIBUTIONS),
  pulls: fc.constantFrom(...DISTRIBUTIONS),
  /** The mean time between updates. That between pulls is 100. */
  updateEvery: fc.constantFrom(100, 30, 300),
  /** The α of Pareto intervals. */
  shape: 1.5,
  /** A file of update times, which takes the place of `updates`, and its column if it has several. */
  updatesFile: '',
  column: '',
  mutant: 'none',
};

type Values = ParamValues<typeof params>;

const scaledFiles = new WeakMap<readonly number[], Map<number, Intervals>>();

/** A file's gaps keep their order and proportions, and are scaled to the mean `updateEvery`, so any unit will do. */
function updatesOf({ updates, updateEvery, shape, updatesFile, column }: Values): Intervals {
  if (!updatesFile) return intervals(updates, updateEvery, shape);
  const { gaps } = readUpdateTimes(updatesFile, { column, unit: 'second' });
  const byMean = scaledFiles.get(gaps) ?? new Map<number, Intervals>();
  if (!byMean.has(updateEvery)) {
    const scale = updateEvery / trace(gaps).mean;
    scaledFiles.set(gaps, byMean.set(updateEvery, constant(trace(gaps.map((gap) => gap * scale)))));
  }
  return byMean.get(updateEvery)!;
}

function build(values: Values): System<Cluster> {
  requireRange('sources', values.sources, { min: 1, max: 1000, integer: true });
  requireRange('replicas', values.replicas, { min: 1, max: Math.floor(10_000 / values.sources), integer: true });
  requireOneOf('updates', values.updates, DISTRIBUTIONS);
  requireOneOf('pulls', values.pulls, DISTRIBUTIONS);
  requireRange('updateEvery', values.updateEvery, { min: 0.1 });
  requireRange('shape', values.shape, { min: 1.05, max: 100 });
  requireOneOf('mutant', values.mutant, Object.keys(MUTANTS) as Mutant[]);
  const version: Version = MUTANTS[values.mutant];
  const sources = idsOf('s', values.sources);
  const replicas = idsOf('r', values.replicas);
  const updates = updatesOf(values);
  const longest = values.pulls === 'constant' ? PULL_EVERY : LONGEST_PULL;
  const pulls = { ...intervals(values.pulls, PULL_EVERY, values.shape), longest };
  const feeds = constant(sources.map((id) => ({ source: id, pulls })));

  const sourceNode = (id: string): NodeSpec<typeof source> => {
    const config = constant({ id, updates, settlesAt: SETTLES_AT });
    return {
      machine: version.source ?? source,
      input: { config },
      restart: ({ context }) => ({ config, version: version.forgetful === 'source' ? 0 : context.version }),
    };
  };
  const replicaNode = (id: string): NodeSpec<typeof replica> => {
    const config = constant({ id, feeds });
    return {
      machine: version.replica ?? replica,
      input: { config },
      restart: ({ context: { versions, serial } }) =>
        version.forgetful === 'replica' ? { config, serial } : { config, serial, versions },
    };
  };
  const queries = sources.map((id) => ({ source: id, share: 1 / sources.length }));
  const reader = constant({ id: 'consumer', replicas, queries, ...READS });
  // A timer takes at least 1 ms, so pulls that fall due together leave 1 ms apart. A pull that is due waits for each
  // other feed once at most, since a feed that has just been pulled goes behind it.
  const lastPull = longest + (sources.length - 1);
  const refreshWithin = Math.ceil(lastPull / (1 - DRIFT)) + 2 * LATENCY[1];
  return {
    nodes: {
      ...Object.fromEntries(sources.map((id) => [id, sourceNode(id)])),
      ...Object.fromEntries(replicas.map((id) => [id, replicaNode(id)])),
      consumer: {
        machine: version.consumer ?? consumer,
        input: { config: reader },
        restart: ({ context }) => ({ config: reader, serial: context.serial }),
      },
    },
    network: { latency: LATENCY },
    // A source that died for good would take its last updates with it.
    faults: { ...FAULTS, crash: { max: 2, downFor: OUTAGE, orForever: [...replicas, 'consumer'] } },
    // Every fault has ended by then. A run goes on for as long as a replica has not converged.
    clockOffset: 0,
    horizon: SETTLES_AT + OUTAGE[1] + LATENCY[1],
    observers: [history, duties],
    properties: stalenessProperties({
      sources,
      replicas,
      refreshWithin,
      readWithin: Math.ceil(READS.patience / (1 - DRIFT)),
    }),
    // All of a file's updates may bear the same time.
    ...(updates.kind === 'trace' && { limits: { stepsPerInstant: 20_000 + sources.length * updates.gaps.length } }),
  };
}

export const staleness = defineScenario({
  name: 'staleness',
  description:
    'Replicas that pull from sources that never push, under crashes, pauses, a faulty network and clocks that drift',
  params,
  build,
});
