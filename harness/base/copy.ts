// Nodes share no memory, so whatever passes between them is copied. `structuredClone` would cost several times the
// rest of a step, lose prototypes, and choke on actor references.

import type { AnyActorRef } from 'xstate';
import { ARRAY, isOpaque, type Kind, kindOf, RECORD, REF } from './parts.ts';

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
    if (!Array.isArray(part) && !RECORD.is(part)) {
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
  /** What takes the place of an object in an input that cannot be copied. Default: itself. */
  readonly standIn?: ((value: object) => unknown) | undefined;
  /** Whether the copy is to share nothing, even where that takes long. */
  readonly isTree?: true;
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
  if (++objectsInMessage < MANY || how.isTree) return copyObject(value, how, depth);
  // So large a message may name the same objects over and over.
  if (!finished.has(value)) finished.set(value, copyObject(value, how, depth));
  return finished.get(value);
}

function copyObject(value: object, how: Copying, depth: number): unknown {
  const kind = kindOf(value);
  let target: object;
  if (kind === ARRAY) {
    if ((value as unknown[]).length >= LONG && constants.has(value) && !how.isTree) return value;
    target = (value as unknown[]).slice();
  } else if (kind === RECORD) target = { ...value };
  else if (kind === REF) return how.addressOf(value as AnyActorRef);
  else if (isOpaque(value) || (how.copies && hasOwnMethods(value, kind))) {
    if (how.copies) return how.standIn?.(value) ?? value;
    throw new Uncopyable(`a ${value.constructor.name}, whose state is private`);
  } else target = kind.blank ? Object.assign(kind.blank(value), kind.isLeaf ? {} : value) : { ...value };
  how.copies?.set(value, target);
  if (depth > MAX_DEPTH && how.later) how.later.push(() => fill(target, value, kind, how, 0));
  else fill(target, value, kind, how, depth + 1);
  return target;
}

/** An arrow function in a field of an instance would go on acting on the original. */
function hasOwnMethods(value: object, kind: Kind): boolean {
  return (
    !kind.isLeaf && Object.getPrototypeOf(value) && Object.values(value).some((part) => typeof part === 'function')
  );
}

/** Makes a deep copy of `target`, which is a shallow one of `source`. */
function fill(target: object, source: object, kind: Kind, how: Copying, depth: number): void {
  if (kind === ARRAY) return fillItems(target as unknown[], how, depth);
  if (!kind.isLeaf) fillFields(target as Fields, how, depth);
  if (kind === RECORD) return;
  kind.fill?.(target, source, (part) => copy(part, how, depth));
  Object.setPrototypeOf(target, Object.getPrototypeOf(source) as object | null);
}

function fillItems(items: unknown[], how: Copying, depth: number): void {
  for (let i = 0; i < items.length; i++) {
    const item = items[i];
    if (typeof item !== 'string' && typeof item !== 'number') items[i] = copy(item, how, depth);
  }
}

function fillFields(fields: Fields, how: Copying, depth: number): void {
  let key = '';
  try {
    for (key in fields) {
      const part = fields[key];
      if (typeof part !== 'string' && typeof part !== 'number' && Object.hasOwn(fields, key))
        fields[key] = copy(part, how, depth);
    }
  } catch (error) {
    if (error instanceof Uncopyable) error.path.unshift(key);
    throw error;
  }
}

export function copyMessage<T>(event: T, how: Copying): T {
  if (objectsInMessage >= MANY) finished.clear();
  objectsInMessage = 0;
  return copy(event, how, 0) as T;
}

const asItIs = (ref: AnyActorRef): unknown => ref;

const AS_TREE: Copying = { addressOf: asItIs, isTree: true };

/** A copy in which no part is reached twice, and all can be changed. */
export function copyTree<T>(data: T): T {
  return copyMessage(data, AS_TREE);
}

export function copyInput<T>(input: T, addressOf = asItIs, standIn?: Copying['standIn']): T {
  if (typeof input !== 'object') return input;
  const later: (() => void)[] = [];
  const result = copy(input, { addressOf, copies: new Map(), later, standIn }, 0) as T;
  for (const finish of later) finish();
  return result;
}
