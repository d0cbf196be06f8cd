import type { AnyActor, AnyMachineSnapshot, StateValue } from 'xstate';
import type { Outline } from '../../model/outline.ts';
import { running } from '../../platform/scope.ts';

type Questions = Pick<AnyMachineSnapshot, 'matches' | 'hasTag'>;

/** A predicate may reach a child through a reference in a context. The names that it asks about there count too. */
export function noteQuestionsTo(ref: AnyActor, outline: Outline): void {
  const getSnapshot = ref.getSnapshot.bind(ref) as () => AnyMachineSnapshot | undefined;
  let noting: Questions | undefined;
  ref.getSnapshot = () => {
    const snapshot = getSnapshot();
    if (!running.scope?.noteAsked || !snapshot?.matches) return snapshot;
    return Object.assign(snapshot, (noting ??= notingLike(snapshot, outline)));
  };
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
