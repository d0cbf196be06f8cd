// A partition begins as every way to cut the network that the scenario allows. Each message that meets it is either lost
// or not, and leaves the ways that agree with that.

import { directionsOf, severs, type Sides } from '../../faults/partition.ts';
import { mayStrikeNode } from '../../faults/scope.ts';
import type { Plan } from '../../model/plan.ts';

/** Each node is on one side, on the other or on neither. */
export const MAX_PARTITIONED_NODES = 8;

/** Some ways to cut the network, the plainest first. Equal ones are one object. */
export interface Cuts {
  readonly id: number;
  readonly sides: readonly Sides[];
  /** By link: those that sever it, and those that do not. */
  readonly splits: Map<number, readonly [Cuts | undefined, Cuts | undefined]>;
}

function allSides({ nodes, faults }: Plan): Sides[] {
  const setting = faults.partition!;
  let pairs: { nodes: string[]; others: string[] }[] = [{ nodes: [], others: [] }];
  for (const { id } of nodes) {
    pairs = pairs.flatMap((pair) => [
      ...(mayStrikeNode(setting, id) ? [{ ...pair, nodes: [...pair.nodes, id] }] : []),
      { ...pair, others: [...pair.others, id] },
      pair,
    ]);
  }
  const sides = pairs
    .filter((pair) => pair.nodes.length > 0 && pair.others.length > 0)
    .sort((a, b) => a.nodes.length - b.nodes.length || b.others.length - a.others.length)
    .map((pair) => (pair.nodes.length + pair.others.length === nodes.length ? { nodes: pair.nodes } : pair));
  return directionsOf(setting).flatMap((direction) => sides.map((side) => ({ ...side, ...direction })));
}

export class CutTable {
  /** Undefined if there is no way. */
  readonly all: Cuts | undefined;
  private readonly byKey = new Map<string, Cuts>();

  constructor(private readonly plan: Plan) {
    this.all = plan.kinds.includes('partition') ? this.of(allSides(plan)) : undefined;
  }

  split(cuts: Cuts, from: number, to: number): readonly [severing: Cuts | undefined, sparing: Cuts | undefined] {
    const { nodes } = this.plan;
    const link = from * nodes.length + to;
    if (!cuts.splits.has(link)) {
      const those = (isSevered: boolean): Cuts | undefined =>
        this.of(cuts.sides.filter((side) => severs(side, nodes[from].id, nodes[to].id) === isSevered));
      cuts.splits.set(link, [those(true), those(false)]);
    }
    return cuts.splits.get(link)!;
  }

  private of(sides: readonly Sides[]): Cuts | undefined {
    const key = JSON.stringify(sides);
    if (sides.length > 0 && !this.byKey.has(key))
      this.byKey.set(key, { id: this.byKey.size, sides, splits: new Map() });
    return this.byKey.get(key);
  }
}
