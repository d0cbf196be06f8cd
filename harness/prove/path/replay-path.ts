// Runs paths of a proof in the whole world, as any schedule is run.

import { InputError } from '../../base/errors.ts';
import { hashData } from '../../base/hash-data.ts';
import type { Schedule } from '../../model/schedule.ts';
import { deterministically } from '../../platform/deterministic.ts';
import type { OrderedScheduler } from '../../schedulers/ordered.ts';
import type { Runner } from '../../run/runner.ts';
import type { Simulation } from '../../run/simulation.ts';
import type { Space } from '../space/space.ts';
import type { UntimedSchedule } from './untimed-schedule.ts';
import { timesFor } from './timing.ts';
import type { Path } from './trace-back.ts';

type Base = Pick<Schedule, 'params' | 'unjudged'>;

const VALUES_COMPARED = 10_000;

const runOf = (runner: Runner, schedule: Schedule): Promise<Simulation> =>
  runner.execute(schedule, { engine: 'xstate' });

const schedulerOf = ({ scheduler }: Simulation): OrderedScheduler => scheduler as OrderedScheduler;

const atOnce = ({ order }: UntimedSchedule): number[] => Array.from({ length: order.length + 1 }, () => 0);

/** Why a run did not go as its path did, if a fault was refused. */
function refusalIn({ injector }: Simulation): string | undefined {
  return [...injector.admission.refusals.values()][0];
}

/** The run of a path, with times that are as near to those that the scenario declares as its order allows. */
export async function timedRun(runner: Runner, untimed: UntimedSchedule, base: Base): Promise<Simulation> {
  const first = await runOf(runner, untimed.withTimes(atOnce(untimed), base));
  if (!first.violation) return first;
  const { waits } = schedulerOf(first);
  let best: Simulation | undefined;
  const lateIn = (sim: Simulation): number => sim.scheduler.undeclaredTiming().length;
  for (const mayReorder of [false, true]) {
    if (best && lateIn(best) === 0) break;
    const sim = await runOf(runner, untimed.withTimes(timesFor(untimed.order, waits, mayReorder), base));
    const isSame = sim.violation?.property === first.violation.property && sim.steps === first.steps && !refusalIn(sim);
    if (isSame && (!best || lateIn(sim) < lateIn(best))) best = sim;
  }
  return best ?? first;
}

/** For a path that violates a property in the proof, and not when it is run. */
export function unconfirmed(sim: Simulation, property: string): InputError {
  const refusal = refusalIn(sim);
  if (!refusal) return sharesState(`a path that violates "${property}" does not when it is run`);
  return new InputError(
    `prove found a violation of "${property}", but one of its faults is not allowed: ${refusal}. It cannot steer by a ` +
      '`when` that reads the time or the faults, or by that of any fault but a crash. Narrow the fault with `nodes` or `types`, or use check.',
  );
}

export function sharesState(symptom: string): InputError {
  return new InputError(
    `prove cannot follow this scenario: ${symptom}. Look for state that is kept in a module or a closure, and keep it in a context or an observer.`,
  );
}

/** Runs the path to a state that has been visited, and throws unless every node ends as it does in the proof. */
export async function confirm(
  runner: Runner,
  untimed: UntimedSchedule,
  base: Base,
  space: Space,
  { row }: Path,
): Promise<void> {
  const sim = await runOf(runner, untimed.withTimes(atOnce(untimed), base));
  if (refusalIn(sim) || sim.ending?.kind === 'limit') return;
  const hashOf = (data: unknown): number => deterministically(() => hashData(data, VALUES_COMPARED));
  const differing = space.sceneOf(row, undefined).nodes.find(({ node, saved, view }) => {
    const { state, context } = sim.nodes[node];
    return saved && (state?.label !== view!.state?.label || hashOf(context) !== hashOf(view!.context));
  });
  if (differing)
    throw sharesState(`node "${sim.nodes[differing.node].id}" acts differently beside the others than alone`);
  if (sim.violation) throw sharesState(`a path that keeps "${sim.violation.property}" violates it when it is run`);
  if (schedulerOf(sim).missed.length > 0) throw sharesState('a path cannot be run');
}
