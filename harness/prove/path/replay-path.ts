// Runs paths of a proof in the whole world, as any schedule is run.

import { InputError } from '../../base/errors.ts';
import { hashOf } from '../../checks/fingerprint.ts';
import type { Schedule } from '../../model/schedule.ts';
import { inNextTurn } from '../../platform/turn.ts';
import type { Runner } from '../../run/runner.ts';
import type { Simulation } from '../../run/simulation.ts';
import type { OrderedScheduler } from '../../schedulers/ordered.ts';
import type { Search } from '../search.ts';
import type { Space } from '../space/space.ts';
import { TimedSpace } from '../timed/timed-space.ts';
import { dependsOnIds } from './other-ids.ts';
import { PathSchedule } from './path-schedule.ts';
import { timesFor } from './timing.ts';
import { type Path, waysTo } from './trace-back.ts';

export type Base = Pick<Schedule, 'params' | 'unjudged'>;

/** After a search, the paths to about so many of its states are run. */
const PATHS_CONFIRMED = 8;
/** A far longer one takes very long to run. */
const MAX_DEPTH = 300;
const VALUES_COMPARED = 10_000;

const OTHER_IDS =
  'What the nodes do depends on the values of random ids, as when they are sorted, and prove tries one value of each. ' +
  'Take such values from choose(), or use check.';

const runOf = (runner: Runner, schedule: Schedule): Promise<Simulation> =>
  runner.execute(schedule, { engine: 'xstate' });

const schedulerOf = ({ scheduler }: Simulation): OrderedScheduler => scheduler as OrderedScheduler;

/** Why a run did not go as its path did, if a fault was refused. */
export function refusalIn({ injector }: Simulation): string | undefined {
  return [...injector.admission.refusals.values()][0];
}

export function sharesState(symptom: string): InputError {
  return new InputError(
    `prove cannot follow this scenario: ${symptom}. Look for state that is kept in a module or a closure, and keep it in a context or an observer.`,
  );
}

/** The run of a path: on time if it is of the timed search, and else with all its steps at once. */
async function firstRun(
  runner: Runner,
  space: Space,
  path: Omit<Path, 'property'>,
  base: Base,
): Promise<[Simulation, PathSchedule]> {
  const made = await inNextTurn(() => new PathSchedule(space.model, path));
  const onTime = space instanceof TimedSpace;
  const ofEdges = onTime ? space.timesOf(made.edges) : made.edges.map(() => 0);
  const times = [0, ...made.edgeOf.map((edge) => ofEdges[edge]), ofEdges.at(-1) ?? 0];
  return [await runOf(runner, made.withTimes(times, { ...base, ...(onTime && { onTime }) })), made];
}

/**
 * The run of a path within the declared timing, which ends early if its order does not fit that. For a path of the untimed
 * search there is also one that keeps its order, with times as near to the declared ones as that allows.
 */
export async function runsOf(
  runner: Runner,
  space: Space,
  path: Path,
  base: Base,
): Promise<{ onTime: Simulation; untimed?: Simulation }> {
  const [first, made] = await firstRun(runner, space, path, base);
  if (first.schedule.onTime) return { onTime: first };
  const times = timesFor(made.order, schedulerOf(first).waits);
  const untimed = await runOf(runner, made.withTimes(times, base));
  return {
    onTime: await runOf(runner, made.withTimes(times, { ...base, onTime: true })),
    untimed: untimed.violation || !first.violation ? untimed : first,
  };
}

/**
 * Runs the paths to some states of a search, and throws unless every node ends as it does there. Returns how many, and
 * what they show that the search has not tried.
 */
export async function confirmSome(
  runner: Runner,
  search: Search,
  base: Base,
): Promise<{ runs: number; gaps: string[] }> {
  const { space, layers, early } = search;
  const size = layers.filled.findLast(({ firstDepth }) => firstDepth < MAX_DEPTH)?.starts.at(-1) ?? 0;
  const indexes = Array.from({ length: PATHS_CONFIRMED }, (_, i) => Math.ceil((size * (i + 1)) / PATHS_CONFIRMED) - 1);
  let [runs, needsOtherIds] = [0, false];
  for (const index of new Set(indexes)) {
    if (index < 0 || early.has(index)) continue;
    const [edges] = await inNextTurn(() => waysTo(search, index));
    const [sim] = await firstRun(runner, space, { edges }, base);
    if (refusalIn(sim) || sim.ending?.kind === 'limit') continue;
    if (sim.violation) throw sharesState(`a path that keeps "${sim.violation.property}" violates it when it is run`);
    // A wide search also has timing that no run does.
    if (sim.schedule.onTime && !schedulerOf(sim).isComplete) continue;
    const differing = space.judging.sceneOf(edges.at(-1)!.row, undefined).nodes.find(({ node, saved, view }) => {
      const { state, context } = sim.nodes[node];
      return (
        saved &&
        (state?.label !== view!.state?.label ||
          hashOf(context, VALUES_COMPARED) !== hashOf(view!.context, VALUES_COMPARED))
      );
    });
    if (differing)
      throw sharesState(`node "${sim.nodes[differing.node].id}" acts differently beside the others than alone`);
    if (!schedulerOf(sim).isComplete) throw sharesState('a path cannot be run');
    if (sim.nodes.some(({ byteDraws }) => byteDraws > 0))
      needsOtherIds ||= await dependsOnIds(runner, sim.schedule, runs);
    runs++;
  }
  return { runs, gaps: needsOtherIds ? [OTHER_IDS] : [] };
}
