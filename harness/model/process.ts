import type { AnyActorRef, AnyEventObject } from 'xstate';
import type { DelayedEvent } from './host.ts';
import type { Outcome } from './outcome.ts';
import type { Outline, State, Transition } from './outline.ts';

/**
 * What runs the machines: compiled `tables`, which are quicker, or XState's own actors.
 *
 * @example const engine: Engine = 'xstate';
 */
export type Engine = 'tables' | 'xstate';

export type Status = 'active' | 'done' | 'error' | 'stopped';

/** More transitions than this in one step is taken for an endless loop. */
export const MAX_MICROSTEPS = 10_000;

/** A step that will not end. The message goes on from the node's id. */
export class EndlessLoop extends Error {}

/** Ends a run that has shown that a node needs modules of its own. The run is then made again. */
export class StartAgain extends Error {}

/** What a node starts from: an input, or what `persist` gave. */
export type Origin = { readonly input: unknown } | { readonly persisted: string };

/** An actor as it is now. */
export interface Actor {
  readonly id: string;
  readonly outline: Outline;
  /** Undefined if it has no states, or failed before it had one. */
  readonly state: State | undefined;
  readonly context: unknown;
  readonly status: Status;
  readonly output: unknown;
  readonly error: unknown;
  /**
   * Set while a passing snapshot of an actor below it is shown, if its own state does not go with that. It has what may
   * be shown all the same, where that has not changed.
   */
  readonly hidden: Partial<Pick<Actor, 'state' | 'context'>> | undefined;
  /** Its child with an id, or the actor with that system id. */
  child(id: string): Actor | undefined;
  /** All that go by a name: that one, and its children with that name in `setup`. */
  children(name: string): readonly Actor[];
}

/** An actor, with its place among the others of its node. */
export interface Member extends Actor {
  readonly self: AnyActorRef;
  /** Its children that have started and not ended. */
  readonly running: Iterable<Member> | undefined;
  /** Whether node code has subscribed to it, or listens for what it emits. */
  readonly isWatched: boolean;
  child(id: string): Member | undefined;
}

/** What one actor below a node's root did in a step. */
export interface ChildActivity {
  readonly actor: Actor;
  /** Its id, after those of its ancestors below the root: `form/validate`. */
  readonly path: string;
  readonly transitions: readonly Transition[];
  /** The types of the events for which it had no transition. */
  readonly ignored: readonly string[];
}

/** What a node is, from one start to a crash: its root actor, and all below it. */
export interface Process extends Actor {
  /** What its children have done since `beginStep`. */
  readonly activity: Iterable<ChildActivity>;
  /** Undefined while its modules load. */
  readonly root: Member | undefined;
  /** What its code knows as `self`. */
  readonly self: AnyActorRef;
  /** False while its modules load, and while its first context is being made. */
  readonly hasSnapshot: boolean;
  /** Called before every step. */
  beginStep(): void;
  start(): void;
  /** Runs an event to completion, at the root or at one of its descendants. */
  deliver(event: AnyEventObject, from?: AnyActorRef, child?: AnyActorRef): void;
  /** Whether a promise actor is still there to be given its result. */
  awaits(promise: AnyActorRef): boolean;
  settle(promise: AnyActorRef, outcome: Outcome): void;
  /** Sets a delayed event again, after a restart. */
  schedule(delayed: DelayedEvent, delay: number): void;
  snapshot(): object;
  /** Its persisted snapshot, as JSON. Throws if JSON would lose something. */
  persist(): string;
  /** It has crashed without saving its last step, so its children are to be shown as they were before that. */
  rollBack(): void;
  /** If this process cannot vouch for what follows an error: the engine on which to make the run again. */
  rerunAfter(error: unknown): Engine | undefined;
}
