import { type AnyActor, type AnyActorRef, type AnyMachineSnapshot, fromPromise } from 'xstate';
import type { Simulation } from '../world/simulation.ts';

/** Names the promise actors that were still waiting when nothing in the run was left to settle them. */
export function unsettledPromises({ nodes, ending }: Simulation): string[] {
  if (ending?.kind !== 'silence') return [];
  return Object.values(nodes).flatMap(({ id, up, life }) => {
    const children = up && !life!.onTables ? (life!.runner.snapshot().children as Record<string, AnyActorRef>) : {};
    return Object.values(children)
      .filter((child) => (child?.getSnapshot() as AnyMachineSnapshot)?.status === 'active' && isPromiseActor(child))
      .map(
        (child) =>
          `The promise actor "${child.id}" of node "${id}" had not settled ` +
          'when a run fell silent. If it waits for the real world, replace it with machine.provide().',
      );
  });
}

/** All that `fromPromise` makes has the same code, and no other mark. */
function isPromiseActor(actor: AnyActorRef): boolean {
  return String((actor as AnyActor).logic.start) === String(fromPromise(() => Promise.resolve()).start);
}
