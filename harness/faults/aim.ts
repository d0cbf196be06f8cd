// What a search offers to a kind of fault, so that the kind can propose faults of its own.

import type { RandomSource } from '../base/random-source.ts';
import type { Range } from '../base/range.ts';
import type { MessageName, Moment, PromiseName, StepName } from '../model/fault.ts';
import type { Plan } from '../model/plan.ts';
import type { Effect } from '../world/step.ts';
import type { FaultScope, MessageFaultScope, PromiseFaultScope } from './scope.ts';

export interface SeenPromise {
  readonly name: PromiseName;
  readonly startsHere: boolean;
  /** When its result comes if nothing stalls it, or when it starts if its body never settles. */
  readonly dueAt: number;
  readonly isStalled: boolean;
}

/** A connection, as the fault `disconnect` names it. */
export type SeenConnection = { readonly node: string; readonly peer: string } & ({ nth: number } | { request: number });

/** A run that has been seen. Its steps and messages go by their indexes. */
export interface SeenRun {
  nodeOf(step: number): string;
  sendsOf(step: number): number;
  sentBy(step: number): number[];
  readonly hasEffects: boolean;
  effectsOf(step: number): readonly Effect[];
  /** The other nodes that a step heard from or sent to. */
  concernedBy(step: number): string[];
  nameStep(step: number, victim: string): StepName;
  /** Its `nth` is 0 if it did not go onto the network. */
  nameMessage(message: number): Required<MessageName>;
  isDelayed(message: number): boolean;
  /** The messages of a node that are on their way just after a step, or at a time near it. */
  inFlightFrom(node: string, step: number, time?: number): MessageName[];
  /** The last step at or before a time, or -1. */
  lastStepBy(time: number): number;
  /** The requests, sockets and streamed bodies that are open just after a step. */
  connectionsAt(step: number): SeenConnection[];
  /** The promise actors in a scope that a step started, or whose bodies settled in it. */
  promisesOf(step: number, scope: PromiseFaultScope): SeenPromise[];
}

/** Where and when a fault strikes a node. */
export interface Target {
  /** The step that it strikes at or near. */
  readonly step: number;
  readonly node: string;
  readonly at: Moment;
  readonly time: number;
}

/** For the guided search: promising places in a run that has been seen. */
export interface Aim {
  readonly plan: Plan;
  readonly run: SeenRun;
  readonly random: RandomSource;
  /** `justBefore` is the chance that it is a time just before a step, rather than the step itself. */
  target(scope: FaultScope, justBefore?: number): Target | undefined;
  /** One of the effects that `fit`, of a node in a scope. */
  effect(scope: FaultScope, fit: (effect: Effect) => boolean): (Omit<Target, 'at'> & { effect: Effect }) | undefined;
  /** Some node that the target's step concerns, or any. */
  bystander(target: Target): string;
  /** One message, or a burst of up to `room`; and a way to choose how long to hold them up. */
  messages(scope: MessageFaultScope, room: number): { names: MessageName[]; length(range: Range): number } | undefined;
  /** Likewise for promise actors: one, or one and its retries. */
  promises(scope: PromiseFaultScope, room: number): { names: PromiseName[]; length(range: Range): number } | undefined;
  /** A length for a fault that starts at a time and concerns a node. */
  length(range: Range, start: number, node: string): number;
}

/** For `scheduleArbitrary`: places that are made up without having seen a run, and so go by counts alone. */
export interface Guess {
  readonly plan: Plan;
  readonly random: RandomSource;
  readonly node: string;
  readonly at: Moment;
  readonly message: MessageName;
  readonly promise: PromiseName;
}

/** For the exhaustive search: one step of a run that has been seen, or -1 for the start of the window for faults. */
export interface Place {
  readonly plan: Plan;
  readonly run: SeenRun;
  readonly step: number;
}
