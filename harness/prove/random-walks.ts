// A search that goes stale late has wasted much. Random walks go deep at once, and so find most of the steps that would
// make it stale, before it starts again.

import type { RandomSource } from '../base/random-source.ts';
import type { Work } from '../run/work.ts';
import type { Bound } from './layers.ts';
import type { Edge, Space } from './space/space.ts';

const MAX_WALK = 500;
const MOVES_PER_SLICE = 500;

/** Makes so many random moves, in walks that keep within a bound. It judges nothing. */
export function* walkAtRandom(space: Space, bound: Bound, moves: number, random: RandomSource): Work<void> {
  let row = space.newRow();
  for (let made = 0, length = 0; made < moves; made++, length++) {
    const spent = space.model.costs.all[row[space.columns.cost]];
    const edgesOf = (timeouts: number, faults: number): Edge[] =>
      spent.timeouts + timeouts <= bound.timeouts && spent.faults + faults <= bound.faults
        ? space.edgesFrom(row, timeouts, faults)
        : [];
    const free = edgesOf(0, 0);
    // Otherwise all that costs would be spent in the first few steps.
    const options = free.length > 0 && random.chance(0.8) ? free : [...free, ...edgesOf(1, 0), ...edgesOf(0, 1)];
    const edge = options.length > 0 && random.pick(options);
    if (edge && length < MAX_WALK && edge.failure === undefined) row = edge.row;
    else [row, length] = [space.newRow(), 0];
    if (made % MOVES_PER_SLICE === 0) yield;
  }
}
