// What a chart says of a machine in one state value: where it waits, and what else could happen to it there.

import type { AnyStateNode as StateNode, AnyTransitionDefinition } from 'xstate';
import { builtInsOf, enteredBy, holds, leaves, mayCoincide, sentBy } from './arrows.ts';
import type { Chart } from './chart.ts';
import { stateNodesOf, transitionsOf } from './walk.ts';
import type { State } from '../../model/outline.ts';

export type Arrow = AnyTransitionDefinition;

/** A state that stays until a child's result comes. */
export interface Wait {
  readonly state: StateNode;
  /** The child's id, and the state that invokes it. */
  readonly id: string;
  readonly owner: StateNode;
  readonly done: readonly Arrow[];
  readonly failed: readonly Arrow[];
  /** Whether a result leads back to the state with no event from outside, as in a loop that takes job after job. */
  readonly isLoop: boolean;
}

/** The built-in actions that reach nothing outside their machine's context. */
const INERT = ['assign', 'log', 'cancel'];

/** The types of the events by which a child's parent learns that it has succeeded, and that it has failed. */
export const resultTypesOf = (id: string): string[] => [`xstate.done.actor.${id}`, `xstate.error.actor.${id}`];

const arrowsOf = (node: StateNode): Arrow[] => transitionsOf(node).flat();

/** Whether a transition does something for an event that a user or another node could send. */
export const takesEvent = ({ eventType, target, actions }: Arrow): boolean =>
  eventType !== '' && !eventType.startsWith('xstate.') && (target !== undefined || actions.length > 0);

/** The names of the actions that a transition sets off. One that is not built in has an empty name. */
function actionsOf(arrow: Arrow): string[] {
  const { source, actions, target } = arrow;
  const all = [...(target ? source.exit : []), ...actions, ...enteredBy(arrow).flatMap(({ entry }) => entry)];
  return builtInsOf(source.machine, all).map((action) => action?.name ?? '');
}

/** Whether more may come of a transition than another state and another context. */
export const runsCode = (arrow: Arrow): boolean =>
  actionsOf(arrow).some((name) => !INERT.includes(name)) ||
  enteredBy(arrow).some(({ invoke, always, after }) => invoke.length + after.length > 0 || always);

export const mayStopChild = (arrow: Arrow): boolean =>
  actionsOf(arrow).some((name) => name === 'stopChild' || name === 'enqueueActions');

export const tellsParent = ({ source, actions }: Arrow): boolean =>
  builtInsOf(source.machine, actions).some((action) => action?.to === '#_parent');

/** Whether some transitions lead to a state, by way of any of a sort. */
function leadTo(arrows: readonly Arrow[], state: StateNode, isOfSort: (arrow: Arrow) => boolean): boolean {
  const reached = new Set(arrows.flatMap(enteredBy));
  for (const node of reached) for (const next of arrowsOf(node).filter(isOfSort).flatMap(enteredBy)) reached.add(next);
  return reached.has(state);
}

const readings = new WeakMap<State, Reading>();

export class Reading {
  readonly active: readonly StateNode[];
  readonly arrows: readonly Arrow[];
  readonly waits: readonly Wait[];
  private readonly exits = new Map<StateNode, Arrow[]>();

  private constructor({ chart, paths }: State) {
    const nodes = stateNodesOf((chart as Chart).machine);
    this.active = nodes.filter(({ parent, path }) => !parent || paths.includes(path.join('.')));
    this.arrows = nodes.flatMap(arrowsOf);
    this.waits = this.active.flatMap((owner) => owner.invoke.flatMap(({ id }) => this.waitFor(id, owner) ?? []));
  }

  static of(state: State): Reading {
    if (!readings.has(state)) readings.set(state, new Reading(state));
    return readings.get(state)!;
  }

  private waitFor(id: string, owner: StateNode): Wait | undefined {
    const [done, failed] = resultTypesOf(id).map((type) => owner.transitions.get(type) ?? []);
    const state = owner.type === 'compound' ? this.waitingIn(owner, [...done, ...failed]) : owner;
    if (state?.type !== 'atomic') return undefined;
    const mayStay = done.every(({ guard }) => guard) || done.some(({ target }) => !target);
    const isInUse = this.arrows.some((arrow) => holds(arrow.source, state) && takesEvent(arrow));
    if (!done.some(({ target }) => target) || (mayStay && isInUse)) return undefined;
    const raised = sentBy(owner.machine);
    const isLoop = leadTo(done, state, (arrow) => !takesEvent(arrow) || raised.includes(arrow.eventType));
    return { state, id, owner, done, failed, isLoop };
  }

  /** An inner state waits if it is the first, or follows that by the time alone, and no result could have led to it. */
  private waitingIn(owner: StateNode, results: readonly Arrow[]): StateNode | undefined {
    const state = this.active.find(({ parent }) => parent === owner)!;
    const [first] = owner.initial.target;
    const isDelayed = ({ eventType }: Arrow): boolean => eventType.startsWith('xstate.after.');
    const staysWithin = (arrow: Arrow): boolean => !leaves(arrow, owner);
    const isEarly = state === first || leadTo(first.after, state, isDelayed);
    return isEarly && !leadTo(results.filter(staysWithin), state, staysWithin) ? state : undefined;
  }

  /**
   * The transitions that could leave an active state, whatever their guards say and wherever the other regions go.
   * Those for the results of the children that are `over` cannot.
   */
  exitsOf(state: StateNode, over: readonly string[]): Arrow[] {
    // A state around it is not done before it has been left.
    const needsItLeft = ({ source, eventType }: Arrow): boolean =>
      state.type === 'atomic' && holds(source, state) && eventType === `xstate.done.state.${source.id}`;
    const isExit = (arrow: Arrow): boolean =>
      mayCoincide(arrow.source, state) && leaves(arrow, state) && !needsItLeft(arrow);
    if (!this.exits.has(state)) this.exits.set(state, this.arrows.filter(isExit));
    const types = over.flatMap(resultTypesOf);
    return this.exits.get(state)!.filter(({ eventType }) => !types.includes(eventType));
  }
}
