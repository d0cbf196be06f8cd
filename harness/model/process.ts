import type { AnyActorRef, AnyEventObject } from 'xstate';
import type { DelayedEvent } from './host.ts';
import type { State } from './outline.ts';

export type Engine = 'tables' | 'xstate';

export type Status = 'active' | 'done' | 'error' | 'stopped';

/** More transitions than this in one step is taken for an endless loop. */
export const MAX_MICROSTEPS = 10_000;

/** A step that will not end. The message goes on from the node's id. */
export class EndlessLoop extends Error {
  constructor() {
    super(`took more than ${MAX_MICROSTEPS} transitions in one step: a loop of always, raise or sends to itself`);
  }
}

/** What a node starts from: an input, or what `persist` gave. */
export type Origin = { readonly input: unknown } | { readonly persisted: string };

/** What a node is, from one start to a crash. */
export interface Process {
  /** Undefined if it has no states, or failed before it had one. */
  readonly state: State | undefined;
  readonly context: unknown;
  readonly status: Status;
  /** What its code knows as `self`. */
  readonly self: AnyActorRef;
  /** Called before every step. */
  beginStep(): void;
  start(): void;
  /** Runs an event to completion, at the root or at one of its descendants. */
  deliver(event: AnyEventObject, from?: AnyActorRef, child?: AnyActorRef): void;
  /** Sets a delayed event again, after a restart. */
  schedule(delayed: DelayedEvent, delay: number): void;
  snapshot(): object;
  /** Its persisted snapshot, as JSON. Throws if JSON would lose something. */
  persist(): string;
  /** If this process cannot vouch for what follows an error: the engine on which to make the run again. */
  rerunAfter(error: unknown): Engine | undefined;
}
