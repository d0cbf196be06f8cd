// What properties, observers and `when` see of a run. It is live, and has no way to change anything.

import type { StruckFault } from '../model/fault.ts';
import type { Status } from '../model/process.ts';
import type { NodeView, StepView, World } from '../model/world.ts';
import type { SimNode } from '../world/node.ts';
import type { RunState } from '../world/state.ts';

class LiveNode implements NodeView {
  readonly id: string;
  readonly #node: SimNode;
  readonly #strayNames: Set<StrayName>;

  constructor(node: SimNode, strayNames: Set<StrayName>) {
    this.id = node.id;
    this.#node = node;
    this.#strayNames = strayNames;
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

  get value(): NodeView['value'] {
    return this.#node.state?.value;
  }

  get context(): NodeView['context'] {
    return this.#node.context;
  }

  get status(): Status {
    return this.#node.status;
  }

  matches(state: string): boolean {
    const matched = this.#node.state?.matches(state);
    if (matched === null) this.#strayNames.add(`state ${state}`);
    return matched === true;
  }

  hasTag(tag: string): boolean {
    if (this.#node.state?.hasTag(tag)) return true;
    if (!this.#node.planned.chart.tags.has(tag)) this.#strayNames.add(`tag ${tag}`);
    return false;
  }
}

/** A name that a property asked one node about, and that this node's machine does not have. */
export type StrayName = `state ${string}` | `tag ${string}`;

export class LiveWorld implements World {
  readonly nodes: Record<string, NodeView> = {};
  readonly faults: readonly StruckFault[];
  readonly #run: RunState;

  constructor(
    run: RunState,
    strayNames: Set<StrayName>,
    readonly read: World['read'],
  ) {
    this.#run = run;
    for (const node of run.nodes) this.nodes[node.id] = new LiveNode(node, strayNames);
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
