// Nodes share no memory, so whatever passes between them is copied. `structuredClone` would cost several times the
// rest of a step, lose prototypes, and choke on actor references.

import type { AnyActorRef } from 'xstate';
import { isActorRef } from './actor-ref.ts';

const MAX_DEPTH = 1000;
/** In a message, only arrays at least this long are worth the look-up in `constants`. */
const LONG = 16;
const MANY = 10_000;

// On the global object, because a scenario file may have loaded its own copy of this package.
const registry = globalThis as { [key: symbol]: WeakSet<object> | undefined };
const constants = (registry[Symbol.for('statequake.constants')] ??= new WeakSet());
const tangled = (registry[Symbol.for('statequake.tangled')] ??= new WeakSet());

/**
 * Deep-freezes plain data and lets nodes share it without copying. Use it for something large that many nodes take as
 * `input`, such as a directory of all the others.
 *
 * @example const directory = constant(Array.from({ length: 10_000 }, (_, index) => `node${index}`));
 */
export function constant<T>(value: T): T {
  const parts = new Set<unknown>([value]);
  let isTree = true;
  for (const part of parts) {
    if (typeof part !== 'object' || part === null || constants.has(part)) continue;
    if (!Array.isArray(part) && Object.getPrototypeOf(part) !== Object.prototype) {
      throw new TypeError('constant() takes only plain objects and arrays, since nothing else can be frozen.');
    }
    constants.add(Object.freeze(part));
    for (const inner of Object.values(part)) {
      if (typeof inner === 'object' && inner !== null && parts.size === parts.add(inner).size) isTree = false;
    }
  }
  if (!isTree) for (const part of parts) if (typeof part === 'object' && part !== null) tangled.add(part);
  return value;
}

/** From now on, a copy of an input or of a workload event holds this very object. */
export function keepIdentity(value: object): void {
  if (typeof value === 'object' && value !== null && !constants.has(value))
    for (const set of [constants, tangled]) set.add(value);
}

/** Whether something is a constant that can stand in JSON as it is, because no part of it is reached twice. */
export function isConstantTree(value: object): boolean {
  return constants.has(value) && !tangled.has(value);
}

/** A part of a message cannot be copied. `path` leads to it. */
export class Uncopyable extends Error {
  readonly path: string[] = [];

  /** "event.reply is a function". */
  get explanation(): string {
    return `${['event', ...this.path.slice(0, this.message === 'circular' ? 3 : undefined)].join('.')} is ${this.message}`;
  }
}

/** How a copy is made. */
export interface Copying {
  /** What an actor reference becomes. */
  addressOf(ref: AnyActorRef): unknown;
  /**
   * The copies made so far, which keep aliases and cycles. Only an input has it: there, what cannot be copied is code
   * or a handle, and is shared. In a message it is a mistake.
   */
  readonly copies?: Map<object, unknown>;
  /** Only an input has it too: what is left to fill in of a structure that is too deep for the stack. */
  readonly later?: (() => void)[];
}

type Fields = Record<string, unknown>;

/** Of the message that is being copied: how many objects it has had, and past `MANY`, their copies. */
let objectsInMessage = 0;
const finished = new Map<object, unknown>();

function copy(value: unknown, how: Copying, depth: number): unknown {
  const { copies } = how;
  if (typeof value !== 'object') {
    if (!copies && (typeof value === 'function' || typeof value === 'symbol'))
      throw new Uncopyable(`a ${typeof value}`);
    return value;
  }
  if (value === null || (copies && constants.has(value))) return value;
  if (copies?.has(value)) return copies.get(value);
  if (copies) return copyObject(value, how, depth);
  if (depth > MAX_DEPTH) throw new Uncopyable('circular');
  if (++objectsInMessage < MANY) return copyObject(value, how, depth);
  // So large a message may name the same objects over and over.
  if (!finished.has(value)) finished.set(value, copyObject(value, how, depth));
  return finished.get(value);
}

function copyObject(value: object, how: Copying, depth: number): unknown {
  if (Array.isArray(value))
    return value.length >= LONG && constants.has(value) ? value : copyItems(value, how, depth + 1);
  if (Object.getPrototypeOf(value) === Object.prototype) return copyFields(value, { ...value }, how, depth + 1);
  return isActorRef(value) ? how.addressOf(value) : copyInstance(value, how, depth + 1);
}

function copyItems(source: readonly unknown[], how: Copying, depth: number): unknown[] {
  const items = source.slice();
  how.copies?.set(source, items);
  if (depth > MAX_DEPTH && how.later) how.later.push(() => fillItems(items, how, 0));
  else fillItems(items, how, depth);
  return items;
}

function fillItems(items: unknown[], how: Copying, depth: number): void {
  for (let i = 0; i < items.length; i++) {
    const item = items[i];
    if (typeof item !== 'string' && typeof item !== 'number') items[i] = copy(item, how, depth);
  }
}

/** Replaces the fields of `target`, a shallow copy of `source`, by copies. */
function copyFields(source: object, target: Fields, how: Copying, depth: number): Fields {
  how.copies?.set(source, target);
  if (depth > MAX_DEPTH && how.later) {
    how.later.push(() => copyFields(source, target, how, 0));
    return target;
  }
  let key = '';
  try {
    for (key in target) {
      const part = target[key];
      if (typeof part !== 'string' && typeof part !== 'number') target[key] = copy(part, how, depth);
    }
  } catch (error) {
    if (error instanceof Uncopyable) error.path.unshift(key);
    throw error;
  }
  return target;
}

const opaque = new WeakMap<object, boolean>();

/** Whether the instances of a class keep state that a copy cannot reach: in the runtime, or in private fields. */
export function isOpaque(prototype: object | null): boolean {
  if (prototype === null || [Object, Map, Set, Error].some((type) => type.prototype === prototype)) return false;
  let known = opaque.get(prototype);
  if (known === undefined) {
    const { value: made = '' } = Object.getOwnPropertyDescriptor(prototype, 'constructor') ?? {};
    const hidden =
      typeof made === 'object' || (/\[native code\]|\.#\w/.test(String(made)) && !(prototype instanceof Error));
    opaque.set(prototype, (known = hidden || isOpaque(Object.getPrototypeOf(prototype) as object | null)));
  }
  return known;
}

function copyInstance(value: object, how: Copying, depth: number): unknown {
  if (value instanceof Uint8Array) return Uint8Array.prototype.slice.call(value);
  if (value instanceof Date || value instanceof RegExp || value instanceof ArrayBuffer || ArrayBuffer.isView(value)) {
    return structuredClone(value);
  }
  if (value instanceof URL) return new URL(value);
  const prototype = Object.getPrototypeOf(value) as object | null;
  // An arrow function in a field would go on acting on the original.
  if (
    isOpaque(prototype) ||
    (how.copies && prototype && Object.values(value).some((part) => typeof part === 'function'))
  ) {
    if (how.copies) return value;
    throw new Uncopyable(`a ${value.constructor.name}, whose state is private`);
  }
  const blank =
    value instanceof Map
      ? new Map()
      : value instanceof Set
        ? new Set()
        : value instanceof Error
          ? structuredClone(value)
          : {};
  const target: unknown = copyFields(value, Object.assign(blank, value) as Fields, how, depth);
  if (depth > MAX_DEPTH && how.later) how.later.push(() => fillEntries(value, target, how, 0));
  else fillEntries(value, target, how, depth);
  return Object.setPrototypeOf(target, prototype);
}

/** Fills the copy of a `Map` or a `Set`, past whatever a subclass has put in place of their methods. */
function fillEntries(source: object, target: unknown, how: Copying, depth: number): void {
  if (source instanceof Map)
    for (const [key, part] of source) Map.prototype.set.call(target, copy(key, how, depth), copy(part, how, depth));
  if (source instanceof Set) for (const item of source) Set.prototype.add.call(target, copy(item, how, depth));
}

export function copyMessage<T>(event: T, how: Copying): T {
  if (objectsInMessage >= MANY) finished.clear();
  objectsInMessage = 0;
  return copy(event, how, 0) as T;
}

const asItIs = (ref: AnyActorRef): unknown => ref;

export function copyInput<T>(input: T, addressOf = asItIs): T {
  if (typeof input !== 'object') return input;
  const later: (() => void)[] = [];
  const result = copy(input, { addressOf, copies: new Map(), later }, 0) as T;
  for (const fill of later) fill();
  return result;
}
