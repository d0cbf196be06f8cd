import type { StateValue } from 'xstate';

/** What is known of an actor's logic before it runs. Logic that is not a statechart has no states. */
export interface Outline {
  readonly name: string;
  readonly isMachine: boolean;
  /** The same for machines that differ only in their implementations. */
  readonly hash: number;
  readonly statePaths: readonly string[];
  /** The states and the tags that a snapshot can show. */
  readonly shownPaths: readonly string[];
  readonly tags: ReadonlySet<string>;
  /** The other states and tags, which an `always` leaves at once. */
  readonly transient: readonly string[];
  readonly transitionNames: readonly string[];
  /** The actors that it is known to invoke or spawn, at any depth. */
  readonly descendants: readonly Descendant[];
}

export interface Descendant {
  /** What it goes by: its name in `setup`, its ids and its system ids. */
  readonly names: readonly string[];
  readonly outline: Outline;
  readonly isPromise: boolean;
}

/** Something of a chart that a run can exercise. */
interface Coverable {
  readonly chart: Outline;
  /** The states that are active when it is exercised. */
  readonly paths: readonly string[];
  readonly hash: number;
  /** Which `Coverage` last counted it. */
  stamp: number;
}

export interface Transition extends Coverable {
  /** `source: EVENT [n] → target`, where `n` tells apart the guarded alternatives. Unique in its chart. */
  readonly name: string;
  readonly source: string;
  readonly event: string;
  readonly targets: readonly string[];
}

/** One state value of a chart. */
export interface State extends Coverable {
  readonly value: StateValue;
  /** The innermost active states, such as `holding.renewing`. */
  readonly label: string;
  /** Null, rather than false, for a path that no snapshot of the chart can show. */
  matches(state: StateValue): boolean | null;
  hasTag(tag: string): boolean;
  /** Whether an event of some type does anything in it, if the guards pass. */
  handles(type: string): boolean;
  /** For an event of some type that has led from it to a state, which may be itself. */
  arrival(type: string, after: State): Arrival;
}

/** Stands for the type of an event where a machine has thrown. */
export const THROW = 'statequake.throw';

/** A machine in some state has handled an event, whether or not a transition took it. */
export interface Arrival {
  /** The event's type, or the wildcard that stands for it. Undefined if it is XState's own, and the chart has no use for it. */
  readonly type: string | undefined;
  readonly isFailure: boolean;
  readonly before: State;
  readonly after: State;
  /** Which `ArrivalWatcher` last heard of it. */
  heardBy: number;
}

export interface ArrivalWatcher {
  /** `isAfterFault` says whether a fault has struck in the run so far. */
  given(arrival: Arrival, event: object, isAfterFault: boolean): void;
}

/** Whether a type of event is one that a transition is for, which may end in a wildcard. */
export function fits(type: string, descriptor: string): boolean {
  return type === descriptor || (descriptor.endsWith('*') && `${type}.`.startsWith(descriptor.slice(0, -1)));
}

/** Whether a state is active after a step and was not before it. */
export function enters(before: State | undefined, after: State | undefined, path: string): boolean {
  return after !== before && after !== undefined && after.paths.includes(path) && !before?.paths.includes(path);
}

/** The dotted paths of all the states that a state value names. */
export function pathsOf(value: StateValue, prefix = ''): string[] {
  if (typeof value === 'string') return [prefix + value];
  return Object.entries(value).flatMap(([key, inner]) => [prefix + key, ...pathsOf(inner ?? {}, `${prefix}${key}.`)]);
}

/** The innermost states that a state value names, each as the keys that lead to it. */
export function leavesOf(value: StateValue | undefined, above: readonly string[] = []): string[][] {
  if (typeof value === 'string') return [[...above, value]];
  const regions = Object.entries(value ?? {});
  if (regions.length === 0) return above.length > 0 ? [[...above]] : [];
  return regions.flatMap(([key, inner]) => leavesOf(inner, [...above, key]));
}

/** The paths that something given to `matches` names. In a path, a backslash escapes a dot that is part of a name. */
export function pathsAsked(state: StateValue): string[] {
  return typeof state === 'string' ? [state.replace(/\\(.)/g, '$1')] : pathsOf(state);
}

export function hasState({ shownPaths }: Outline, state: StateValue): boolean {
  return pathsAsked(state).every((path) => shownPaths.includes(path));
}

/** The innermost of some active states, such as `holding.renewing + watching`. */
export function labelOf(paths: readonly string[]): string {
  return paths.filter((path) => !paths.some((other) => other.startsWith(`${path}.`))).join(' + ');
}
