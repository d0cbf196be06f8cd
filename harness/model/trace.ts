import type { AnyEventObject, StateValue } from 'xstate';
import type { Fate } from '../world/task.ts';
import type { Fault } from './schedule.ts';
import type { WorldGraph } from './system.ts';
import type { StepKind } from './world.ts';

export interface TraceStep {
  readonly at: number;
  readonly node: string;
  readonly kind: StepKind;
  readonly event: AnyEventObject;
  /** For a delivery: its index in `messages`. */
  readonly message?: number;
  /** The index of the step that sent the message or set the timer. */
  readonly cause?: number;
  /** For a delivery to an actor below the node's machine: that actor's id. */
  readonly child?: string;
  /** The names of the transitions taken, in order. */
  readonly transitions: readonly string[];
  /** The state after the step, as a value and as a label such as `holding.renewing`. */
  readonly value: StateValue | undefined;
  readonly state: string;
  readonly status: string;
  /** Shares with the node's previous step whatever the step left unchanged. */
  readonly context: unknown;
  /** Indexes in `messages`, those that a crash kept from leaving included. */
  readonly sent: readonly number[];
  /** What the machine logged. */
  readonly logs?: readonly string[];
  /** The scenario's `graph`, on the steps that change it. */
  readonly graph?: WorldGraph;
}

export interface TraceMessage {
  readonly from: string;
  readonly to: string;
  readonly event: AnyEventObject;
  /** The index of the step that sent it. */
  readonly sentBy: number;
  /** When it arrived or was due to; absent if it never left. */
  readonly arrivesAt?: number;
  /** The index of the step that received it. */
  readonly receivedBy?: number;
  readonly fate: Fate;
  /** For a duplicate: the index of the original. */
  readonly copyOf?: number;
  /** The index in `faults` of what delayed, duplicated or stopped it. */
  readonly fault?: number;
  /** The index in `faults` of what delayed it, even if another fault then stopped it. */
  readonly delayedBy?: number;
}

export interface TraceFault {
  readonly fault: Fault;
  /** The fault in words. */
  readonly text: string;
  readonly at: number;
  /** Absent if it was still active when the run ended. */
  readonly endedAt?: number;
  /** The index of the step that it struck in, or of the last one before it; -1 if there is none. */
  readonly step: number;
  /** For a crash: the event types of the timers that it took. */
  readonly lostTimers?: readonly string[];
}

/** Everything that happened in a run, as JSON data. */
export interface Trace {
  readonly nodes: readonly string[];
  readonly steps: readonly TraceStep[];
  readonly messages: readonly TraceMessage[];
  readonly faults: readonly TraceFault[];
  /** The workload events that met a node that was down. `step` is the index of the last step before each. */
  readonly missed: readonly {
    readonly at: number;
    readonly node: string;
    readonly event: AnyEventObject;
    readonly step: number;
  }[];
  readonly endedAt: number;
}
