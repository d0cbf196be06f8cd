import type { Params } from '../run/scenario/define.ts';

/** The `nth` message (from 1) that `from` sends, counting only those to `to` and of `type` where these are given. */
export interface MessageName {
  readonly from: string;
  readonly to?: string;
  readonly type?: string;
  readonly nth: number;
}

/**
 * The `nth` step (from 1) of `node`, counting only those in which it `enters` a state (a path such as `a.b`) or
 * `handles` an event type, where these are given. `node` defaults to the node that the fault strikes.
 */
export interface StepName {
  readonly node?: string;
  readonly enters?: string;
  readonly handles?: string;
  readonly nth: number;
}

/** When a fault strikes: at a time, or at the end of a step, before that step's messages leave. */
export type Moment = number | StepName;

export interface CrashFault {
  readonly kind: 'crash';
  readonly node: string;
  readonly at: Moment;
  /** If `at` is one of the node's own steps: how many of that step's messages leave. Default: all. */
  readonly sends?: number;
  /** Without it the node stays down. */
  readonly downFor?: number;
}

export interface PauseFault {
  readonly kind: 'pause';
  readonly node: string;
  readonly at: Moment;
  readonly for: number;
}

export interface PartitionFault {
  readonly kind: 'partition';
  readonly nodes: readonly string[];
  /** The other side. Default: all other nodes. */
  readonly others?: readonly string[];
  /** Cuts only what `nodes` send (`out`) or receive (`in`). Default: both. */
  readonly oneWay?: 'out' | 'in';
  readonly at: Moment;
  readonly for: number;
}

export interface SuspectFault {
  readonly kind: 'suspect';
  readonly node: string;
  /** The one watcher that is misled. Default: all that watch the node. */
  readonly by?: string;
  readonly at: Moment;
  readonly for: number;
}

export interface DriftFault {
  readonly kind: 'drift';
  readonly node: string;
  /** 0.01 makes the clock run 1% fast. */
  readonly rate: number;
}

export type MessageFault =
  | (MessageName & { readonly kind: 'drop' })
  | (MessageName & { readonly kind: 'duplicate' })
  | (MessageName & { readonly kind: 'delay'; readonly by: number });

export type TimedFault = CrashFault | PauseFault | PartitionFault | SuspectFault;
export type Fault = MessageFault | TimedFault | DriftFault;
export type FaultKind = Fault['kind'];

export const FAULT_KINDS = ['crash', 'delay', 'drop', 'duplicate', 'partition', 'pause', 'drift', 'suspect'] as const;

/** Not a fault: one message takes the least or the most time that its link allows. */
export interface PinnedLatency extends MessageName {
  readonly latency: 'min' | 'max';
}

/** How ordinary latencies spread over their range: evenly, only at its two ends, or at one end for a whole link. */
export const JITTERS = ['even', 'ends', 'links'] as const;
export type Jitter = (typeof JITTERS)[number];

/** Everything that decides a run of a scenario, as plain data. */
export interface Schedule {
  /** Keys ordinary latencies and each node's `Math.random`. */
  readonly seed: number;
  readonly params: Params;
  readonly faults: readonly Fault[];
  /** Default `even`. */
  readonly jitter?: Jitter;
  readonly latencies?: readonly PinnedLatency[];
}

export function isMessageFault(fault: Fault): fault is MessageFault {
  return fault.kind === 'drop' || fault.kind === 'duplicate' || fault.kind === 'delay';
}

/** The node whose steps a fault's moment counts. */
export function triggerNode(fault: TimedFault, step: StepName): string {
  return step.node ?? (fault.kind === 'partition' ? fault.nodes[0] : fault.node);
}
