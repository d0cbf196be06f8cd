import fc from 'fast-check';
import type { AnyScenario, Params } from '../scenario/define.ts';
import { checkParams, paramsArbitrary } from '../scenario/params.ts';
import { type Plan, planFor, requireScenario } from '../scenario/plan.ts';
import { budgetOf, crashEnds } from '../schedule/admit.ts';
import { FAULT_KINDS, type Fault, type FaultKind, type Moment, type Schedule } from '../schedule/schedule.ts';
import { Dice } from './dice.ts';
import { retimed } from './extend.ts';
import { ShrinkableSchedules } from './shrink.ts';
import { drawSwarm } from './styles.ts';

/** The most faults of one kind in a schedule, and the highest count that one of them waits for. */
const MAX_OF_A_KIND = 20;
const MAX_NTH = 100;

/** A fault made up without having seen a run, so it names messages and steps by their counts alone. */
function blindFault(plan: Plan, kind: FaultKind, dice: Dice): Fault {
  const { faults, nodes, from, until } = plan;
  const ids = nodes.map(({ id }) => id);
  const node = dice.pick(faults[kind]!.nodes ?? ids);
  const nth = dice.bySize([1, dice.chance(0.7) ? 4 : MAX_NTH]);
  const at: Moment = dice.chance(0.5)
    ? { nth }
    : dice.chance(0.5)
      ? dice.evenly([from, until])
      : dice.bySize([from, until]);
  const message = dice.chance(0.5) ? { from: node, nth } : { from: dice.pick(ids), to: node, nth };
  switch (kind) {
    case 'drop':
    case 'duplicate':
      return { kind, ...message };
    case 'delay':
      return { kind, ...message, by: dice.evenly(faults.delay!.by) };
    case 'drift':
      return { kind, node, rate: faults.drift!.rate * dice.pick([-1, 1]) };
    case 'crash': {
      const { downFor, forever } = crashEnds(plan, node);
      const cut = typeof at !== 'number' && dice.chance(0.5) && { sends: dice.bySize([0, ids.length]) };
      const returns = downFor !== undefined && !(forever && dice.chance(0.3));
      return { kind, node, at, ...cut, ...(returns && { downFor: dice.evenly(downFor) }) };
    }
    case 'partition': {
      const oneWay = faults.partition!.oneWay !== false &&
        dice.chance(0.3) && { oneWay: dice.pick(['out', 'in'] as const) };
      const side = new Set([node, dice.pick(dice.chance(0.3) ? (faults.partition!.nodes ?? ids) : [node])]);
      return { kind, nodes: [...side], ...oneWay, at, for: dice.evenly(faults.partition!.for) };
    }
    default:
      return { kind, node, at, for: dice.evenly(faults[kind]!.for) };
  }
}

class BlindSchedules extends ShrinkableSchedules {
  generate(random: fc.Random, bias: number | undefined): fc.Value<Schedule> {
    const dice = new Dice(random);
    const params = this.params.generate(random, bias);
    const plan = planFor(this.scenario, params.value);
    const swarm = drawSwarm(dice);
    const faults = FAULT_KINDS.flatMap((kind) => {
      const most = plan.faults[kind]?.nodes?.length === 0 ? 0 : Math.min(MAX_OF_A_KIND, budgetOf(plan, kind));
      const count = most > 0 && dice.chance(2 * swarm[kind]) ? 1 + dice.below(most) : 0;
      return Array.from({ length: count }, () => blindFault(plan, kind, dice));
    });
    return new fc.Value(retimed({ seed: 0, params: params.value, faults }, dice), params);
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
