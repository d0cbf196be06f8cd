// How each value that the bench got from an import was made, so that a node can make its own in the same way.

import { types } from 'node:util';
import { isConstantTree } from '../../base/copy.ts';
import { isOpaque, itemsOf } from '../../base/parts.ts';
import { isPlainData } from '../../base/plain.ts';
import type { Import } from '../loader/graph.ts';
import { isLoadedOnce } from '../loader/loaded-once.ts';
import { isNamespace, isObject } from '../loader/namespace.ts';

/** A call that the bench made as it loaded or built a system, and that involved something imported. */
export interface Call {
  readonly callee: unknown;
  readonly self: unknown;
  /** For a method: its name, by which a node finds its own. */
  readonly key?: PropertyKey;
  readonly args: readonly unknown[];
  readonly isNew: boolean;
  /** Grows with each call. */
  readonly order: number;
}

/** A call that may have been made to change something imported, its `subject`. */
export interface SetUp extends Call {
  readonly subject: object;
}

/** A value is a module's exports, or the result of a call, or a part of another value that has a recipe. */
export interface Recipe {
  readonly source: Import | Call;
  readonly partOf?: readonly [whole: object, key: string];
}

export const recipes = new WeakMap<object, Recipe>();

/** The bench's own arrays and objects that have such values inside. A node gets a copy. */
export const holders = new WeakSet<object>();

/** For each namespace of the bench, which answers for whichever node is running: what it stands for. */
export const dispatchers = new WeakMap<object, { readonly wanted: Import; readonly real: object }>();

/** Parts are followed breadth first, and only so far. */
const MAX_PARTS = 5000;
const MAX_DEPTH = 200;

/** Each load of a module makes its own symbols, as it does its objects. */
const hasIdentity = (value: unknown): value is object =>
  isObject(value) || (typeof value === 'symbol' && Symbol.keyFor(value) === undefined && !isWellKnown(value));
const isWellKnown = (symbol: symbol): boolean =>
  Reflect.get(Symbol, symbol.description?.slice('Symbol.'.length) ?? '') === symbol;

/** Whether a value is nothing but new data, apart from any imports in it. */
export function isData(root: object): boolean {
  const parts = new Set<unknown>([root]);
  for (const part of parts) {
    if (!isObject(part) || types.isDate(part) || ArrayBuffer.isView(part) || recipes.has(part)) continue;
    if (types.isProxy(part) || !isPlainData(part)) return false;
    for (const field of Object.values(Object.getOwnPropertyDescriptors(part))) parts.add(field.get ?? field.value);
  }
  return true;
}

export const isLogic = (value: object): boolean => !types.isProxy(value) && 'getInitialSnapshot' in value;

/** The members of an object that can be read without running code. Those of a machine are what it was made from. */
export function fieldsOf(value: object): [string, unknown][] {
  if (types.isProxy(value) || ArrayBuffer.isView(value) || isLoadedOnce(value)) return [];
  const keys = isLogic(value) && 'implementations' in value ? ['config', 'implementations'] : Object.keys(value);
  // XState's actions and guards all have the same methods.
  const isOwn = (key: string): boolean =>
    typeof value !== 'function' || !/^(resolve|retryResolve|execute|check)$/.test(key);
  return keys.filter(isOwn).map((key) => [key, Object.getOwnPropertyDescriptor(value, key)?.value]);
}

/** What the bench has handed to a call. That stays its own, even as a part of a result. */
export const given = new WeakSet<object>();

/** Gives a recipe to some values and their parts, but for those that have one or were `given`. */
export function addRecipes(values: [unknown, Recipe][]): void {
  for (const [value, recipe] of values) {
    if (!hasIdentity(value) || recipes.has(value) || given.has(value) || isLoadedOnce(value)) continue;
    recipes.set(value, recipe);
    if (values.length > MAX_PARTS || !isObject(value)) continue;
    const fields = isNamespace(value) ? Object.entries(value) : fieldsOf(value);
    if (typeof value === 'function')
      fields.push(['prototype', Object.getOwnPropertyDescriptor(value, 'prototype')?.value]);
    for (const [key, part] of fields)
      if (hasIdentity(part)) values.push([part, { source: recipe.source, partOf: [value, key] }]);
  }
}

/** A large constant may be handed to each of thousands of nodes. It cannot change, so one look at it is enough. */
const searchedConstants = new WeakSet<object>();

/** Whether a node has a version of its own of a value. Adds all the parts that it looks at to `seen`. */
export function findHolders(value: unknown, seen: Set<object>, depth = 0): boolean {
  if (recipes.has(value as object)) return true;
  if (!isObject(value) || depth > MAX_DEPTH) return false;
  if (seen.size === seen.add(value).size || searchedConstants.has(value)) return holders.has(value);
  if (isConstantTree(value)) searchedConstants.add(value);
  if (typeof value === 'function' || (isOpaque(value) && !isLogic(value))) return false;
  const parts = Array.isArray(value)
    ? value.filter(hasIdentity)
    : [...fieldsOf(value).map(([, part]) => part), ...itemsOf(value)];
  if (parts.filter((part) => findHolders(part, seen, depth + 1)).length > 0 && !isLogic(value)) holders.add(value);
  return holders.has(value);
}
