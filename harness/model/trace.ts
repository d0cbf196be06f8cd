import type { AnyEventObject, StateValue } from 'xstate';
import type { Fault } from './fault.ts';
import type { WorldGraph } from './system.ts';
import type { StepKind } from './world.ts';

/**
 * What became of a message. `unsent` ones were cut off by a crash, and `lost` ones met a node that was down or a broken
 * connection. A service that was down has `refused` one, and nobody was waiting any more for an `unwanted` one.
 */
export type Fate = 'in flight' | 'delivered' | 'unsent' | 'dropped' | 'partitioned' | 'lost' | 'refused' | 'unwanted';

/**
 * What one actor below a node's root did in a step, and how that left it.
 *
 * @example const children: TraceChild[] = trace.steps.flatMap((step) => step.children ?? []);
 */
export interface TraceChild {
  /** Its id, after those of its ancestors below the root: `form/validate`. */
  readonly path: string;
  readonly transitions: readonly string[];
  /** The states that it entered, and left again on another event of the same step. */
  readonly through?: readonly string[];
  /** The types of the events for which it had no transition. */
  readonly ignored?: readonly string[];
  readonly value?: StateValue;
  readonly state?: string;
  readonly status: string;
  readonly context?: unknown;
  /** What it failed with, if its status is `error`. */
  readonly error?: unknown;
  /** Whether its state, status or context differs from when it was last listed. */
  readonly changed: boolean;
}

/**
 * One run of a promise actor.
 *
 * @example const payments: TracePromise[] = trace.promises.filter(({ actor }) => actor === 'pay');
 */
export interface TracePromise {
  /** What faults and stories call it. */
  readonly actor: string;
  /** The indexes of the steps that started it, and that were given its result. */
  readonly startedBy: number;
  /** That of the step in which its body settled. */
  readonly settledBy?: number;
  /** Marks a `fetch` or a `call`. Those are listed only if a fault struck them. */
  readonly isRequest?: true;
  readonly receivedBy?: number;
  /** The indexes in `faults` of those that struck it. */
  readonly faults: readonly number[];
}

/** What a node that sends before it persists had saved, when it crashed in a step. */
export type TraceKept = Pick<TraceStep, 'value' | 'state' | 'status' | 'context' | 'children'>;

/** The items of a page's storage that have changed, with `null` for those that are gone. At its first step, all of them. */
export type TraceStorage = Readonly<Record<'localStorage' | 'sessionStorage', Readonly<Record<string, string | null>>>>;

/** By node and path: the text of each file that has changed, or `null` if it is gone. A long one lacks its middle. */
export type TraceFiles = Readonly<Record<string, Readonly<Record<string, string | null>>>>;

/**
 * One step of a recorded run, with the state in which it left its node.
 *
 * @example const timeouts: TraceStep[] = trace.steps.filter(({ kind }) => kind === 'timer');
 */
export interface TraceStep {
  readonly at: number;
  readonly node: string;
  readonly kind: StepKind;
  readonly event: AnyEventObject;
  /** For a delivery: its index in `messages`. */
  readonly message?: number;
  /** Marks an event that went to the platform, such as an answer to `fetch`, and not to the node's machine. */
  readonly isPacket?: true;
  /** For news of a broken connection: the index in `faults` of what broke it. */
  readonly fault?: number;
  /** For a result: its index in `promises`. */
  readonly promise?: number;
  /** The promise actors that had been waiting for it, and gave their results within it. `promise` is as above. */
  readonly results?: readonly { readonly promise: number; readonly event: AnyEventObject }[];
  /** The index of the step that sent the message, set the timer or started the promise. */
  readonly cause?: number;
  /** For a delivery to an actor below the node's machine: that actor's id. */
  readonly child?: string;
  /** The names of the transitions taken, in order. */
  readonly transitions: readonly string[];
  /** The states that its root entered, and left again on another event of the same step. */
  readonly through?: readonly string[];
  /** The state after the step, as a value and as a label such as `holding.renewing`. */
  readonly value: StateValue | undefined;
  readonly state: string;
  readonly status: string;
  /** Shares with the node's previous step whatever the step left unchanged. */
  readonly context: unknown;
  /** Indexes in `messages`, those that a crash kept from leaving included. */
  readonly sent: readonly number[];
  readonly children?: readonly TraceChild[];
  /** What is left of the node, if it crashed before it had saved this step. */
  readonly kept?: TraceKept;
  /** The storage of each page for which the step changed it. */
  readonly storage?: Readonly<Record<string, TraceStorage>>;
  /** What it changed on disks. The first step has all the files that nodes are given. */
  readonly files?: TraceFiles;
  readonly emitted?: readonly AnyEventObject[];
  /** What the node's wall clock showed. */
  readonly localNow: number;
  /** Marks a step whose code read one of the node's clocks. */
  readonly readsClock?: true;
  /** Marks a step that ran code whose own state no trace shows, such as a service's handler or a plain action. */
  readonly actsUnseen?: true;
  /** Marks a step in which a device only gets on with its work. */
  readonly isMinor?: true;
  /** What its code did to storage, locks and the like, in words. */
  readonly notes?: readonly string[];
  /** What the machine logged. */
  readonly logs?: readonly string[];
  /** The scenario's `graph`, on the steps that change it. */
  readonly graph?: WorldGraph;
}

/**
 * A message of a recorded run, and what became of it.
 *
 * @example const dropped: TraceMessage[] = trace.messages.filter(({ fate }) => fate === 'dropped');
 */
export interface TraceMessage {
  readonly from: string;
  readonly to: string;
  readonly event: AnyEventObject;
  /** Marks a part of a request, a socket or the traffic between pages. */
  readonly isPacket?: true;
  /** The index of the step that sent it. */
  readonly sentBy: number;
  /** When it arrived or was due to; absent if it never left. */
  readonly arrivesAt?: number;
  /** The index of the step that received it. */
  readonly receivedBy?: number;
  readonly fate: Fate;
  /** For one that was lost as it arrived: how many steps and interludes had come before. */
  readonly lostAfter?: number;
  /** For a duplicate: the index of the original. */
  readonly copyOf?: number;
  /** The index in `faults` of what delayed, duplicated or stopped it. */
  readonly fault?: number;
  /** The index in `faults` of what delayed it, even if another fault then stopped it. */
  readonly delayedBy?: number;
}

/** How a fault that strikes at a moment appears in a timeline. */
export interface Episode {
  /** The nodes that it concerns. */
  readonly nodes: readonly string[];
  /** The node that `begins` and `ends` speak of, if any. */
  readonly subject?: string;
  readonly begins: string;
  /** Absent if its end needs no line of its own. */
  readonly ends?: string;
  /** What its nodes are while it lasts, such as `paused`. Absent if it does not last. */
  readonly condition?: string;
}

/**
 * A fault that struck in a recorded run.
 *
 * @example const texts = trace.faults.map(({ text }: TraceFault) => text);
 */
export interface TraceFault {
  readonly fault: Fault;
  /** The fault in words. */
  readonly text: string;
  readonly at: number;
  /** Absent if it was still active when the run ended. */
  readonly endedAt?: number;
  /** The index of the step that it struck in, or of the last one before it; -1 if there is none. */
  readonly step: number;
  readonly episode?: Episode;
  /** For a fault on a promise actor: what became of that, as it follows the actor's name. */
  readonly effect?: string;
  /** For a crash: the event types of the timers that it took. */
  readonly lostTimers?: readonly string[];
}

/** What happens between two steps: a fault with an episode starts or ends, or a workload event is missed. */
export interface TraceInterlude {
  readonly kind: 'fault' | 'recovery' | 'missed';
  /** Its index in `faults` or in `missed`. */
  readonly subject: number;
  readonly at: number;
  /** The index of the last step before it; -1 if there is none. */
  readonly step: number;
  /** The scenario's `graph`, if it has changed. */
  readonly graph?: WorldGraph;
  /** What it changed on disks. */
  readonly files?: TraceFiles;
}

/**
 * Everything that happened in a run, as JSON data. A map is written as `{ '(Map)': pairs }`, a set as `{ '(Set)': items }`,
 * and a value such as `NaN`, `2n`, a date or an error as `{ '(literal)': text }`.
 *
 * @example const { steps, messages }: Trace = (await run(scenario, {}, { trace: true })).trace;
 */
export interface Trace {
  readonly nodes: readonly string[];
  readonly steps: readonly TraceStep[];
  readonly messages: readonly TraceMessage[];
  readonly promises: readonly TracePromise[];
  readonly faults: readonly TraceFault[];
  /** The workload events that met a node that was down. `step` is the index of the last step before each. */
  readonly missed: readonly {
    readonly at: number;
    readonly node: string;
    readonly event: AnyEventObject;
    readonly step: number;
  }[];
  /** In the order in which they came. */
  readonly interludes: readonly TraceInterlude[];
  readonly endedAt: number;
}
