/**
 * Every kind of fault, by name. Each file of `faults/` adds its own entry: the `fault` as a schedule holds it, and the
 * `setting` that declares it in a scenario of the machines `M`.
 */
// oxlint-disable-next-line no-unused-vars -- the entries use it
export interface FaultKinds<M> {}

/**
 * The name of a kind of fault.
 *
 * @example const kind: FaultKind = 'partition';
 */
export type FaultKind = keyof FaultKinds<unknown>;

/** When a script did something: at a time, after so many other things had `happened` at that time. */
export type Cue = readonly [at: number, happened: number];

export type FaultOf<Kind extends FaultKind> = FaultKinds<unknown>[Kind]['fault'] & {
  /** Marks a fault that a script made, which need not be declared; and says when the script started and ended it. */
  readonly script?: { readonly start?: Cue; readonly end?: Cue | 'never' };
};

/**
 * One fault of a schedule.
 *
 * @example const fault: Fault = { kind: 'crash', node: 'a', at: { enters: 'leader', nth: 1 }, downFor: 10 };
 */
export type Fault = FaultOf<FaultKind>;

/** Which faults may occur. A kind that is not declared never does. */
export type FaultSettings<M> = { readonly [Kind in FaultKind]?: FaultKinds<M>[Kind]['setting'] } & {
  /** No fault but drift starts earlier. Default 0. */
  readonly from?: number;
  /** No fault starts later. Default: the horizon. */
  readonly until?: number;
};

/**
 * The `nth` message (from 1) that `from` sends, counting only those to `to` and of `type` where these are given.
 *
 * @example const secondAck: MessageName = { from: 'a', type: 'ACK', nth: 2 };
 */
export interface MessageName {
  readonly from: string;
  readonly to?: string;
  readonly type?: string;
  readonly nth: number;
}

/**
 * The `nth` step (from 1) of `node`, counting only those in which it `enters` a state (a path such as `a.b`) or
 * `handles` an event type, where these are given. `node` defaults to the node that the fault strikes.
 *
 * With `before` or `after`, it is a moment within a step: that of the node's `nth` change to its disk of some name, such
 * as `write`, `sync` or `rename`.
 *
 * @example const elected: StepName = { node: 'a', enters: 'leader', nth: 1 };
 */
export interface StepName {
  readonly node?: string;
  readonly enters?: string;
  readonly handles?: string;
  readonly before?: string;
  readonly after?: string;
  readonly nth: number;
}

/**
 * The `nth` promise actor (from 1) that starts in `node`, counting only those named `actor` if that is given.
 *
 * @example const firstPayment: PromiseName = { node: 'tab', actor: 'pay', nth: 1 };
 */
export interface PromiseName {
  readonly node: string;
  readonly actor?: string;
  readonly nth: number;
}

/**
 * When a fault strikes: at a time, beside a change to a disk, or at the end of a step, before its messages leave.
 *
 * @example const moments: Moment[] = [250, { handles: 'COMMIT', nth: 1 }];
 */
export type Moment = number | StepName;

/**
 * A fault that has happened.
 *
 * @example const active: StruckFault[] = world.faults.filter(({ endedAt }) => endedAt === undefined);
 */
export interface StruckFault {
  readonly fault: Fault;
  readonly at: number;
  /** Undefined while it is active. */
  readonly endedAt: number | undefined;
  /** The index of the last step before it took effect. */
  readonly step: number;
}
