// Nodes share no memory, so whatever passes between them is copied. `structuredClone` would cost several times the
// rest of a step, lose prototypes, and choke on actor references.

import type { AnyActorRef } from 'xstate';
import { isActorRef } from './actor-ref.ts';

const MAX_DEPTH = 1000;
/** In a message, only arrays at least this long are worth the look-up in `constants`. */
const LONG = 16;

// On the global object, because a scenario file may have loaded its own copy of this package.
const registry = globalThis as { [key: symbol]: WeakSet<object> | undefined };
const constants = (registry[Symbol.for('statequake.constants')] ??= new WeakSet());

/**
 * Deep-freezes plain data and lets nodes share it without copying. Use it for something large that many nodes take as
 * `input`, such as a directory of all the others.
 */
export function constant<T>(value: T): T {
  if (typeof value !== 'object' || value === null || constants.has(value)) return value;
  if (!Array.isArray(value) && Object.getPrototypeOf(value) !== Object.prototype) {
    throw new TypeError('constant() takes only plain objects and arrays, since nothing else can be frozen.');
  }
  constants.add(value);
  for (const part of Object.values(value)) constant(part);
  return Object.freeze(value);
}

export function isConstant(value: object): boolean {
  return constants.has(value);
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
}

type Fields = Record<string, unknown>;

function copy(value: unknown, how: Copying, depth: number): unknown {
  const { copies } = how;
  if (typeof value !== 'object') {
    if (!copies && (typeof value === 'function' || typeof value === 'symbol'))
      throw new Uncopyable(`a ${typeof value}`);
    return value;
  }
  if (value === null || (copies && constants.has(value))) return value;
  if (copies?.has(value)) return copies.get(value);
  if (depth > MAX_DEPTH && !copies) throw new Uncopyable('circular');
  if (Array.isArray(value))
    return value.length >= LONG && constants.has(value) ? value : copyItems(value, how, depth + 1);
  if (Object.getPrototypeOf(value) === Object.prototype) return copyFields(value, { ...value }, how, depth + 1);
  return isActorRef(value) ? how.addressOf(value) : copyInstance(value, how, depth + 1);
}

function copyItems(source: readonly unknown[], how: Copying, depth: number): unknown[] {
  const items = source.slice();
  how.copies?.set(source, items);
  for (let i = 0; i < items.length; i++) {
    const item = items[i];
    if (typeof item !== 'string' && typeof item !== 'number') items[i] = copy(item, how, depth);
  }
  return items;
}

/** Replaces the fields of `target`, a shallow copy of `source`, by copies. */
function copyFields(source: object, target: Fields, how: Copying, depth: number): Fields {
  how.copies?.set(source, target);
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
function isOpaque(prototype: object | null): boolean {
  if (prototype === null || [Object, Map, Set, Error].some((type) => type.prototype === prototype)) return false;
  let known = opaque.get(prototype);
  if (known === undefined) {
    const hidden = /\[native code\]|\.#\w/.test(String(prototype.constructor)) && !(prototype instanceof Error);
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
  if (value instanceof Map)
    for (const [key, part] of value) (target as typeof value).set(copy(key, how, depth), copy(part, how, depth));
  if (value instanceof Set) for (const item of value) (target as typeof value).add(copy(item, how, depth));
  return Object.setPrototypeOf(target, prototype);
}

export function copyMessage<T>(event: T, how: Copying): T {
  return copy(event, how, 0) as T;
}

const asItIs = (ref: AnyActorRef): unknown => ref;

export function copyInput<T>(input: T, addressOf = asItIs): T {
  return typeof input === 'object' ? (copy(input, { addressOf, copies: new Map() }, 0) as T) : input;
}
