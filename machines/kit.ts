// What the catalogue's machines share. They are ordinary XState and know nothing of the testbed.

import type { AnyActorRef } from 'xstate';

/** Node and browsers fire a longer timer at once. */
export const LONGEST_TIMER = 2 ** 31 - 1;

/** The node with an id: on the bus in a scenario, or the actor with that `systemId` under plain `createActor`. */
export function peer(system: { get(id: string): unknown }, id: string): AnyActorRef {
  return system.get(id) as AnyActorRef;
}
