import fc from 'fast-check';
import { isInputError } from '../../base/errors.ts';
import { RandomSource } from '../../base/random-source.ts';
import { kindNamed } from '../../faults/kinds.ts';
import type { FaultKind } from '../../model/fault.ts';
import type { Plan } from '../../model/plan.ts';
import type { Params, Schedule } from '../../model/schedule.ts';
import { scheduleAsRun } from '../../run/result.ts';
import { Interrupted } from '../../run/runner.ts';
import type { Simulation } from '../../run/simulation.ts';
import type { Work } from '../../run/work.ts';
import type { Strike } from '../../world/fault-log.ts';
import { BlindSchedules } from '../schedules/blind.ts';
import { type Features, type Knowledge, Tier, tierOf } from '../trials/features.ts';
import type { Interest } from '../trials/interest.ts';
import { firstAbove } from '../trials/lottery.ts';
import { Sites } from '../trials/sites.ts';
import type { Tally } from '../trials/tally.ts';
import type { Candidate, Stop, Trials } from '../trials/trials.ts';
import { Extensions } from './extend.ts';
import type { Parent } from './strategy.ts';
import type { Weights } from './weights.ts';

/** A unit of work. Its result depends on this and on the knowledge alone, whichever thread does it. */
export interface Batch {
  readonly seed: number;
  /** The place of its first run in the whole check. */
  readonly firstRun: number;
  readonly runs: number;
  /** The schedule to extend, or else the sort of new schedule that the batch starts from. */
  readonly start: Candidate | 'blind' | 'fresh';
  readonly weights: Weights;
  /** The feature that it was kept for. */
  readonly slot?: number;
  /** The kinds of fault that have struck in the batches before it. */
  readonly struck: readonly FaultKind[];
  /** No schedule gets more faults than this in all. */
  readonly maxFaults?: number;
}

/** A feature that a schedule is worth keeping for. */
export interface Kept {
  readonly slot: number;
  readonly size: number;
  /** How many faults had struck when it showed. It does not need the rest. */
  readonly faults: number;
}

/** A run that showed features which no schedule of its size was known to. */
export interface Find {
  readonly candidate: Candidate;
  readonly features: readonly Kept[];
}

export interface BatchResult {
  readonly tally: Tally;
  readonly finds: readonly Find[];
  readonly learnt: Int32Array;
  readonly stop: Stop | undefined;
}

/** Parameters are drawn from a seed of their own, so that the draw can be made again with what shrinking needs. */
export function drawParams(params: fc.Arbitrary<Params>, paramSeed: number): fc.Value<Params> {
  return params.generate(RandomSource.seeded(paramSeed).generator, paramSeed % 4 === 0 ? 2 : undefined);
}

/** A schedule's size for a feature: this much for each fault, and up to this much for showing it late. */
const FAULT_SIZE = 4;
const LATE_SIZE = 6;
/** The most extensions in a row of a new run. */
const DEPTH = 10;

/** A feature of these tiers that no run has shown before is followed up at once. */
const LEADS = ['step', 'level', 'milestone', 'anomaly'] as const;

type Desk = Trials['desks'][number];

/** A run of this batch. */
class Seen implements Parent {
  readonly sites: Sites;
  private isRated = false;

  constructor(
    readonly plan: Plan,
    readonly candidate: Candidate,
    readonly strikes: readonly Strike[],
    readonly desk: Desk,
    private readonly features: Features,
    /** The step that it is being extended for: one of a new kind, or with the feature that it was kept for. */
    readonly focus: number | undefined,
    /** The feature that is new at that step, if any. */
    readonly newSlot: number | undefined,
  ) {
    this.sites = new Sites(desk.log, plan);
  }

  get schedule(): Schedule {
    return this.candidate.schedule;
  }

  get interest(): Interest {
    const { log, interest } = this.desk;
    if (!this.isRated) interest.rate(log, this.features);
    this.isRated = true;
    return interest;
  }
}

/** One batch in progress. */
class Exploration {
  readonly finds: Find[] = [];
  private readonly random: RandomSource;
  private runs = 0;
  /** The run that it is building on, and its latest run. Their logs are kept. */
  private root: Seen | undefined = undefined;
  private last: Seen | undefined = undefined;

  constructor(
    private readonly trials: Trials,
    private readonly batch: Batch,
    private readonly isOver: () => boolean,
  ) {
    this.random = RandomSource.seeded(batch.seed);
  }

  private get goesOn(): boolean {
    const { runs, batch, trials } = this;
    return runs < batch.runs && !trials.stop && trials.tally.cuts.length === 0 && !(runs > 0 && this.isOver());
  }

  *explore(params: fc.Arbitrary<Params>): Work<void> {
    const { start } = this.batch;
    if (typeof start === 'object') return yield* this.buildOn(start);
    while (this.goesOn) yield* this.startAnew(params, start === 'blind');
  }

  private *buildOn(start: Candidate): Work<void> {
    const { random } = this;
    let last = (this.root = yield* this.attempt(start));
    while (this.goesOn) {
      const parent = random.chance(last.newSlot !== undefined ? 0.85 : last.focus === undefined ? 0 : 0.45)
        ? last
        : this.root;
      last = yield* this.attempt(this.extend(parent));
    }
  }

  private *startAnew(params: fc.Arbitrary<Params>, isBlind: boolean): Work<void> {
    const { random, trials } = this;
    const paramSeed = random.seed();
    const { value } = drawParams(params, paramSeed);
    const blind = new BlindSchedules(trials.runner.plans, fc.constant(value)).generate(
      random.generator,
      undefined,
    ).value;
    // A fault that is there from the start changes all that follows, so it cannot be added to a run that is worth keeping.
    const faults = blind.faults.filter(({ kind }) => isBlind || kindNamed(kind).strikes === 'from the start');
    let last = yield* this.attempt({ schedule: this.limited({ ...blind, faults }), paramSeed });
    for (let depth = isBlind ? 0 : random.bySize([2, DEPTH]); depth > 0 && this.goesOn; depth--)
      last = yield* this.attempt(this.extend(last));
  }

  private *attempt(tried: Candidate): Work<Seen> {
    const { trials, root, last } = this;
    const desk = trials.desks.find((free) => free !== root?.desk && free !== last?.desk)!;
    const sim = yield* trials.run(tried, this.batch.firstRun + this.runs++, desk.log);
    return (this.last = this.learnFrom(sim, { schedule: scheduleAsRun(sim), paramSeed: tried.paramSeed }, desk));
  }

  private learnFrom(sim: Simulation, candidate: Candidate, desk: Desk): Seen {
    const { features } = this.trials;
    const { strikes } = sim.faultLog;
    const struckAt = strikes.map(({ step }) => step);
    const struckBy = (step: number): number => firstAbove(struckAt, struckAt.length, step);
    // Of two schedules with as many faults, the one that shows a feature sooner leaves more time to build on it.
    const lateness = (step: number): number =>
      Math.floor(LATE_SIZE * Math.min(1, desk.log.stepAt[step] / sim.plan.until || 0));
    const shown = features.endRun((step) => FAULT_SIZE * (struckBy(step) - struckBy(-1)) + lateness(step));
    const found = shown.map(({ slot, size, step }) => ({ slot, size, faults: struckBy(step) }));
    if (found.length > 0) this.finds.push({ candidate, features: found });
    const { weights } = this.batch;
    const fresh = shown.findLast(
      ({ slot }) => features.hits(slot) === 1 && LEADS.some((name) => tierOf(slot) === Tier[name] && weights[name] > 0),
    );
    const kept = features.stepOf(this.batch.slot ?? -1);
    return new Seen(sim.plan, candidate, strikes, desk, features, fresh?.step ?? kept, fresh?.slot);
  }

  private extend(parent: Seen): Candidate {
    const { batch, random, trials } = this;
    const { struck, firstRun, weights } = batch;
    const untried = parent.plan.kinds.filter((kind) => !struck.includes(kind) && !trials.tally.faults[kind]);
    // A kind that cannot strike at all must not use up the search.
    const wanted = untried.length > 0 && (firstRun === 0 || random.chance(0.1)) ? random.pick(untried) : undefined;
    const { value } = new Extensions(trials.runner.plans, parent, weights, wanted).generate(random.generator);
    return { schedule: this.limited(value), paramSeed: parent.candidate.paramSeed };
  }

  private limited(schedule: Schedule): Schedule {
    const { maxFaults = Infinity } = this.batch;
    return schedule.faults.length <= maxFaults
      ? schedule
      : { ...schedule, faults: this.random.some(schedule.faults, maxFaults) };
  }
}

/** Hands out the batches of a generation, and takes their results. */
export interface BatchSource {
  readonly knowledge: Knowledge;
  next(): Batch | undefined;
  /** Of the batch that `next` last gave. */
  finish(result: BatchResult): void;
}

/** Runs batches for as long as their source has any. `meanwhile` is called now and then. */
export async function runBatches(
  trials: Trials,
  params: fc.Arbitrary<Params>,
  source: BatchSource,
  isOver: () => boolean,
  meanwhile?: () => void,
): Promise<void> {
  const progress = { batch: source.next() };
  await trials.runner
    .perform(() => exploreAll(trials, params, source, progress, isOver), meanwhile)
    .catch((error: unknown) => {
      if (isInputError(error)) trials.stop = { kind: 'mistake', message: error.message };
      else if (!(error instanceof Interrupted)) throw error;
      source.finish(resultOf(trials, []));
    });
}

/** It may be begun again at any point, and then goes on from the start of the batch in `progress`. */
function* exploreAll(
  trials: Trials,
  params: fc.Arbitrary<Params>,
  source: BatchSource,
  progress: { batch: Batch | undefined },
  isOver: () => boolean,
): Work<void> {
  for (; progress.batch; progress.batch = source.next()) {
    const exploration = new Exploration(trials, progress.batch, isOver);
    trials.features.beginBatch(source.knowledge);
    trials.uncount();
    yield* exploration.explore(params);
    source.finish(resultOf(trials, exploration.finds));
  }
}

function resultOf(trials: Trials, finds: readonly Find[]): BatchResult {
  return { tally: trials.takeTally(), finds, learnt: trials.features.learnt(), stop: trials.stop };
}
