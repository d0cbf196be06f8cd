import type { AnyActorLogic } from 'xstate';
import { ownLiteral } from '../../modules/state/literals.ts';

export function isReducer(logic: AnyActorLogic): boolean {
  return typeof logic.config === 'function' && !logic.start;
}

/** Logic from `fromTransition` whose literal context is the node's own, as that of a machine's chart is. */
export function withOwnContext(logic: AnyActorLogic): AnyActorLogic {
  return {
    ...logic,
    getInitialSnapshot(scope, input) {
      const first = logic.getInitialSnapshot(scope, input) as { context?: unknown };
      const context = ownLiteral(first.context);
      return context === first.context ? first : { ...first, context };
    },
  };
}
