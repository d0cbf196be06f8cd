import type { AnyEventObject, AnyStateMachine, EventFromLogic, InputFrom, SnapshotFrom } from 'xstate';
import type { Range } from '../base/range.ts';
import type { Observer } from './observer.ts';
import type { Property } from './properties.ts';
import type { Fault } from './schedule.ts';
import type { Machines, NodeId, World } from './world.ts';

export interface NodeSpec<Machine = AnyStateMachine> {
  readonly machine: Machine;
  readonly input?: NoInfer<InputFrom<Machine>>;
  /**
   * What comes back after a crash. By default nothing: the node starts again from `input`. A function turns the last
   * snapshot into a new `input`. `'snapshot'` is XState's persist, JSON and restore, which loses `after` timers.
   */
  readonly restart?: 'snapshot' | ((last: NoInfer<SnapshotFrom<Machine>>) => NoInfer<InputFrom<Machine>>);
  /** With `restart: 'snapshot'`: the machine's delayed events come back too, due when they were due. */
  readonly rearmTimers?: boolean;
  /** A crash that cuts a step short keeps the snapshot from before the step, although some of its sends have left. */
  readonly sendsBeforePersisting?: boolean;
  /** Makes it a late joiner. What is sent to it earlier is lost. */
  readonly startAt?: number;
  /** What its clock shows at time 0. */
  readonly clockOffset?: number;
}

export type WorkloadEvent<M = Machines> = {
  [K in NodeId<M>]: {
    readonly at: number;
    readonly to: K;
    readonly event: M[K] extends AnyStateMachine ? EventFromLogic<M[K]> : never;
  };
}[NodeId<M>];

/** No value has this type. It stops TypeScript from widening the literals of events in what `build` returns. */
interface KeepLiterals {
  readonly at: never;
  readonly to: never;
  readonly event: { readonly type: ''; readonly [field: string]: '' | 0 | true };
}

export interface Network<Id = string> {
  /** Default `[1, 10]`. A function gives each directed link its own. */
  readonly latency?: Range | ((from: Id, to: Id) => Range);
  /** Whether each link delivers in the order of sending. Default false. */
  readonly fifo?: boolean;
  /** Bytes a millisecond on each directed link, which transmits one message at a time. Needs `size`. */
  readonly bandwidth?: number | ((from: Id, to: Id) => number);
  /** The size of a message in bytes. */
  readonly size?: (event: AnyEventObject) => number;
}

export interface FaultScope<M> {
  /** The nodes it may strike; for a message, its sender or its receiver. Default: all. */
  readonly nodes?: readonly NodeId<M>[];
  /** It strikes only at moments when this is true. */
  readonly when?: (world: World<M>, fault: Fault) => boolean;
}

export interface CountedFault<M> extends FaultScope<M> {
  /** The most that one run may have. */
  readonly max: number;
}

export interface MessageFaultScope<M> extends CountedFault<M> {
  /** The event types it may strike. Default: all. */
  readonly types?: readonly string[];
}

/** Which faults may occur. A kind that is not declared never does. */
export interface FaultModel<M = Machines> {
  /** No fault but drift starts earlier. Default 0. */
  readonly from?: number;
  /** No fault starts later. Default: half the horizon. */
  readonly until?: number;
  readonly crash?: CountedFault<M> & {
    /** How long until it restarts. Without it the node stays down. */
    readonly downFor?: Range;
    /** With `downFor`: the nodes that restart, while the others stay down. Default: all. */
    readonly restarts?: readonly NodeId<M>[];
    /** With `downFor`: some crashes of all nodes, or of those listed, are for good all the same. */
    readonly orForever?: boolean | readonly NodeId<M>[];
    /** The node's messages that are still in flight die with it. */
    readonly loseInFlight?: boolean;
  };
  readonly delay?: MessageFaultScope<M> & { readonly by: Range };
  readonly drop?: MessageFaultScope<M>;
  readonly duplicate?: MessageFaultScope<M>;
  /** Cuts some of `nodes` off from other nodes. It can be one-way, unless `oneWay` is false. */
  readonly partition?: CountedFault<M> & { readonly for: Range; readonly oneWay?: boolean };
  readonly pause?: CountedFault<M> & { readonly for: Range };
  /** Each clock runs fast or slow by up to `rate`, for the whole run. */
  readonly drift?: FaultScope<M> & { readonly rate: number; readonly max?: number };
  /** The detector wrongly suspects one of `nodes` for a while, which makes it eventually perfect. */
  readonly suspect?: CountedFault<M> & { readonly for: Range };
}

/** Sizes past which a run is stopped. The defaults grow with the number of nodes. */
export interface Limits {
  readonly steps: number;
  readonly stepsPerInstant: number;
  /** Messages in flight plus timers set. */
  readonly pending: number;
}

/** A picture of the world for the viewer: directed edges between node ids, told apart by `kind`. */
export interface WorldGraph {
  readonly edges: readonly { readonly from: string; readonly to: string; readonly kind?: string }[];
}

/** Nodes, their environment and what must hold of them. */
export interface System<M = Machines> {
  readonly nodes: { readonly [K in keyof M]: NodeSpec<M[K]> };
  readonly workload?: readonly (WorkloadEvent<NoInfer<M>> | KeepLiterals)[];
  readonly network?: Network<NodeId<NoInfer<M>>>;
  readonly faults?: FaultModel<NoInfer<M>>;
  /** Adds a failure detector at the address `detector`. It notices a crash after `delay`. */
  readonly detector?: { readonly delay: Range };
  readonly horizon: number;
  readonly properties: readonly Property<NoInfer<M>>[];
  readonly observers?: readonly Observer<unknown, NoInfer<M>>[];
  /** Numbers taken from the world as a run ends. */
  readonly metrics?: Readonly<Record<string, (world: World<NoInfer<M>>) => number>>;
  readonly graph?: (world: World<NoInfer<M>>) => WorldGraph;
  readonly limits?: Partial<Limits>;
}
