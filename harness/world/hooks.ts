// The world takes steps. It leaves it to these to decide which faults strike, what holds and what is recorded, and
// to simulate all that is not a node, a timer or the network.

import type { Transition } from '../model/outline.ts';
import type { World } from '../model/world.ts';
import type { FaultEnd, FaultStart, Input, Message, Timer } from './due.ts';
import type { FaultLog } from './fault-log.ts';
import type { Life, SimNode } from './node.ts';
import type { SimPromise } from './promise.ts';
import type { Effect, Step } from './step.ts';

export interface Injector {
  /** A step of a node with `stepsWatched` has run its code, and its messages have not left yet. */
  afterStep(step: Step): void;
  /** The code of such a step is about to have an effect, or has just had it. */
  atEffect?(step: Step, effect: Effect, side: 'before' | 'after'): void;
  /** A message of a node with `messagesWatched` is leaving. */
  leaving(message: Message): void;
  /** A promise actor of a node with `promisesWatched` is about to run its body, or a request to leave. */
  promiseStarts(promise: SimPromise): void;
  /** Its body has settled, or its answer has come. */
  promiseSettled(promise: SimPromise): void;
  act(due: FaultStart | FaultEnd): void;
}

/** Something that nodes use and that outlives their crashes, such as connections or storage. */
export interface Device {
  /** True while nodes have only read what never changes, so that `prove` need not refuse it. */
  readonly isUnused?: boolean;
  /** An incarnation has crashed, or its program has ended. */
  crashed(life: Life): void;
  /** A partition has begun or ended. */
  linksChanged(): void;
  /** Whether it has something open, such as a socket, that keeps a program from ending. */
  keepsRunning(life: Life): boolean;
}

export interface Judge {
  /** Whether every initial node has started, so that properties can be judged. */
  readonly isReady: boolean;
  /** Whether a predicate or an observer has looked for a child. */
  readonly readsChildren: boolean;
  /** Judges the world after a step or, without one, after a fault or a lost message has changed it. */
  judge(step: Step | undefined): void;
  /** Judges the world in the middle of a step. Returns whether the step is to go on. */
  judgePassing(step: Step): boolean;
  /** Runs a function of the scenario that reads the world, as a predicate is run. `who` names it. */
  ask<T>(who: string, question: () => T): T;
  /** A fault has changed a node outside its own steps. */
  touch(node: SimNode): void;
}

/** Follows a run from inside, to trace it, fingerprint it or learn where to aim faults. Override what you need. */
export class Watcher {
  /** The run is about to begin. */
  begin(_judge: Judge, _faultLog: FaultLog): void {}
  /** The code of a step has run, and faults that wait for the node's steps may now strike. */
  ran(_step: Step, _world: World): void {}
  /** A fault that strikes at a moment has started or ended. */
  faultActed(_log: FaultLog, _world: World): void {}
  /** A step is over: its faults have struck and its messages have left. */
  stepped(_step: Step, _world: World): void {}
  took(_transition: Transition): void {}
  logged(_args: unknown[]): void {}
  noted(_text: string): void {}
  chose(_option: unknown, _options: number): void {}
  /** The node of a step in progress has drawn its `nth` random number. */
  drew(_step: Step, _nth: number, _isChoice: boolean): void {}
  timerSet(_timer: Timer): void {}
  /** A workload event has met a node that is down. */
  missed(_input: Input): void {}
  /** A message has come to the end of its way, and is not delivered. */
  lost(_message: Message): void {}
  duplicated(_copy: Message, _original: Message): void {}
}
