import type { AnyActorLogic, AnyEventObject, EventFromLogic, InputFrom, SnapshotFrom } from 'xstate';
import type { AnyArbitrary } from '../base/arbitraries.ts';
import type { Range } from '../base/range.ts';
import type { FaultSettings } from './fault.ts';
import type { PromiseActorName } from './logic-types.ts';
import type { Observer } from './observer.ts';
import type { Property } from './properties.ts';
import type { Violation } from './violation.ts';
import type { Machines, NodeId, World } from './world.ts';

/**
 * One node of a scenario: what it runs, what it starts from, and what survives a crash.
 *
 * @example const node: NodeSpec = { machine, input: { id: 'a' }, restart: 'snapshot' };
 */
export interface NodeSpec<Machine = AnyActorLogic> {
  /** Any actor logic: a machine, or what `fromPromise`, `fromCallback` and their kin return. */
  readonly machine: Machine;
  readonly input?: NoInfer<InputFrom<Machine>>;
  /**
   * What comes back after a crash. By default nothing: the node starts again from `input`. A function turns the last
   * snapshot into a new `input`. `'snapshot'` is XState's persist, JSON and restore, which loses `after` timers and
   * references to other nodes.
   */
  readonly restart?: 'snapshot' | ((last: NoInfer<SnapshotFrom<Machine>>) => NoInfer<InputFrom<Machine>>);
  /** With `restart: 'snapshot'`: the delayed events of the machine and its children come back too, due when they were due. */
  readonly rearmTimers?: boolean;
  /** A crash that cuts a step short keeps the snapshot from before the step, although some of its sends have left. */
  readonly sendsBeforePersisting?: boolean;
  /**
   * Makes it a page at this URL, with `window`, `location`, storage and the rest. When it navigates, properties find
   * `{ type: 'navigate', url }` in `step.emitted`.
   *
   * @example { machine: checkout, origin: 'https://shop.test' }
   */
  readonly origin?: string;
  /** For a page: what its origin's `localStorage`, and its own `sessionStorage`, hold as a run begins. */
  readonly localStorage?: Readonly<Record<string, string>>;
  readonly sessionStorage?: Readonly<Record<string, string>>;
  /** For a page: pages that differ in it share no cookies, storage, channels or locks. Default: one browser. */
  readonly browser?: string;
  /**
   * What its disk holds as a run begins, on top of the real files. A path that ends in a slash is a directory.
   *
   * @example files: { '/data/notes.json': '[]', '/data/uploads/': '' }
   */
  readonly files?: Readonly<Record<string, string | Uint8Array>>;
  /** Nodes that give the same name here are processes of one computer, with one disk and one `localhost`. Default: its own. */
  readonly disk?: string;
  /**
   * Makes further globals for its code, at each start. After a crash it is given those that it made the time before.
   *
   * @example globals: (before) => ({ keychain: before?.keychain ?? new Map() })
   */
  readonly globals?: (before: Readonly<Record<string, unknown>> | undefined) => object;
  /** `process.exit` ends it with any code, as it would a command, and is no violation. */
  readonly mayExit?: boolean;
  /** Makes it a late joiner. What is sent to it earlier is lost. */
  readonly startAt?: number;
  /** What its wall clock shows at time 0, in milliseconds since 1970. Default: the scenario's. */
  readonly clockOffset?: number;
}

/**
 * An event that comes to a node from outside, as a click does.
 *
 * @example const click: WorkloadEvent = { at: [0, 3000], to: 'tab', event: { type: 'PAY' } };
 */
export type WorkloadEvent<M = Machines> = {
  [K in NodeId<M>]: {
    /** A range is searched, and shrunk towards its start. The event is lost if the node is down then. */
    readonly at: Range;
    readonly to: K;
    readonly event: M[K] extends AnyActorLogic ? EventFromLogic<M[K]> : never;
    readonly events?: undefined;
  };
}[NodeId<M>];

type Payload<Event> = Omit<Event, 'type'> | AnyArbitrary<Omit<Event, 'type'>>;

/** By type: the rest of an event. */
type Payloads<Event extends { type: string }> = { readonly [One in Event as One['type']]?: Payload<One> };

/**
 * Up to `max` events in the range `at`, which the search chooses among those that the node would take, and shrinks.
 * Each value of `events` is the rest of its event, or a fast-check arbitrary of that.
 *
 * @example
 * const events = { SAVE: {}, EDIT: fc.record({ text: fc.string() }) };
 * const user: GeneratedWorkload = { to: 'tab', at: [0, 3000], max: 6, events };
 */
export type GeneratedWorkload<M = Machines> = {
  [K in NodeId<M>]: {
    readonly to: K;
    readonly at: Range;
    readonly max: number;
    readonly events: M[K] extends AnyActorLogic ? Payloads<EventFromLogic<M[K]>> : never;
    /** With this, TypeScript can tell the two kinds of entry apart even if `to` may be any of several nodes. */
    readonly event?: undefined;
  };
}[NodeId<M>];

/** No value has this type. It stops TypeScript from widening the literals of events in what `build` returns. */
interface KeepLiterals {
  readonly at: never;
  readonly to: never;
  readonly event: { readonly type: ''; readonly [field: string]: '' | 0 | true };
  readonly events: Readonly<Record<string, Readonly<Record<string, '' | 0 | true>>>>;
}

/**
 * How messages travel between nodes when no fault strikes them.
 *
 * @example const network: Network = { latency: [20, 80], fifo: true };
 */
export interface Network<Id = string> {
  /** Default `[1, 10]`. A function gives each directed link its own. Whole ends give whole latencies. */
  readonly latency?: Range | ((from: Id, to: Id) => Range);
  /** Whether each link delivers in the order of sending. Default false. */
  readonly fifo?: boolean;
  /** Bytes a millisecond on each directed link, which transmits one message at a time. Needs `size`. */
  readonly bandwidth?: number | ((from: Id, to: Id) => number);
  /** The size of a message in bytes. */
  readonly size?: (event: AnyEventObject) => number;
}

/**
 * Which faults may occur. A kind that is not declared never does.
 *
 * @example const faults: FaultModel = { drop: { max: 2 }, crash: { max: 1, downFor: [10, 500] } };
 */
export type FaultModel<M = Machines> = FaultSettings<M>;

/**
 * Sizes past which a run is stopped. The defaults grow with the number of nodes.
 *
 * @example const limits: Partial<Limits> = { steps: 5_000_000 };
 */
export interface Limits {
  readonly steps: number;
  readonly stepsPerInstant: number;
  /** Messages in flight plus timers set. */
  readonly pending: number;
  /** The real time that the code of one step may take, in milliseconds. */
  readonly stepMs: number;
}

/**
 * A picture of the world for the viewer: directed edges between node ids, told apart by `kind`.
 *
 * @example const graph = ({ nodes }: World): WorldGraph => ({ edges: [{ from: 'a', to: nodes.a.context.parent }] });
 */
export interface WorldGraph {
  readonly edges: readonly { readonly from: string; readonly to: string; readonly kind?: string }[];
}

/**
 * Nodes, their environment and what must hold of them.
 *
 * @example const system: System = { nodes: { a: { machine } }, horizon: 1000, properties: [termination('it ends')] };
 */
export interface System<M = Machines> {
  readonly nodes: { readonly [K in keyof M]: NodeSpec<M[K]> };
  /**
   * For all node code: modules that stand in for others. Paths count from the file that defines the scenario. A stand-in
   * may import what it replaces. That file's own imports are not replaced, so use `fromModule` if one cannot be loaded.
   *
   * @example mocks: { stripe: './stripe.stub.ts', './src/analytics.ts': './silent.ts' }
   */
  readonly mocks?: Readonly<Record<string, string>>;
  readonly workload?: readonly (WorkloadEvent<NoInfer<M>> | GeneratedWorkload<NoInfer<M>> | KeepLiterals)[];
  readonly network?: Network<NodeId<NoInfer<M>>>;
  /**
   * How long the result of a promise actor that settles at once takes: for all of them, or by name, with `'*'` for the
   * rest. Default `[1, 10]`. With 0, nothing else reaches the node in between.
   */
  readonly promiseLatency?: Range | { readonly [Name in PromiseActorName<NoInfer<M>[keyof M]> | '*']?: Range };
  readonly faults?: FaultModel<NoInfer<M>>;
  /**
   * Adds a failure detector at the address `detector`. It reports every crash, however short, after `delay`. Its notices
   * keep their order and are never lost. A watcher's own crash ends its watches.
   */
  readonly detector?: { readonly delay: Range };
  /** What the wall clock of a node without a `clockOffset` of its own shows at time 0. Default: `START_DATE`. */
  readonly clockOffset?: number;
  /** How long to simulate, in virtual milliseconds. A run goes on past it for an active fault or an unmet goal. */
  readonly horizon: number;
  /** What must hold. A machine that throws or loops for ever is a violation without any. */
  readonly properties?: readonly Property<NoInfer<M>>[];
  /** The observers whose records properties may `read`. */
  readonly observers?: readonly Observer<unknown, NoInfer<M>>[];
  /**
   * Hints for the search: things that have to happen on the way to a deep bug. It keeps the runs that reach one, and
   * builds on them. A number counts as further the higher it is. They do not change what holds.
   *
   * @example milestones: { 'two leaders have been elected': ({ nodes }) => nodes.a.context.term > 1 }
   */
  readonly milestones?: Readonly<Record<string, (world: World<NoInfer<M>>) => boolean | number | undefined>>;
  /**
   * Groups of nodes that differ only in their ids, so that `prove` need visit only one of the states that differ only in
   * which is which. It tests the claim as it goes.
   *
   * @example interchangeable: [['a1', 'a2', 'a3']]
   */
  readonly interchangeable?: readonly (readonly NodeId<NoInfer<M>>[])[];
  /** Numbers taken from the world as a run ends. */
  readonly metrics?: Readonly<Record<string, (world: World<NoInfer<M>>) => number>>;
  /** Adds lines to the end of a violation's story, such as a pointer to a known bug. */
  readonly remark?: (violation: Violation, world: World<NoInfer<M>>) => string | undefined;
  /** Edges that the viewer draws beside each step. The first `kind` to appear decides where the nodes stand. */
  readonly graph?: (world: World<NoInfer<M>>) => WorldGraph;
  readonly limits?: Partial<Limits>;
}
