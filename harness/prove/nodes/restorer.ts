import type { SimNode } from '../../world/node.ts';
import type { Local } from './local.ts';
import type { Stepper } from './stepper.ts';

/** Brings the running actors of each node to a given state: from a snapshot where there is one, and else step by step. */
export class Restorer {
  /** By node: the state that its actors are in, if they came there as `Local` says. */
  private readonly at: (Local | undefined)[] = [];
  /** By node: whether a snapshot can be put into its actors. */
  private readonly isPlain: boolean[] = [];
  /** By node: the first state that was saved, which is a short way to have such actors. */
  private readonly firstSaved: (Local | undefined)[] = [];

  constructor(private readonly stepper: Stepper) {}

  arrive(local: Local, isPlain: boolean): void {
    this.at[local.node] = local;
    this.isPlain[local.node] = isPlain;
    if (local.saved) this.firstSaved[local.node] ??= local;
  }

  leave({ index }: SimNode, isPlain = false): void {
    this.at[index] = undefined;
    this.isPlain[index] = isPlain;
  }

  /** With `fromStart`, it takes every step that leads there. */
  goTo(local: Local, fromStart = false): void {
    const { stepper } = this;
    const node = stepper.nodes[local.node];
    const at = fromStart ? undefined : this.at[node.index];
    const path: Local[] = [];
    let from = local;
    for (; from !== at && from.parent && (fromStart || !from.saved); from = from.parent) path.push(from);
    if (!from.parent) stepper.reset(node);
    else if (from !== at) {
      if (!this.isPlain[node.index]) this.goTo(this.firstSaved[node.index]!, true);
      stepper.restore(node, from.saved!);
    }
    for (const { act } of path.reverse()) stepper.perform(node, act!);
    this.arrive(local, local.saved !== undefined);
  }
}
