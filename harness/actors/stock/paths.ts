// An actor's path is the ids that lead to it from the root. Unlike a reference, it still holds after a restore.

import type { AnyActorRef } from 'xstate';
import { parentOf } from '../chart/actor-adapter.ts';

/** Undefined if the actor is not below that root. */
export function pathTo(root: AnyActorRef, actor: AnyActorRef | undefined): string[] | undefined {
  if (actor === root) return [];
  const above = actor && pathTo(root, parentOf(actor));
  return above && [...above, actor.id];
}

export function actorAt(root: AnyActorRef, path: readonly string[]): AnyActorRef | undefined {
  return path.reduce<AnyActorRef | undefined>((parent, id) => {
    const { children = {} } = (parent?.getSnapshot() ?? {}) as { children?: Record<string, AnyActorRef | undefined> };
    return Object.values(children).find((child) => child?.id === id);
  }, root);
}
