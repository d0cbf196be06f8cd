import type { AnyActorLogic, AnyEventObject } from 'xstate';
import type { StruckFault } from './fault.ts';
import type { ChildLogic, ExportsOf, OrUndefined, SnapshotPart, StateOf, TagOf } from './logic-types.ts';
import type { Status } from './process.ts';

/**
 * The actor logic of each node, by node id. Every type of a scenario is derived from this map.
 *
 * @example const machines = { a: machine, b: machine } satisfies Machines;
 */
export type Machines = Record<string, AnyActorLogic>;

export type NodeId<M> = keyof M & string;

/**
 * An actor as a property sees it. Logic that is not a machine has no `value`, and matches no state.
 *
 * @example const form: ActorView | undefined = world.nodes.tab.child('form');
 */
export interface ActorView<Logic = AnyActorLogic> {
  readonly id: string;
  readonly value: OrUndefined<SnapshotPart<Logic, 'value'>>;
  readonly context: OrUndefined<SnapshotPart<Logic, 'context'>>;
  readonly status: Status;
  readonly output: SnapshotPart<Logic, 'output'>;
  readonly error: unknown;
  matches(state: StateOf<Logic>): boolean;
  hasTag(tag: TagOf<Logic>): boolean;
  /**
   * An actor that it has invoked or spawned and not yet stopped: by its id, its `systemId` or its name in `setup`. A
   * name that fits several is a mistake. An actor from `createActor` goes by its id, or else by its machine's.
   *
   * @example nodes.tab.child('form')?.matches('valid') === true
   */
  child<const Name extends string>(id: Name): ActorView<ChildLogic<Logic, Name>> | undefined;
  /**
   * All such actors that go by a name, in the order in which they started.
   *
   * @example nodes.tab.children('upload').every((upload) => upload.context.tries <= 3)
   */
  children<const Name extends string>(name: Name): ActorView<ChildLogic<Logic, Name>>[];
}

/**
 * One node as a property sees it. A node that is down shows its last snapshot.
 *
 * @example const isLeading = (node: NodeView) => node.up && node.matches('leader');
 */
export interface NodeView<Logic = AnyActorLogic> extends ActorView<Logic> {
  readonly up: boolean;
  readonly paused: boolean;
  /** False until a late joiner starts; until then it has no `value` or `context` and matches no state. */
  readonly started: boolean;
  /** How many times it has started. */
  readonly incarnation: number;
  /** For logic from `fromModule`: what the module exports in the node's present or last life. Undefined before it has loaded. */
  readonly exports: ExportsOf<Logic>;
  /** What its own clock shows. */
  readonly localNow: number;
  /** For a page: what its origin's `localStorage` holds, and what its own `sessionStorage` does. Otherwise empty. */
  readonly localStorage: Readonly<Record<string, string | undefined>>;
  readonly sessionStorage: Readonly<Record<string, string | undefined>>;
  /** For a page: what has been committed to its origin's IndexedDB, as in `indexedDB.shop?.orders?.get(7)`. */
  readonly indexedDB: StoredDatabases;
  readonly disk: {
    /**
     * The text of a file as the node would read it now, synced or not, or `undefined` if there is no such file.
     *
     * @example JSON.parse(nodes.api.disk.read('/data/notes.json') ?? '[]')
     */
    read(path: string | URL): string | undefined;
  };
}

/** By the name of a database and then of an object store: its values by their keys, in order. */
export type StoredDatabases = Readonly<
  // oxlint-disable-next-line typescript/no-explicit-any -- as the values of IndexedDB itself are
  Record<string, Readonly<Record<string, ReadonlyMap<unknown, any> | undefined>> | undefined>
>;

export type StepKind = 'start' | 'restart' | 'message' | 'timer' | 'promise' | 'workload' | 'detector' | 'platform';

/**
 * A message that a step has sent.
 *
 * @example const receivers = world.step?.sent.map(({ to }: MessageView) => to);
 */
export interface MessageView {
  readonly from: string;
  readonly to: string;
  readonly event: AnyEventObject;
  /** For the packets of a `call`, a `fetch` or a socket: which of those it is among all that its caller has made. */
  readonly request?: number | undefined;
}

/**
 * One start, delivery, timer, result of a promise actor or workload event at one node, run to completion.
 *
 * @example const isVote = (step: StepView) => step.kind === 'message' && step.event.type === 'VOTE';
 */
export interface StepView {
  readonly kind: StepKind;
  readonly node: string;
  readonly event: AnyEventObject;
  /** The sender, if the step is a delivery. */
  readonly from: string | undefined;
  /** For the delivery of a packet: its `request`, which pairs an answer with what asked for it. */
  readonly request?: number | undefined;
  /** The messages that left the node, whatever the network then does with them. */
  readonly sent: readonly MessageView[];
  /** What the node's root actor emitted, or sent to its parent. */
  readonly emitted: readonly AnyEventObject[];
}

/**
 * The whole system at one moment, for properties, observers, metrics and `when`. Never change what it shows.
 *
 * @example const isQuiet = ({ inFlight, nodes }: World) => inFlight === 0 && nodes.a.matches('idle');
 */
export interface World<M = Machines> {
  readonly now: number;
  /** Messages and detector notices that have been sent and have not yet arrived. */
  readonly inFlight: number;
  readonly nodes: { readonly [K in keyof M]: NodeView<M[K]> };
  /** The step just taken. Undefined in the middle of a step, and when what just happened is no step, such as a fault. */
  readonly step: StepView | undefined;
  /** The faults so far, in order. */
  readonly faults: readonly StruckFault[];
  /** The state that an observer, listed under `observers`, has built up in this run. */
  read<Kept>(observer: { readonly start: () => Kept }): Kept;
}
