// The search for an order of a history's operations, after Lowe's "Testing for linearizability". It goes from return to
// return, and has an operation take effect only when one that is about to return needs it to.

import { NotData, textOf } from './data.ts';
import { type Exchange, IMPOSSIBLE, type States } from './states.ts';

/** An operation, placed by the order of the history's returns alone. */
export interface Entry extends Exchange {
  /** How many returns came before its call. */
  after: number;
  /** How many came before its own. Undefined if it has none. */
  rank: number | undefined;
}

/** A point that the search has reached. */
export interface Point {
  /** How many returns lie behind it. */
  readonly passed: number;
  readonly state: number;
  /** The indexes, in order, of the entries that have taken effect and return later; and of those that never return. */
  readonly early: readonly number[];
  readonly unknown: readonly number[];
  /** The point before it, and the index of the entry that took effect in between, if one did. */
  readonly previous?: Point;
  readonly taken?: number;
  /** It was marked as seen when it was made. */
  readonly isSeen?: true;
}

export const TOO_HARD = Symbol('too hard');

const NONE: readonly number[] = [];
/** So many indexes cost as much to go through as one step. */
const INDEXES_PER_STEP = 8;

export const startAt = (state: number): Point => ({ passed: 0, state, early: NONE, unknown: NONE });

function withIndex(list: readonly number[], index: number): number[] {
  const place = list.findIndex((other) => other > index);
  return list.toSpliced(place < 0 ? list.length : place, 0, index);
}

export function isSubset(part: readonly number[], whole: readonly number[]): boolean {
  let found = 0;
  for (let i = 0; i < whole.length && found < part.length; i++) if (whole[i] === part[found]) found++;
  return found === part.length;
}

export class Orders {
  /** The most returns that any point has passed. */
  furthest = 0;
  /** The index of each entry that returns, by rank. */
  readonly byRank: number[] = [];
  /** For each rank, the first index of an entry with that rank or a higher one. */
  private readonly firstOpen: number[];
  private readonly unknown: number[] = [];
  /** For each place of a point in the search that is under way: the sets of unknown operations that it has had. */
  private seen = new Map<string, (readonly number[])[]>();
  private twins: Map<number, number> | undefined = undefined;

  /** `entries` are in the order of their `after`. Those that are `optional` may also be left out. */
  constructor(
    private readonly states: States,
    private readonly entries: readonly Entry[],
    private readonly optional?: ReadonlySet<number>,
  ) {
    entries.forEach(({ rank }, index) => (rank === undefined ? this.unknown.push(index) : (this.byRank[rank] = index)));
    const first = (this.firstOpen = [...this.byRank]);
    for (let rank = first.length - 2; rank >= 0; rank--) first[rank] = Math.min(first[rank], first[rank + 1]);
    states.spent += entries.length / INDEXES_PER_STEP;
  }

  /** A point that lies past every return, if there is one. */
  find(starts: readonly Point[], budget: number): Point | undefined | typeof TOO_HARD {
    const ends = this.search(starts, this.byRank.length, 1, budget);
    return ends === TOO_HARD ? ends : ends[0];
  }

  /** Up to `most` of the points that lie just past so many `returns`. */
  search(starts: readonly Point[], returns: number, most: number, budget: number): Point[] | typeof TOO_HARD {
    const { states } = this;
    const limit = states.spent + budget;
    this.seen = new Map();
    const ends: Point[] = [];
    // A point in a list of its own has been visited, and waits for its less likely moves to be tried.
    const stack: (Point | [Point])[] = starts.toReversed();
    for (let point = stack.pop(); point && ends.length < most; point = stack.pop()) {
      if (states.spent > limit) return TOO_HARD;
      if (Array.isArray(point)) this.takeOthers(point[0], stack);
      else if (!point.isSeen && !this.isNew(point)) continue;
      else if (point.passed === returns) ends.push(point);
      else this.passReturn(point, stack);
    }
    return ends;
  }

  /** Marks a point as seen. It adds nothing to one that is the same but has used only some of its unknown operations. */
  private isNew({ passed, state, early, unknown }: Point): boolean {
    const { seen } = this;
    const key = `${passed} ${state} ${early.join()}`;
    const others = seen.get(key);
    this.states.spent += 1 + (early.length + (others?.length ?? 0) * (1 + unknown.length / 4)) / INDEXES_PER_STEP;
    if (others?.some((other) => isSubset(other, unknown))) return false;
    seen.set(key, [...(others?.filter((other) => !isSubset(unknown, other)) ?? []), unknown]);
    this.furthest = Math.max(this.furthest, passed);
    return true;
  }

  private passReturn(previous: Point, stack: (Point | [Point])[]): void {
    const { state, early, unknown } = previous;
    const [index, passed] = [this.byRank[previous.passed], previous.passed + 1];
    if (early.includes(index))
      return void stack.push({ passed, state, early: early.filter((other) => other !== index), unknown, previous });
    stack.push([previous]);
    if (this.optional?.has(index)) stack.push({ passed, state, early, unknown, previous });
    const next = this.states.after(state, this.entries[index], false);
    if (next !== IMPOSSIBLE) stack.push({ passed, state: next, early, unknown, previous, taken: index });
  }

  /** Has each other operation that is open take effect first. One that need not, and changes nothing, is of no use. */
  private takeOthers(previous: Point, stack: (Point | [Point])[]): void {
    const { entries, states } = this;
    const { passed, state, early, unknown } = previous;
    const points: Point[] = [];
    for (let taken = this.firstOpen[passed]; entries[taken]?.after <= passed; taken++) {
      states.spent += 1 / INDEXES_PER_STEP;
      if ((entries[taken].rank ?? -1) <= passed || early.includes(taken)) continue;
      const next = states.after(state, entries[taken], false);
      if (next === IMPOSSIBLE || (next === state && this.optional?.has(taken))) continue;
      points.push({ passed, state: next, early: withIndex(early, taken), unknown, previous, taken });
    }
    for (const taken of this.unknown) {
      if (entries[taken].after > passed) break;
      states.spent += (1 + unknown.length / 4) / INDEXES_PER_STEP;
      const twin = this.twinOf(taken);
      if (unknown.includes(taken) || (twin !== undefined && !unknown.includes(twin))) continue;
      const next = states.after(state, entries[taken], true);
      if (next === IMPOSSIBLE || next === state) continue;
      // Marking it now spares the search every way to the same state that uses this one and others besides.
      const point: Point = {
        passed,
        state: next,
        early,
        unknown: withIndex(unknown, taken),
        previous,
        taken,
        isSeen: true,
      };
      if (this.isNew(point)) points.push(point);
    }
    states.spent += (points.length * (early.length + unknown.length)) / INDEXES_PER_STEP;
    // What lets the waiting operation return is tried first, and so goes on the stack last.
    const waiting = entries[this.byRank[passed]];
    const helps = points.map((point) => states.after(point.state, waiting, false) !== IMPOSSIBLE);
    for (const wanted of [false, true])
      for (let i = points.length - 1; i >= 0; i--) if (helps[i] === wanted) stack.push(points[i]);
  }

  /** The last unknown operation before this one that is just like it. Of such, the first that is left will do. */
  private twinOf(index: number): number | undefined {
    if (!this.twins) {
      this.twins = new Map();
      const last = new Map<string, number>();
      for (const own of this.unknown) {
        try {
          const text = textOf([this.entries[own].input, this.entries[own].output]);
          if (last.has(text)) this.twins.set(own, last.get(text)!);
          last.set(text, own);
        } catch (error) {
          if (!(error instanceof NotData)) throw error;
        }
      }
    }
    return this.twins.get(index);
  }
}
