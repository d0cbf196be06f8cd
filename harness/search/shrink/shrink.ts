import fc from 'fast-check';
import { isInputError } from '../../base/errors.ts';
import type { Engine } from '../../model/process.ts';
import type { Params, Schedule } from '../../model/schedule.ts';
import { scheduleAsRun } from '../../run/result.ts';
import type { Finished, Runner } from '../../run/runner.ts';
import { Interrupted } from '../../run/watchdog.ts';
import { withDefaults } from '../../base/arbitraries.ts';
import { drawParams } from '../guided/batch.ts';
import { merged } from '../schedules/merges.ts';
import { ShrinkableSchedules } from '../schedules/shrinkable.ts';
import { withoutOneFault } from '../schedules/variants.ts';
import type { Candidate } from '../trials/trials.ts';

/** Past either of these, shrinking only makes sure that every fault is needed. */
const MAX_RUNS = 5000;
const MAX_STEPS = 20_000_000;
/** The groups among more faults than this are too many to try. */
const MAX_TO_MERGE = 8;

/** A failing schedule, with the fast-check value of its parameters. */
export interface Failing {
  readonly schedule: Schedule;
  readonly params: fc.Value<Params>;
}

export function failingOf({ schedule, paramSeed }: Candidate, params: fc.Arbitrary<Params>): Failing {
  if (paramSeed !== undefined) return { schedule, params: drawParams(params, paramSeed) };
  return { schedule, params: new fc.Value(schedule.params, undefined) };
}

export interface ShrinkOptions {
  readonly engine: Engine;
  readonly params: fc.Arbitrary<Params>;
  /** Whether to stop now, and keep the best so far. */
  readonly isOver: () => boolean;
  /** Called if shrinking stops before it has tried all that it would, although it is not over. */
  readonly ranOut: () => void;
  readonly report: (best: Schedule) => void;
}

/** Has fast-check shrink a schedule for as long as it violates the same property. */
export async function shrink(
  runner: Runner,
  failing: Failing,
  property: string,
  { engine, params, isOver, ranOut, report }: ShrinkOptions,
): Promise<Failing> {
  let best = failing.schedule;
  let bestParams = failing.params;
  let bestRun: Finished | undefined;
  let runs = 0;
  let steps = 0;
  const isSpent = (): boolean => runs > MAX_RUNS || steps > MAX_STEPS;

  class Counterexample extends ShrinkableSchedules {
    generate(): fc.Value<Schedule> {
      return new fc.Value(failing.schedule, failing.params);
    }

    // Goes on from `best`, which is the schedule that just failed less the faults that did not strike.
    protected override *smaller(_: Schedule, context: fc.Value<Params>): Generator<fc.Value<Schedule>> {
      bestParams = context;
      for (const value of this.candidates(context)) {
        if (isOver()) return;
        if (isSpent()) break;
        yield value;
      }
      if (!isSpent()) return;
      ranOut();
      for (const fewer of withoutOneFault(best)) if (!isOver()) yield new fc.Value(fewer, context);
    }

    private *candidates(context: fc.Value<Params>): Generator<fc.Value<Schedule>> {
      yield* super.smaller(best, context);
      if (!bestRun || best.faults.length > MAX_TO_MERGE) return;
      for (const one of merged(bestRun.plan, best, bestRun.faultLog.strikes, bestRun.now))
        yield new fc.Value(one, context);
    }
  }

  // Most smaller schedules pass, and a brief run shows that sooner, unless the violation lies between steps.
  let runIndex: number | undefined;
  const judged = async (schedule: Schedule): Promise<Finished> => {
    const first = await runner.execute(schedule, { engine, runIndex });
    const isFull = runIndex === undefined || !first.judge.dependsOnSampling;
    if (!first.violation || first.violation.property !== property) return first;
    const full = isFull ? first : await runner.execute(schedule, { engine });
    runIndex = full.step ? 0 : undefined;
    return full;
  };
  const holds = async (schedule: Schedule): Promise<boolean> => {
    // A mistake that only a smaller run shows is not the violation being shrunk.
    const sim = await judged(schedule).catch((error: unknown) => {
      if (!isInputError(error) && !(error instanceof Interrupted)) throw error;
    });
    runs++;
    steps += sim?.steps ?? 0;
    if (!sim || sim.violation?.property !== property) return true;
    best = scheduleAsRun((bestRun = sim));
    report(best);
    return false;
  };
  const start = new Counterexample(runner.plans, params);
  await withDefaults(() => fc.check(fc.asyncProperty(start, holds), { numRuns: 1, seed: 0 }));
  return { schedule: best, params: bestParams };
}
