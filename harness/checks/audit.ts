// A predicate must not change what it reads, as `list.sort()` does. Read-only proxies would cost more than all else in
// a step. So at some steps, all that predicates are given is noted beforehand and compared afterwards.

import { isActorRef } from '../base/actor-ref.ts';
import { isConstantTree } from '../base/copy.ts';
import { InputError } from '../base/errors.ts';
import { handles } from '../base/plain.ts';

/** How many values one audit notes of each piece of data. */
const MAX_VALUES = 3000;
/** And of all together. */
const MAX_TOTAL = 100_000;

/** What an object holds, one level deep. */
function partsOf(object: object): unknown[] {
  if (Array.isArray(object))
    return object.length > MAX_VALUES ? [...object.slice(-MAX_VALUES), object.length] : object.slice();
  if (Object.getPrototypeOf(object) === Object.prototype) return Object.values(object);
  if (object instanceof Map || object instanceof Set) {
    const parts: unknown[] = [object.size];
    for (const entry of object.entries()) if (parts.push(entry[0], entry[1]) > MAX_VALUES) break;
    return parts;
  }
  if (object instanceof Date) return [object.getTime()];
  if (object instanceof Uint8Array) return [...object.subarray(0, MAX_VALUES)];
  return isActorRef(object) || handles.has(object) || ArrayBuffer.isView(object) ? [] : Object.values(object);
}

/** A getter may give something new each time, or throw. */
function hasGetter(object: object): boolean {
  return Object.values(Object.getOwnPropertyDescriptors(object)).some(({ get }) => get);
}

function tryPartsOf(object: object): unknown[] {
  try {
    return partsOf(object);
  } catch {
    return [];
  }
}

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
      const parts = tryPartsOf(object);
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
        const after = tryPartsOf(object);
        const isSame = after.length === before.length && after.every((part, i) => Object.is(part, before[i]));
        if (isSame || hasGetter(object)) continue;
        return new InputError(
          `The world is only to be read, but ${[...readers].join(' or ')} changed ${name}. sort, reverse, pop and splice ` +
            'change a list in place: use toSorted and its kin, or make a copy.',
        );
      }
    }
    return undefined;
  }
}
