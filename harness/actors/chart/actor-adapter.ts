// All that Statequake knows of the private fields of XState 5's actors and systems.

import type {
  AnyActor,
  AnyActorLogic,
  AnyActorRef,
  AnyEventObject,
  AnyMachineSnapshot,
  AnyTransitionDefinition,
  InspectionEvent,
} from 'xstate';
import type { Outcome } from '../../model/outcome.ts';
import { outside } from '../../platform/in-scope.ts';
import { Actor, createActor, createMachine, stopChild } from './xstate.ts';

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
  mailbox: { _process(event: AnyEventObject): void };
  update(snapshot: AnyMachineSnapshot, event: AnyEventObject): void;
  _stop(): AnyActor;
  _stopProcedure(): AnyActor;
  _initState(persisted: unknown): void;
}

const systemOf = (actor: AnyActorRef): SystemInternals => actor.system as unknown as SystemInternals;
const insideOf = (actor: AnyActorRef): ActorInternals => actor as unknown as ActorInternals;

export const parentOf = (actor: AnyActorRef): AnyActor | undefined => insideOf(actor)._parent as AnyActor | undefined;

export const isRunning = (actor: AnyActorRef): boolean => insideOf(actor)._processingStatus === 1;

/** Undefined while the actor is being made, when `getSnapshot` would throw. */
export const snapshotOf = (actor: AnyActorRef): AnyMachineSnapshot | undefined => insideOf(actor)._snapshot;

export function relay(from: AnyActorRef | undefined, to: AnyActorRef, event: AnyEventObject): void {
  systemOf(to)._relay(from, to, event);
}

/** How many functions have subscribed to an actor or listen for its events, other than for its parent's `onSnapshot`. */
export function countListeners(actor: AnyActorRef): number {
  const { observers, eventListeners, _syncSnapshot } = insideOf(actor);
  const listeners = [...eventListeners.values()].reduce((sum, { size }) => sum + size, 0);
  return observers.size + listeners - (_syncSnapshot ? 1 : 0);
}

/** The delayed events of an actor's system that can be cancelled. Of several with one id, that is the last at most. */
export function scheduledIn({ system }: AnyActor): { source: AnyActorRef; target: AnyActorRef }[] {
  return Object.values(system.getSnapshot()._scheduledEvents);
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

/** Stands between an actor and the three things that it does. Each is given the function that goes on. */
export interface ActorWatcher {
  takesEvent(goOn: () => void): void;
  /** It is about to take on a snapshot, run what it has deferred and tell its subscribers. */
  updates(isNew: boolean, goOn: () => void): void;
  /** It has told its subscribers of its last snapshot, and not yet its parent. */
  ends(status: AnyMachineSnapshot['status']): void;
}

export function watchActor(actor: AnyActor, watcher: ActorWatcher): void {
  const inside = insideOf(actor);
  const { mailbox, update, _stopProcedure } = inside;
  const { _process } = mailbox;
  mailbox._process = (event) => watcher.takesEvent(() => _process(event));
  inside.update = (snapshot, event) =>
    watcher.updates(snapshot !== inside._snapshot, () => update.call(inside, snapshot, event));
  inside._stopProcedure = () => {
    if (isRunning(actor)) watcher.ends(inside._snapshot.status);
    return _stopProcedure.call(inside);
  };
}

export interface SystemWatcher {
  /** The next session id. XState's own come from a counter for the whole process. */
  nextId(): string;
  /** An actor has been made, and has no state yet. */
  created(actor: AnyActor): void;
  microstep(actor: AnyActor, event: AnyEventObject, taken: AnyTransitionDefinition[], after: AnyMachineSnapshot): void;
  /** An actor has started, stopped or handled an event. */
  updated(actor: AnyActor): void;
  /** A machine has begun to stop a child. */
  dismissed(child: AnyActor): void;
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
    else if (event.type === '@xstate.action' && event.action.type === 'xstate.stopChild')
      watcher.dismissed(event.action.params as AnyActor);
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
