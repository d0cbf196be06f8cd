// What an object is made of: its own fields, and contents that depend on its kind. Whatever copies, compares, hashes,
// shows or searches the user's data asks here, so a new kind of value is one more entry in `KINDS`.

import { isActorRef, type Ref } from './actor-ref.ts';
import { TAGS } from './stand-ins.ts';

export interface Kind<T extends object = object> {
  is(value: object): boolean;
  /** What it holds other than in its own fields. What comes after the first `limit` may be left out. */
  contents?(value: T, limit?: number): Iterable<unknown>;
  /** Whether there is nothing in it to go into: its fields mean nothing, and any contents are bytes. */
  readonly isLeaf?: true;
  /** The start of a copy. It lacks the prototype, the fields and what `fill` adds. Default: `{}`. */
  blank?(value: T): object;
  /** Gives a blank the contents of a collection, past whatever a subclass has put in place of its methods. */
  fill?(blank: T, value: T, copyOf: (part: unknown) => unknown): void;
  /** What stands for it in JSON, if not its `toJSON` or its fields. The hashes in saved schedules depend on this. */
  json?(value: T): unknown;
  /** How a story writes it, if not by its parts. */
  text?(value: T): string;
}

const MAX_BYTES_SHOWN = 65_536;

const bytesOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView): Buffer =>
  Buffer.from(buffer, byteOffset, byteLength);

const hexOf = (view: ArrayBufferView): string =>
  `0x${bytesOf(view).toString('hex', 0, MAX_BYTES_SHOWN)}${view.byteLength > MAX_BYTES_SHOWN ? `… (${view.byteLength} bytes)` : ''}`;

function numbersOf(view: ArrayBufferView): string {
  const numbers = view as Int32Array;
  return numbers.subarray(0, MAX_BYTES_SHOWN).join(', ') + (numbers.length > MAX_BYTES_SHOWN ? ', …' : '');
}

export const ARRAY: Kind = { is: (value) => value instanceof Array, blank: () => [] };

export const RECORD: Kind = { is: (value) => Object.getPrototypeOf(value) === Object.prototype };

export const REF: Kind<Ref> = { is: isActorRef, isLeaf: true, json: ({ id }) => `@${id}` };

export const MAP: Kind<Map<unknown, unknown>> = {
  is: (value) => value instanceof Map,
  contents(map, limit = Infinity) {
    const parts: unknown[] = [];
    for (const [key, part] of map) if (parts.push(key, part) > limit) break;
    return parts;
  },
  blank: () => new Map(),
  fill(blank, map, copyOf) {
    for (const [key, part] of map) Map.prototype.set.call(blank, copyOf(key), copyOf(part));
  },
  json: (map) => ({ [TAGS.map]: [...map] }),
};

export const SET: Kind<Set<unknown>> = {
  is: (value) => value instanceof Set,
  contents: (set) => set,
  blank: () => new Set(),
  fill(blank, set, copyOf) {
    for (const item of set) Set.prototype.add.call(blank, copyOf(item));
  },
  json: (set) => ({ [TAGS.set]: [...set] }),
};

export const DATE: Kind<Date> = {
  is: (value) => value instanceof Date,
  contents: (date) => [date.getTime()],
  blank: (date) => new Date(date.getTime()),
  text: (date) => (Number.isNaN(date.getTime()) ? 'Invalid Date' : date.toISOString()),
};

const errorText = ({ name, message }: Error): string => `${name}: ${message}`;

const ERROR: Kind<Error> = {
  is: (value) => value instanceof Error,
  contents: ({ name, message }) => [name, message],
  blank: (error) => structuredClone(error),
  json: errorText,
  text: errorText,
};

const VIEW: Kind<ArrayBufferView> = {
  is: (value) => ArrayBuffer.isView(value),
  contents: bytesOf,
  isLeaf: true,
  // A clone of a small `Buffer` would take the whole of Node's pool with it.
  blank: (view) => (view instanceof Uint8Array ? Uint8Array.prototype.slice.call(view) : structuredClone(view)),
  json: hexOf,
  text: (view) =>
    `${view.constructor.name}(${view instanceof Uint8Array || view instanceof DataView ? hexOf(view) : numbersOf(view)})`,
};

const BUFFER: Kind<ArrayBuffer> = {
  is: (value) => value instanceof ArrayBuffer,
  contents: (buffer) => bytesOf({ buffer, byteOffset: 0, byteLength: buffer.byteLength }),
  isLeaf: true,
  blank: (buffer) => structuredClone(buffer),
  text: (buffer) => `ArrayBuffer(${hexOf(new Uint8Array(buffer))})`,
};

const REGEXP: Kind<RegExp> = {
  is: (value) => value instanceof RegExp,
  contents: ({ source, flags }) => [source, flags],
  blank: (pattern) => new RegExp(pattern),
  text: String,
};

const WEB_URL: Kind<URL> = {
  is: (value) => value instanceof URL,
  contents: ({ href }) => [href],
  blank: (url) => new URL(url),
  text: ({ href }) => `URL(${href})`,
};

/** Any other object: one of some class, one with no prototype, or a function. */
const INSTANCE: Kind = { is: (value) => value !== Object.prototype };

const KINDS: readonly Kind[] = [REF, MAP, SET, DATE, ERROR, VIEW, BUFFER, REGEXP, WEB_URL];

export function kindOf(value: object): Kind {
  if (Array.isArray(value)) return ARRAY;
  if (RECORD.is(value)) return RECORD;
  for (const kind of KINDS) if (kind.is(value)) return kind;
  return INSTANCE;
}

/** Whether a class is native, or has private fields. */
export const isOpaqueClass = (made: unknown): boolean =>
  typeof made === 'object' || /\[native code\]|\.#[\w$]/.test(String(made as () => void));

const opaqueClasses = new WeakMap<object, boolean>();

/** Whether one of the classes that lie between an object and its kind is native or has private fields. */
function hasOpaqueClass(object: object, kind: Kind): boolean {
  const prototype = Object.getPrototypeOf(object) as object | null;
  if (prototype === null || !kind.is(prototype)) return false;
  let known = opaqueClasses.get(prototype);
  if (known === undefined) {
    const { value: made = '' } = Object.getOwnPropertyDescriptor(prototype, 'constructor') ?? {};
    known = isOpaqueClass(made) || hasOpaqueClass(prototype, kind);
    opaqueClasses.set(prototype, known);
  }
  return known;
}

/** Whether an object has state beside its fields and contents. An error never counts, so that any can be passed on. */
export function isOpaque(value: object): boolean {
  const kind = kindOf(value);
  return kind !== ERROR && hasOpaqueClass(value, kind === REF ? INSTANCE : kind);
}

/**
 * The values of an object's fields, which runs its getters, and its contents. Past `limit`, its size stands for the rest.
 * One that throws when it is looked at has none.
 */
export function partsOf(object: object, limit = Infinity): unknown[] {
  try {
    if (Array.isArray(object)) return object.length > limit ? [...object.slice(-limit), object.length] : object.slice();
    const kind = kindOf(object);
    const parts: unknown[] = kind.isLeaf ? [] : Object.values(object);
    if (!kind.contents) return parts;
    for (const part of kind.contents(object, limit))
      if (parts.push(part) > limit) return [...parts, Reflect.get(object, 'size')];
    return parts;
  } catch {
    return [];
  }
}

/** The parts of a `Map` or a `Set`. Anything else has none. */
export function itemsOf(object: object): unknown[] {
  return kindOf(object).fill ? partsOf(object) : [];
}

/** Whether two results of `partsOf` are the same. */
export function areSame(before: readonly unknown[], after: readonly unknown[]): boolean {
  if (before.length !== after.length) return false;
  for (let i = 0; i < before.length; i++) if (!Object.is(before[i], after[i])) return false;
  return true;
}

/** A getter may give something new each time, or throw. */
export function hasGetter(object: object): boolean {
  return !kindOf(object).isLeaf && Object.values(Object.getOwnPropertyDescriptors(object)).some(({ get }) => get);
}
