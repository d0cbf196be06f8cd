// A child may get a last snapshot after its parent has moved on and begun to stop it. Neither the parent's old state nor
// its new one goes with that snapshot, so a predicate is shown only what the two have in common.

import { isRecord } from '../base/plain.ts';
import type { State } from '../model/outline.ts';
import type { Actor } from '../model/process.ts';
import type { Reads } from './reads.ts';

export type Shown = Pick<Actor, 'state' | 'context' | 'status'>;

/** Stands for an actor, and stops the reader of anything that differs from `past`. */
export function unchangedSince(past: NonNullable<Actor['hidden']>, actor: Shown, reads: Reads): Shown {
  const before = past.state ?? reads.refuse();
  const same = <T>(old: unknown, now: T): T => (Object.is(old, now) ? now : reads.refuse());
  const { state, context, status } = actor as Shown & { state: State };
  const ofKeys = (old: object, now: object): object =>
    new Proxy(
      {},
      {
        get: (_, key): unknown => same(Reflect.get(old, key), Reflect.get(now, key)),
        has: (_, key) => same(key in old, key in now),
        ownKeys: () => reads.refuse(),
        getOwnPropertyDescriptor: () => reads.refuse(),
      },
    );
  return {
    state: {
      get value() {
        return same(before, state).value;
      },
      matches: (asked) => same(before.matches(asked), state.matches(asked)),
      hasTag: (tag) => same(before.hasTag(tag), state.hasTag(tag)),
    } as State,
    get context(): unknown {
      const old = past.context;
      return old !== context && isRecord(old) && isRecord(context) ? ofKeys(old, context) : same(old, context);
    },
    get status() {
      return same('active', status);
    },
  };
}
