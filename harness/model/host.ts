import type { AnyActorRef, AnyEventObject, StateValue } from 'xstate';
import type { Outcome, PendingPromise } from './outcome.ts';
import type { Outline, State, Transition } from './outline.ts';
import type { Site } from './site.ts';

/**
 * What a node's wall clock shows at time 0, unless its `clockOffset` says otherwise: noon UTC on 12 June 2024.
 *
 * @example const input = { expiresAt: START_DATE + 60_000 };
 */
export const START_DATE = Date.UTC(2024, 5, 12, 12);

/** A delayed event of a node's own machine or of one below it: `after`, or `raise` or `sendTo` with a delay. */
export interface DelayedEvent {
  readonly event: AnyEventObject;
  readonly id: string | undefined;
  /** Undefined if it stays within the node. */
  readonly to: AnyActorRef | undefined;
  /** The ids that lead from the root to the actor that set it, and to the one that it is for. Default: the root. */
  readonly fromPath?: readonly string[];
  readonly toPath?: readonly string[];
}

/** What a timer does when it is due. */
export interface Alarm {
  /** Names the step that the alarm causes. */
  readonly event: AnyEventObject;
  readonly delayed: DelayedEvent | undefined;
  fire(): void;
  /** Whether it would not keep a process from ending. */
  isUnref?(): boolean;
}

/** What hears of the doings of a module that loads outside any node. */
export interface Loading {
  /** Whether it is the scenario's own file, and whether that has been evaluated before. */
  readonly isBench: boolean;
  readonly isRepeat: boolean;
  isOver(): boolean;
  /** `effect` is in words. `undo` takes it back. */
  did(effect: string, undo?: () => void): void;
  /** It is about to set a global, or has read one that is not the platform's. */
  usesGlobal(key: string | symbol, isSetting: boolean): void;
}

/** The modules that one incarnation of a node has for itself. */
export interface OwnModules {
  /** Its own version of something that the scenario's file has imported, or has made from its imports. */
  own<T>(value: T): T;
  /** The same, for data that may hold such things. */
  ownWithin<T>(data: T): T;
}

/** Where running code gets the time and random numbers from. A node has one, and so do the properties of a run. */
export interface Scope {
  /** Undefined for code that is not a node's, and so may set no timer and send nothing. */
  readonly host: Host | undefined;
  readonly loading?: Loading;
  /** What notes the calls that the scenario's file makes, while it loads or builds a system. */
  readonly recording?: object;
  /** What `Date.now()` shows: whole milliseconds since 1970. */
  wallNow(): number;
  /** What `performance.now()` shows: milliseconds since the node last started. It never jumps. */
  monotonicNow(): number;
  /** What the wall clock showed at that start. */
  timeOrigin(): number;
  /** The next number in [0, 1) of a seeded stream. One for `bytes` is never steered, so that ids do not collide. */
  random(purpose?: 'bytes' | 'choice'): number;
  /** If predicates are running: the present or last incarnations of the nodes. */
  hosts?(): Host[];
  /** If predicates are running: one has taken a snapshot from a reference. */
  noteChildRead?(): void;
  /** If predicates are running: one has asked a child's own snapshot about a state or a tag. */
  noteAsked?(outline: Outline, asked: { state: StateValue } | { tag: string }): void;
}

/** All that one incarnation of a node may do to the world. */
export interface Host extends Scope {
  readonly id: string;
  /** Its present URL, if it is a page. */
  readonly page: URL | undefined;
  /** The globals that it has for itself. */
  globals: Record<string | symbol, unknown> | undefined;
  modules: OwnModules | undefined;
  /** Are called before and after each of its steps. */
  beforeStep: (() => void) | undefined;
  afterStep: (() => void) | undefined;
  /** Is told of an error that nothing has caught, or of the rejection of `promise`. Returns whether that is dealt with. */
  handlesUncaught: ((error: unknown, promise?: Promise<unknown>) => boolean) | undefined;
  /** False once it has crashed, or its run is over. */
  readonly alive: boolean;
  /** Its `process.pid`, which no other incarnation has. */
  readonly pid: number;
  /** Its id or, if it shares a disk, that of the first node which does. */
  readonly hostname: string;
  isRunning(pid: number): boolean;
  /** Whether no exit code is a failure. */
  readonly mayExit: boolean;
  /** Ends its process, which is no failure. */
  exit(): void;
  /** The address of another node or of the detector, or `self` for the node's own id. */
  address(id: string): AnyActorRef | undefined;
  /** What another node gets in place of a reference to one of its actors. */
  addressOf(ref: AnyActorRef): AnyActorRef;
  /** The ids of all nodes. */
  ids(): string[];
  siteOf(id: string): Site | undefined;
  /** Sends to an address. */
  post(to: AnyActorRef, event: AnyEventObject): void;
  /** Shows an event to whatever is around the node: the properties. */
  emit(event: AnyEventObject): void;
  /**
   * The result goes to the actor or, for a request, to a function. `names` are what it goes by, the best first. A root
   * has none, and no fault strikes it.
   */
  promiseStarts(receiver: AnyActorRef | ((outcome: Outcome) => void), names: readonly string[]): PendingPromise;
  /** Returns the outcome if the receiver is to be given that now. Otherwise it is given one in a later step. */
  promiseSettles(promise: PendingPromise, outcome: Outcome): Outcome | undefined;
  /** The alarm goes off in a step of its own, after exactly `delay` on the node's clock. Timers due together keep their order. */
  setTimer(delay: number, alarm: Alarm): object;
  clearTimer(timer: object): void;
  /** `byChild` says that it is not a transition of the root. */
  took(transition: Transition, byChild?: boolean): void;
  reached(state: State): void;
  /** A machine has handled an event, whether or not a transition took it. */
  given(before: State, event: AnyEventObject, after: State): void;
  /** Whether a predicate or an observer has looked for a child. Until one has, no child can change an answer. */
  readonly areChildrenRead: boolean;
  /** One of its actors has a snapshot that will be gone when the step is over. Returns false if that has ended the run. */
  passes(): boolean;
  log(args: unknown[]): void;
  /** Tells the story of something that its code has done in this step. */
  note(text: string): void;
  /** Its last random number has picked one of so many options. */
  chose(option: unknown, options: number): void;
  /** Its code has made or settled a promise, or queued a callback, so the step is not over when the code returns. */
  wentAsync(): void;
  /** Holds the whole run, at the end of this step, until some real work is over. No virtual time passes meanwhile. */
  waitFor(work: Promise<unknown>): void;
  /** Whether the next piece of work on another thread is slow. None is, unless the schedule has a `jitter`. */
  isNextJobSlow(): boolean;
  /** Calls `cleanUp` when it crashes or its run ends. That is not node code, and has no scope. */
  atEnd(cleanUp: () => void): void;
  /** The same, but only when its run ends. */
  atRunEnd(cleanUp: () => void): void;
  /** One of its callbacks is running, although it is no longer alive. */
  outlived(): void;
  /** Its code has started something that only the real world can finish. */
  touchedRealWorld(what: string): void;
  /** A send has a target that is not an actor. Ends the run if that is a mistake in addressing a node. */
  misaddressed(target: unknown): void;
  /** One of its handlers has thrown, which has failed a request and not the node. */
  handlerThrew(error: unknown): void;
  /** Ends the run. It is a call rather than a throw, because a machine's own code could catch a throw. */
  fail(error: unknown): void;
}
