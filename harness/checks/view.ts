// What properties, observers and `when` see of a run. It is live, and has no way to change anything.

import type { StatePattern } from '../base/actor-ref.ts';
import type { StruckFault } from '../model/fault.ts';
import { hasState, type Outline, pathsAsked, type State } from '../model/outline.ts';
import type { Actor, Status } from '../model/process.ts';
import type { ActorView, NodeView, StepView, World } from '../model/world.ts';
import type { SimNode } from '../world/node.ts';
import type { RunState } from '../world/state.ts';

/** A name that a property asked one actor about, and that this actor does not have. */
export type StrayName = `${'state' | 'tag'} ${string}`;

/** The names that properties have asked about. */
export class AskedNames {
  readonly strays = new Set<StrayName>();
  /** The ids given to `child`, and whether each ever found one. */
  readonly children = new Map<string, boolean>();
  /** Of the children that were found. */
  readonly outlines = new Set<Outline>();
}

function matches(state: State | undefined, outline: Outline, asked: StatePattern, names: AskedNames): boolean {
  const matched = state ? state.matches(asked) : hasState(outline, asked) ? false : null;
  if (matched !== null) return matched;
  for (const path of pathsAsked(asked)) if (!outline.statePaths.includes(path)) names.strays.add(`state ${path}`);
  return false;
}

function hasTag(state: State | undefined, outline: Outline, tag: string, names: AskedNames): boolean {
  if (state?.hasTag(tag)) return true;
  if (!outline.tags.has(tag)) names.strays.add(`tag ${tag}`);
  return false;
}

function childOf(parent: Actor | undefined, id: string, names: AskedNames): never {
  const child = parent?.child(id);
  if (child || !names.children.has(id)) names.children.set(id, child !== undefined);
  if (child) names.outlines.add(child.outline);
  return (child && new LiveChild(child, names)) as never;
}

class LiveChild implements ActorView {
  readonly #actor: Actor;
  readonly #names: AskedNames;

  constructor(actor: Actor, names: AskedNames) {
    this.#actor = actor;
    this.#names = names;
  }

  get id(): string {
    return this.#actor.id;
  }

  get value(): unknown {
    return this.#actor.state?.value;
  }

  get context(): unknown {
    return this.#actor.context;
  }

  get status(): Status {
    return this.#actor.status;
  }

  get output(): unknown {
    return this.#actor.output;
  }

  get error(): unknown {
    return this.#actor.error;
  }

  matches(state: StatePattern): boolean {
    return matches(this.#actor.state, this.#actor.outline, state, this.#names);
  }

  hasTag(tag: string): boolean {
    return hasTag(this.#actor.state, this.#actor.outline, tag, this.#names);
  }

  child(id: string): never {
    return childOf(this.#actor, id, this.#names);
  }
}

class LiveNode implements NodeView {
  readonly id: string;
  readonly #node: SimNode;
  readonly #names: AskedNames;

  constructor(node: SimNode, names: AskedNames) {
    this.id = node.id;
    this.#node = node;
    this.#names = names;
  }

  get up(): boolean {
    return this.#node.up;
  }

  get paused(): boolean {
    return this.#node.suspendedBy !== undefined;
  }

  get started(): boolean {
    return this.#node.started;
  }

  get incarnation(): number {
    return this.#node.incarnation;
  }

  get localNow(): number {
    return this.#node.clock.wall;
  }

  get value(): unknown {
    return this.#node.state?.value;
  }

  get context(): unknown {
    return this.#node.context;
  }

  get status(): Status {
    return this.#node.status;
  }

  get output(): unknown {
    return this.#node.life?.process.output;
  }

  get error(): unknown {
    return this.#node.life?.process.error;
  }

  matches(state: StatePattern): boolean {
    const node = this.#node;
    return matches(node.state, node.planned.chart, state, this.#names);
  }

  hasTag(tag: string): boolean {
    const node = this.#node;
    return hasTag(node.state, node.planned.chart, tag, this.#names);
  }

  child(id: string): never {
    return childOf(this.#node.life?.process, id, this.#names);
  }
}

export class LiveWorld implements World {
  readonly nodes: Record<string, NodeView> = {};
  readonly faults: readonly StruckFault[];
  readonly #run: RunState;

  constructor(
    run: RunState,
    names: AskedNames,
    readonly read: World['read'],
  ) {
    this.#run = run;
    for (const node of run.nodes) this.nodes[node.id] = new LiveNode(node, names);
    this.faults = run.faultLog.strikes;
  }

  get now(): number {
    return this.#run.now;
  }

  get inFlight(): number {
    return this.#run.bus.inFlight;
  }

  get step(): StepView | undefined {
    return this.#run.step;
  }
}
