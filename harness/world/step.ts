import type { NodeEvent } from '../base/actor-ref.ts';
import type { State } from '../model/outline.ts';
import type { StepKind, StepView } from '../model/world.ts';
import type { Message, Stimulus } from './due.ts';
import type { Durable, SimNode } from './node.ts';
import type { SimPromise } from './promise.ts';

const START = { type: 'xstate.init' };
const NONE: readonly never[] = [];

function eventOf(due: Stimulus): NodeEvent {
  switch (due.kind) {
    case 'message':
      return due.event;
    case 'timer':
      return due.alarm.event;
    case 'workload':
      return due.detail;
    case 'promise':
    case 'detector':
    case 'platform':
      return due.detail.event;
    case 'start':
    case 'restart':
      return START;
  }
}

/** Something that a node has done to a device, such as a write. A fault may strike just before or after it. */
export interface Effect {
  readonly name: string;
  /** Which of that name it is at its node, from 1. */
  readonly nth: number;
  /** How many messages its step had sent before it. */
  readonly sent: number;
}

/** The record of one step. */
export class Step implements StepView {
  readonly kind: StepKind;
  readonly event: NodeEvent;
  /** The node's state before and after it. */
  before: State | undefined = undefined;
  after: State | undefined = undefined;
  /** A hash of the transitions that it took. */
  signature = 0;
  sent: readonly Message[] = NONE;
  /** The messages that a fault kept from leaving. */
  unsent: readonly Message[] = NONE;
  emitted: readonly NodeEvent[] = NONE;
  /** The promise actors that it started, or whose bodies settled in it. */
  promises: readonly SimPromise[] = NONE;
  effects: readonly Effect[] = NONE;
  /** Set if a crash has stopped its code at an effect. It takes back what that code has changed in unwinding. */
  afterCut: (() => void) | undefined = undefined;
  /** Whether an actor below the root took a transition. */
  childMoved = false;
  clockReads = 0;
  /** Set once it could tell that the steps before it are over. Until then it may overlap one on a disk. */
  isUpToDate = false;
  /** Set by a watcher that has seldom seen a step like it. */
  isRare = false;
  /** What a node that sends before it persists had saved when the step began. */
  saved: Durable | undefined = undefined;

  constructor(
    readonly due: Stimulus,
    readonly target: SimNode,
    /** Its place among the run's steps. */
    readonly index: number,
    readonly at: number,
  ) {
    this.kind = due.kind;
    this.event = eventOf(due);
  }

  get node(): string {
    return this.target.id;
  }

  /** The message that it handles, if any. */
  get message(): Message | undefined {
    return this.kind === 'message' ? (this.due as Message) : undefined;
  }

  /** Whether its event goes to a device, and not to the node's machine. */
  get isPacket(): boolean {
    return this.kind === 'platform' || this.message?.port !== undefined;
  }

  /** That, or a fault has made a request fail or its answer late. */
  get isFromDevice(): boolean {
    return this.isPacket || (this.due.kind === 'promise' && this.due.detail.isRequest);
  }

  /** Whether a machine has taken no transition in it, and has done nothing to the world. */
  get isRefused(): boolean {
    const { before, signature, sent, emitted, promises, effects } = this;
    return (
      before !== undefined && signature === 0 && sent.length + emitted.length + promises.length + effects.length === 0
    );
  }

  get from(): string | undefined {
    return this.message?.from;
  }

  get request(): number | undefined {
    return this.message?.request;
  }

  send(message: Message): void {
    if (this.sent === NONE) this.sent = [message];
    else (this.sent as Message[]).push(message);
  }

  emit(event: NodeEvent): void {
    if (this.emitted === NONE) this.emitted = [];
    (this.emitted as NodeEvent[]).push(event);
  }

  addEffect(effect: Effect): void {
    if (this.effects === NONE) this.effects = [];
    (this.effects as Effect[]).push(effect);
  }

  involve(promise: SimPromise): void {
    if (this.promises === NONE) this.promises = [];
    (this.promises as SimPromise[]).push(promise);
  }
}
