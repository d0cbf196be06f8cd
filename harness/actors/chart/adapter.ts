// All that Statequake knows of XState 5's private fields is in this file. It is the one to change for another XState.

import type {
  AnyActor,
  AnyActorLogic,
  AnyActorRef,
  AnyEventObject,
  AnyMachineSnapshot,
  AnyStateMachine,
  AnyStateNode,
  AnyTransitionDefinition,
  InspectionEvent,
} from 'xstate';
import type { Outcome } from '../../model/outcome.ts';
import { outside } from '../../platform/in-scope.ts';
import {
  Actor,
  and,
  assign,
  cancel,
  createActor,
  createMachine,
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

// Actors and their systems

interface SystemInternals {
  _relay(from: AnyActorRef | undefined, to: AnyActorRef, event: AnyEventObject): void;
  _bookId(): string;
  _sendInspectionEvent(event: InspectionEvent): void;
}

interface ActorInternals {
  _parent: AnyActorRef | undefined;
  _processingStatus: number;
  _actorScope: { id: string; sessionId: string };
  _snapshot: AnyMachineSnapshot;
  _syncSnapshot: boolean | undefined;
  observers: Set<unknown>;
  eventListeners: Map<string, Set<unknown>>;
  _stop(): AnyActor;
  _initState(persisted: unknown): void;
}

const systemOf = (actor: AnyActorRef): SystemInternals => actor.system as unknown as SystemInternals;
const insideOf = (actor: AnyActorRef): ActorInternals => actor as unknown as ActorInternals;

export const parentOf = (actor: AnyActorRef): AnyActor | undefined => insideOf(actor)._parent as AnyActor | undefined;

export const isRunning = (actor: AnyActorRef): boolean => insideOf(actor)._processingStatus === 1;

export function relay(from: AnyActorRef | undefined, to: AnyActorRef, event: AnyEventObject): void {
  systemOf(to)._relay(from, to, event);
}

/** How many functions have subscribed to an actor or listen for its events, other than for its parent's `onSnapshot`. */
export function countListeners(actor: AnyActorRef): number {
  const { observers, eventListeners, _syncSnapshot } = insideOf(actor);
  const listeners = [...eventListeners.values()].reduce((sum, { size }) => sum + size, 0);
  return observers.size + listeners - (_syncSnapshot ? 1 : 0);
}

/** Puts a running machine without children back into a snapshot of its own logic, and cancels its delayed events. */
export function putBack(actor: AnyActor, snapshot: AnyMachineSnapshot): void {
  actor.system.scheduler.cancelAll(actor);
  insideOf(actor)._snapshot = snapshot;
}

/** Gives a root actor a parent to send to. It can still stop itself, as a root can. */
export function giveParent(root: AnyActor, parent: AnyActorRef): void {
  insideOf(root)._parent = parent;
  root.stop = () => insideOf(root)._stop();
}

export interface SystemWatcher {
  /** The next session id. XState's own come from a counter for the whole process. */
  nextId(): string;
  /** An actor has been made, and has no state yet. */
  created(actor: AnyActor): void;
  microstep(actor: AnyActor, event: AnyEventObject, taken: AnyTransitionDefinition[], after: AnyMachineSnapshot): void;
  /** An actor has started, stopped or handled an event. */
  updated(actor: AnyActor): void;
  /** Whether to keep an event from the actor that it is for. */
  intercepts(from: AnyActorRef | undefined, to: AnyActorRef, event: AnyEventObject): boolean;
}

/** Has a watcher follow the system of a root actor that is being made, and gives that actor a session id. */
export function watchSystem(root: AnyActor, sessionId: string, watcher: SystemWatcher): void {
  const system = systemOf(root);
  const { _relay, _sendInspectionEvent } = system;
  const ids = { id: root.id === root.sessionId ? sessionId : root.id, sessionId };
  Object.assign(insideOf(root)._actorScope, ids);
  Object.assign(root, ids);
  system._bookId = () => watcher.nextId();
  system._relay = (from, to, event) => watcher.intercepts(from, to, event) || _relay(from, to, event);
  // Not through `inspect`, for which XState copies every event at the cost of a tenth of a step.
  system._sendInspectionEvent = (event) => {
    const actor = event.actorRef as AnyActor;
    if (event.type === '@xstate.microstep')
      watcher.microstep(actor, event.event, event._transitions, event.snapshot as AnyMachineSnapshot);
    else if (event.type === '@xstate.snapshot') watcher.updated(actor);
    else if (event.type === '@xstate.actor') watcher.created(actor);
    _sendInspectionEvent(event);
  };
}

const watched = new WeakSet<object>();

/** From now on, shows `created` each root actor that a copy of XState makes, before it has a state. */
export function watchRoots(created: (root: AnyActor) => void, copy: { readonly prototype: object } = Actor): void {
  const prototype = copy.prototype as ActorInternals;
  const { _initState } = prototype;
  if (watched.has(prototype) || typeof _initState !== 'function') return;
  watched.add(prototype);
  prototype._initState = function (this: ActorInternals, persisted): void {
    if (!this._parent) created(this as unknown as AnyActor);
    _initState.call(this, persisted);
  };
}

// Imitations of actors

/** What XState's own logic, such as that of `fromCallback`, asks of an actor and its system in private. */
interface Imitation<Ref, System> {
  parent(ref: Ref): AnyActorRef | undefined;
  systemId(ref: Ref): string | undefined;
  syncsSnapshot(ref: Ref): boolean | undefined;
  relay(system: System, to: AnyActorRef, event: AnyEventObject): void;
  /** Code has asked for a member that the imitation lacks. */
  lacks(owner: Ref | System, name: string): never;
}

/** Gives two classes every member of an actor and of a system that they lack. `own` are the fields of their instances. */
export function imitate<Ref extends object, System extends object>(
  ref: Ref,
  own: readonly string[],
  system: System,
  how: Imitation<Ref, System>,
): void {
  const example = outside(() => createActor(createMachine({})));
  const getters: Record<string, ((owner: never) => unknown) | undefined> = {
    _parent: (owner: Ref) => how.parent(owner),
    _syncSnapshot: (owner: Ref) => how.syncsSnapshot(owner),
    systemId: (owner: Ref) => how.systemId(owner),
    _systemId: (owner: Ref) => how.systemId(owner),
    _relay: (owner: System) => (_: unknown, to: AnyActorRef, event: AnyEventObject) => how.relay(owner, to, event),
  };
  const complete = (prototype: object, label: string, names: (string | symbol)[]): void => {
    for (const name of names) {
      if (name in prototype || own.includes(name as string)) continue;
      const read = getters[name as string] ?? ((owner: Ref) => how.lacks(owner, `${label}.${String(name)}`));
      Object.defineProperty(prototype, name, {
        get(this: never): unknown {
          return read(this);
        },
      });
    }
  };
  complete(ref, 'self', [...Reflect.ownKeys(example), ...Reflect.ownKeys(Actor.prototype)]);
  complete(system, 'system', Reflect.ownKeys(example.system));
  Object.setPrototypeOf(ref, Actor.prototype);
}

let freesAtOnce: boolean | undefined;

/** Whether `stopChild` frees the system ids of the child's descendants at once. Older versions wait until each stops. */
export function stopFreesDescendants(): boolean {
  return (freesAtOnce ??= outside(() => {
    let isFree = false;
    const child = createMachine({ invoke: { src: createMachine({}), systemId: 'below' } });
    const look = (): void => void (isFree = !parent.system.get('below'));
    const parent: AnyActor = createActor(
      createMachine({ invoke: { src: child, id: 'child' }, on: { STOP: { actions: [stopChild('child'), look] } } }),
    );
    parent.start().send({ type: 'STOP' });
    return isFree;
  }));
}

// Promise actors

const [RESOLVE, REJECT] = ['xstate.promise.resolve', 'xstate.promise.reject'];

/** The event by which a promise actor learns how its promise has settled. */
export function eventOfOutcome({ failed, value }: Outcome): AnyEventObject {
  return { type: failed ? REJECT : RESOLVE, data: value };
}

export function outcomeOfEvent({ type, data }: AnyEventObject): Outcome | undefined {
  return type === RESOLVE || type === REJECT ? { failed: type === REJECT, value: data } : undefined;
}

/**
 * Whether some logic comes from `fromPromise`: with its own `start`, or with one that a wrapper has put in its place.
 * It carries no mark, but alone among XState's kinds of logic it has an `AbortController`, which no minifier renames.
 */
export function promiseLogicKind({ config, start, transition }: AnyActorLogic): 'own start' | 'wrapped' | undefined {
  if (typeof config !== 'function') return undefined;
  if (/new AbortController[^]*Promise\.resolve\(/.test(String(start))) return 'own start';
  return /\.abort\(\)/.test(String(transition)) ? 'wrapped' : undefined;
}
