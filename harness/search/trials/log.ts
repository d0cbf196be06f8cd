import type { State } from '../../model/outline.ts';
import type { Timer } from '../../world/due.ts';
import type { SimPromise } from '../../world/promise.ts';
import type { Effect, Step } from '../../world/step.ts';
import type { Connection } from '../../devices/connections/connections.ts';

const MAX_DRAWS_OF_STEP = 64;

/** The index of the first of `count` ascending numbers that is above `mark`, or `count`. */
export function firstAbove(ascending: readonly number[], count: number, mark: number): number {
  let first = 0;
  for (let last = count; first < last;) {
    const middle = (first + last) >> 1;
    if (ascending[middle] > mark) last = middle;
    else first = middle + 1;
  }
  return first;
}

/**
 * The steps, messages and timers of a run, for aiming faults at. It is kept in columns that are written over by the
 * next run: holding on to the run's own objects would more than double the work of the garbage collector.
 */
export class Log {
  steps = 0;
  readonly stepAt: number[] = [];
  readonly stepNode: number[] = [];
  readonly stepKind: number[] = [];
  readonly stepEvent: string[] = [];
  /** Whether it changed its node's state or context. */
  readonly stepChanged: boolean[] = [];
  /** The message that it handled, or -1. */
  readonly stepMessage: number[] = [];
  readonly stepBefore: (State | undefined)[] = [];
  readonly stepAfter: (State | undefined)[] = [];
  /** The index just past its last message. */
  readonly stepSentUpTo: number[] = [];
  /** The last step at which a milestone got further, or -1. */
  lastMilestone = -1;

  messages = 0;
  readonly messageStep: number[] = [];
  readonly messageTo: number[] = [];
  readonly messageType: string[] = [];
  readonly messageKind: number[] = [];
  /** 0 if it did not go onto the network, or was stopped as it left. */
  readonly messageNth: number[] = [];
  /** Its count, if a drop stopped it as it left, or else 0. */
  readonly messageDropped: number[] = [];
  /** The step that handled it, or -1. */
  readonly messageHandled: number[] = [];
  /** When it arrives, and by how much a fault has delayed it. */
  readonly messageAt: number[] = [];
  readonly messageDelay: number[] = [];

  /** The promise actors that steps started or settled. Few runs have any, so they are kept as objects. */
  promises = new Map<number, readonly SimPromise[]>();
  effects = new Map<number, readonly Effect[]>();

  connections: readonly Connection[] = [];
  /** The step of each event that came from a generated workload. */
  chosenSteps: readonly number[] = [];

  /** The random numbers that nodes drew, each by its count at its node. */
  draws = 0;
  readonly drawStep: number[] = [];
  readonly drawNth: number[] = [];

  /** Timers that were set, whether or not they fired. */
  timers = 0;
  readonly timerStep: number[] = [];
  readonly timerAt: number[] = [];

  /** The index of the first step that is later than a time, or the number of steps. */
  firstStepAfter(time: number): number {
    return firstAbove(this.stepAt, this.steps, time);
  }

  clear(): void {
    this.steps = this.messages = this.timers = this.draws = 0;
    this.lastMilestone = -1;
    // A map that has been cleared keeps what it held alive for longer.
    if (this.promises.size > 0) this.promises = new Map();
    if (this.effects.size > 0) this.effects = new Map();
  }

  addDraw(step: number, nth: number): void {
    if (this.draws >= MAX_DRAWS_OF_STEP && this.drawStep[this.draws - MAX_DRAWS_OF_STEP] === step) return;
    this.drawStep[this.draws] = step;
    this.drawNth[this.draws++] = nth;
  }

  addTimer({ cause, at }: Timer): void {
    const i = this.timers++;
    this.timerStep[i] = cause;
    this.timerAt[i] = at;
  }

  addStep(step: Step, kind: number, changed: boolean): void {
    const i = this.steps++;
    const { sent } = step;
    for (let k = 0; k < sent.length; k++) {
      const message = sent[k];
      const m = (message.logged = this.messages++);
      this.messageStep[m] = i;
      this.messageTo[m] = message.target.index;
      this.messageType[m] = message.event.type;
      this.messageKind[m] = (kind + message.typeKey) | 0;
      this.messageNth[m] = message.stoppedBy === undefined ? message.nth : 0;
      this.messageDropped[m] = message.fate === 'dropped' ? message.nth : 0;
      this.messageHandled[m] = -1;
      this.messageAt[m] = message.at;
      this.messageDelay[m] = message.delay;
    }
    if (step.promises.length > 0) this.promises.set(i, step.promises);
    if (step.effects.length > 0) this.effects.set(i, step.effects);
    this.stepAt[i] = step.at;
    this.stepNode[i] = step.target.index;
    this.stepKind[i] = kind;
    this.stepEvent[i] = step.event.type;
    this.stepChanged[i] = changed;
    const handled = (this.stepMessage[i] = step.message?.logged ?? -1);
    if (handled >= 0) this.messageHandled[handled] = i;
    this.stepBefore[i] = step.before;
    this.stepAfter[i] = step.after;
    this.stepSentUpTo[i] = this.messages;
  }
}
