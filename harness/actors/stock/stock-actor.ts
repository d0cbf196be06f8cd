import type { AnyActor, AnyActorRef, AnyMachineSnapshot } from 'xstate';
import type { PendingPromise } from '../../model/outcome.ts';
import type { Outline, State, Transition } from '../../model/outline.ts';
import type { Actor, ChildActivity, Status } from '../../model/process.ts';
import { type ActorWatcher, countListeners, snapshotOf } from '../chart/actor-adapter.ts';
import { Chart } from '../chart/chart.ts';
import { LoopCounter } from '../chart/loop.ts';
import { type Children, type Tree, TreeActor } from '../tree/tree-actor.ts';

/** What an actor needs of its node. */
export interface StockTree extends Tree {
  readonly actors: WeakMap<AnyActorRef, StockActor>;
  /** The actor with a system id, as another finds it. */
  withSystemId(from: AnyActor, id: string): StockActor | undefined;
}

const NO_CHILDREN: Children = {};
/** The subscription and the listener that `StockProcess` gives a node's root. */
const OWN_LISTENERS = 2;

/** One of XState's own actors in a node, with what it has done in the present step. */
export class StockActor extends TreeActor implements ChildActivity, ActorWatcher {
  declare readonly tree: StockTree;
  /** Only the state of `other` logic may lie outside its snapshot. */
  kind: 'machine' | 'promise' | 'reducer' | 'other' = 'other';
  readonly loop = new LoopCounter();
  transitions: Transition[] = [];
  ignored: string[] = [];
  /** The state that its latest microstep led to, which its snapshot may not show yet. */
  latest: State | undefined = undefined;
  /** False for one that is only ever asked what it would do, as by XState's `transition`. */
  hasStarted = false;
  /** For a promise actor whose body has yet to settle. */
  promise: PendingPromise | undefined = undefined;
  /** For a promise actor: the signal that its body was given. */
  signal: AbortSignal | undefined = undefined;
  /** How it was when the present step began. */
  before: AnyMachineSnapshot | undefined = undefined;

  constructor(
    readonly ref: AnyActor,
    readonly outline: Outline,
    /** Empty for the node's root. */
    readonly path: string,
    tree: StockTree,
    parent: StockActor | undefined,
    /** For a root that the node's code has made: what it goes by. */
    private readonly name?: string,
  ) {
    super(tree, parent);
  }

  get snapshot(): AnyMachineSnapshot {
    if (this.tree.isRolledBack && this.before) return this.before;
    return this.ref.getSnapshot() as AnyMachineSnapshot;
  }

  get actor(): Actor {
    return this;
  }

  get id(): string {
    return this.ref.id;
  }

  get self(): AnyActorRef {
    return this.ref;
  }

  get isWatched(): boolean {
    return countListeners(this.ref) > (this.parent ? 0 : OWN_LISTENERS);
  }

  get src(): unknown {
    return this.name ?? this.ref.src;
  }

  get systemId(): string | undefined {
    return this.ref.options.systemId;
  }

  get listed(): Children {
    return (snapshotOf(this.ref) && (this.snapshot.children as Children | undefined)) ?? NO_CHILDREN;
  }

  get state(): State | undefined {
    const { outline, snapshot } = this;
    return outline instanceof Chart && snapshot.value !== undefined ? outline.stateOf(snapshot) : undefined;
  }

  get past(): Actor['hidden'] {
    const { outline, before } = this;
    return outline instanceof Chart && before ? { state: outline.stateOf(before), context: before.context } : undefined;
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

  protected actorFor(ref: AnyActorRef): StockActor | undefined {
    return this.tree.actors.get(ref);
  }

  protected withSystemId(id: string): StockActor | undefined {
    return this.tree.withSystemId(this.ref, id);
  }

  takesEvent(goOn: () => void): void {
    if (!this.tree.snapshots.beforeEvent(this)) return;
    this.isChanging = true;
    goOn();
  }

  updates(isNew: boolean, goOn: () => void): void {
    const isFirst = this.startedAt === Infinity;
    if (this.tree.snapshots.isHalted && !isFirst) return;
    // The actions of its first state are among those that it has deferred.
    this.isChanging = isFirst;
    if (isNew || isFirst) this.changed();
    goOn();
    this.isChanging = false;
  }
}
