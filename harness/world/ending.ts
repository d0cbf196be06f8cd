import { EndlessLoop } from '../actors/runner.ts';
import { Unsupported } from '../actors/tables/ops.ts';
import { giveUpTable } from '../actors/tables/table.ts';
import { isInputError, messageOf } from '../base/errors.ts';
import { type Breach, NO_LOOP, NO_THROW } from '../checks/breach.ts';
import { ms } from '../faults/describe.ts';
import type { Incarnation } from './incarnation.ts';
import type { Engine, Simulation } from './simulation.ts';

/** Why a run stopped. `rerun` means that the table engine cannot vouch for it, and says on which engine to try again. */
export type Ending =
  | { readonly kind: 'silence' | 'horizon' }
  | { readonly kind: 'breach'; readonly breach: Breach }
  | { readonly kind: 'limit'; readonly message: string }
  | { readonly kind: 'mistake'; readonly error: unknown }
  | { readonly kind: 'rerun'; readonly engine: Engine };

/** How a run ends when a node's code fails. */
export function failureOf(life: Incarnation, error: unknown, at: number): Ending {
  const { id: node } = life;
  if (isInputError(error)) return { kind: 'mistake', error };
  if (error instanceof Unsupported) {
    giveUpTable(life.node.planned.chart, error.message);
    return { kind: 'rerun', engine: 'tables' };
  }
  // What XState does after a throw is intricate and rare, so the tables leave it to XState.
  if (life.onTables) return { kind: 'rerun', engine: 'xstate' };
  const breach: Breach =
    error instanceof EndlessLoop
      ? { kind: 'loop', property: NO_LOOP, detail: `${node} ${error.message}.`, at, node }
      : { kind: 'error', property: NO_THROW, detail: `${node} threw: ${messageOf(error)}`, at, node, error };
  return { kind: 'breach', breach };
}

const COUNTED = {
  steps: 'steps',
  pending: 'messages in flight and timers set',
  stepsPerInstant: 'steps at one instant',
};

/** How a run ends when it passes a limit. */
export function excessOf({ plan, nodes, now }: Simulation, limit: keyof typeof COUNTED): Ending {
  const { id: node, steps } = Object.values(nodes).reduce((most, other) => (other.steps > most.steps ? other : most));
  const facts = `${plan.limits[limit]} ${COUNTED[limit]} (limits.${limit}). The busiest node is ${node}, with ${steps} steps.`;
  if (limit !== 'stepsPerInstant')
    return { kind: 'limit', message: `A run was cut short at ${ms(now)}, at its limit of ${facts}` };
  const detail = `Time stands still, through zero-delay timers or messages: over ${facts}`;
  return { kind: 'breach', breach: { kind: 'loop', property: NO_LOOP, detail, at: now, node } };
}
