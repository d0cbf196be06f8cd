// Nodes share no memory, so whatever passes between them is copied. `structuredClone` would cost several times the
// rest of a step, lose prototypes, and choke on actor references.

import type { AnyActorRef } from 'xstate';
import { Address, isActorRef } from './address.ts';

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

/** A part of a value cannot be copied. `path` leads to it. */
export class Uncopyable extends Error {
  readonly path: string[] = [];
}

/** Turns a reference that is local to the sender into an address. */
export interface Exporter {
  addressOf(ref: AnyActorRef): unknown;
}

type Fields = Record<string, unknown>;

/** With an exporter it copies a message. Without one it copies an input, in which functions are code, not state. */
function copy(value: unknown, exporter: Exporter | undefined, depth: number): unknown {
  if (typeof value !== 'object') {
    if (exporter && (typeof value === 'function' || typeof value === 'symbol'))
      throw new Uncopyable(`a ${typeof value}`);
    return value;
  }
  if (value === null || (!exporter && constants.has(value))) return value;
  if (depth > MAX_DEPTH) throw new Uncopyable('circular');
  if (Array.isArray(value)) {
    return value.length >= LONG && constants.has(value) ? value : value.map((item) => copy(item, exporter, depth + 1));
  }
  if (Object.getPrototypeOf(value) === Object.prototype) return copyFields({ ...value }, exporter, depth);
  return copyInstance(value, exporter, depth + 1);
}

function copyFields(target: Fields, exporter: Exporter | undefined, depth: number): Fields {
  let key = '';
  try {
    for (key in target) {
      const part = target[key];
      if (typeof part !== 'string' && typeof part !== 'number') target[key] = copy(part, exporter, depth + 1);
    }
  } catch (error) {
    if (error instanceof Uncopyable) error.path.unshift(key);
    throw error;
  }
  return target;
}

function copyInstance(value: object, exporter: Exporter | undefined, depth: number): unknown {
  const inner = (part: unknown): unknown => copy(part, exporter, depth);
  if (value instanceof Address) return value;
  if (isActorRef(value)) return exporter ? exporter.addressOf(value) : value;
  if (value instanceof Uint8Array) return Uint8Array.prototype.slice.call(value);
  if (value instanceof Map) return new Map([...value].map(([key, part]) => [inner(key), inner(part)]));
  if (value instanceof Set) return new Set([...value].map(inner));
  if (value instanceof Date || value instanceof RegExp || value instanceof ArrayBuffer || ArrayBuffer.isView(value)) {
    return structuredClone(value);
  }
  if (value instanceof URL) return new URL(value);
  if (value instanceof Promise || value instanceof WeakMap || value instanceof WeakSet) {
    throw new Uncopyable(`a ${value.constructor.name}`);
  }
  const blank: object = value instanceof Error ? structuredClone(value) : {};
  const fields = copyFields({ ...value }, exporter, depth);
  return Object.setPrototypeOf(Object.assign(blank, fields), Object.getPrototypeOf(value) as object | null);
}

export function copyMessage<T>(event: T, exporter: Exporter): T {
  return copy(event, exporter, 0) as T;
}

export function copyInput<T>(input: T): T {
  return copy(input, undefined, 0) as T;
}

/** "event.reply is a function", for an error message. */
export function explainUncopyable(root: string, { path, message }: Uncopyable): string {
  return `${[root, ...path.slice(0, message === 'circular' ? 3 : undefined)].join('.')} is ${message}`;
}
