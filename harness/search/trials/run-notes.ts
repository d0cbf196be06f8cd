import { shorten } from '../../base/shorten.ts';
import type { PropertyData } from '../../model/properties.ts';
import { PROPERTY_KINDS } from '../../model/property-kinds.ts';
import { inScope } from '../../platform/in-scope.ts';
import type { Simulation } from '../../run/simulation.ts';
import type { RunState } from '../../world/state.ts';
import type { Log } from './log.ts';

/** Names the promise actors whose bodies were still waiting as a run ended, though nothing was left to wake them. */
export function unsettledPromises({ queue, nodes }: RunState, log: Log): string[] {
  const sleeping = new Set(queue.entries.map((due) => due.kind === 'timer' && !due.alarm.delayed && due.owner));
  // What waits for a service, a lock or another page may rightly wait for ever.
  if (nodes.some(({ planned }) => planned.site)) return [];
  return [...log.promises.values()]
    .flat()
    .filter(
      ({ life, outcome, isAwaited }) =>
        !outcome && !life.endedBy && !life.node.suspendedBy && !sleeping.has(life) && isAwaited,
    )
    .map(
      ({ life, id, names }) =>
        `The promise actor "${names[0] ?? id}" of node "${life.id}" had not settled when a run ended. ` +
        'If it waits for the real world, replace it with machine.provide().',
    );
}

/** A handler that throws only fails its request, so a bug in it could leave the properties untried. */
export function handlerErrors(run: RunState): string[] {
  return [...run.handlerErrors].map(
    ([id, error]) => `A handler of "${id}" threw, which failed its request: ${shorten(error, 200)}`,
  );
}

/** Names the goals that a run had met, and that the timers which it followed past its horizon have undone. */
export function lapsedGoals({ plan, world, judge, violation }: Simulation): string[] {
  const { firstStep, unfollowed } = judge.end.timers!;
  if (firstStep === undefined || unfollowed || violation) return [];
  const hasLapsed = ({ kind, goal, when, each, suspects }: PropertyData): boolean => {
    if (suspects) return false;
    const { judged, ifFalse } = PROPERTY_KINDS[kind];
    if (judged !== 'at the end' && !(judged === 'after each step' && ifFalse === 'owed')) return false;
    try {
      return (each ?? [undefined]).some((id) => (!when || when(world, id!)) && !goal(world, id!));
    } catch {
      return true;
    }
  };
  return inScope(judge.evaluator, () => plan.properties.filter(hasLapsed)).map(
    ({ name }) =>
      `"${name}" was met, but a timer past the horizon undid that, which this check does not count against it. ` +
      'If it has to last, raise the horizon.',
  );
}
