import type { StateValue } from 'xstate';
import { Address } from '../actors/address.ts';
import type { StateInfo } from '../actors/chart.ts';
import type { Runner } from '../actors/runner.ts';
import type { StepTrigger } from '../faults/trigger.ts';
import type { StrayName } from '../run/scenario/names.ts';
import type { PlannedNode } from '../run/scenario/plan.ts';
import type { Strike } from './fault-log.ts';
import type { Incarnation } from './incarnation.ts';
import type { Link, MessageRule } from './link.ts';
import type { Task } from './task.ts';

/** A node in one run, across its incarnations. Properties see it as a `NodeView`. */
export class SimNode {
  readonly id: string;
  up = false;
  incarnation = 0;
  context: unknown = undefined;
  status: Runner['status'] = 'active';
  state: StateInfo | undefined = undefined;
  /** The present incarnation, or the last one if the node is down. */
  life: Incarnation | undefined = undefined;
  /** The pause in force, and what it holds back. */
  pause: { readonly strike: Strike; readonly held: Task[] } | undefined = undefined;
  /** The crash that it is down from. */
  crash: Strike | undefined = undefined;
  /** How fast its clock runs. */
  rate = 1;
  /** Its clock never shows less than this, so that rounding cannot make a timer seem early. */
  clockFloor = -Infinity;
  randomDraws = 0;
  steps = 0;
  links: Map<SimNode, Link> | undefined = undefined;
  /** The faults that wait for one of its messages or steps. */
  rules: MessageRule[] | undefined = undefined;
  triggers: StepTrigger[] | undefined = undefined;
  private ownAddress: Address<SimNode> | undefined = undefined;

  constructor(
    readonly planned: PlannedNode,
    private readonly run: { readonly now: number; readonly strayNames: Set<StrayName> },
  ) {
    this.id = planned.id;
  }

  get address(): Address<SimNode> {
    return (this.ownAddress ??= new Address<SimNode>(this.id, this));
  }

  get started(): boolean {
    return this.incarnation > 0;
  }

  get paused(): boolean {
    return this.pause !== undefined;
  }

  get localNow(): number {
    return Math.max(this.clockFloor, (this.planned.spec.clockOffset ?? 0) + this.run.now * this.rate);
  }

  get value(): StateValue | undefined {
    return this.state?.value;
  }

  matches(state: StateValue): boolean {
    const matched = this.state?.matches(state);
    if (matched === null) this.run.strayNames.add(`state ${state as string}`);
    return matched === true;
  }

  hasTag(tag: string): boolean {
    if (this.state?.hasTag(tag)) return true;
    if (!this.planned.chart.tags.has(tag)) this.run.strayNames.add(`tag ${tag}`);
    return false;
  }
}
