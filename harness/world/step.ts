import type { NodeEvent } from '../base/actor-ref.ts';
import type { State } from '../model/outline.ts';
import type { StepKind, StepView } from '../model/world.ts';
import type { Message, Stimulus } from './due.ts';
import type { Durable, SimNode } from './node.ts';

const START = { type: 'xstate.init' };
const NO_MESSAGES: readonly Message[] = Object.freeze([]);

function eventOf(due: Stimulus): NodeEvent {
  switch (due.kind) {
    case 'message':
      return due.event;
    case 'timer':
      return due.alarm.event;
    case 'workload':
      return due.detail;
    case 'detector':
      return due.detail.event;
    case 'start':
    case 'restart':
      return START;
  }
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
  sent: readonly Message[] = NO_MESSAGES;
  /** The messages that a fault kept from leaving. */
  unsent: readonly Message[] = NO_MESSAGES;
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

  get from(): string | undefined {
    return this.message?.from;
  }

  send(message: Message): void {
    if (this.sent === NO_MESSAGES) this.sent = [message];
    else (this.sent as Message[]).push(message);
  }
}
