import type { AnyActor, AnyMachineSnapshot } from 'xstate';
import type { PendingPromise } from '../../model/outcome.ts';
import type { Outline, State, Transition } from '../../model/outline.ts';
import type { Actor, ChildActivity, Status } from '../../model/process.ts';
import { Chart } from '../chart/chart.ts';
import { LoopCounter } from '../chart/loop.ts';

/** One of XState's own actors in a node, with what it has done in the present step. */
export class StockActor implements Actor, ChildActivity {
  /** Only the state of `other` logic may lie outside its snapshot. */
  kind: 'machine' | 'promise' | 'reducer' | 'other' = 'other';
  readonly loop = new LoopCounter();
  transitions: Transition[] = [];
  ignored: string[] = [];
  /** False for one that is only ever asked what it would do, as by XState's `transition`. */
  hasStarted = false;
  /** For a promise actor whose body has yet to settle. */
  promise: PendingPromise | undefined = undefined;
  /** How it was when the present step began. */
  before: AnyMachineSnapshot | undefined = undefined;

  constructor(
    readonly ref: AnyActor,
    readonly outline: Outline,
    /** Empty for the node's root. */
    readonly path: string,
    private readonly node: { readonly isRolledBack: boolean; find(parent: AnyActor, id: string): Actor | undefined },
  ) {}

  get snapshot(): AnyMachineSnapshot {
    if (this.node.isRolledBack && this.before) return this.before;
    return this.ref.getSnapshot() as AnyMachineSnapshot;
  }

  get actor(): Actor {
    return this;
  }

  get id(): string {
    return this.ref.id;
  }

  get state(): State | undefined {
    const { outline, snapshot } = this;
    return outline instanceof Chart && snapshot.value !== undefined ? outline.stateOf(snapshot) : undefined;
  }

  get context(): unknown {
    return this.snapshot.context;
  }

  get status(): Status {
    return this.snapshot.status;
  }

  get output(): unknown {
    return this.snapshot.output;
  }

  get error(): unknown {
    return this.snapshot.error;
  }

  child(id: string): Actor | undefined {
    return this.node.find(this.ref, id);
  }
}
