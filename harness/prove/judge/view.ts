// The world as properties and observers see it in a proof: one state of each node, and no time.

import type { Observed } from '../../checks/observed.ts';
import { Reads } from '../../checks/reads.ts';
import { AskedNames, LiveWorld } from '../../checks/view.ts';
import type { Scope } from '../../model/host.ts';
import type { Plan, PlannedNode } from '../../model/plan.ts';
import type { StepView, World } from '../../model/world.ts';
import { outside } from '../../platform/in-scope.ts';
import type { RunState } from '../../world/state.ts';
import type { Local, LocalView } from '../nodes/local.ts';
import type { Locals } from '../nodes/locals.ts';

/** What the code that is running has read, other than nodes. */
export interface Noted {
  step: boolean;
  sent: boolean;
  inFlight: boolean;
  incarnation: boolean;
  /** In words: something that a proof does not have. */
  missing: string | undefined;
}

/** What an observer gets for the time. It may keep it, but not use it. */
class NoTime {
  readonly #view: View;

  constructor(view: View) {
    this.#view = view;
  }

  [Symbol.toPrimitive](): never {
    return this.#view.lacks('the time');
  }

  toJSON(): never {
    return this.#view.lacks('the time');
  }
}

/** It has the fields of a `SimNode` that `LiveWorld` reads. */
class ViewedNode {
  readonly id: string;
  readonly index: number;
  readonly clock: object;

  constructor(
    readonly planned: PlannedNode,
    private readonly view: View,
  ) {
    this.id = planned.id;
    this.index = planned.index;
    this.clock = Object.defineProperty({}, 'wall', { get: () => view.now });
  }

  private get local(): Local {
    return this.view.read(this.index);
  }

  private get seen(): LocalView {
    const { local } = this;
    return local.view ?? outside(() => this.view.locals.viewOf(local));
  }

  get up(): boolean {
    return this.local.phase === 'up';
  }

  get started(): boolean {
    return this.local.phase !== 'unstarted';
  }

  get suspendedBy(): undefined {
    return this.view.plan.kinds.includes('pause') ? this.view.lacks('whether a node is paused') : undefined;
  }

  get incarnation(): number {
    this.view.noted.incarnation = true;
    return this.local.incarnation;
  }

  get state(): unknown {
    return this.seen.state;
  }

  get context(): unknown {
    return this.seen.context;
  }

  get status(): unknown {
    return this.seen.status;
  }

  get exports(): unknown {
    return this.seen.exports;
  }

  get life(): unknown {
    return { process: this.seen.actor };
  }
}

export class View implements Scope {
  readonly host = undefined;
  readonly world: World;
  readonly asked = new AskedNames();
  readonly reads = new Reads();
  readonly noTime: NoTime = new NoTime(this);
  /** What it shows. */
  nodes: readonly Local[] = [];
  step: StepView | undefined = undefined;
  inFlight = 0;
  /** What the code that is running has read. */
  readonly nodesRead: number[] = [];
  readonly noted: Noted = { step: false, sent: false, inFlight: false, incarnation: false, missing: undefined };

  constructor(
    readonly plan: Plan,
    readonly locals: Locals,
    private readonly observed: Pick<Observed, 'isUpdating' | 'stateOf'>,
  ) {
    const run = Object.defineProperties(
      { nodes: plan.nodes.map((planned) => new ViewedNode(planned, this)) },
      {
        now: { get: () => this.now },
        faultLog: { get: () => this.lacks('`faults`') },
        step: { get: () => this.note('step').step },
        bus: { get: () => this.note('inFlight') },
      },
    );
    this.world = new LiveWorld(run as unknown as RunState, this.asked, this.reads, observed as Observed);
  }

  /** Forgets what has been read. */
  begin(): void {
    const { noted } = this;
    this.nodesRead.length = 0;
    noted.step = noted.sent = noted.inFlight = noted.incarnation = false;
    noted.missing = undefined;
  }

  private note(what: 'step' | 'inFlight'): this {
    this.noted[what] = true;
    return this;
  }

  read(node: number): Local {
    if (!this.nodesRead.includes(node)) this.nodesRead.push(node);
    return this.nodes[node];
  }

  lacks(what: string): never {
    this.noted.missing ??= what;
    throw new Error(`A proof does not know ${what}.`);
  }

  get now(): NoTime {
    return this.observed.isUpdating ? this.noTime : this.lacks('the time');
  }

  wallNow(): never {
    return this.lacks('the time');
  }

  monotonicNow(): never {
    return this.lacks('the time');
  }

  timeOrigin(): never {
    return this.lacks('the time');
  }

  random(): never {
    return this.lacks('a random number');
  }

  noteAsked(...question: Parameters<AskedNames['noteChild']>): void {
    this.asked.noteChild(...question);
  }
}
