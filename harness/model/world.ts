import type { AnyEventObject, AnyStateMachine, ContextFrom, SnapshotFrom } from 'xstate';
import type { StruckFault } from './fault.ts';
import type { Status } from './process.ts';

/** The machine of each node, by node id. Every type of a scenario is derived from this map. */
export type Machines = Record<string, AnyStateMachine>;

export type NodeId<M> = keyof M & string;

type SnapshotPart<Machine, Key extends string> = SnapshotFrom<Machine> extends Record<Key, infer Part> ? Part : never;
type FirstParameter<F> = F extends (first: infer P) => unknown ? P : never;

/** The dotted paths of a state value, such as `holding.renewing`. */
type Paths<Value> = Value extends string
  ? Value
  : {
      [Key in keyof Value & string]: string extends Key ? string : Key | `${Key}.${Paths<NonNullable<Value[Key]>>}`;
    }[keyof Value & string];

/** One node as a property sees it. A node that is down shows its last snapshot. */
export interface NodeView<Machine = AnyStateMachine> {
  readonly id: string;
  readonly up: boolean;
  readonly paused: boolean;
  /** False until a late joiner starts; until then it has no `value` or `context` and matches no state. */
  readonly started: boolean;
  /** How many times it has started. */
  readonly incarnation: number;
  /** What its own clock shows. */
  readonly localNow: number;
  readonly value: SnapshotPart<Machine, 'value'>;
  readonly context: Machine extends AnyStateMachine ? ContextFrom<Machine> : never;
  readonly status: Status;
  matches(state: FirstParameter<SnapshotPart<Machine, 'matches'>> | Paths<SnapshotPart<Machine, 'value'>>): boolean;
  hasTag(tag: FirstParameter<SnapshotPart<Machine, 'hasTag'>>): boolean;
}

export type StepKind = 'start' | 'restart' | 'message' | 'timer' | 'workload' | 'detector';

export interface MessageView {
  readonly from: string;
  readonly to: string;
  readonly event: AnyEventObject;
}

/** One start, delivery, timer or workload event at one node, run to completion. */
export interface StepView {
  readonly kind: StepKind;
  readonly node: string;
  readonly event: AnyEventObject;
  /** The sender, if the step is a delivery. */
  readonly from: string | undefined;
  /** The messages that left the node, whatever the network then does with them. */
  readonly sent: readonly MessageView[];
}

/** The whole system at one moment, for properties, observers, metrics and `when`. Never change what it shows. */
export interface World<M = Machines> {
  readonly now: number;
  /** Messages and detector notices that have been sent and have not yet arrived. */
  readonly inFlight: number;
  readonly nodes: { readonly [K in keyof M]: NodeView<M[K]> };
  /** The step just taken. Undefined when what just happened is the start or end of a fault. */
  readonly step: StepView | undefined;
  /** The faults so far, in order. */
  readonly faults: readonly StruckFault[];
  /** The state that an observer, listed under `observers`, has built up in this run. */
  read<Kept>(observer: { readonly start: () => Kept }): Kept;
}
