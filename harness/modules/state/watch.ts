// Code can change an object through a parameter, which its text does not show. So such objects are looked at after steps.

import type { Place } from './reach.ts';

/** How many values a step pays for: at first, so that a single run is exact, and later. More are looked at less often. */
const VALUES_AT_FIRST = 1000;
const FIRST_STEPS = 2000;
const VALUES_LATER = 1;

function contentsOf(object: object): unknown[] {
  if (object instanceof Map) return [...object].flat();
  if (Array.isArray(object) || object instanceof Set || ArrayBuffer.isView(object)) return [...(object as unknown[])];
  return object instanceof Date ? [object.getTime()] : Object.values(object);
}

function isAsBefore(object: object, before: readonly unknown[]): boolean {
  const now = Array.isArray(object) ? object : contentsOf(object);
  if (now.length !== before.length) return false;
  for (let i = 0; i < now.length; i++) if (!Object.is(now[i], before[i])) return false;
  return true;
}

const hasGetter = (object: object): boolean =>
  !ArrayBuffer.isView(object) && Object.values(Object.getOwnPropertyDescriptors(object)).some(({ get }) => get);

/** The objects that have been seen to change. */
export const changed = new WeakSet<object>();

export class Watch {
  private watched: [object: object, place: Place, contents: unknown[]][];
  private readonly size: number;
  private credit = 0;
  private steps = 0;

  constructor(objects: Iterable<[object, Place]>) {
    this.watched = [...objects]
      .filter(([object]) => !(Object.isFrozen(object) && !(object instanceof Map || object instanceof Set)))
      .filter(([object]) => !hasGetter(object) && !(object instanceof DataView))
      .map(([object, place]) => [object, place, contentsOf(object)]);
    this.size = this.watched.reduce((sum, [, , contents]) => sum + 1 + contents.length, 0);
  }

  get isEmpty(): boolean {
    return this.watched.length === 0;
  }

  /** The first object that has changed, if any. It is then watched no longer. */
  change(): [object, Place] | undefined {
    if ((this.credit += ++this.steps > FIRST_STEPS ? VALUES_LATER : VALUES_AT_FIRST) < this.size) return undefined;
    this.credit = 0;
    for (const entry of this.watched) {
      if (isAsBefore(entry[0], entry[2])) continue;
      this.watched = this.watched.filter((other) => other !== entry);
      changed.add(entry[0]);
      return [entry[0], entry[1]];
    }
    return undefined;
  }
}
