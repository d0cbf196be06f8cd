// Code can change an object through a parameter, which its text does not show. So such objects are looked at after steps.

import { areSame, hasGetter, kindOf, partsOf } from '../../base/parts.ts';
import type { Place } from './reach.ts';

/** How many values a step pays for: at first, so that a single run is exact, and later. More are looked at less often. */
const VALUES_AT_FIRST = 1000;
const FIRST_STEPS = 2000;
const VALUES_LATER = 1;

/** The objects that have been seen to change. */
export const changed = new WeakSet<object>();

export class Watch {
  private watched: [object: object, place: Place, parts: unknown[]][];
  private readonly size: number;
  private credit = 0;
  private steps = 0;

  constructor(objects: Iterable<[object, Place]>) {
    this.watched = [...objects]
      .filter(([object]) => (kindOf(object).contents || !Object.isFrozen(object)) && !hasGetter(object))
      .map(([object, place]) => [object, place, partsOf(object)]);
    this.size = this.watched.reduce((sum, [, , parts]) => sum + 1 + parts.length, 0);
  }

  get isEmpty(): boolean {
    return this.watched.length === 0;
  }

  /** The first object that has changed, if any. It is then watched no longer. */
  change(): [object, Place] | undefined {
    if ((this.credit += ++this.steps > FIRST_STEPS ? VALUES_LATER : VALUES_AT_FIRST) < this.size) return undefined;
    this.credit = 0;
    for (const entry of this.watched) {
      if (areSame(entry[2], partsOf(entry[0]))) continue;
      this.watched = this.watched.filter((other) => other !== entry);
      changed.add(entry[0]);
      return [entry[0], entry[1]];
    }
    return undefined;
  }
}
