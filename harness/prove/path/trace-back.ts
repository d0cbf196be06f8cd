// Finds the moves that lead to a state of a search. The search keeps only the state that each came from, and with
// interchangeable nodes only one image of each, so the moves are tried again in all images.

import type { Bound } from '../layers.ts';
import type { Search } from '../search.ts';
import type { Edge, Space } from '../space/space.ts';

/** A way to a violation. */
export interface Path {
  readonly edges: readonly Edge[];
  readonly property: string;
  /** Whether it ends where nothing more can happen, with something owed. */
  readonly isDeadEnd?: boolean;
  /** What may follow it again and again. */
  readonly cycle?: readonly Edge[];
  /** Whether a node chooses or draws in that. */
  readonly hasChance?: boolean;
  /** Whether a random number that was not tried might lead out of it. */
  readonly isSampled?: boolean;
}

/** The edges that go on from some others, or from the start, and bring their cost to a total. */
function edgesAfter(space: Space, edges: readonly Edge[], total: Bound): Edge[] {
  const row = edges.at(-1)?.row ?? space.newRow();
  const spent = space.model.costs.all[row[space.columns.cost]];
  return space.edgesFrom(row, total.timeouts - spent.timeouts, total.faults - spent.faults);
}

/** The ways to a state and to its images. */
export function waysTo({ store, space, early }: Search, index: number): Edge[][] {
  const chain: number[] = [];
  for (let on = index; on > 0; on = store.parentOf(on)) chain.push(on);
  let ways: Edge[][] = [[]];
  for (const on of chain.reverse()) {
    const wanted = store.read(on, space.newRow());
    const found = new Map<string, Edge[]>();
    for (const way of ways) {
      for (const edge of edgesAfter(space, way, space.model.costs.all[wanted[space.columns.cost]])) {
        const { row, failure } = edge;
        if (failure !== undefined || found.has(row.join())) continue;
        if ((early.has(on) ? row : space.representative(row)).join() === wanted.join())
          found.set(row.join(), [...way, edge]);
      }
    }
    ways = [...found.values()];
  }
  return ways;
}

/** The path to the violation that a search has found. */
export function pathToViolation(search: Search): Path {
  const { space, beforeViolation, layer, cycle } = search;
  const { judging, model, columns } = space;
  const { judge } = model;
  if (cycle) return { ...cycle, edges: waysTo(search, cycle.start)[0], cycle: cycle.edges };
  for (const way of waysTo(search, beforeViolation)) {
    for (const edge of edgesAfter(space, way, layer!)) {
      const { row, move, failure } = edge;
      if (failure === undefined && space.starting(row).length > 0) continue;
      const edges = [...way, edge];
      const property =
        failure ??
        judge.violated(judge.ofSteps, judging.sceneOf(row, move.step)) ??
        judge.violated(judge.ofStates, judging.sceneOf(row, undefined));
      if (property !== undefined) return { edges, property };
      if (row[columns.owed] > 0 && space.isEnd(row))
        return { edges, property: judge.obligations.nameOf(row[columns.owed]), isDeadEnd: true };
    }
  }
  throw new Error('The path to a violation was not found again.');
}
