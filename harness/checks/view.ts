// What properties, observers and `when` see of a run. It is live, and has no way to change anything.

import type { StatePattern } from '../base/actor-ref.ts';
import { InputError } from '../base/errors.ts';
import type { StruckFault } from '../model/fault.ts';
import { hasState, type Outline, pathsAsked, type State } from '../model/outline.ts';
import type { Actor, Status } from '../model/process.ts';
import type { StorageArea } from '../model/web.ts';
import type { ActorView, NodeView, StepView, World } from '../model/world.ts';
import { moduleOfLogic } from '../modules/bench/from-module.ts';
import type { SimNode } from '../world/node.ts';
import type { RunState } from '../world/state.ts';
import type { Observed } from './observed.ts';
import { FAULTS, Read, type Reads } from './reads.ts';

type Asked = 'node' | 'child';

/** A name that a property asked one actor about, and that this actor does not have. */
export type StrayName = `${Asked}-${'state' | 'tag'} ${string}`;

/** The names that properties have asked about. */
export class AskedNames {
  readonly strays = new Set<StrayName>();
  /** The ids given to `child`, and whether each ever found one. */
  readonly children = new Map<string, boolean>();
  /** Of the children that were found. */
  readonly outlines = new Set<Outline>();

  noteChild(outline: Outline, asked: { state: StatePattern } | { tag: string }): void {
    this.outlines.add(outline);
    if ('tag' in asked) hasTag(undefined, outline, asked.tag, this, 'child');
    else matches(undefined, outline, asked.state, this, 'child');
  }
}

function matches(
  state: State | undefined,
  outline: Outline,
  asked: StatePattern,
  names: AskedNames,
  of: Asked,
): boolean {
  const matched = state ? state.matches(asked) : hasState(outline, asked) ? false : null;
  if (matched !== null) return matched;
  for (const path of pathsAsked(asked)) if (!outline.statePaths.includes(path)) names.strays.add(`${of}-state ${path}`);
  return false;
}

function hasTag(state: State | undefined, outline: Outline, tag: string, names: AskedNames, of: Asked): boolean {
  if (state?.hasTag(tag)) return true;
  if (!outline.tags.has(tag)) names.strays.add(`${of}-tag ${tag}`);
  return false;
}

function childOf(parent: Actor | undefined, id: string, names: AskedNames, reads: Reads): never {
  const child = parent?.child(id);
  if (child || !names.children.has(id)) names.children.set(id, child !== undefined);
  if (child) names.outlines.add(child.outline);
  else reads.missedChild = true;
  return (child && new LiveChild(child, names, reads)) as never;
}

function handed(data: unknown, what: string, id: string, { audit }: Reads): unknown {
  if (audit !== undefined) audit.hand(data, `the ${what} of ${id}`);
  return data;
}

class LiveChild implements ActorView {
  readonly #actor: Actor;
  readonly #names: AskedNames;
  readonly #reads: Reads;

  constructor(actor: Actor, names: AskedNames, reads: Reads) {
    this.#actor = actor;
    this.#names = names;
    this.#reads = reads;
  }

  get id(): string {
    return this.#actor.id;
  }

  get value(): unknown {
    return this.#actor.state?.value;
  }

  get context(): unknown {
    return handed(this.#actor.context, 'context', this.id, this.#reads);
  }

  get status(): Status {
    return this.#actor.status;
  }

  get output(): unknown {
    return handed(this.#actor.output, 'output', this.id, this.#reads);
  }

  get error(): unknown {
    return handed(this.#actor.error, 'error', this.id, this.#reads);
  }

  matches(state: StatePattern): boolean {
    return matches(this.#actor.state, this.#actor.outline, state, this.#names, 'child');
  }

  hasTag(tag: string): boolean {
    return hasTag(this.#actor.state, this.#actor.outline, tag, this.#names, 'child');
  }

  child(id: string): never {
    return childOf(this.#actor, id, this.#names, this.#reads);
  }
}

function noted(node: SimNode, reads: Reads): SimNode {
  reads.note(node.index);
  return node;
}

class LiveNode implements NodeView {
  readonly id: string;
  readonly #run: RunState;
  readonly #node: SimNode;
  readonly #names: AskedNames;
  readonly #reads: Reads;

  constructor(run: RunState, node: SimNode, names: AskedNames, reads: Reads) {
    this.id = node.id;
    this.#run = run;
    this.#node = node;
    this.#names = names;
    this.#reads = reads;
  }

  get up(): boolean {
    return noted(this.#node, this.#reads).up;
  }

  get paused(): boolean {
    return noted(this.#node, this.#reads).suspendedBy !== undefined;
  }

  get started(): boolean {
    return noted(this.#node, this.#reads).started;
  }

  get incarnation(): number {
    return noted(this.#node, this.#reads).incarnation;
  }

  get exports(): never {
    const node = noted(this.#node, this.#reads);
    if (!moduleOfLogic.has(node.planned.spec.machine))
      throw new InputError(
        `A property reads the exports of node "${this.id}", whose machine is not from fromModule().`,
      );
    return node.exports as never;
  }

  get localNow(): number {
    this.#reads.flags |= Read.time;
    return noted(this.#node, this.#reads).clock.wall;
  }

  get localStorage(): Record<string, string> {
    this.#reads.flags |= Read.shared;
    return this.#stored('localStorage');
  }

  get sessionStorage(): Record<string, string> {
    return this.#stored('sessionStorage');
  }

  #stored(area: StorageArea): Record<string, string> {
    const node = noted(this.#node, this.#reads);
    return node.planned.site?.kind === 'page' ? Object.fromEntries(this.#run.useWeb().storageOf(node, area)) : {};
  }

  get value(): unknown {
    return noted(this.#node, this.#reads).state?.value;
  }

  get context(): unknown {
    return handed(noted(this.#node, this.#reads).context, 'context', this.id, this.#reads);
  }

  get status(): Status {
    return noted(this.#node, this.#reads).status;
  }

  get output(): unknown {
    return handed(noted(this.#node, this.#reads).life?.process.output, 'output', this.id, this.#reads);
  }

  get error(): unknown {
    return handed(noted(this.#node, this.#reads).life?.process.error, 'error', this.id, this.#reads);
  }

  matches(state: StatePattern): boolean {
    const node = noted(this.#node, this.#reads);
    return matches(node.state, node.planned.chart, state, this.#names, 'node');
  }

  hasTag(tag: string): boolean {
    const node = noted(this.#node, this.#reads);
    return hasTag(node.state, node.planned.chart, tag, this.#names, 'node');
  }

  child(id: string): never {
    return childOf(noted(this.#node, this.#reads).life?.process, id, this.#names, this.#reads);
  }
}

export class LiveWorld implements World {
  readonly nodes: Record<string, NodeView> = {};
  /** Bound, so that it can be taken out by destructuring. */
  readonly read: World['read'] = this.#read.bind(this) as World['read'];
  readonly #run: RunState;
  readonly #reads: Reads;
  readonly #observed: Observed;

  constructor(run: RunState, names: AskedNames, reads: Reads, observed: Observed) {
    this.#run = run;
    this.#reads = reads;
    this.#observed = observed;
    for (const node of run.nodes) this.nodes[node.id] = new LiveNode(run, node, names, reads);
  }

  #read(observer: object): unknown {
    const state = this.#observed.stateOf(observer);
    this.#reads.flags |= Read.shared;
    if (!this.#observed.isUpdating) this.#reads.audit?.hand(state, 'the state of an observer');
    return state;
  }

  get now(): number {
    this.#reads.flags |= Read.time;
    return this.#run.now;
  }

  get inFlight(): number {
    this.#reads.flags |= Read.shared;
    return this.#run.bus.inFlight;
  }

  get faults(): readonly StruckFault[] {
    const { strikes } = this.#run.faultLog;
    this.#reads.note(FAULTS);
    this.#reads.audit?.hand(strikes, 'world.faults');
    return strikes;
  }

  get step(): StepView | undefined {
    const { step } = this.#run;
    if (this.#reads.audit && step) {
      for (const event of [step.event, ...step.sent.map((message) => message.event), ...step.emitted])
        this.#reads.audit.hand(event, `a ${event.type} event`);
    }
    return step;
  }
}
