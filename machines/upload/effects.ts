// What the actions of all roles use. Nothing here is from the thesis.

import type { AnyActorRef, EventObject } from 'xstate';
import { peer } from '../kit.ts';

function hasType<Event extends EventObject, Type extends string>(
  event: Event,
  types: readonly Type[],
): event is Extract<Event, { type: Type }> {
  return types.some((type) => type === event.type);
}

/** The event of a transition that only these types take: XState's `assertEvent`, as an expression. */
export function eventOf<Event extends EventObject, const Type extends Event['type']>(
  { event }: { readonly event: Event },
  ...types: Type[]
): Extract<Event, { type: Type }> {
  if (hasType(event, types)) return event;
  throw new Error(`Expected ${types.join(' or ')}, not ${event.type}.`);
}

/** What `enqueueActions` hands its function, as far as sending needs it. */
export interface Sender {
  readonly system: { get(id: string): unknown };
  readonly enqueue: { sendTo(to: AnyActorRef, event: { type: string }): void };
}

export function send<Event extends { type: string }>(
  { system, enqueue }: Sender,
  receivers: readonly string[],
  event: Event,
): void {
  for (const id of receivers) enqueue.sendTo(peer(system, id), event);
}

/** The list, with the item at its end unless it is there already. */
export function including<Item>(list: readonly Item[], item: Item): readonly Item[] {
  return list.includes(item) ? list : [...list, item];
}
