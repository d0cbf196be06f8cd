// XState sends to the machine itself when a target is undefined, and fires at once when a delay is. On stock actors
// these wrappers let the node's scope see both. The tables never call `resolve`, and make the same checks themselves.

import type { AnyMachineSnapshot, AnyStateMachine } from 'xstate';
import { running } from '../platform/scope.ts';
import { badDelay } from './validate.ts';
import { stateNodesOf, transitionsOf } from './walk.ts';

interface BuiltIn {
  readonly type: string;
  readonly to?: unknown;
  readonly delay?: unknown;
  resolve(...args: Resolving): [snapshot: unknown, params?: { delay?: unknown }, actions?: unknown[]];
}

type Resolving = [
  scope: unknown,
  snapshot: AnyMachineSnapshot,
  args: unknown,
  params: unknown,
  action: BuiltIn,
  extra: unknown,
];

const WATCHED = new Set(['xstate.sendTo', 'xstate.raise', 'xstate.enqueueActions']);

function resolveStrictly(this: { original: BuiltIn }, ...[scope, snapshot, args, params, , extra]: Resolving): unknown {
  const { original } = this;
  let action = original;
  if (original.type === 'xstate.sendTo') {
    const to = (): unknown => {
      const target: unknown = typeof original.to === 'function' ? original.to(args, params) : original.to;
      if (!target || (typeof target === 'string' && !(target in snapshot.children)))
        running.scope?.misaddressed(target);
      return target;
    };
    action = { ...original, to };
  }
  const [next, resolved, enqueued] = original.resolve(scope, snapshot, args, params, action, extra);
  const { delay } = original;
  if (typeof delay === 'string' && !isDuration(resolved?.delay))
    throw badDelay(snapshot.machine as AnyStateMachine, delay, resolved?.delay);
  return [next, resolved, enqueued?.map(strictly)];
}

export function isDuration(delay: unknown): delay is number {
  return typeof delay === 'number' && !Number.isNaN(delay);
}

function strictly<Action>(action: Action): Action {
  if (typeof action !== 'function' || !('resolve' in action) || !WATCHED.has((action as unknown as BuiltIn).type))
    return action;
  return Object.assign(() => {}, action, { original: action, resolve: resolveStrictly }) as Action;
}

/** Wraps the actions of a machine that nobody else holds. */
export function makeStrict(machine: AnyStateMachine): void {
  const { actions } = machine.implementations;
  for (const name of Object.keys(actions)) actions[name] = strictly(actions[name]);
  for (const node of stateNodesOf(machine)) {
    node.entry = node.entry.map(strictly);
    node.exit = node.exit.map(strictly);
    for (const transition of [node.initial, ...transitionsOf(node).flat()])
      transition.actions = transition.actions.map(strictly);
  }
}
