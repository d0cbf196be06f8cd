// A set of moments at which some waits may end: for each two, the most by which one can be later than the other. This is
// the firing domain of "An Enumerative Approach for Analyzing Time Petri Nets". Variable 0 is the present. Every bound is
// as tight as the others allow, so two zones are the same set only if they have the same numbers.

import { mix } from '../../base/hash.ts';
import { high, low, type Range } from '../../base/range.ts';

/** Twice a whole number of microseconds, plus 1 if the bound itself is allowed. */
type Bound = number;

export const NO_LATER: Bound = 1;
export const EARLIER: Bound = 0;
const PER_MS = 1000;

const atMost = (ms: number): Bound => 2 * Math.round(ms * PER_MS) + 1;
export const lessThan = (ms: number): Bound => atMost(ms) - 1;
const sum = (a: Bound, b: Bound): Bound => a + b - ((a | b) & 1);

/** A variable of the zone before, or the range of a wait that begins now. */
export type Origin = number | { readonly range: Range };

export class Zone {
  constructor(
    readonly size: number,
    /** That of `a` less `b` is at `a * size + b`. */
    readonly bounds: number[],
  ) {}

  static readonly NOW = new Zone(1, [NO_LATER]);

  /** Whether a wait can end before the others, or at the same moment as those that `limits` allows that for. */
  mayEndFirst(first: number, limits: readonly Bound[]): boolean {
    const { size, bounds } = this;
    for (let other = 1; other < size; other++)
      if (sum(limits[other], bounds[other * size + first]) < NO_LATER) return false;
    return true;
  }

  /** The zone once the present has moved on to the end of that wait. With 0, it has moved on as far as it likes. */
  after(first: number, limits: readonly Bound[]): Zone {
    const { size, bounds } = this;
    const next = bounds.slice();
    for (let b = 1; b < size; b++) {
      let least = Infinity;
      for (let other = 1; other < size; other++) least = Math.min(least, sum(limits[other], bounds[other * size + b]));
      next[b] = least;
    }
    for (let a = 1; a < size; a++) {
      const toNow = (next[a * size] = bounds[a * size + first]);
      for (let b = 1; b < size; b++) next[a * size + b] = Math.min(next[a * size + b], sum(toNow, next[b]));
    }
    return new Zone(size, next);
  }

  /** The zone of the present and of just these waits. */
  of(waits: readonly Origin[]): Zone {
    const { size, bounds } = this;
    const origins = [0, ...waits];
    const sources = origins.map((origin) => (typeof origin === 'number' ? origin : 0));
    const latest = origins.map((origin) => (typeof origin === 'number' ? NO_LATER : atMost(high(origin.range))));
    const earliest = origins.map((origin) => (typeof origin === 'number' ? NO_LATER : atMost(-low(origin.range))));
    const next: number[] = [];
    for (let a = 0; a < origins.length; a++)
      for (let b = 0; b < origins.length; b++)
        next.push(a === b ? NO_LATER : bounds[sources[a] * size + sources[b]] + latest[a] + earliest[b] - 2);
    return new Zone(origins.length, next);
  }

  /** Narrows it in place, so that `a` less `b` keeps a bound. Returns whether anything is left. */
  require(a: number, b: number, bound: Bound): boolean {
    const { size, bounds } = this;
    if (sum(bound, bounds[b * size + a]) < NO_LATER) return false;
    if (bound >= bounds[a * size + b]) return true;
    for (let from = 0; from < size; from++) {
      const toB = sum(bounds[from * size + a], bound);
      for (let to = 0; to < size; to++)
        bounds[from * size + to] = Math.min(bounds[from * size + to], sum(toB, bounds[b * size + to]));
    }
    return true;
  }

  includes({ bounds }: Zone): boolean {
    for (let i = 0; i < bounds.length; i++) if (bounds[i] > this.bounds[i]) return false;
    return true;
  }

  /** Gives a time in milliseconds to each variable that has none: a late one, and a whole one where that will do. */
  complete(known: readonly (number | undefined)[]): number[] {
    const { size, bounds } = this;
    const times = [...known];
    for (let a = 0; a < size; a++) {
      if (times[a] !== undefined) continue;
      let [least, most, isMostAllowed] = [-Infinity, Infinity, true];
      for (const [b, time] of times.entries()) {
        if (time === undefined) continue;
        const latest = time + Math.floor(bounds[a * size + b] / 2) / PER_MS;
        least = Math.max(least, time - Math.floor(bounds[b * size + a] / 2) / PER_MS);
        if (latest < most - 1e-7) isMostAllowed = true;
        if (latest < most + 1e-7) isMostAllowed &&= (bounds[a * size + b] & 1) === 1;
        most = Math.min(most, latest);
      }
      times[a] = isMostAllowed ? most : most - Math.min(1, (most - least) / 2);
    }
    return times as number[];
  }
}

/** Numbers the distinct zones. */
export class Zones {
  readonly all: Zone[] = [];
  private readonly byHash = new Map<number, number>();

  idOf(zone: Zone): number {
    const { bounds } = zone;
    let hash = 0;
    for (let i = 0; i < bounds.length; i++) hash = mix(hash, bounds[i] | 0);
    for (hash >>= 2; ; hash++) {
      const id = this.byHash.get(hash);
      if (id === undefined) break;
      const known = this.all[id];
      if (known.size === zone.size && known.includes(zone) && zone.includes(known)) return id;
    }
    this.byHash.set(hash, this.all.length);
    return this.all.push(zone) - 1;
  }
}
