// What a proof has to show to properties and observers: one state of each node, and no time.

import { InputError } from '../../base/errors.ts';
import type { NodeSource, RootActor, WorldSource } from '../../checks/source.ts';
import type { Standing } from '../../checks/stuck/standing.ts';
import { emittedHistory, messageHistory } from '../../model/observer.ts';
import type { State } from '../../model/outline.ts';
import type { Plan } from '../../model/plan.ts';
import type { Status } from '../../model/process.ts';
import type { StepView } from '../../model/world.ts';
import { outside } from '../../platform/in-scope.ts';
import type { Local, LocalView } from '../nodes/local.ts';
import type { Locals } from '../nodes/locals.ts';
import { type Refinements, startOver } from '../refinements.ts';

/** They store the time of each entry, and do nothing else with it. */
export const HISTORIES: readonly unknown[] = [messageHistory, emittedHistory];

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
  /** What it shows. */
  shown: readonly Local[] = [];
  observerStates: readonly unknown[] = [];
  step: StepView | undefined = undefined;
  /** In words: the first thing that the running code has asked for, and that a proof does not have. */
  missing: string | undefined = undefined;
  private isAnyTime = false;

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

  /** Does some work whose result is known not to depend on the time. */
  atAnyTime<T>(work: () => T): T {
    this.isAnyTime = true;
    try {
      return work();
    } finally {
      this.isAnyTime = false;
    }
  }

  viewOf(node: number): LocalView {
    const local = this.shown[node];
    return local.view ?? outside(() => this.locals.viewOf(local));
  }

  get now(): number {
    return this.isAnyTime ? 0 : this.lacks('the time');
  }

  get inFlight(): never {
    throw new InputError(
      'prove cannot judge a property or an observer that reads `inFlight`, since it does not keep the messages that can no longer ' +
        'matter. For what must be true once all have arrived, use `termination`. Or leave that property out with --only, or use check.',
    );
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

  standingOf(node: number): Standing | undefined {
    return this.shown[node].standing;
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
    const { unjudged, observed } = this.refinements;
    if (unjudged.has(observer)) this.lacks(unjudged.get(observer)!);
    if (!observed.has(observer)) startOver(() => observed.add(observer));
    const state = this.observerStates[observer];
    if (!HISTORIES.includes(this.plan.system.observers![observer])) return state;
    const at = { enumerable: true, get: () => this.now };
    return (state as object[]).map((entry) => Object.defineProperty({ ...entry }, 'at', at));
  }

  random(): never {
    return this.lacks('a random number');
  }

  hosts(): [] {
    return [];
  }
}
