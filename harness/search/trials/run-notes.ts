import { shorten } from '../../base/shorten.ts';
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
