import { sum } from 'simple-statistics';
import { constant, defineScenario, type Fault, observer, safety, type Scenario } from '../../harness/index.ts';
import { consumer, type Metric, replica, type Rhythm, source } from '../../machines/staleness/index.ts';
import { idsOf, runHolding } from '../kit.ts';
import { type Cluster, isSource, sourceOf } from './cluster.ts';
import { history, historyOf, type SourceHistory } from './history.ts';
import { averagePenalty } from './penalty.ts';

interface Subject {
  readonly updates: Rhythm;
  /** The rhythm of each replica. Without it the source is never pulled. */
  readonly pulls?: Rhythm;
  /** Its share of the reads. Default: all sources have the same. */
  readonly share?: number;
}

/** A system to measure. Its unit of time is whatever the caller likes. */
export interface Setup {
  readonly sources: readonly Subject[];
  /** Default 1. */
  readonly replicas?: number;
  /** When each replica first pulls. Default: at random. */
  readonly phases?: readonly number[];
  /** How long a snapshot travels. Every other message takes no time. */
  readonly replyDelay?: number;
  /** Adds a consumer that reads at random, this often on average. */
  readonly readEvery?: number;
  /** A run starts fresh, and is measured for `duration` from the end of `warmUp`. */
  readonly warmUp: number;
  readonly duration: number;
}

/** One run. */
export interface SamplePath {
  readonly histories: readonly SourceHistory[];
  /** The share of the consumer's reads that got less than the source's latest version. */
  readonly staleReads: number;
  /** The time average of a penalty, weighted by the sources' shares. */
  penalty(metric: Metric): number;
}

interface Sampling {
  readonly seed: number;
  readonly runs: number;
  readonly faults?: () => Fault[];
}

const shareOf = ({ sources }: Setup, index: number): number => sources[index].share ?? 1 / sources.length;

function readCounter(from: number): ReturnType<typeof observer<{ all: number; stale: number }, Cluster>> {
  return observer(
    () => ({ all: 0, stale: 0 }),
    (reads, world) => {
      if (world.step?.node !== 'consumer' || world.now < from) return;
      const { consumer: reader } = world.nodes;
      if (!reader.matches('between.served')) return;
      reads.all++;
      if (reader.context.version < sourceOf(world, reader.context.source).context.version) reads.stale++;
    },
  );
}

/**
 * How many milliseconds stand for one unit of a setup's time. A timer waits at least 1 ms and at most 2³¹ − 1, so a run
 * is stretched to half of that. A power of two changes no digit.
 */
function scaleOf({ warmUp, duration }: Setup): number {
  return 2 ** Math.floor(30 - Math.log2(warmUp + duration));
}

function inMilliseconds(setup: Setup): Setup {
  const scale = scaleOf(setup);
  const optional = (time: number | undefined): number | undefined => time && time * scale;
  const rhythm = (given: Rhythm): Rhythm => ({
    ...given,
    ...(given.kind === 'trace' && { gaps: given.gaps.map((gap) => gap * scale) }),
    mean: given.mean * scale,
    phase: optional(given.phase),
    longest: optional(given.longest),
  });
  return {
    ...setup,
    sources: setup.sources.map(({ updates, pulls, share }) => ({
      updates: rhythm(updates),
      pulls: pulls && rhythm(pulls),
      share,
    })),
    phases: setup.phases?.map((phase) => phase * scale),
    replyDelay: optional(setup.replyDelay),
    readEvery: optional(setup.readEvery),
    warmUp: setup.warmUp * scale,
    duration: setup.duration * scale,
  };
}

function scenarioOf(setup: Setup): Scenario<Cluster> {
  const { sources: subjects, phases, replyDelay = 0, readEvery, warmUp, duration } = setup;
  const sources = idsOf('s', subjects.length);
  const replicas = idsOf('r', setup.replicas ?? 1);
  const nodes: Record<string, unknown> = {};
  sources.forEach((id, index) => {
    nodes[id] = { machine: source, input: constant({ config: { id, updates: subjects[index].updates } }) };
  });
  replicas.forEach((id, place) => {
    const feeds = subjects.flatMap(({ pulls }, index) =>
      pulls ? [{ source: sources[index], pulls: { ...pulls, phase: phases?.[place] } }] : [],
    );
    nodes[id] = { machine: replica, input: constant({ config: { id, feeds } }) };
  });
  if (readEvery !== undefined) {
    const queries = sources.map((id, index) => ({ source: id, share: shareOf(setup, index) }));
    const config = {
      id: 'consumer',
      replicas,
      queries,
      reads: { kind: 'exponential', mean: readEvery },
      patience: readEvery,
    };
    nodes.consumer = { machine: consumer, input: { config } };
  }
  const reads = readCounter(warmUp);
  const horizon = warmUp + duration;
  return defineScenario<Cluster>({
    name: 'staleness sample',
    nodes: nodes as never,
    network: { latency: (from) => (isSource(from) ? replyDelay : 0) },
    faults: { until: horizon, drop: { max: Number.MAX_SAFE_INTEGER } },
    clockOffset: 0,
    horizon,
    observers: readEvery === undefined ? [history] : [history, reads],
    metrics: readEvery === undefined ? {} : { staleReads: (world) => world.read(reads).stale / world.read(reads).all },
    properties: [
      safety(
        'no copy is ahead of its source',
        (world, id) =>
          !world.step || historyOf(world.read(history), id).copiedAt.length <= sourceOf(world, id).context.version,
        { each: sources },
      ),
    ],
    limits: { steps: 1e9, stepsPerInstant: 1e9 },
  });
}

/** Runs the machines, and takes what `keep` finds in each run. The runs are independent. */
export async function sample<T>(setup: Setup, sampling: Sampling, keep: (path: SamplePath) => T): Promise<T[]> {
  const { warmUp, duration } = setup;
  const scenario = scenarioOf(inMilliseconds(setup));
  const scale = scaleOf(setup);
  const inUnits = (times: readonly number[]): number[] => times.map((time) => time / scale);
  const kept: T[] = [];
  for (let index = 0; index < sampling.runs; index++) {
    const seed = (Math.imul(sampling.seed, 0x9e3779b1) + index) >>> 0;
    const { world, metrics } = await runHolding(scenario, { seed, faults: sampling.faults?.() ?? [] });
    const histories = idsOf('s', setup.sources.length).map((id): SourceHistory => {
      const { madeAt, copiedAt, downloads } = historyOf(world.read(history), id);
      return { madeAt: inUnits(madeAt), copiedAt: inUnits(copiedAt), downloads: inUnits(downloads) };
    });
    const penalty = (metric: Metric): number =>
      sum(histories.map((own, i) => shareOf(setup, i) * averagePenalty(metric, own, warmUp, warmUp + duration)));
    kept.push(keep({ histories, staleReads: metrics.staleReads, penalty }));
  }
  return kept;
}
