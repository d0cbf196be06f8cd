// The uses of `parts.ts`, held against Node's own comparison and cloning.

import { inspect, isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { run, safety } from 'statequake';
import { describe, expect, test } from 'vitest';
import { createMachine } from 'xstate';
import { copyInput, copyMessage, copyTree, constant } from '../../../harness/base/copy.ts';
import { hashData } from '../../../harness/base/hash-data.ts';
import { plain } from '../../../harness/base/plain.ts';
import { Audit } from '../../../harness/checks/audit.ts';
import { textOf } from '../../../harness/checks/linearizability/data.ts';
import { blankOf } from '../../../harness/modules/state/literals.ts';
import { Watch } from '../../../harness/modules/state/watch.ts';
import { keyOf } from '../../../harness/prove/nodes/key.ts';
import { toy } from '../../support/toys.ts';
import { anyData, modelData, Point, Tally } from './values.ts';

const samplesOf = (values: fc.Arbitrary<unknown>) => fc.sample(values, { seed: 1, numRuns: 500 });
const key = (value: unknown) => keyOf(value, () => undefined);
const send = <T>(value: T) => copyMessage(value, { addressOf: (ref) => ref });

function literalCopy(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  const [copy, fill] = blankOf(value, new Map(), literalCopy);
  fill();
  return copy;
}

function objectsIn(value: unknown): unknown[] {
  if (typeof value !== 'object' || value === null) return [];
  const entries = value instanceof Map ? [...value].flat() : value instanceof Set ? [...value] : [];
  return [value, ...[...entries, ...Object.values(value)].flatMap(objectsIn)];
}

/** Shows the order of keys and items, which `isDeepStrictEqual` ignores. */
const shown = (value: unknown) => inspect(value, { depth: null, breakLength: Infinity });

describe.each(Object.entries({ send, copyInput, copyTree, literalCopy }))('%s', (_, copyOf: (value) => unknown) => {
  test('gives an equal value that shares no object', () => {
    for (const value of samplesOf(anyData)) {
      const copy = copyOf(value);
      expect(isDeepStrictEqual(copy, value), shown(value)).toBe(true);
      expect(objectsIn(copy).filter((part) => objectsIn(value).includes(part))).toEqual([]);
    }
  });

  test('gives what structuredClone does, in the same order', () => {
    const values = samplesOf(modelData);
    expect(values.map((value) => shown(copyOf(value)))).toEqual(values.map((value) => shown(structuredClone(value))));
  });

  test('keeps a URL, and the class and fields of a date', () => {
    class Zoned extends Date {
      zone = 'UTC';
    }
    const values = [new URL('http://a.test/b'), new Zoned(5)];
    const [url, date] = copyOf(values) as [URL, Zoned];
    expect([url.href, url === values[0], date instanceof Zoned, +date, date.zone]).toEqual([
      'http://a.test/b',
      false,
      true,
      5,
      'UTC',
    ]);
  });
});

test.each([
  ['the key of prove', key, anyData],
  ["the text of a model's data", textOf, modelData],
])('%s is equal for equal values, and for no others', (_, write, values) => {
  const samples = fc.sample(values, { seed: 2, numRuns: 4000 });
  const firstBy = new Map<string, unknown>();
  const first = (text: string, value: unknown) => (firstBy.has(text) ? firstBy : firstBy.set(text, value)).get(text);
  const merged = samples.filter((value) => !isDeepStrictEqual(first(write(value), value), value));
  const parted = samples.filter((value) => write(copyInput(value)) !== write(value));
  expect([merged, parted]).toEqual([[], []]);
  expect(firstBy.size).toBeGreaterThan(1000);
});

test.each([key, textOf])('%o tells apart the order of items, and the fields of a map', (write) => {
  const labelled = (label: number) => Object.assign(new Map(), { label });
  const values = [new Set([1, 2]), new Set([2, 1]), { a: 1, b: 1 }, { b: 1, a: 1 }, labelled(1), labelled(2)];
  expect(new Set(values.map((value) => write(value))).size).toBe(values.length);
});

test('only the key of prove tells one object from two that are equal', () => {
  const shared = new Date(1);
  const [one, two] = [
    [shared, shared],
    [new Date(1), new Date(1)],
  ];
  expect([key(one) === key(two), key(copyInput(one)) === key(one), textOf(one) === textOf(two)]).toEqual([
    false,
    true,
    true,
  ]);
});

test('a tree shares nothing, however large or constant', () => {
  const [list, many] = [constant(Array.from({ length: 20 }, () => 0)), Array(20_000).fill({})];
  expect([Object.isFrozen(copyTree(list)), new Set(copyTree(many)).size]).toEqual([false, 20_000]);
});

test.each([Object, Map, Set, Date])('private fields make an instance of a subclass of %o opaque', (Base) => {
  class Secret extends (Base as ObjectConstructor) {
    #value = 1;
    read() {
      return this.#value;
    }
  }
  const secret = new (class Heir extends Secret {})();
  expect(() => send(secret)).toThrow('a Heir, whose state is private');
  expect(copyInput(secret)).toBe(secret);
  expect(() => textOf(secret)).toThrow('an instance of Heir');
});

const CHANGES: [string, () => object, (value) => unknown][] = [
  ['an array', () => [2, 1], (list) => list.sort()],
  ['a long array', () => Array(4000).fill(0), (list) => list.pop()],
  ['an instance', () => new Point(1), (point) => point.at++],
  ['a map', () => new Map([[1, 1]]), (map) => map.set(1, 2)],
  ['a large set', () => new Set(Array(4000).keys()), (set) => set.add(-1)],
  ['a field of a map', () => Object.assign(new Tally(), { total: 0 }), (tally) => tally.total++],
  ['a frozen date', () => Object.freeze(new Date(1)), (date) => date.setTime(2)],
  ['floats', () => Float64Array.of(2, 1), (floats) => floats.sort()],
  ['a view', () => new DataView(new ArrayBuffer(1)), (view) => view.setInt8(0, 1)],
  ['a URL', () => new URL('http://a.test'), (url) => url.searchParams.set('a', '')],
];

test.each(CHANGES)('the audit and the watch notice a change to %s, and nothing before it', (_, make, change) => {
  const value = make();
  const audit = new Audit();
  audit.hand(new Map([[1, { value }]]), 'the data');
  const watch = new Watch([[value, { name: 'value', file: undefined, isImported: true }]]);
  // A large object is looked at only every few steps.
  const notices = () => [!!audit.mistake(), Array.from({ length: 5 }, () => watch.change()).some(Boolean)];
  expect(notices()).toEqual([false, false]);
  change(value);
  expect(notices()).toEqual([true, true]);
});

test('each kind has its form in JSON, which is also what is hashed', () => {
  const values = [new Date(0), new TypeError('no'), Uint8Array.of(1, 255).subarray(1), new Point(1)];
  const forms = ['1970-01-01T00:00:00.000Z', 'TypeError: no', '0xff', { at: 1 }];
  expect(plain([...values, new Map([[1, new Set([2])]])])).toEqual([...forms, { '(Map)': [[1, { '(Set)': [2] }]] }]);
  expect(values.map((value) => hashData(value, 100))).toEqual(forms.map((form) => hashData(form, 100)));
});

test.each([
  ['a map', () => new Map([['a', Date.now()]])],
  ['a date in a set', () => new Set([new Date()])],
])('a reading of the real clock is found in %s', async (_, make) => {
  const scenario = toy({ a: createMachine({ context: { seen: make() } }) }, { properties: [safety('p', () => true)] });
  await expect(run(scenario)).rejects.toThrow('context.seen is a time that was read from the real clock');
});

test('the key of prove has the message of an error that keeps it in no field', () => {
  expect(key(new DOMException('a'))).not.toBe(key(new DOMException('b')));
});
