// XState gives every actor of a machine the very object that is its literal context. So do we, within one life of a
// node. Where the node's code may change that object in place, each life has a copy.

import { perScope, running } from '../../platform/scope.ts';
import { isObject } from '../loader/namespace.ts';

/** The parts of literal contexts that some node may change. */
export const changeable = new WeakSet<object>();

/** The objects that some code holds in a variable. It could tell one from a copy, so they are never copied. */
export const held = new WeakSet<object>();

const copiesOf = perScope(() => new Map<object, unknown>());

/** A copy of an object, noted in `copies`, in which `ownOf` has replaced each part. */
export function copyOf(value: object, copies: Map<object, unknown>, ownOf: (part: unknown) => unknown): object {
  const isWhole = value instanceof Date || ArrayBuffer.isView(value);
  const blank = Array.isArray(value) ? [] : value instanceof Map ? new Map() : value instanceof Set ? new Set() : {};
  const copy = Object.setPrototypeOf(isWhole ? structuredClone(value) : blank, Object.getPrototypeOf(value)) as object;
  copies.set(value, copy);
  for (const key of isWhole ? [] : Reflect.ownKeys(value)) {
    const field = Object.getOwnPropertyDescriptor(value, key)!;
    Object.defineProperty(copy, key, 'value' in field ? { ...field, value: ownOf(field.value) } : field);
  }
  if (value instanceof Map) for (const [key, part] of value) Map.prototype.set.call(copy, ownOf(key), ownOf(part));
  if (value instanceof Set) for (const item of value) Set.prototype.add.call(copy, ownOf(item));
  return Object.isFrozen(value) ? Object.freeze(copy) : copy;
}

/** What the running node has for a literal context, or for a part of one. */
export function ownLiteral<T>(value: T): T {
  const host = running.scope?.host;
  if (!host || !isObject(value) || !changeable.has(value) || held.has(value)) return value;
  const copies = copiesOf(host);
  return (copies.get(value) ?? copyOf(value, copies, ownLiteral)) as T;
}
