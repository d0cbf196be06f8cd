// All that Statequake knows of the private fields of XState 5's machines, actions and guards. With `actor-adapter.ts`, it
// is the file to change for another XState.

import type {
  AnyActorLogic,
  AnyActorRef,
  AnyEventObject,
  AnyMachineSnapshot,
  AnyStateMachine,
  AnyStateNode,
  AnyTransitionDefinition,
} from 'xstate';
import {
  and,
  assign,
  cancel,
  emit,
  enqueueActions,
  log,
  not,
  or,
  raise,
  sendTo,
  spawnChild,
  stateIn,
  stopChild,
} from './xstate.ts';

type Fields = Record<string, unknown>;

// Actions and guards

let areRecognised: boolean | undefined;

/** Whether the installed XState keeps built-in actions and guards in the fields that this file reads. */
export function internalsAreRecognised(): boolean {
  // Found out once, since XState warns of these calls for ever after a custom action has been stopped in the middle.
  return (areRecognised ??= haveExpectedFields());
}

function haveExpectedFields(): boolean {
  const event = { type: 'e' };
  const timing = { id: 'i', delay: 1 };
  const yes = (): boolean => true;
  const expected: [built: unknown, fields: string[]][] = [
    [assign({}), ['type', 'resolve', 'assignment']],
    [sendTo('t', event, timing), ['type', 'resolve', 'retryResolve', 'execute', 'to', 'event', 'id', 'delay']],
    [raise(event, timing), ['type', 'resolve', 'execute', 'event', 'id', 'delay']],
    [cancel('i'), ['type', 'resolve', 'execute', 'sendId']],
    [enqueueActions(yes), ['type', 'resolve', 'collect']],
    [emit(event), ['type', 'resolve', 'execute', 'event']],
    [log('v', 'l'), ['type', 'resolve', 'execute', 'value', 'label']],
    [spawnChild('s'), ['type', 'resolve', 'execute', 'src', 'id', 'systemId', 'input', 'syncSnapshot']],
    [stopChild('i'), ['type', 'resolve', 'execute', 'actorRef']],
    [stateIn('s'), ['check', 'stateValue']],
    ...[and([yes]), or([yes]), not(yes)].map((guard): [unknown, string[]] => [guard, ['check', 'guards']]),
  ];
  return expected.every(
    ([built, fields]) =>
      Object.keys(built as Fields)
        .toSorted()
        .join() === fields.toSorted().join(),
  );
}

/** A built-in action. `what` is its function, assignment, event, value or child: whatever it is about. */
interface BuiltInAction {
  readonly name: string;
  readonly what: unknown;
  readonly to: unknown;
  readonly id: unknown;
  readonly delay: unknown;
  /** Of one that spawns an actor. */
  readonly src: unknown;
  readonly systemId: unknown;
  readonly input: unknown;
  readonly syncSnapshot: unknown;
}

export function builtInAction(action: unknown): BuiltInAction | undefined {
  if (typeof action !== 'function' || !('resolve' in action)) return undefined;
  const {
    type,
    assignment,
    event,
    collect,
    value,
    actorRef,
    to,
    label,
    id,
    sendId,
    delay,
    src,
    systemId,
    input,
    syncSnapshot,
  } = action as unknown as Fields;
  const [name, what] = [String(type).replace('xstate.', ''), assignment ?? event ?? collect ?? value ?? actorRef];
  return { name, what, to: to ?? label, id: id ?? sendId, delay, src, systemId, input, syncSnapshot };
}

interface BuiltInGuard {
  /** Undefined if it comes from another copy of XState. */
  readonly name: 'stateIn' | 'not' | 'and' | 'or' | undefined;
  readonly state: unknown;
  readonly guards: readonly unknown[];
}

export function builtInGuard(guard: unknown): BuiltInGuard | undefined {
  if (typeof guard !== 'function' || !('check' in guard)) return undefined;
  const { check, stateValue: state, guards } = guard as unknown as Fields;
  if (!guards) return { name: 'stateIn', state, guards: [] };
  const examples = { not: not(() => true), and: and([]), or: or([]) };
  const name = (['not', 'and', 'or'] as const).find((key) => Reflect.get(examples[key], 'check') === check);
  return { name, state, guards: guards as unknown[] };
}

type Resolving = [
  scope: unknown,
  from: AnyMachineSnapshot,
  args: unknown,
  params: unknown,
  self: unknown,
  extra: Fields,
];
type Resolved = [snapshot: unknown, params?: { delay?: unknown }, enqueued?: unknown[]];

export interface ActionWatcher {
  /** A send is about to go to `target`. */
  target(target: unknown, from: AnyMachineSnapshot): void;
  /** A named delay has been worked out. */
  delay(name: string, value: unknown, from: AnyMachineSnapshot): void;
}

/** An action that does the same, and shows a watcher what XState would pass over in silence. */
export function watchAction<Action>(action: Action, watcher: ActionWatcher): Action {
  const { name, to, delay } = builtInAction(action) ?? {};
  if (name !== 'sendTo' && name !== 'raise' && name !== 'enqueueActions') return action;
  const original = action as { resolve(...args: Resolving): Resolved };
  const resolve = (...[scope, from, args, params, , extra]: Resolving): Resolved => {
    const target = (): unknown => {
      const found: unknown = typeof to === 'function' ? to(args, params) : to;
      watcher.target(found, from);
      return found;
    };
    const fields = name === 'sendTo' ? { ...original, to: target } : original;
    const [next, resolved, enqueued] = original.resolve(scope, from, args, params, fields, extra);
    if (typeof delay === 'string') watcher.delay(delay, resolved?.delay, from);
    return [next, resolved, enqueued?.map((inner) => watchAction(inner, watcher))];
  };
  return Object.assign(() => {}, action, { resolve }) as Action;
}

/** An action that does nothing but show `see` the queue of raised events, which only a built-in one is given. */
export function markerAction(see: (raised: AnyEventObject[], from: AnyMachineSnapshot) => void): never {
  const resolve = (...[, from, , , , extra]: Resolving): Resolved => {
    see(extra.internalQueue as AnyEventObject[], from);
    return [from];
  };
  return Object.assign(() => {}, { resolve }) as never;
}

// Machines and snapshots

/** What a machine needs of an actor in order to take a transition that has no effects. */
export const IDLE_SCOPE = {
  self: {},
  system: { _sendInspectionEvent: (): void => {} },
  actionExecutor: (): void => {},
} as never;

export function chooseTransitionsBy(
  machine: AnyStateMachine,
  choose: (event: AnyEventObject) => AnyTransitionDefinition[],
): void {
  machine.getTransitionData = (_, event: AnyEventObject) => choose(event);
}

/** Runs the guards that one state node has for an event type, in order, until one passes. */
export function tryTransitions(node: AnyStateNode, from: AnyMachineSnapshot, type: string): void {
  (node as AnyStateNode & { next(from: unknown, event: unknown): void }).next(from, { type });
}

/** In the order in which XState holds them. */
export function activeNodesOf(snapshot: AnyMachineSnapshot): AnyStateNode[] {
  return snapshot._nodes;
}

export function withActiveNodes(snapshot: AnyMachineSnapshot, nodes: AnyStateNode[]): AnyMachineSnapshot {
  return { ...snapshot, _nodes: nodes };
}

/** The logic that a machine knows by a name. XState makes one up for an inline actor that a state invokes. */
export function logicNamed(machine: AnyStateMachine, src: string): AnyActorLogic | undefined {
  const [, index, id] = /^xstate\.invoke\.(\d+)\.(.*)/.exec(src) ?? [];
  if (id === undefined) return machine.implementations.actors[src] as AnyActorLogic | undefined;
  return ([machine.getStateNodeById(id).config.invoke].flat()[Number(index)] as { src: AnyActorLogic }).src;
}

/** What a machine's `getPersistedSnapshot` gives, as far as the tables read it themselves. */
export interface PersistedMachine {
  readonly status: AnyMachineSnapshot['status'];
  readonly context: object;
  readonly output: unknown;
  readonly children: Record<string, { snapshot: unknown; src: string; systemId?: string; syncSnapshot?: boolean }>;
}

/** Puts references to the children back into a context that has been read from JSON. */
export function reviveRefs(context: object, children: Record<string, AnyActorRef>): void {
  for (const [key, value] of Object.entries(context) as [string, Fields | null][]) {
    if (typeof value !== 'object' || value === null) continue;
    if (value.xstate$$type === 1) (context as Fields)[key] = children[value.id as string];
    else reviveRefs(value, children);
  }
}
