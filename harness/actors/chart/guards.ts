import type { AnyStateMachine } from 'xstate';
import type { Outline } from '../../model/outline.ts';
import { builtInGuard } from './adapter.ts';
import { Chart } from './chart.ts';
import { nameOf, paramsOf } from './walk.ts';

type Question = (context: unknown) => unknown;

function questionsIn(machine: AnyStateMachine, guard: unknown, params?: unknown): Question[] {
  if (!guard) return [];
  if (typeof guard !== 'function')
    return questionsIn(machine, machine.implementations.guards[nameOf(guard)], paramsOf(guard));
  const parts = builtInGuard(guard)?.guards;
  if (parts) return parts.flatMap((part) => questionsIn(machine, part));
  return [
    (context) => {
      const args = { context, event: { type: '' } };
      return guard(args, typeof params === 'function' ? params(args) : params);
    },
  ];
}

/** The user's own guards of a machine, as functions of a context. They get a blank event, and so may throw. */
export function guardsOf(outline: Outline): Question[] {
  if (!(outline instanceof Chart)) return [];
  return [...outline.transitions.keys()].flatMap(({ guard }) => questionsIn(outline.machine, guard));
}
