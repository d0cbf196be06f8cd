// XState gives every actor of a machine the very object that is its literal context. So do we, within one life of a
// node. Where the node's code may change that object in place, each life has a copy.

import { isOpaque, kindOf } from '../../base/parts.ts';
import { perScope, running } from '../../platform/scope.ts';
import { isObject } from '../loader/namespace.ts';

/** The parts of literal contexts that some node may change. */
export const changeable = new WeakSet<object>();

/** The objects that some code holds in a variable. It could tell one from a copy, so they are never copied. */
export const held = new WeakSet<object>();

const copiesOf = perScope(() => new Map<object, unknown>());

/**
 * An empty object of the same kind, noted in `copies`, and what fills it with the parts that `ownOf` gives. Unlike the
 * copy of a message, it gets the getters and the hidden fields of its original, and is frozen if that is.
 */
export function blankOf(
  value: object,
  copies: Map<object, unknown>,
  ownOf: (part: unknown) => unknown,
): [object, () => void] {
  const kind = kindOf(value);
  const copy = Object.setPrototypeOf(kind.blank?.(value) ?? {}, Object.getPrototypeOf(value)) as object;
  copies.set(value, copy);
  const fill = (): void => {
    for (const key of ArrayBuffer.isView(value) ? [] : Reflect.ownKeys(value)) {
      const field = Object.getOwnPropertyDescriptor(value, key)!;
      Object.defineProperty(copy, key, 'value' in field ? { ...field, value: ownOf(field.value) } : field);
    }
    kind.fill?.(copy, value, ownOf);
    if (Object.isFrozen(value)) Object.freeze(copy);
  };
  return [copy, fill];
}

const isCopied = (value: unknown): value is object =>
  isObject(value) && changeable.has(value) && !held.has(value) && !isOpaque(value);

/** What the running node has for a literal context, or for a part of one. It may be too deep for recursion. */
export function ownLiteral<T>(literal: T): T {
  const host = running.scope?.host;
  if (!host || !isCopied(literal)) return literal;
  const copies = copiesOf(host);
  const fills: (() => void)[] = [];
  const ownOf = (part: unknown): unknown => {
    if (isCopied(part) && !copies.has(part)) fills.push(blankOf(part, copies, ownOf)[1]);
    return copies.get(part as object) ?? part;
  };
  const copy = ownOf(literal);
  for (const fill of fills) fill();
  return copy as T;
}
