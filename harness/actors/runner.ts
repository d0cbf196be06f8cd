import type { AnyActorRef, AnyEventObject, AnyMachineSnapshot } from 'xstate';
import type { StateInfo, TransitionInfo } from './chart.ts';

/** More transitions than this in one step is taken for an endless loop. */
export const MAX_MICROSTEPS = 10_000;

export class EndlessLoop extends Error {
  constructor() {
    super(`took more than ${MAX_MICROSTEPS} transitions in one step: a loop of always, raise or sends to itself`);
  }
}

/** A delayed event of a node's own machine: `after`, or `raise` or `sendTo` with a delay. */
export interface DelayedEvent {
  readonly event: AnyEventObject;
  readonly id: string | undefined;
  /** Undefined if it is for the machine itself. */
  readonly to: AnyActorRef | undefined;
}

export interface Alarm {
  /** Names the step that the alarm causes. */
  readonly event: AnyEventObject;
  readonly delayed: DelayedEvent | undefined;
  fire(): void;
}

/** What the world offers to one incarnation of a node. */
export interface Host {
  readonly id: string;
  /** The address of another node or of the detector, or `self` for the node's own id. */
  address(id: string): AnyActorRef | undefined;
  /** The ids of all nodes. */
  ids(): string[];
  isAddress(ref: unknown): boolean;
  /** Sends to an address. */
  post(to: AnyActorRef, event: AnyEventObject): void;
  setTimer(delay: number, alarm: Alarm): object;
  clearTimer(timer: object): void;
  took(transition: TransitionInfo): void;
  reached(state: StateInfo): void;
  log(args: unknown[]): void;
  /** Ends the run. It is a call rather than a throw, because a machine's own code could catch a throw. */
  fail(error: unknown): void;
  /** A send has a target that is not an actor. Ends the run if that is a mistake in addressing a node. */
  misaddressed(target: unknown): void;
}

/** What a node starts from. */
export type Origin = { readonly input: unknown } | { readonly persisted: unknown };

/** One incarnation of a node's machine, on either engine. */
export interface Runner {
  /** Undefined if the machine failed before it had a state. */
  readonly state: StateInfo | undefined;
  readonly context: unknown;
  readonly status: 'active' | 'done' | 'error' | 'stopped';
  /** What the machine's code knows as `self`. */
  readonly self: AnyActorRef;
  start(): void;
  /** Called before every later step. */
  beginStep(): void;
  /** Runs an event to completion, at the machine or at one of its descendants. */
  deliver(event: AnyEventObject, from?: AnyActorRef, child?: AnyActorRef): void;
  schedule(delayed: DelayedEvent, delay: number): void;
  snapshot(): AnyMachineSnapshot;
  persist(): unknown;
}
