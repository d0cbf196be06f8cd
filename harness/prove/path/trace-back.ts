// Finds the moves that lead to a state of a search. The search keeps only the state that each came from, and with
// interchangeable nodes only one image of each, so the moves are tried again in all images.

import { NO_OBSERVER_THROWS } from '../judge/judge.ts';
import type { Search } from '../search.ts';
import type { Move } from '../space/part.ts';
import type { Coming } from '../space/workload.ts';

/** A state, with the last move to it. */
export interface Way {
  readonly row: Int32Array;
  readonly before?: Way;
  readonly move?: Move;
  readonly coming?: Coming;
}

/** The ways to a state and to its images. */
export function waysTo({ store, space, early }: Search, index: number): Way[] {
  const chain: number[] = [];
  for (let on = index; on > 0; on = store.parentOf(on)) chain.push(on);
  let ways: Way[] = [{ row: space.newRow() }];
  for (const on of chain.reverse()) {
    const wanted = store.read(on, space.newRow()).join();
    const found = new Map<string, Way>();
    for (const before of ways) {
      for (const [move, coming] of space.movesFrom(before.row)) {
        const row = space.newRow();
        if (space.make(before.row, move, coming, row) !== 'made' || found.has(row.join())) continue;
        if ((early.has(on) ? row : space.representative(row)).join() === wanted)
          found.set(row.join(), { row, before, move, coming });
      }
    }
    ways = [...found.values()];
  }
  return ways;
}

/** The way to the violation that a search has found, and the name of its property. */
export function wayToViolation(search: Search): [Way, string] {
  const { space, culprit, layer } = search;
  const { judge, costs } = space.model;
  for (const before of waysTo(search, culprit)) {
    const spent = costs.all[before.row[space.costColumn]];
    for (const [move, coming] of space.movesFrom(before.row)) {
      const { timeouts, faults } = move.cost;
      if (spent.timeouts + timeouts !== layer!.timeouts || spent.faults + faults !== layer!.faults) continue;
      const row = space.newRow();
      const result = space.make(before.row, move, coming, row);
      const way = { row, before, move, coming };
      if (result === 'fails') return [way, move.outcome!.failure?.property ?? NO_OBSERVER_THROWS];
      if (result !== 'made' || space.unstarted(row) >= 0) continue;
      const property =
        judge.violated(judge.ofSteps, space.sceneOf(row, move.step)) ??
        judge.violated(judge.ofStates, space.sceneOf(row, undefined)) ??
        (space.isEnd(row) ? judge.violated(judge.ofEnds, space.sceneOf(row, undefined)) : undefined);
      if (property !== undefined) return [way, property];
    }
  }
  throw new Error('The path to a violation was not found again.');
}
