import fc from 'fast-check';
import { isInputError } from '../../base/errors.ts';
import type { Plan } from '../../model/plan.ts';
import type { Engine } from '../../model/process.ts';
import type { Params, Schedule } from '../../model/schedule.ts';
import { scheduleAsRun } from '../../run/result.ts';
import { type Finished, Interrupted, type Runner } from '../../run/runner.ts';
import { withDefaults } from '../../run/scenario/arbitraries.ts';
import type { Plans } from '../../run/scenario/plan.ts';
import { fitted } from '../../run/schedule-nodes.ts';
import { fewerFaults, moved, plainer, withoutOneFault } from './variants.ts';

/** How many other seeds are tried for a smaller schedule that passes under the present one. */
const RESEEDS = 8;
/** Past either of these, shrinking only makes sure that every fault is needed. */
const MAX_RUNS = 5000;
const MAX_STEPS = 20_000_000;

/**
 * Schedules of a scenario, as far as shrinking goes: faults first, then parameters, then values. A value's context is
 * the fast-check value of its parameters.
 */
export abstract class ShrinkableSchedules extends fc.Arbitrary<Schedule> {
  constructor(
    protected readonly plans: Plans,
    protected readonly params: fc.Arbitrary<Params>,
  ) {
    super();
  }

  canShrinkWithoutContext(_value: unknown): _value is Schedule {
    return false;
  }

  shrink(schedule: Schedule, context: unknown): fc.Stream<fc.Value<Schedule>> {
    return fc.stream(this.smaller(schedule, context as fc.Value<Params>));
  }

  /** Smaller parameters may be ones that the scenario rejects. */
  private planIfValid(params: Params): Plan | undefined {
    try {
      return this.plans.for(params);
    } catch (error) {
      if (isInputError(error)) return undefined;
      throw error;
    }
  }

  protected *smaller(schedule: Schedule, params: fc.Value<Params>): Generator<fc.Value<Schedule>> {
    for (const fewer of fewerFaults(schedule)) yield new fc.Value(fewer, params);
    const plan = this.plans.for(schedule.params);
    for (const simpler of this.params.shrink(params.value, params.context)) {
      const smallerPlan = this.planIfValid(simpler.value);
      if (!smallerPlan) continue;
      const smaller = { ...schedule, params: simpler.value };
      for (const variant of [smaller, moved(smaller, plan, smallerPlan)])
        if (variant) yield new fc.Value(fitted(smallerPlan, variant), simpler);
    }
    for (const plain of plainer(plan, schedule)) yield new fc.Value(plain, params);
    for (const fewer of withoutOneFault(schedule)) {
      for (let i = 1; i <= RESEEDS; i++) yield new fc.Value({ ...fewer, seed: schedule.seed + i }, params);
    }
  }
}

/** A failing schedule, with the fast-check value of its parameters. */
export interface Failing {
  readonly schedule: Schedule;
  readonly params: fc.Value<Params>;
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
      for (const value of super.smaller(best, context)) {
        if (isOver()) return;
        if (isSpent()) break;
        yield value;
      }
      if (!isSpent()) return;
      ranOut();
      for (const fewer of withoutOneFault(best)) if (!isOver()) yield new fc.Value(fewer, context);
    }
  }

  // Most smaller schedules pass, and a brief run shows that sooner, unless the violation lies between steps.
  let turn: number | undefined;
  const judged = async (schedule: Schedule): Promise<Finished> => {
    const first = await runner.execute(schedule, { engine, turn });
    const isFull = turn === undefined || !first.judge.dependsOnLooks;
    if (!first.violation || first.violation.property !== property) return first;
    const full = isFull ? first : await runner.execute(schedule, { engine });
    turn = full.step ? 0 : undefined;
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
    best = scheduleAsRun(sim);
    report(best);
    return false;
  };
  const start = new Counterexample(runner.plans, params);
  await withDefaults(() => fc.check(fc.asyncProperty(start, holds), { numRuns: 1, seed: 0 }));
  return { schedule: best, params: bestParams };
}
