// XState sends to the machine itself when a target is undefined, and fires at once when a delay is. On stock actors
// these wrappers let the node's scope see both. The tables never call `resolve`, and make the same checks themselves.

import type { AnyStateMachine } from 'xstate';
import { mistakes } from '../../../net/messaging.ts';
import { InputError } from '../../base/errors.ts';
import { running } from '../../platform/scope.ts';
import { type ActionWatcher, watchAction } from './adapter.ts';
import { badDelay, mistaken } from './validate.ts';
import { stateNodesOf, transitionsOf } from './walk.ts';

// On either engine, `sendToNode` and its kin notice a missing target themselves.
mistakes.badRecipient = (message) => mistaken(new InputError(message));
mistakes.unknownId = (message) => {
  running.scope?.host?.misaddressed(undefined);
  return mistakes.badRecipient(message);
};

const watcher: ActionWatcher = {
  target(target, { children }) {
    if (!target || (typeof target === 'string' && !(target in children))) running.scope?.host?.misaddressed(target);
  },
  delay(name, value, { machine }) {
    if (!isDuration(value)) throw mistaken(badDelay(machine as AnyStateMachine, name, value));
  },
};

export function isDuration(delay: unknown): delay is number {
  return typeof delay === 'number' && !Number.isNaN(delay);
}

const strictly = <Action>(action: Action): Action => watchAction(action, watcher);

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
