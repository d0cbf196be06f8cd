// What a proof has to show to properties and observers: one state of each node, and no time.

import type { NodeSource, RootActor, WorldSource } from '../../checks/source.ts';
import type { State } from '../../model/outline.ts';
import type { Plan } from '../../model/plan.ts';
import type { Status } from '../../model/process.ts';
import type { StepView } from '../../model/world.ts';
import { outside } from '../../platform/in-scope.ts';
import type { Local, LocalView } from '../nodes/local.ts';
import type { Locals } from '../nodes/locals.ts';
import { type Refinements, StartOver } from '../refinements.ts';

/** What an observer gets for the time. It may keep it, but not use it. */
class NoTime {
  readonly #source: ProofSource;

  constructor(source: ProofSource) {
    this.#source = source;
  }

  [Symbol.toPrimitive](): never {
    return this.#source.lacks('the time');
  }

  toJSON(): never {
    return this.#source.lacks('the time');
  }
}

/** One node, in whichever state is shown. */
class ShownNode implements NodeSource {
  constructor(
    private readonly source: ProofSource,
    private readonly index: number,
  ) {}

  get up(): boolean {
    return this.source.shown[this.index].phase === 'up';
  }

  get started(): boolean {
    return this.source.shown[this.index].phase !== 'unstarted';
  }

  get incarnation(): number {
    return this.source.shown[this.index].incarnation;
  }

  get state(): State | undefined {
    return this.source.viewOf(this.index).state;
  }

  get context(): unknown {
    return this.source.viewOf(this.index).context;
  }

  get status(): Status {
    return this.source.viewOf(this.index).status;
  }

  get exports(): unknown {
    return this.source.viewOf(this.index).exports;
  }
}

export class ProofSource implements WorldSource {
  readonly nodes: readonly NodeSource[];
  readonly noTime: object = new NoTime(this);
  /** What it shows. */
  shown: readonly Local[] = [];
  observerStates: readonly unknown[] = [];
  step: StepView | undefined = undefined;
  inFlight = 0;
  /** In words: the first thing that the running code has asked for, and that a proof does not have. */
  missing: string | undefined = undefined;
  private isUpdating = false;

  constructor(
    readonly plan: Plan,
    private readonly locals: Locals,
    private readonly refinements: Refinements,
  ) {
    this.nodes = plan.nodes.map(({ index }) => new ShownNode(this, index));
  }

  lacks(what: string): never {
    this.missing ??= what;
    throw new Error(`A proof does not know ${what}.`);
  }

  /** Updates, copies or compares the observers' states. Only then may `noTime` stand for the time. */
  updating<T>(work: () => T): T {
    this.isUpdating = true;
    try {
      return work();
    } finally {
      this.isUpdating = false;
    }
  }

  viewOf(node: number): LocalView {
    const local = this.shown[node];
    return local.view ?? outside(() => this.locals.viewOf(local));
  }

  get now(): number {
    return this.isUpdating ? (this.noTime as never) : this.lacks('the time');
  }

  get faults(): never {
    return this.lacks('`faults`');
  }

  rootOf(node: number): RootActor | undefined {
    return this.viewOf(node).actor;
  }

  isPaused(): boolean {
    return this.plan.kinds.includes('pause') && this.lacks('whether a node is paused');
  }

  clockOf(): number {
    return this.now;
  }

  fileOf(): never {
    return this.lacks('a disk');
  }

  databasesOf(): never {
    return this.lacks('storage');
  }

  storageOf(): never {
    return this.lacks('storage');
  }

  stateOf(observer: number): unknown {
    const { timed, observed } = this.refinements;
    if (timed.has(observer)) this.lacks(timed.get(observer)!);
    if (observed.has(observer)) return this.observerStates[observer];
    observed.add(observer);
    throw new StartOver();
  }

  random(): never {
    return this.lacks('a random number');
  }

  hosts(): [] {
    return [];
  }
}
