import type { AnyActor, AnyActorRef, AnyMachineSnapshot } from 'xstate';
import { fromPromise } from '../../actors/chart/xstate.ts';
import type { Simulation } from '../../run/simulation.ts';

/** Names the promise actors that were still waiting as a run ended, though their node had no timer left to wake them. */
export function unsettledPromises({ nodes, queue }: Simulation): string[] {
  const sleeping = new Set<unknown>(
    queue.entries.flatMap((entry) => (entry.kind === 'timer' && !entry.alarm.delayed ? [entry.owner] : [])),
  );
  return nodes.flatMap(({ id, up, suspendedBy: paused, life }) => {
    const waits = up && !paused && !sleeping.has(life);
    const children =
      (waits &&
        ((life!.process.snapshot() as AnyMachineSnapshot).children as Record<string, AnyActorRef> | undefined)) ||
      {};
    return Object.values(children)
      .filter((child) => (child?.getSnapshot() as AnyMachineSnapshot)?.status === 'active' && isPromiseActor(child))
      .map(
        (child) =>
          `The promise actor "${child.id}" of node "${id}" had not settled ` +
          'when a run ended. If it waits for the real world, replace it with machine.provide().',
      );
  });
}

/** All that `fromPromise` makes has the same code, and no other mark. */
function isPromiseActor(actor: AnyActorRef): boolean {
  return String((actor as AnyActor).logic.start) === String(fromPromise(() => Promise.resolve()).start);
}
