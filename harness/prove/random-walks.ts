// A search that goes stale late has wasted much. Random walks go deep at once, and so find most of the steps that would
// make it stale, before it starts again.

import type { RandomSource } from '../base/random-source.ts';
import type { Work } from '../run/work.ts';
import type { Bound } from './layers.ts';
import type { Space } from './space/space.ts';

const MAX_WALK = 500;
const MOVES_PER_SLICE = 2000;

/** Makes so many random moves, in walks that keep within a bound. It judges nothing. */
export function* walkAtRandom(space: Space, bound: Bound, moves: number, random: RandomSource): Work<void> {
  const { costs } = space.model;
  let [row, next] = [space.newRow(), space.newRow()];
  for (let made = 0, length = 0; made < moves; made++, length++) {
    const spent = costs.all[row[space.costColumn]];
    const options = [...space.movesFrom(row)].filter(
      ([{ cost }]) => spent.timeouts + cost.timeouts <= bound.timeouts && spent.faults + cost.faults <= bound.faults,
    );
    const free = options.filter(([{ cost }]) => cost.id === 0);
    // Otherwise all that costs would be spent in the first few steps.
    const choice = options.length > 0 && random.pick(free.length > 0 && random.chance(0.8) ? free : options);
    if (choice && length < MAX_WALK && space.make(row, ...choice, next) === 'made') [row, next] = [next, row];
    else [row, length] = [space.newRow(), 0];
    if (made % MOVES_PER_SLICE === 0) yield;
  }
}
