import fc from 'fast-check';
import { isInputError } from '../../base/errors.ts';
import { RandomSource } from '../../base/random-source.ts';
import { kindNamed } from '../../faults/kinds.ts';
import type { FaultKind } from '../../model/fault.ts';
import type { Transition } from '../../model/outline.ts';
import type { Params } from '../../model/schedule.ts';
import { scheduleAsRun } from '../../run/result.ts';
import { Interrupted } from '../../run/watchdog.ts';
import type { Simulation } from '../../run/simulation.ts';
import type { Work } from '../../run/work.ts';
import { eventsOf } from '../../world/chosen-events.ts';
import { randomSchedule } from '../schedules/blind.ts';
import { type Knowledge, slotOf, Tier } from '../trials/features.ts';
import { firstAbove, Log } from '../trials/log.ts';
import { LoggedRun } from '../trials/logged-run.ts';
import type { Tally } from '../trials/tally.ts';
import type { Base, Candidate, Sample, Stop, Trials, UnfollowedRun } from '../trials/trials.ts';
import { extend } from './extend.ts';
import { type Interest, interestOf } from './interest.ts';
import type { Weights } from './weights.ts';

/** A unit of work. Its result depends on this and on the knowledge alone, whichever thread does it. */
export interface Batch {
  readonly seed: number;
  /** The place of its first run in the whole check. */
  readonly firstRun: number;
  readonly runs: number;
  /** The schedule to extend, or `fresh` if the batch starts from new ones. */
  readonly start: Candidate | 'fresh';
  /** The place in the check of a run that has been made of that schedule, if one has. */
  readonly repeats?: number | undefined;
  readonly weights: Weights;
  /** The feature that it was kept for. */
  readonly slot?: number;
  /** The kinds of fault that have struck in the batches before it. */
  readonly struck: readonly FaultKind[];
  /** No schedule gets more faults than this in all. */
  readonly maxFaults?: number;
  /** Nor more events of generated workloads than this. */
  readonly maxEvents?: number;
}

/** A feature that a schedule is worth keeping for. */
export interface Kept {
  readonly slot: number;
  readonly size: number;
  /** How many faults had struck when it showed. It does not need the rest. */
  readonly faults: number;
}

/** A run that showed features which no schedule of its size was known to. */
interface Find {
  readonly candidate: Candidate;
  readonly features: readonly Kept[];
}

export interface BatchResult {
  readonly tally: Tally;
  readonly finds: readonly Find[];
  readonly learnt: Int32Array;
  readonly unfollowed: readonly UnfollowedRun[];
  readonly samples: readonly Sample[];
  readonly stop: Stop | undefined;
}

/** Parameters are drawn from a seed of their own, so that the draw can be made again with what shrinking needs. */
export function drawParams(params: fc.Arbitrary<Params>, paramSeed: number): fc.Value<Params> {
  return params.generate(RandomSource.seeded(paramSeed).generator, paramSeed % 4 === 0 ? 2 : undefined);
}

/** A schedule's size for a feature: this much for each fault and each chosen event, and up to this much for showing it late. */
const FAULT_SIZE = 4;
const EVENT_SIZE = 2;
const LATE_SIZE = 6;
/** The most extensions in a row of a new run. */
const DEPTH = 10;

/** The chances of going on from the latest run: if it showed a new feature, or still the one that the batch is for. */
const FOLLOW_NEW = 0.85;
const FOLLOW_KEPT = 0.45;

/** A run of this batch. */
interface Attempt extends Base {
  /** The chance that the next run extends this one, and not the batch's first. */
  readonly follow: number;
  /** Worked out when it is first extended. */
  interest?: Interest;
}

/** One batch in progress. */
class Exploration {
  readonly finds: Find[] = [];
  private readonly random: RandomSource;
  private runs = 0;
  /** Its latest run, whose log is kept. */
  private last: Attempt | undefined = undefined;

  constructor(
    private readonly trials: Trials,
    private readonly batch: Batch,
    private readonly knowledge: Knowledge,
    private readonly isOver: () => boolean,
  ) {
    this.random = RandomSource.seeded(batch.seed);
    this.countFromHere();
  }

  private countFromHere(): void {
    this.trials.features.beginBatch(this.knowledge);
    this.trials.forgetRuns();
    this.runs = this.finds.length = 0;
  }

  private get isStopped(): boolean {
    return this.trials.stop !== undefined || this.trials.tally.cuts.length > 0;
  }

  private get goesOn(): boolean {
    return this.runs < this.batch.runs && !this.isStopped && !(this.runs > 0 && this.isOver());
  }

  *explore(params: fc.Arbitrary<Params>): Work<void> {
    const { start } = this.batch;
    if (start !== 'fresh') return yield* this.buildOn(start);
    while (this.goesOn) yield* this.startFresh(params);
  }

  private *buildOn(start: Candidate): Work<void> {
    const { trials, random } = this;
    const { repeats, slot } = this.batch;
    const known = repeats === undefined ? undefined : trials.bases.get(start.schedule);
    const { candidate, run } = known ?? (yield* this.attempt(start, new Log(), repeats));
    if (this.isStopped) return;
    trials.bases.keep(start.schedule, { candidate, run });
    if (repeats !== undefined) {
      // Whether this thread had to make the run again must not show in the result.
      this.countFromHere();
      if (slot !== undefined) trials.features.count(slot);
    }
    const root: Attempt = { candidate, run, follow: 0 };
    for (let last = root; this.goesOn;)
      last = yield* this.attempt(this.extended(random.chance(last.follow) ? last : root));
  }

  private *startFresh(params: fc.Arbitrary<Params>): Work<void> {
    const { random, trials } = this;
    const { maxFaults = Infinity } = this.batch;
    const paramSeed = random.seed();
    const { value } = drawParams(params, paramSeed);
    const schedule = randomSchedule(trials.runner.plans.for(value), value, random);
    // A fault that is there from the start changes all that follows, so it cannot be added to a run that is worth keeping.
    const fromStart = schedule.faults.filter(({ kind }) => kindNamed(kind).strikes === 'from the start');
    let last = yield* this.attempt({ schedule: { ...schedule, faults: random.some(fromStart, maxFaults) }, paramSeed });
    for (let depth = maxFaults > 0 ? random.bySize([2, DEPTH]) : 0; depth > 0 && this.goesOn; depth--)
      last = yield* this.attempt(this.extended(last));
  }

  private withFewEvents(candidate: Candidate): Candidate {
    const { maxEvents } = this.batch;
    if (maxEvents === undefined) return candidate;
    const { schedule } = candidate;
    const events = eventsOf(this.trials.runner.plans.for(schedule.params), schedule);
    const workloadEvents = events.toSpliced(this.random.below(maxEvents + 1), events.length - maxEvents);
    return { ...candidate, schedule: { ...schedule, workloadEvents } };
  }

  private *attempt(
    tried: Candidate,
    log = this.trials.logs.find((free) => free !== this.last?.run.log)!,
    runIndex = this.batch.firstRun + this.runs,
  ): Work<Attempt> {
    this.runs++;
    const sim = yield* this.trials.run(this.withFewEvents(tried), runIndex, log);
    return (this.last = this.learnFrom(sim, { schedule: scheduleAsRun(sim), paramSeed: tried.paramSeed }, log));
  }

  private learnFrom(sim: Simulation, candidate: Candidate, log: Log): Attempt {
    const { features } = this.trials;
    const struckAt = sim.faultLog.strikes.map(({ step }) => step);
    const struckBy = (step: number): number => firstAbove(struckAt, struckAt.length, step);
    // Of two schedules with as many faults, the one that shows a feature sooner leaves more time to build on it.
    const lateness = (step: number): number =>
      Math.floor(LATE_SIZE * Math.min(1, log.stepAt[step] / sim.plan.until || 0));
    const chosenBy = (step: number): number => firstAbove(log.chosenSteps, log.chosenSteps.length, step);
    const shown = features.endRun(
      (step) => FAULT_SIZE * (struckBy(step) - struckBy(-1)) + EVENT_SIZE * chosenBy(step) + lateness(step),
    );
    const found = shown.map(({ slot, size, step }) => ({ slot, size, faults: struckBy(step) }));
    if (found.length > 0) this.finds.push({ candidate, features: found });
    const isNew = shown.some(({ slot }) => features.hits(slot) === 1);
    const { slot } = this.batch;
    const follow = isNew ? FOLLOW_NEW : slot !== undefined && features.shows(slot) ? FOLLOW_KEPT : 0;
    return { candidate, run: new LoggedRun(log, sim.plan), follow };
  }

  private extended(parent: Attempt): Candidate {
    const { batch, random, trials } = this;
    const { struck, firstRun, weights, maxFaults = Infinity } = batch;
    const { candidate, run } = parent;
    const interest = (parent.interest ??= interestOf(run.log, trials.features));
    const untried = run.plan.kinds.filter((kind) => !struck.includes(kind) && !trials.tally.faults[kind]);
    // A kind that cannot strike at all must not use up the search.
    const wanted = untried.length > 0 && (firstRun === 0 || random.chance(0.1)) ? random.pick(untried) : undefined;
    const isUntaken = ({ hash }: Transition): boolean => trials.features.hits(slotOf(Tier.step, hash)) === 0;
    const schedule = extend({ schedule: candidate.schedule, run, interest }, random, {
      weights,
      maxFaults,
      wanted,
      isUntaken,
    });
    return { schedule, paramSeed: candidate.paramSeed };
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
  await trials.runner.watchdog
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
    const exploration = new Exploration(trials, progress.batch, source.knowledge, isOver);
    yield* exploration.explore(params);
    source.finish(resultOf(trials, exploration.finds));
  }
}

function resultOf(trials: Trials, finds: readonly Find[]): BatchResult {
  return {
    tally: trials.takeTally(),
    finds,
    learnt: trials.features.learnt(),
    unfollowed: trials.unfollowed.splice(0),
    samples: trials.samples.splice(0),
    stop: trials.stop,
  };
}
