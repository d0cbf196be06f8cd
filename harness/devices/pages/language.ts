// Functions of the language that Chromium has and Node 20 lacks. Without them, a page that uses one would be accused of
// the TypeError. Only a page sees them, since a server on that Node would really fail.

import type { Member } from '../../platform/own-globals.ts';

type Items = Set<unknown>;
type SetLike = Pick<Items, 'size' | 'has' | 'keys'>;
type KeyOf = (item: unknown, index: number) => unknown;

const keysOf = (other: SetLike): unknown[] => Array.from({ [Symbol.iterator]: () => other.keys() });

function groups(items: Iterable<unknown>, keyOf: KeyOf): Map<unknown, unknown[]> {
  const found = new Map<unknown, unknown[]>();
  let index = 0;
  for (const item of items) {
    const key = keyOf(item, index++);
    if (!found.has(key)) found.set(key, []);
    found.get(key)!.push(item);
  }
  return found;
}

/** In the order of the smaller one. */
const common = (own: Items, other: SetLike): unknown[] =>
  own.size <= other.size ? [...own].filter((item) => other.has(item)) : keysOf(other).filter((item) => own.has(item));

const onlyIn = (own: Items, other: SetLike): unknown[] => [...own].filter((item) => !other.has(item));

const OF_SETS: Record<string, (own: Items, other: SetLike) => unknown> = {
  union: (own, other) => new Set([...own, ...keysOf(other)]),
  intersection: (own, other) => new Set(common(own, other)),
  difference: (own, other) => new Set(onlyIn(own, other)),
  symmetricDifference: (own, other) =>
    new Set([...onlyIn(own, other), ...keysOf(other).filter((item) => !own.has(item))]),
  isSubsetOf: (own, other) => onlyIn(own, other).length === 0,
  isSupersetOf: (own, other) => keysOf(other).every((item) => own.has(item)),
  isDisjointFrom: (own, other) => common(own, other).length === 0,
};

function withResolvers(this: PromiseConstructor): object {
  let settlers: object | undefined;
  const promise = new this((resolve, reject) => (settlers = { resolve, reject }));
  return { promise, ...settlers };
}

function attempt(this: PromiseConstructor, code: (...args: unknown[]) => unknown, ...args: unknown[]): unknown {
  return new this((resolve) => resolve(code(...args)));
}

function groupInObject(items: Iterable<unknown>, keyOf: KeyOf): unknown {
  const nameOf = (key: unknown): PropertyKey => (typeof key === 'symbol' ? key : String(key));
  return Object.setPrototypeOf(Object.fromEntries(groups(items, (item, index) => nameOf(keyOf(item, index)))), null);
}

async function fromAsync(items: Iterable<unknown>, map?: KeyOf, self?: unknown): Promise<unknown[]> {
  const isIterable = Symbol.asyncIterator in Object(items) || Symbol.iterator in Object(items);
  const all: unknown[] = [];
  for await (const item of (isIterable ? items : Array.from(items)) as Iterable<unknown> | AsyncIterable<unknown>)
    all.push(map ? await map.call(self, item, all.length) : item);
  return all;
}

export const NEWER_FUNCTIONS: readonly Member[] = [
  [Promise, 'withResolvers', withResolvers],
  [Promise, 'try', attempt],
  [Object, 'groupBy', groupInObject],
  [Map, 'groupBy', groups],
  [Array, 'fromAsync', fromAsync],
  ...Object.entries(OF_SETS).map(([name, code]): Member => [
    Set.prototype,
    name,
    function (this: Items, other: SetLike) {
      return code(this, other);
    },
  ]),
];
