import type fc from 'fast-check';
import { isInputError } from '../../base/errors.ts';
import { RandomSource } from '../../base/random-source.ts';
import type { FaultKind } from '../../model/fault.ts';
import type { Plan } from '../../model/plan.ts';
import type { Params, Schedule } from '../../model/schedule.ts';
import { scheduleAsRun } from '../../run/result.ts';
import { Interrupted } from '../../run/runner.ts';
import type { Work } from '../../run/work.ts';
import type { Strike } from '../../world/fault-log.ts';
import { type Features, type Knowledge, Tier, tierOf } from '../trials/features.ts';
import type { Interest } from '../trials/interest.ts';
import type { Log } from '../trials/log.ts';
import { firstAbove } from '../trials/lottery.ts';
import { Sites } from '../trials/sites.ts';
import type { Tally } from '../trials/tally.ts';
import type { Candidate, Stop, Trials } from '../trials/trials.ts';
import { Extensions, type Parent, retimed } from './extend.ts';

/** A unit of work. Its result depends on this and on the knowledge alone, whichever thread does it. */
export interface Batch {
  readonly seed: number;
  /** The place of its first run in the whole check. */
  readonly firstRun: number;
  readonly runs: number;
  /** The schedule to extend. Without one, the batch starts from new fault-free runs. */
  readonly parent?: Candidate;
  /** The feature that it was kept for. */
  readonly slot?: number;
  /** The kinds of fault that have struck in the batches before it. */
  readonly struck: readonly FaultKind[];
  /** No schedule gets more faults than this in all. */
  readonly maxFaults?: number;
}

/** A run that showed features which no schedule of its size was known to. */
export interface Find {
  readonly candidate: Candidate;
  /** For each: its slot, its size, and how many faults had struck when it showed. It does not need the rest. */
  readonly features: readonly number[];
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

/** A run of this batch. */
class Seen implements Parent {
  readonly sites: Sites;
  private isRated = false;

  constructor(
    readonly plan: Plan,
    readonly candidate: Candidate,
    readonly strikes: readonly Strike[],
    private readonly desk: { readonly log: Log; readonly interest: Interest },
    private readonly features: Features,
    /** The step that it is being extended for: one of a new kind, or with the feature that it was kept for. */
    readonly focus: number | undefined,
    readonly isNew: boolean,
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

function* explore(
  trials: Trials,
  params: fc.Arbitrary<Params>,
  batch: Batch,
  finds: Find[],
  isOver: () => boolean,
): Work<void> {
  const { features } = trials;
  const random = RandomSource.seeded(batch.seed);
  let runs = 0;

  const goesOn = (): boolean =>
    runs < batch.runs && !trials.stop && trials.tally.cuts.length === 0 && !(runs > 0 && isOver());
  const attempt = function* (tried: Candidate): Work<Seen> {
    const desk = trials.desks[runs === 0 ? 0 : 1 + (runs % 2)];
    const { log } = desk;
    const sim = yield* trials.run(tried, batch.firstRun + runs++, log);
    const candidate = { ...tried, schedule: scheduleAsRun(sim) };
    const { strikes } = sim.faultLog;
    const struckAt = strikes.map(({ step }) => step);
    const struckBy = (step: number): number => firstAbove(struckAt, struckAt.length, step);
    // Of two schedules with as many faults, the one that shows a feature sooner leaves more time to build on it.
    const lateness = (step: number): number =>
      Math.floor(LATE_SIZE * Math.min(1, log.stepAt[step] / sim.plan.until || 0));
    const shown = features.endRun((step) => FAULT_SIZE * struckBy(step) + lateness(step));
    const found: number[] = [];
    for (const { slot, size, step } of shown) found.push(slot, size, struckBy(step));
    if (found.length > 0) finds.push({ candidate, features: found });
    const fresh = shown.findLast(({ slot }) => tierOf(slot) === Tier.step && features.hits(slot) === 1);
    const focus = fresh?.step ?? features.stepOf(batch.slot ?? -1);
    return new Seen(sim.plan, candidate, sim.faultLog.strikes, desk, features, focus, fresh !== undefined);
  };
  const extend = (parent: Seen): Work<Seen> => {
    const { faults: counts } = trials.tally;
    const untried = parent.plan.kinds.filter((kind) => !batch.struck.includes(kind) && !counts[kind]);
    // A kind that cannot strike at all must not use up the search.
    const wanted =
      untried.length > 0 && (batch.firstRun === 0 || random.chance(0.1)) ? random.pick(untried) : undefined;
    const schedule = new Extensions(parent, wanted).generate(random.generator).value;
    const { maxFaults = Infinity } = batch;
    const faults = schedule.faults.length > maxFaults ? random.some(schedule.faults, maxFaults) : schedule.faults;
    return attempt({ ...parent.candidate, schedule: { ...schedule, faults } });
  };

  if (batch.parent) {
    const root = yield* attempt(batch.parent);
    for (let last = root; goesOn();)
      last = yield* extend(random.chance(last.isNew ? 0.85 : last.focus === undefined ? 0 : 0.45) ? last : root);
  } else {
    while (goesOn()) {
      const paramSeed = random.seed();
      const blank = { seed: 0, params: drawParams(params, paramSeed).value, faults: [] };
      let last = yield* attempt({ schedule: retimed(blank, random), paramSeed });
      for (let depth = random.bySize([2, DEPTH]); depth > 0 && goesOn(); depth--) last = yield* extend(last);
    }
  }
}

export async function runBatch(
  trials: Trials,
  params: fc.Arbitrary<Params>,
  batch: Batch,
  knowledge: Knowledge,
  isOver: () => boolean = () => false,
): Promise<BatchResult> {
  let finds: Find[] = [];
  const work = (): Work<void> => {
    trials.features.beginBatch(knowledge);
    trials.uncount();
    return explore(trials, params, batch, (finds = []), isOver);
  };
  await trials.runner.perform(work).catch((error: unknown) => {
    if (isInputError(error)) trials.stop = { kind: 'mistake', message: error.message };
    else if (!(error instanceof Interrupted)) throw error;
  });
  return { tally: trials.takeTally(), finds, learnt: trials.features.learnt(), stop: trials.stop };
}
