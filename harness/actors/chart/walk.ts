import type { AnyStateMachine, AnyStateNode, AnyTransitionDefinition } from 'xstate';

export const pathOf = (node: AnyStateNode): string => node.path.join('.');

/** Every state node of a machine, in document order, the root first. */
export function stateNodesOf(machine: AnyStateMachine): AnyStateNode[] {
  const below = (node: AnyStateNode): AnyStateNode[] => [node, ...Object.values(node.states).flatMap(below)];
  return below(machine.root);
}

/** The transitions of a state node: one list of guarded alternatives for each event, and one for `always`. */
export function transitionsOf(node: AnyStateNode): AnyTransitionDefinition[][] {
  return [...node.transitions.values(), node.always ?? []];
}

/** Whether a state is sure to be left by an `always`, whatever the guards say, so that no snapshot shows it. */
export function isTransient(node: AnyStateNode): boolean {
  const { always = [], type } = node;
  const tried = always.slice(0, always.findIndex(({ guard }) => !guard) + 1);
  return type === 'atomic' && tried.length > 0 && tried.every(({ target }) => target?.length && !target.includes(node));
}

/** A new machine with its own state nodes, like `machine` except for its context and implementations. */
export function rebuild(
  machine: AnyStateMachine,
  context: unknown,
  implementations = machine.implementations,
): AnyStateMachine {
  const Machine = machine.constructor as new (config: unknown, implementations: unknown) => AnyStateMachine;
  return new Machine({ ...machine.config, context }, implementations);
}

/** The name by which an action or a guard is referred to. */
export function nameOf(reference: unknown): string {
  return typeof reference === 'string' ? reference : (reference as { type: string }).type;
}

export function paramsOf(reference: unknown): unknown {
  return typeof reference === 'object' ? (reference as { params?: unknown }).params : undefined;
}

/** The actions of a state node and of its transitions. */
export function actionsIn(node: AnyStateNode): unknown[] {
  return [...node.entry, ...node.exit, ...[node.initial, ...transitionsOf(node).flat()].flatMap((t) => t.actions)];
}
