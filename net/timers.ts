// The delayed events of a node, as data that is saved beside its snapshot.

import type { AnyActorRef, AnyEventObject } from 'xstate';
import { Address } from './addresses.ts';

/** An actor of this node, by the ids that lead to it from the root, or else an actor of another node. */
type Place = readonly string[] | AnyActorRef;

export interface SavedTimer {
  readonly source: Place;
  readonly target: Place;
  readonly event: AnyEventObject;
  readonly id: string;
  /** By the date. */
  readonly dueAt: number;
}

const pathOf = ({ id, _parent }: AnyActorRef): string[] => (_parent ? [...pathOf(_parent), id] : []);

const placeOf = (actor: AnyActorRef): Place => (actor instanceof Address ? actor : pathOf(actor));

export function timersOf(root: AnyActorRef): SavedTimer[] {
  return Object.values(root.system.getSnapshot()._scheduledEvents).map(
    ({ source, target, event, id, startedAt, delay }) => ({
      source: placeOf(source),
      target: placeOf(target),
      event,
      id,
      dueAt: startedAt + delay,
    }),
  );
}

/** Those that are overdue go off at once, in the order in which they were due. */
export function rearm(root: AnyActorRef, timers: readonly SavedTimer[]): void {
  const find = (place: Place): AnyActorRef | undefined =>
    'send' in place ? place : place.reduce((actor, id) => actor?.getSnapshot().children?.[id], root);
  for (const { source, target, event, id, dueAt } of timers.toSorted((a, b) => a.dueAt - b.dueAt)) {
    const [from, to] = [find(source), find(target)];
    if (from && to) root.system.scheduler.schedule(from, to, event, Math.max(0, dueAt - Date.now()), id);
  }
}
