// What can be told from a machine's chart alone: where its transitions lead, and what they set off.

import type { AnyStateMachine, AnyStateNode, AnyTransitionDefinition } from 'xstate';
import { builtInAction } from './adapter.ts';
import type { Chart } from './chart.ts';
import { actionsIn, nameOf, stateNodesOf, transitionsOf } from './walk.ts';
import type { State } from '../../model/outline.ts';

export type StateNode = AnyStateNode;
export type Arrow = AnyTransitionDefinition;

/** The built-in actions that reach nothing outside their machine's context. */
const INERT = ['assign', 'log', 'cancel'];

export const arrowsOf = (node: StateNode): Arrow[] => transitionsOf(node).flat();

export const targetsOf = (arrow: Arrow): readonly StateNode[] => arrow.target ?? [];

/** Whether a state is another, or lies within that. */
export function isIn(node: StateNode | undefined, outer: StateNode): boolean {
  return node !== undefined && (node === outer || isIn(node.parent, outer));
}

function around(first: StateNode, others: readonly StateNode[]): StateNode {
  return first.parent && !others.every((other) => other !== first && isIn(other, first))
    ? around(first.parent, others)
    : first;
}

/** Whether a transition leaves an active state, if only to enter it again. */
export function leaves(arrow: Arrow, node: StateNode): boolean {
  const { source, reenter } = arrow;
  const targets = targetsOf(arrow);
  if (targets.length === 0) return false;
  const isInward = !reenter && targets.every((target) => isIn(target, source));
  const domain = isInward ? source : around(source, [source, ...targets]);
  return isIn(node, domain) && (node !== domain || (reenter && source === domain));
}

/** Whether two states can be active at once. */
export function mayCoincide(a: StateNode, b: StateNode): boolean {
  return isIn(a, b) || isIn(b, a) || around(a, [a, b]).type === 'parallel';
}

/** A state, and all that is entered with it by default. */
function enteredWith(node: StateNode): StateNode[] {
  const inner = node.type === 'parallel' ? Object.values(node.states) : targetsOf(node.initial as Arrow);
  return [node, ...inner.flatMap(enteredWith)];
}

/** The states that some of their transitions lead to from some states, those included. */
function reachedFrom(first: readonly StateNode[], follow: (node: StateNode) => Arrow[]): Set<StateNode> {
  const reached = new Set(first.flatMap(enteredWith));
  for (const node of reached)
    for (const next of follow(node).flatMap(targetsOf).flatMap(enteredWith)) reached.add(next);
  return reached;
}

/** Whether a state is where its parent begins, or where the time alone takes it from there. */
export function isEarly(node: StateNode): boolean {
  return reachedFrom([node.parent!], ({ after }) => after).has(node);
}

/** Some transitions, and those of a sort that could be taken after them, whatever their guards say. */
export function andAfter(first: readonly Arrow[], isOfSort: (arrow: Arrow) => boolean): Arrow[] {
  const lineOf = (node: StateNode | undefined): StateNode[] => (node ? [node, ...lineOf(node.parent)] : []);
  const found = new Set(first);
  for (const arrow of found)
    for (const node of targetsOf(arrow).flatMap((target) => [...lineOf(target.parent), ...enteredWith(target)]))
      for (const next of arrowsOf(node)) if (isOfSort(next)) found.add(next);
  return [...found];
}

const layouts = new WeakMap<Chart, Layout>();

export class Layout {
  readonly machine: AnyStateMachine;
  readonly nodes: readonly StateNode[];
  /** The types of the events that it is seen to raise. */
  private readonly raised: ReadonlySet<string>;
  private readonly active = new WeakMap<State, readonly StateNode[]>();

  private constructor({ machine }: Chart) {
    this.machine = machine;
    this.nodes = stateNodesOf(machine);
    this.raised = new Set(this.raisedBy(this.nodes.flatMap(actionsIn)));
  }

  static of(chart: Chart): Layout {
    if (!layouts.has(chart)) layouts.set(chart, new Layout(chart));
    return layouts.get(chart)!;
  }

  /** The outer ones come first. */
  activeIn(state: State): readonly StateNode[] {
    const isActive = ({ parent, path }: StateNode): boolean => !parent || state.paths.includes(path.join('.'));
    if (!this.active.has(state)) this.active.set(state, this.nodes.filter(isActive));
    return this.active.get(state)!;
  }

  /** What each is, if it is built in. */
  builtIns(actions: readonly unknown[]): ReturnType<typeof builtInAction>[] {
    const { actions: named } = this.machine.implementations;
    return actions.map((action) => builtInAction(typeof action === 'function' ? action : named[nameOf(action)]));
  }

  raisedBy(actions: readonly unknown[]): string[] {
    return this.builtIns(actions).flatMap((action) =>
      action?.name === 'raise' && typeof action.what === 'object' ? (action.what as { type: string }).type : [],
    );
  }

  /** Whether a transition needs no event from outside the machine. */
  isAutomatic({ eventType }: Arrow): boolean {
    return !eventType || eventType.startsWith('xstate.') || this.raised.has(eventType);
  }

  /** Whether more may come of a transition than another state and another context. */
  runsCode(arrow: Arrow): boolean {
    const entered = targetsOf(arrow).flatMap(enteredWith);
    const left = entered.length > 0 ? arrow.source.exit : [];
    const actions = [...left, ...arrow.actions, ...entered.flatMap(({ entry }) => entry)];
    return (
      this.builtIns(actions).some((action) => !INERT.includes(action?.name ?? '')) ||
      entered.some(({ invoke, always, after, type }) => invoke.length + after.length > 0 || always || type === 'final')
    );
  }

  /** Whether some transitions lead back to a state by themselves, as those of a loop that takes one job after another do. */
  leadBackTo(arrows: readonly Arrow[], node: StateNode): boolean {
    const automatic = (from: StateNode): Arrow[] => [
      ...arrowsOf(from).filter((arrow) => this.isAutomatic(arrow)),
      ...(from.type === 'final' ? (from.parent!.transitions.get(`xstate.done.state.${from.parent!.id}`) ?? []) : []),
    ];
    return reachedFrom(arrows.filter((arrow) => leaves(arrow, node)).flatMap(targetsOf), automatic).has(node);
  }
}
