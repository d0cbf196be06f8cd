import type { AnyMachineSnapshot, StateValue } from 'xstate';
import type { Outline } from '../../model/outline.ts';
import { running } from '../../platform/scope.ts';

type Questions = Pick<AnyMachineSnapshot, 'matches' | 'hasTag'>;

/** For each outline, the methods that note what is asked. XState's own are the same for all snapshots. */
const noting = new WeakMap<Outline, Questions>();

/** A predicate may reach a child through a reference in a context. The names that it asks about there count too. */
export function notingQuestions<Snapshot extends Questions | undefined>(
  snapshot: Snapshot,
  outline: Outline,
): Snapshot {
  running.scope?.noteChildRead?.();
  if (!running.scope?.noteAsked || !snapshot?.matches) return snapshot;
  if (!noting.has(outline)) noting.set(outline, notingLike(snapshot, outline));
  return Object.assign(snapshot, noting.get(outline));
}

function notingLike({ matches, hasTag }: Questions, outline: Outline): Questions {
  return {
    matches(state: StateValue): boolean {
      running.scope?.noteAsked?.(outline, { state });
      return matches.call(this, state);
    },
    hasTag(tag: string): boolean {
      running.scope?.noteAsked?.(outline, { tag });
      return hasTag.call(this, tag);
    },
  };
}
