import { InputError } from '../base/errors.ts';
import type { HistoryRecorder } from './history.ts';
import type { Observer } from './observer.ts';
import type { PropertyKind } from './property-kinds.ts';
import type { Machines, NodeId, World } from './world.ts';

/**
 * A question about the world. `id` is given only to properties with `each`. One that reads the time is also asked just
 * before each step and fault, and at some moments in between.
 *
 * @example const isUp: Predicate = ({ nodes }, id) => nodes[id].up;
 */
export type Predicate<M = Machines, Id = string> = (world: World<M>, id: Id) => boolean;

/** A predicate that a property waits for. Undefined counts as "not yet", as in `nodes.a.child('form')?.matches('valid')`. */
type Awaiting<M = Machines, Id = string> = (world: World<M>, id: Id) => boolean | undefined;

interface PropertyOptions<M, Id> {
  /**
   * Judges the property separately for each of these nodes: after that node's steps, and whenever something else that
   * its predicates read has changed. If they read that node alone, a step costs the same however many nodes there are.
   * `step` is defined only for the node's own steps.
   */
  readonly each?: readonly Id[];
  /** Says in words what is wrong, for the story of a violation. */
  readonly explain?: (world: World<M>, id: Id) => string;
}

/** Something that violates a property unless it goes away. */
export interface Suspect {
  /** The same for as long as it lasts. */
  readonly key: object;
  readonly node: string;
  /** Whether it cannot go away, whatever else the run does. */
  readonly isCertain: boolean;
  /** What is wrong, in sentences. */
  readonly text: string;
}

/** What the constructors make. `goal` is the predicate that has to be, or become, true. */
export interface PropertyData extends PropertyOptions<Machines, string> {
  readonly kind: PropertyKind;
  readonly name: string;
  readonly goal: Predicate;
  readonly when?: Predicate;
  readonly within?: number;
  readonly despiteFaults?: boolean;
  /** Observers that it reads, which a scenario need not list. A plan has them in `system.observers`. */
  readonly observers?: readonly Observer<unknown>[];
  /** What some run has to make true for it to prove anything. A plan has that as a `reachable` of its own. */
  readonly premise?: { readonly name: string; readonly goal: Predicate };
  /** For a property that is judged at the end: each thing that makes its goal false now. */
  readonly suspects?: (world: World) => readonly Suspect[];
  /** For a property of a history of operations: whose they are, and how to record them for a story. */
  readonly history?: { readonly clients: readonly string[] | undefined; record(): HistoryRecorder };
}

/**
 * A property of a system of the machines `M`. It cannot be called: the call signature makes TypeScript infer `M` from a
 * scenario's `nodes` before it looks at the predicates.
 *
 * @example const properties: Property[] = [termination('it ends')];
 */
export interface Property<M = Machines> {
  (phantom: never, world: World<M>): never;
  readonly kind: PropertyKind;
  readonly name: string;
}

/** What a predicate gave instead of a boolean, as a mistake. Almost anything is truthy, so it could never have failed. */
export function notAnAnswer(who: string, result: unknown): InputError {
  if (result instanceof Promise)
    return new InputError(`${who} returned a promise. It must answer true or false, at once.`);
  const what =
    result === undefined || result === null
      ? `${result}. Is a \`return\` missing? After \`?.\`, write \`=== true\` or \`!== false\``
      : Array.isArray(result)
        ? 'a list. Use `every` or `some`'
        : `${typeof result === 'object' ? 'an' : 'a'} ${typeof result}`;
  return new InputError(`${who} must answer true or false, but returned ${what}.`);
}

function property<M>(data: { kind: PropertyKind; name: string; goal: unknown }): Property<M> {
  return data as unknown as Property<M>;
}

/**
 * Holds when `predicate` is true after every step.
 *
 * @example safety('one leader', ({ nodes }) => !(nodes.a.matches('leader') && nodes.b.matches('leader')));
 */
export function safety<M = Machines, Id extends NodeId<M> = NodeId<M>>(
  name: string,
  predicate: Predicate<M, Id>,
  options?: PropertyOptions<M, Id>,
): Property<M> {
  return property({ kind: 'safety', name, goal: predicate, ...options });
}

/**
 * Holds when, whenever `when` (default: always) is true, `eventually` is true then or later. `within` counts from the
 * trigger or from the end of the last fault, whichever is later. With `despiteFaults` it counts from the trigger, and
 * runs while faults are active.
 *
 * @example
 * progress('a letter arrives', {
 *   when: ({ nodes }) => nodes.a.matches('sending'),
 *   eventually: ({ nodes }) => nodes.b.matches('full'),
 *   within: 500,
 * });
 */
export function progress<M = Machines, Id extends NodeId<M> = NodeId<M>>(
  name: string,
  options: {
    when?: Awaiting<M, Id>;
    eventually: Awaiting<M, Id>;
    within?: number;
    despiteFaults?: boolean;
  } & PropertyOptions<M, Id>,
): Property<M> {
  const { eventually, ...rest } = options;
  return property({ kind: 'progress', name, goal: eventually, ...rest });
}

/**
 * Holds when `recovers` is true within `within` of each moment at which the last active fault ends. If another fault
 * strikes first, the wait starts again when that one ends. A fault that lasts for good ends as it strikes.
 *
 * @example tolerance('it reconnects', { recovers: ({ nodes }) => nodes.a.matches('connected'), within: 2000 });
 */
export function tolerance<M = Machines, Id extends NodeId<M> = NodeId<M>>(
  name: string,
  options: { recovers: Awaiting<M, Id>; within?: number } & PropertyOptions<M, Id>,
): Property<M> {
  const { recovers, ...rest } = options;
  return property({ kind: 'tolerance', name, goal: recovers, ...rest });
}

function everyLiveNodeIsDone({ nodes }: World): boolean {
  return Object.values(nodes).every(
    (node) => !node.up || node.status === 'done' || Reflect.get(node, 'isService') === true,
  );
}

/**
 * Holds when `done` (default: every node that is up, other than a service, is in a final state) is true as the run ends.
 *
 * @example termination('all decide', ({ nodes }) => nodes.a.matches('decided') && nodes.b.matches('decided'));
 */
export function termination<M = Machines>(
  name: string,
  options:
    | ((world: World<M>) => boolean)
    | { done?: (world: World<M>) => boolean; explain?: (world: World<M>) => string } = {},
): Property<M> {
  const { done = everyLiveNodeIsDone, ...rest } = typeof options === 'function' ? { done: options } : options;
  return property({ kind: 'termination', name, goal: done, ...rest });
}

/**
 * Holds when some run of a check makes `predicate` true. It guards against a check that passes by doing nothing.
 *
 * @example reachable('a leader is elected', ({ nodes }) => nodes.a.matches('leader'));
 */
export function reachable<M = Machines, Id extends NodeId<M> = NodeId<M>>(
  name: string,
  predicate: Awaiting<M, Id>,
  options?: Pick<PropertyOptions<M, Id>, 'each'>,
): Property<M> {
  return property({ kind: 'reachable', name, goal: predicate, ...options });
}
