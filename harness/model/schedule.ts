import type { NodeEvent } from '../base/actor-ref.ts';
import type { Cue, Fault, MessageName } from './fault.ts';

/**
 * The values of a scenario's parameters. They are saved in schedule files, so they must be JSON data.
 *
 * @example const fixed: Params = { servers: 3, bug: true };
 */
export type Params = Readonly<Record<string, unknown>>;

/** Not a fault: one message takes the least or the most time that its link allows. */
export interface PinnedLatency extends MessageName {
  readonly latency: 'min' | 'max';
}

/** Not a fault: the `nth` random number (from 1) of a node has this value, in [0, 1). Random bytes count, but are never pinned. */
export interface PinnedDraw {
  readonly node: string;
  readonly nth: number;
  readonly value: number;
}

/** Not a fault: the things that are due `at` one instant come in the order of this seed. */
interface PinnedTie {
  readonly at: number;
  readonly seed: number;
}

/** How ordinary latencies spread over their range: evenly, only at its two ends, or at one end for a whole link. */
export const JITTERS = ['even', 'ends', 'links'] as const;
export type Jitter = (typeof JITTERS)[number];

/** An event that a script gave to a node. */
export interface ScriptedEvent {
  readonly cue: Cue;
  readonly to: string;
  readonly event: NodeEvent;
}

/** An event of a generated workload, as JSON data. */
export interface SavedEvent {
  /** Only its `type`, if JSON cannot carry the rest. */
  readonly event: NodeEvent;
  /** The whole of it then: in base64, as `node:v8` serializes it. */
  readonly serialized?: string;
  /** Neither has the whole of it, so it comes from the scenario, by its `draw`. */
  readonly isDrawn?: boolean;
  /** The seed of its payload, and then which of the simpler values it was shrunk to each time. */
  readonly draw?: readonly number[];
}

/** It comes only if its node would take it. Without an `event`, the run picks one that it would, by the seed in `draw`. */
export interface ChosenEvent extends Partial<SavedEvent> {
  readonly at: number;
  readonly to: string;
  /** Which of that node's generated workloads it belongs to. Default 0, the first. */
  readonly entry?: number;
}

/** The kinds of step, a crash between steps, the start and the end of any other fault, and what a pause has held. */
export const ORDERED_KINDS = [
  'start',
  'restart',
  'message',
  'timer',
  'promise',
  'workload',
  'detector',
  'crash',
  'fault starts',
  'fault ends',
  'held',
] as const;

/** Names one of the things that are waiting to happen at a node. */
export interface DueName {
  readonly kind: (typeof ORDERED_KINDS)[number];
  readonly node: string;
  /** The type of its event, the id of its promise actor or the kind of its fault. */
  readonly type?: string;
  /** The sender of a message, or the node that a notice of the detector is about. */
  readonly from?: string;
  /**
   * Of a message: which of its type on its link it is. Of a fault other than a crash: its place in `faults`. Otherwise:
   * which of those that are waiting. Default 1.
   */
  readonly nth?: number;
}

export interface OrderedStep extends DueName {
  readonly at: number;
}

/**
 * Everything that decides a run of a scenario, as plain data.
 *
 * @example const lossy: Schedule = { seed: 7, params: {}, faults: [{ kind: 'drop', from: 'a', nth: 1 }] };
 */
export interface Schedule {
  /** Keys ordinary latencies and each node's random numbers. */
  readonly seed: number;
  readonly params: Params;
  readonly faults: readonly Fault[];
  /** Default `even`. */
  readonly jitter?: Jitter;
  readonly latencies?: readonly PinnedLatency[];
  /** Seeds the order of things that are due at one instant. Default: the order in which they were queued. */
  readonly ties?: number;
  readonly tiesAt?: readonly PinnedTie[];
  readonly draws?: readonly PinnedDraw[];
  /** Connections split and join bytes, and a request's body may come after its head. Default: all comes as it was written. */
  readonly splits?: boolean;
  /** When each workload event that has a range of times comes, in order. Default: drawn from the seed. */
  readonly workloadTimes?: readonly number[];
  /** The events of the generated workloads, in order. Default: drawn from the seed. */
  readonly workloadEvents?: readonly ChosenEvent[];
  readonly events?: readonly ScriptedEvent[];
  /** For up to so many steps, the run goes on past its horizon for timers that are waiting. */
  readonly follow?: number;
  /** All that happens after the first starts, whenever it was due. The run then ends. `prove` writes this. */
  readonly order?: readonly OrderedStep[];
  /** With `order`: its times are those that the scenario declares. The run ends, with no violation, if one is not. */
  readonly onTime?: boolean;
  /** With `order`: it ends in some rounds of a cycle, and these are the indexes at which they begin. */
  readonly cycle?: readonly number[];
  /** With `order`: the properties that are left out. */
  readonly unjudged?: readonly string[];
}

/** The lists of a schedule that fix what the seed would otherwise decide. */
export const PINS = ['draws', 'tiesAt', 'latencies'] as const;
