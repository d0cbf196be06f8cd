// Finds the moves that lead to a state of a search. The search keeps only the state that each came from, and with
// interchangeable nodes only one image of each, so the moves are tried again in all images.

import type { Search } from '../search.ts';
import type { Move } from '../space/part.ts';
import type { Input } from '../space/workload.ts';

/** A state, with the last move to it. */
export interface Path {
  readonly row: Int32Array;
  readonly before?: Path;
  readonly move?: Move;
  readonly input?: Input;
}

/** The paths to a state and to its images. */
export function pathsTo({ store, space, early }: Search, index: number): Path[] {
  const chain: number[] = [];
  for (let on = index; on > 0; on = store.parentOf(on)) chain.push(on);
  let paths: Path[] = [{ row: space.newRow() }];
  for (const on of chain.reverse()) {
    const wanted = store.read(on, space.newRow()).join();
    const found = new Map<string, Path>();
    for (const before of paths) {
      for (const [move, input] of space.movesFrom(before.row)) {
        const row = space.newRow();
        if (space.make(before.row, move, input, row) !== 'made' || found.has(row.join())) continue;
        if ((early.has(on) ? row : space.representative(row)).join() === wanted)
          found.set(row.join(), { row, before, move, input });
      }
    }
    paths = [...found.values()];
  }
  return paths;
}

/** The path to the violation that a search has found, and the name of its property. */
export function pathToViolation(search: Search): [Path, string] {
  const { space, beforeViolation, layer } = search;
  const { judge, costs } = space.model;
  for (const before of pathsTo(search, beforeViolation)) {
    const spent = costs.all[before.row[space.costColumn]];
    for (const [move, input] of space.movesFrom(before.row)) {
      const { timeouts, faults } = move.cost;
      if (spent.timeouts + timeouts !== layer!.timeouts || spent.faults + faults !== layer!.faults) continue;
      const row = space.newRow();
      const result = space.make(before.row, move, input, row);
      const path = { row, before, move, input };
      if (result === 'fails') return [path, space.failure];
      if (result !== 'made' || space.unstarted(row) >= 0) continue;
      const property =
        judge.violated(judge.ofSteps, space.sceneOf(row, move.step)) ??
        judge.violated(judge.ofStates, space.sceneOf(row, undefined)) ??
        (space.isEnd(row) ? judge.violated(judge.ofEnds, space.sceneOf(row, undefined)) : undefined);
      if (property !== undefined) return [path, property];
    }
  }
  throw new Error('The path to a violation was not found again.');
}
