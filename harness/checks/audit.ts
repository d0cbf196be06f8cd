// A predicate must not change what it reads, as `list.sort()` does. Read-only proxies would cost more than all else in
// a step. So at some steps, all that predicates are given is noted beforehand and compared afterwards.

import { isConstantTree } from '../base/copy.ts';
import { InputError } from '../base/errors.ts';
import { areSame, hasGetter, partsOf } from '../base/parts.ts';
import { handles } from '../base/plain.ts';

/** How many values one audit notes of each piece of data. */
const MAX_VALUES = 3000;
/** And of all together. */
const MAX_TOTAL = 100_000;

const notedOf = (object: object): unknown[] => (handles.has(object) ? [] : partsOf(object, MAX_VALUES));

interface Noted {
  readonly name: string;
  readonly readers: Set<string>;
  readonly objects: Map<object, unknown[]>;
}

export class Audit {
  /** How many values it has noted. */
  values = 0;
  /** Who is reading. */
  reader = 'an observer';
  private readonly noted = new Map<object, Noted>();

  /** Notes how some data is, as it is first handed over. */
  hand(data: unknown, name: string): void {
    if (typeof data !== 'object' || data === null || this.values > MAX_TOTAL) return;
    const known = this.noted.get(data);
    if (known) return void known.readers.add(this.reader);
    const objects = new Map<object, unknown[]>([[data, []]]);
    const limit = this.values + MAX_VALUES;
    for (const object of objects.keys()) {
      const parts = notedOf(object);
      objects.set(object, parts);
      this.values += parts.length + 1;
      for (const part of this.values > limit ? [] : parts) {
        if (typeof part === 'object' && part !== null && !objects.has(part) && !isConstantTree(part))
          objects.set(part, []);
      }
    }
    this.noted.set(data, { name, readers: new Set([this.reader]), objects });
  }

  /** The mistake, if any of the data is no longer as it was. */
  mistake(): InputError | undefined {
    for (const { name, readers, objects } of this.noted.values()) {
      for (const [object, before] of objects) {
        if (areSame(before, notedOf(object)) || hasGetter(object)) continue;
        return new InputError(
          `The world is only to be read, but ${[...readers].join(' or ')} changed ${name}. sort, reverse, pop and splice ` +
            'change a list in place: use toSorted and its kin, or make a copy.',
        );
      }
    }
    return undefined;
  }
}
