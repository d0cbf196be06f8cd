import fc from 'fast-check';
import { RandomSource } from '../../base/random-source.ts';
import { budgetOf, crashEnds } from '../../faults/admit.ts';
import { type Fault, FAULT_KINDS, type FaultKind, type Moment, type Schedule } from '../../model/schedule.ts';
import type { AnyScenario, Params } from '../../run/scenario/define.ts';
import { checkParams, paramsArbitrary } from '../../run/scenario/params.ts';
import { type Plan, planFor, requireScenario } from '../../run/scenario/plan.ts';
import { retimed } from '../guided/extend.ts';
import { drawSwarm } from '../guided/styles.ts';
import { ShrinkableSchedules } from './shrink.ts';

/** The most faults of one kind in a schedule, and the highest count that one of them waits for. */
const MAX_OF_A_KIND = 20;
const MAX_NTH = 100;

/** A fault made up without having seen a run, so it names messages and steps by their counts alone. */
function blindFault(plan: Plan, kind: FaultKind, random: RandomSource): Fault {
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
  switch (kind) {
    case 'drop':
    case 'duplicate':
      return { kind, ...message };
    case 'delay':
      return { kind, ...message, by: random.evenly(faults.delay!.by) };
    case 'drift':
      return { kind, node, rate: faults.drift!.rate * random.pick([-1, 1]) };
    case 'crash': {
      const { downFor, forever } = crashEnds(plan, node);
      const cut = typeof at !== 'number' && random.chance(0.5) && { sends: random.bySize([0, ids.length]) };
      const returns = downFor !== undefined && !(forever && random.chance(0.3));
      return { kind, node, at, ...cut, ...(returns && { downFor: random.evenly(downFor) }) };
    }
    case 'partition': {
      const oneWay = faults.partition!.oneWay !== false &&
        random.chance(0.3) && { oneWay: random.pick(['out', 'in'] as const) };
      const side = new Set([node, random.pick(random.chance(0.3) ? (faults.partition!.nodes ?? ids) : [node])]);
      return { kind, nodes: [...side], ...oneWay, at, for: random.evenly(faults.partition!.for) };
    }
    default:
      return { kind, node, at, for: random.evenly(faults[kind]!.for) };
  }
}

class BlindSchedules extends ShrinkableSchedules {
  generate(generator: fc.Random, bias: number | undefined): fc.Value<Schedule> {
    const random = new RandomSource(generator);
    const params = this.params.generate(generator, bias);
    const plan = planFor(this.scenario, params.value);
    const swarm = drawSwarm(random);
    const faults = FAULT_KINDS.flatMap((kind) => {
      const most = plan.faults[kind]?.nodes?.length === 0 ? 0 : Math.min(MAX_OF_A_KIND, budgetOf(plan, kind));
      const count = most > 0 && random.chance(2 * swarm[kind]) ? 1 + random.below(most) : 0;
      return Array.from({ length: count }, () => blindFault(plan, kind, random));
    });
    return new fc.Value(retimed({ seed: 0, params: params.value, faults }, random), params);
  }
}

/**
 * The schedules of a scenario, for use with `run` in an `fc.assert` of your own. They shrink as those of `check` do.
 * They are drawn without looking at earlier runs, so `check` finds deep bugs much sooner.
 */
export function scheduleArbitrary(scenario: AnyScenario, params: Params = {}): fc.Arbitrary<Schedule> {
  requireScenario(scenario);
  checkParams(scenario, params);
  return new BlindSchedules(scenario, paramsArbitrary(scenario, params));
}
