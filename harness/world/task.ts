import type { AnyActorRef, AnyEventObject } from 'xstate';
import type { StateInfo } from '../actors/chart.ts';
import type { Alarm } from '../actors/runner.ts';
import type { StepKind } from '../model/world.ts';
import type { Strike } from './fault-log.ts';
import type { Incarnation } from './incarnation.ts';
import type { SimNode } from './node.ts';
import type { Queued } from './queue.ts';

/** What became of a message. `unsent` ones were cut off by a crash; `lost` ones met a node that was down. */
export type Fate = 'in flight' | 'delivered' | 'unsent' | 'dropped' | 'partitioned' | 'lost';

/** An actor below a node's machine. It dies with its incarnation. */
export interface ChildActor {
  readonly life: Incarnation;
  readonly ref: AnyActorRef;
}

export const START = { type: 'xstate.init' };
export const NO_TASKS: readonly Task[] = [];

/**
 * Something due at a node: a start, a message, a timer or a workload event. Once it has run it is also the record of
 * that step. One class serves all kinds and both uses, so that a step allocates one object of one shape.
 */
export class Task implements Queued {
  order = 0;
  slot = -1;
  /** The index of the step that sent or set it, or -1. */
  cause = -1;
  /** The incarnation that sent it or set it. */
  owner: Incarnation | undefined = undefined;
  alarm: Alarm | undefined = undefined;
  /** For a timer: when it is due by the node's own clock. */
  localDue = 0;
  /** For a message to one of a node's child actors. */
  child: ChildActor | undefined = undefined;
  /** Whether the message holds its receiver's own address. */
  mentionsReceiver = false;
  /** Which message of its type on its link it is, from 1; 0 for a duplicate. */
  nth = 0;
  /** A hash of its type. */
  typeKey = 0;
  /** Its index in the search's log, or -1. */
  logged = -1;
  fate: Fate = 'in flight';
  /** It has arrived at a paused node, and the network can do no more to it. */
  held = false;
  /** The fault that delayed or duplicated it, or that caused it. */
  strike: Strike | undefined = undefined;
  /** The fault that kept it from arriving. */
  stoppedBy: Strike | undefined = undefined;

  /** Its place among the run's steps, or -1 if it has not run. */
  index = -1;
  before: StateInfo | undefined = undefined;
  after: StateInfo | undefined = undefined;
  /** A hash of the transitions that it took. */
  signature = 0;
  sent: readonly Task[] = NO_TASKS;
  /** The messages that a crash kept from leaving. */
  unsent: readonly Task[] = NO_TASKS;

  constructor(
    readonly kind: StepKind,
    public at: number,
    readonly target: SimNode,
    readonly event: AnyEventObject,
  ) {}

  get node(): string {
    return this.target.id;
  }

  get to(): string {
    return this.target.id;
  }

  get from(): string {
    return (this.kind === 'message' ? this.owner!.id : undefined) as string;
  }
}

/** Something that the world itself does at a time: a fault's start or end. */
export class Action implements Queued {
  readonly kind = 'action';
  order = 0;
  slot = -1;

  constructor(
    public at: number,
    readonly perform: () => void,
  ) {}
}
