// What can be due in a run. Messages and timers are most of it, and have a class each. The other kinds share a third,
// because the queue slows down sharply once it meets objects of more than four shapes.

import type { NodeEvent, Ref } from '../base/actor-ref.ts';
import type { Fault } from '../model/fault.ts';
import type { Alarm } from '../model/host.ts';
import type { Transport } from '../model/packet.ts';
import type { Fate } from '../model/trace.ts';
import type { MessageView } from '../model/world.ts';
import type { Strike } from './fault-log.ts';
import type { Life, SimNode } from './node.ts';
import type { SimPromise } from './promise.ts';
import type { Queued } from './queue.ts';

/** An actor below a node's root. It dies with its incarnation. */
export interface ChildActor {
  readonly life: Life;
  readonly ref: Ref;
}

/** The part of a device that has sent a packet, and sees to its arrival. */
export interface Carrier {
  /** Which of its caller's connections it is an end of. */
  readonly request: number | undefined;
  stopped(packet: Message): void;
  /** Whether the other end would know a duplicate for what it is, and discard it. */
  discardsCopyOf(packet: Message): boolean;
  /** The packet is due. Returns whether it is to be handled now, has to wait, or is lost. */
  arrive(packet: Message): Arrival;
  /** Gives it to the code at the other end. */
  deliver(packet: Message): void;
}

export type Arrival = 'now' | 'later' | 'never';

/** Something that a device has to tell one incarnation of a node. */
export interface Notification {
  readonly event: NodeEvent;
  /** The fault that it is the news of. */
  readonly strike?: Strike | undefined;
  /** Its step is worth telling only if something shows in it. */
  readonly isMinor?: boolean;
  /** The incarnation whose process would not end before it has come. */
  readonly awaitedBy?: object;
  arrive(signal: Signal): Arrival;
  deliver(): void;
}

export class Message implements Queued, MessageView {
  readonly kind = 'message';
  at = 0;
  rank = 0;
  order = 0;
  slot = -1;
  /** For a message to one of a node's child actors. */
  child: ChildActor | undefined = undefined;
  /** For a packet: the end of the connection that sent it. */
  port: Carrier | undefined = undefined;
  transport: Transport = 'single';
  /** Whether it holds its receiver's own address. */
  mentionsReceiver = false;
  /** Which message of its type on its link it is, from 1; 0 for a duplicate, or one that a node sends to itself. */
  nth = 0;
  /** For a duplicate: which one its original is. */
  copyOf = 0;
  fate: Fate = 'in flight';
  /** It has reached a node that is suspended, and the network can do no more to it. */
  arrived = false;
  /** The fault that has delayed it, or made it as a copy. */
  strike: Strike | undefined = undefined;
  /** How much longer that fault makes it take. Infinity holds it until it is released. */
  delay = 0;
  /** The fault that has held up the stream that it is part of. */
  heldBy: Strike | undefined = undefined;
  /** The fault that kept it from arriving. */
  stoppedBy: Strike | undefined = undefined;
  /** Its index in the watcher's own records, or -1. */
  logged = -1;

  constructor(
    readonly sender: Life,
    readonly target: SimNode,
    readonly event: NodeEvent,
    /** A hash of its type. */
    readonly typeKey: number,
    /** The index of the step that sent it. */
    readonly cause: number,
  ) {}

  get from(): string {
    return this.sender.id;
  }

  get request(): number | undefined {
    return this.port?.request;
  }

  get to(): string {
    return this.target.id;
  }

  get type(): string {
    return this.event.type;
  }

  stop(fate: Fate, strike: Strike | undefined): void {
    this.fate = fate;
    this.stoppedBy = strike;
    this.port?.stopped(this);
  }
}

export class Timer implements Queued {
  readonly kind = 'timer';
  at = 0;
  rank = 0;
  order = 0;
  slot = -1;
  /** Once it is cleared, it will not go off even if a suspended node is holding it. */
  cleared = false;

  constructor(
    readonly owner: Life,
    readonly target: SimNode,
    readonly alarm: Alarm,
    /** How long it was set for. */
    readonly wait: number,
    /** When it is due by the node's running clock. */
    readonly localDue: number,
    /** The index of the step that set it. */
    readonly cause: number,
  ) {}
}

export class Entry<Kind extends string, Target, Detail> implements Queued {
  at = 0;
  rank = 0;
  order = 0;
  slot = -1;

  constructor(
    readonly kind: Kind,
    readonly target: Target,
    readonly detail: Detail,
    /** The index of the step that caused it, or -1. */
    readonly cause = -1,
  ) {}
}

/** One node's watch on another, through the failure detector. */
export interface Watch {
  readonly watcher: Life;
  /** False once the watcher has given it up. */
  kept: boolean;
  suspects: boolean;
  notices: number;
  lastNotice: number;
}

type Start = Entry<'start', SimNode, undefined>;
/** It ends the fault that took the node down. */
type Restart = Entry<'restart', SimNode, Strike>;
export type Input = Entry<'workload', SimNode, NodeEvent>;
export type Notice = Entry<'detector', SimNode, { readonly event: NodeEvent; readonly watch: Watch }>;
export type Signal = Entry<'platform', SimNode, Notification>;
export type Result = Entry<'promise', SimNode, SimPromise>;
export type FaultStart = Entry<'fault starts', undefined, Fault>;
export type FaultEnd = Entry<'fault ends', undefined, Strike>;

/** What makes a node take a step. */
export type Stimulus = Start | Restart | Message | Timer | Result | Input | Notice | Signal;

export type Due = Stimulus | FaultStart | FaultEnd;

/** Whether it is a timer that can still go off. Those of a node that has crashed stay in the queue. */
export function isTimer(due: Due): due is Timer {
  return due.kind === 'timer' && due.owner.alive;
}
