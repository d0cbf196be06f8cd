import fc from 'fast-check';
import { RandomSource } from '../../base/random-source.ts';
import { kindNamed } from '../../faults/kinds.ts';
import { budgetOf } from '../../faults/scope.ts';
import type { Fault, FaultKind, Moment } from '../../model/fault.ts';
import type { Plan } from '../../model/plan.ts';
import type { Params, Schedule } from '../../model/schedule.ts';
import type { PortableArbitrary } from '../../base/arbitraries.ts';
import type { AnyScenario } from '../../run/scenario/define.ts';
import { checkParams, paramsArbitrary } from '../../run/scenario/params.ts';
import { Plans, requireScenario } from '../../run/scenario/plan.ts';
import { reseeded } from './reseeded.ts';
import { ShrinkableSchedules } from './shrinkable.ts';

/** The most faults of one kind in a schedule, and the highest count that one of them waits for. */
const MAX_OF_A_KIND = 20;
const MAX_NTH = 100;

/** A fault made up without having seen a run, so it names messages and steps by their counts alone. */
function randomFault(plan: Plan, kind: FaultKind, random: RandomSource): Fault {
  const { faults, nodes, from, until } = plan;
  const ids = nodes.map(({ id }) => id);
  const node = random.pick(faults[kind]!.nodes ?? ids);
  const nth = random.bySize([1, random.chance(0.7) ? 4 : MAX_NTH]);
  const at: Moment = random.chance(0.5)
    ? { nth }
    : random.chance(0.5)
      ? random.evenly([from, until])
      : random.bySize([from, until]);
  const message = random.chance(0.5) ? { from: node, nth } : { from: random.pick(ids), to: node, nth };
  return kindNamed(kind).guess({ plan, random, node, at, message, promise: { node, nth } }, faults[kind]!);
}

/** Switches some kinds of fault off and weights the rest at random. Some bugs need many faults of one kind and no other. */
function shareOf(kind: FaultKind, random: RandomSource): number {
  return random.chance(0.3) ? 0 : kindNamed(kind).weight * (random.fraction() + 0.1);
}

/** A schedule that is made up without having seen a run. */
export function randomSchedule(plan: Plan, params: Params, random: RandomSource): Schedule {
  const faults = plan.kinds.flatMap((kind) => {
    const most = plan.faults[kind]?.nodes?.length === 0 ? 0 : Math.min(MAX_OF_A_KIND, budgetOf(plan, kind));
    const count = most > 0 && random.chance(2 * shareOf(kind, random)) ? 1 + random.below(most) : 0;
    return Array.from({ length: count }, () => randomFault(plan, kind, random));
  });
  return reseeded({ seed: 0, params, faults }, random);
}

class RandomSchedules extends ShrinkableSchedules {
  generate(generator: fc.Random, bias: number | undefined): fc.Value<Schedule> {
    const random = new RandomSource(generator);
    const params = this.params.generate(generator, bias);
    return new fc.Value(randomSchedule(this.plans.for(params.value), params.value, random), params);
  }
}

/**
 * The schedules of a scenario, for use with `run` in an `fc.assert` of your own. They shrink as those of `check` do.
 * They are drawn without looking at earlier runs, so `check` finds deep bugs much sooner.
 *
 * @example
 * await fc.assert(
 *   fc.asyncProperty(
 *     scheduleArbitrary(scenario),
 *     async (one) => (await run(scenario, one)).verdict === 'holds',
 *   ),
 * );
 */
export function scheduleArbitrary(scenario: AnyScenario, params: Params = {}): PortableArbitrary<Schedule> {
  requireScenario(scenario);
  checkParams(scenario, params);
  return new RandomSchedules(new Plans(scenario), paramsArbitrary(scenario, params)) as PortableArbitrary<Schedule>;
}
