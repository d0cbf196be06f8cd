import type { RunState } from '../../world/state.ts';
import type { Log } from './log.ts';

/** Names the promise actors whose bodies were still waiting as a run ended, though no timer was left to wake them. */
export function unsettledPromises({ queue }: RunState, log: Log): string[] {
  const sleeping = new Set(queue.entries.map((due) => due.kind === 'timer' && !due.alarm.delayed && due.owner));
  return [...log.promises.values()]
    .flat()
    .filter(
      ({ life, ref, outcome }) =>
        !outcome && !life.endedBy && !life.node.suspendedBy && !sleeping.has(life) && life.process.awaits(ref),
    )
    .map(
      ({ life, ref, names }) =>
        `The promise actor "${names[0] ?? ref.id}" of node "${life.id}" had not settled when a run ended. ` +
        'If it waits for the real world, replace it with machine.provide().',
    );
}
