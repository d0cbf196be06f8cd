import { isInputError, messageOf } from '../base/errors.ts';
import { eventLabel } from '../base/event-label.ts';
import { ms } from '../base/text.ts';
import type { Plan } from '../model/plan.ts';
import { EndlessLoop, type Engine, StartAgain } from '../model/process.ts';
import { NO_LOOP, NO_THROW, type Violation } from '../model/violation.ts';
import { notAPage } from '../platform/not-a-page.ts';
import type { Life, SimNode } from './node.ts';
import type { Step } from './step.ts';

/** Why a run stopped. `rerun` means that an engine cannot vouch for it, and says on which one to try again, if another. */
export type Ending =
  | { readonly kind: 'silence' | 'horizon' }
  | { readonly kind: 'violation'; readonly violation: Violation }
  | { readonly kind: 'limit'; readonly message: string }
  | { readonly kind: 'mistake'; readonly error: unknown }
  | { readonly kind: 'rerun'; readonly engine?: Engine };

/** How a run ends when a node's code fails. */
export function failureOf(life: Life, error: unknown, at: number): Ending {
  const { id: node, process } = life;
  if (isInputError(error)) return { kind: 'mistake', error };
  if (error instanceof StartAgain) return { kind: 'rerun' };
  const missing = notAPage(life, error);
  if (missing) return { kind: 'mistake', error: missing };
  const engine = process.rerunAfter(error);
  if (engine) return { kind: 'rerun', engine };
  const violation: Violation =
    error instanceof EndlessLoop
      ? { kind: 'loop', property: NO_LOOP, detail: `${node} ${error.message}.`, at, node }
      : { kind: 'error', property: NO_THROW, detail: `${node} threw: ${messageOf(error)}`, at, node, error };
  return { kind: 'violation', violation };
}

const COUNTED = {
  steps: 'steps',
  pending: 'messages in flight and timers set',
  stepsPerInstant: 'steps at one instant',
};

/** How a run ends when it passes a limit. */
export function excessOf(
  { plan, nodes, now }: { plan: Plan; nodes: readonly SimNode[]; now: number },
  limit: keyof typeof COUNTED,
): Ending {
  const { id: node, steps } = nodes.reduce((most, other) => (other.steps > most.steps ? other : most));
  const facts = `${plan.limits[limit]} ${COUNTED[limit]} (limits.${limit}). The busiest node is ${node}, with ${steps} steps.`;
  if (limit !== 'stepsPerInstant')
    return { kind: 'limit', message: `A run was cut short at ${ms(now)}, at its limit of ${facts}` };
  const detail = `Time stands still, through zero-delay timers or messages: over ${facts}`;
  return { kind: 'violation', violation: { kind: 'loop', property: NO_LOOP, detail, at: now, node } };
}

export function neverReturns({ index, event }: Step, limitMs: number): EndlessLoop {
  return new EndlessLoop(
    `never finishes step ${index + 1} (${eventLabel(event.type)}): its code, or a chain of promises that it began, ` +
      `goes on and on. A step may take ${ms(limitMs)} of real time (limits.stepMs)`,
  );
}

/** How a run ends that has a violation, if it could not have happened. `why` is the run's `unreal`. */
export function impossible(why: string, { property }: Violation): Ending {
  const message = `A run violated "${property}", but ${why}`;
  return { kind: 'limit', message };
}
