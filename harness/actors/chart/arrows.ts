// What can be told from a machine's chart alone: where its transitions lead, and what they set off.

import type { AnyStateMachine, AnyStateNode, AnyTransitionDefinition } from 'xstate';
import { builtInAction } from './adapter.ts';
import { actionsIn, nameOf, stateNodesOf } from './walk.ts';

export const statesIn = (node: AnyStateNode): AnyStateNode[] =>
  Object.values(node.states).filter(({ type }) => type !== 'history');

const above = (node: AnyStateNode): AnyStateNode[] => (node.parent ? [node.parent, ...above(node.parent)] : []);

/** Whether a state is another, or has that within it. */
export const holds = (outer: AnyStateNode, node: AnyStateNode): boolean =>
  outer === node || above(node).includes(outer);

/** Whether two states can be active at once. */
export function mayCoincide(a: AnyStateNode, b: AnyStateNode): boolean {
  return holds(a, b) || holds(b, a) || above(a).find((outer) => holds(outer, b))!.type === 'parallel';
}

/** What a target stands for: itself, unless it is a history that has yet to remember anything. */
function resolved(target: AnyStateNode): AnyStateNode[] {
  if (target.type !== 'history') return [target];
  const parent = target.parent!;
  const named = [(target.config.target as string | string[] | undefined) ?? []].flat();
  if (named.length === 0) return parent.type === 'parallel' ? statesIn(parent) : [...parent.initial.target];
  return stateNodesOf(parent.machine).filter(({ id, path }) =>
    named.some((name) => name === `#${id}` || [...parent.path, name].join('.') === path.join('.')),
  );
}

/** The states below one that are entered on the way to some targets, and by default. */
export function enteredBelow(node: AnyStateNode, targets: readonly AnyStateNode[]): AnyStateNode[] {
  const inner = statesIn(node);
  const aimedAt = inner.filter((state) => targets.some((target) => holds(state, target)));
  if (node.type === 'compound' && aimedAt.length === 0) {
    const initial = node.initial.target.flatMap(resolved);
    return initial.length > 0 ? enteredBelow(node, initial) : [];
  }
  return (node.type === 'parallel' ? inner : aimedAt).flatMap((state) => [state, ...enteredBelow(state, targets)]);
}

/** The state within which a transition leaves states and enters others. */
function domainOf({ source, target = [], reenter }: AnyTransitionDefinition): AnyStateNode {
  const targets = target.flatMap(resolved);
  if (!reenter && targets.every((one) => holds(source, one))) return source;
  const domain = above(source).find((outer) => targets.every((one) => outer !== one && holds(outer, one)));
  return domain ?? source.machine.root;
}

export function enteredBy(arrow: AnyTransitionDefinition): AnyStateNode[] {
  return arrow.target?.length ? enteredBelow(domainOf(arrow), arrow.target.flatMap(resolved)) : [];
}

/** Whether a transition leaves an active state, if only to enter it again. */
export function leaves(arrow: AnyTransitionDefinition, node: AnyStateNode): boolean {
  if (!arrow.target?.length) return false;
  return (arrow.reenter && arrow.source === node) || above(node).includes(domainOf(arrow));
}

/** What each action is, if it is built in. */
export function builtInsOf(machine: AnyStateMachine, actions: readonly unknown[]): ReturnType<typeof builtInAction>[] {
  const named = machine.implementations.actions;
  return actions.map((action) => builtInAction(typeof action === 'function' ? action : named[nameOf(action)]));
}

/** The types of the events that its actions can be seen to send or raise. */
export function sentBy(machine: AnyStateMachine): string[] {
  const types = builtInsOf(machine, stateNodesOf(machine).flatMap(actionsIn))
    .filter((action) => action?.name === 'sendTo' || action?.name === 'raise')
    .map((action) => (action!.what as { type?: unknown } | undefined)?.type);
  return [...new Set(types.filter((type) => typeof type === 'string'))];
}
