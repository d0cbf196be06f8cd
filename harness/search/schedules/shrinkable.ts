import fc from 'fast-check';
import { isInputError } from '../../base/errors.ts';
import type { Plan } from '../../model/plan.ts';
import type { Params, Schedule } from '../../model/schedule.ts';
import type { Plans } from '../../run/scenario/plan.ts';
import { fitted } from '../../run/schedule-nodes.ts';
import { fewerEvents, plainerPayloads } from './event-variants.ts';
import { fewerFaults, moved, plainer, withoutOneFault } from './variants.ts';

/** How many other seeds are tried for a smaller schedule that passes under the present one. */
const RESEEDS = 8;

/**
 * Schedules of a scenario, as far as shrinking goes: faults first, then events, parameters and values. A value's context is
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
    for (const fewer of fewerEvents(schedule)) yield new fc.Value(fewer, params);
    const plan = this.plans.for(schedule.params);
    for (const simpler of smallerParams(this.params, params)) {
      const smallerPlan = this.planIfValid(simpler.value);
      if (!smallerPlan) continue;
      const smaller = { ...schedule, params: simpler.value };
      for (const variant of [smaller, moved(smaller, plan, smallerPlan)])
        if (variant) yield new fc.Value(fitted(smallerPlan, variant), simpler);
    }
    for (const plain of plainerPayloads(plan, schedule)) yield new fc.Value(plain, params);
    for (const plain of plainer(plan, schedule)) yield new fc.Value(plain, params);
    for (const fewer of withoutOneFault(schedule)) {
      for (let i = 1; i <= RESEEDS; i++) yield new fc.Value({ ...fewer, seed: schedule.seed + i }, params);
    }
  }
}

/** Parameters from a saved schedule have no context, and not every arbitrary can shrink a value without one. */
export function smallerParams(
  arbitrary: fc.Arbitrary<Params>,
  { value, context }: fc.Value<Params>,
): fc.Stream<fc.Value<Params>> {
  return context !== undefined || arbitrary.canShrinkWithoutContext(value)
    ? arbitrary.shrink(value, context)
    : fc.Stream.nil();
}
