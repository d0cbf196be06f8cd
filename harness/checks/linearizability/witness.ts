// Picks the few operations that show why a history has no order.
//
// To drop the others would prove nothing: any read is impossible once the write that it saw is gone. So they stay, and
// the search may take each or leave it out, as suits it. What cannot be ordered even so is at fault whatever they did.

import { type Entry, Orders, startAt } from './orders.ts';
import { IMPOSSIBLE, type States } from './states.ts';

/** The steps for one attempt to do with fewer, and for all of them. Past these, a witness is true but may be larger. */
const ATTEMPT_BUDGET = 100_000;
const BUDGET = 3_000_000;
/** In so many of the model's states, an operation is tried as the source of another's output. */
const SOURCE_STATES = 200;

function* subsets(items: readonly number[], size: number): Generator<number[]> {
  if (size === 0) return yield [];
  for (let last = items.length - 1; last >= size - 1; last--)
    for (const rest of subsets(items.slice(0, last), size - 1)) yield [...rest, items[last]];
}

/** The entry that an output came from, such as the write that a read saw: one that makes it possible where it was not. */
function sourceOf(index: number, states: States, init: number, entries: readonly Entry[]): number | undefined {
  const entry = entries[index];
  const isPossible = (state: number): boolean =>
    state !== IMPOSSIBLE && states.after(state, entry, false) !== IMPOSSIBLE;
  if (isPossible(init)) return undefined;
  const refusing = [...states.values.keys()].slice(0, SOURCE_STATES).filter((state) => !isPossible(state));
  const limit = states.spent + ATTEMPT_BUDGET;
  // The nearest that was called in time, or else the first that came too late.
  const inTime = entries.findLastIndex(({ after }) => after <= entry.rank!) + 1;
  const indexes = [...entries.keys()];
  return [...indexes.slice(0, inTime).toReversed(), ...indexes.slice(inTime)].find(
    (other) =>
      other !== index &&
      states.spent < limit &&
      refusing.some((state) => isPossible(states.after(state, entries[other], entries[other].rank === undefined))),
  );
}

/** The indexes of some entries, in order. `failed` is a search of all of them that has found no order. */
export function witnessOf(states: States, init: number, entries: readonly Entry[], failed: Orders): number[] {
  const limit = states.spent + BUDGET;
  // The history has an order up to this return, so every witness that ends here needs it.
  const culprit = failed.byRank[failed.furthest];
  const earlier = failed.byRank.slice(0, failed.furthest);
  const suffices = (kept: readonly number[]): boolean => {
    const optional = new Set(entries.keys());
    for (const index of [...kept, culprit]) optional.delete(index);
    states.spent += entries.length;
    return new Orders(states, entries, optional).find([startAt(init)], ATTEMPT_BUDGET) === undefined;
  };
  const sources = new Map<number, number>();
  const whole = (kept: readonly number[]): number[] => {
    const needed = [culprit, ...kept];
    for (const index of needed)
      if (!sources.has(index) && states.spent < limit + BUDGET)
        sources.set(index, sourceOf(index, states, init, entries) ?? index);
    return [...new Set(needed.flatMap((index) => [index, sources.get(index) ?? index]))].toSorted((a, b) => a - b);
  };

  let kept = earlier;
  for (let size = kept.length; size > 0; size >>= 1) {
    for (let start = 0; start < kept.length && states.spent < limit;) {
      const fewer = kept.toSpliced(start, size);
      if (suffices(fewer)) kept = fewer;
      else start += size;
    }
  }
  // None of these can go, but a smaller set may lie elsewhere.
  let best = whole(kept);
  for (let size = 1; size + 1 < best.length; size++) {
    for (const others of subsets(earlier, size)) {
      if ((states.spent += earlier.length) > limit) return best;
      const witness = whole(others);
      if (witness.length < best.length && suffices(others)) best = witness;
    }
  }
  return best;
}
