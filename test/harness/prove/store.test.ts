import { expect, test } from 'vitest';
import { RandomSource } from '../../../harness/base/random-source.ts';
import { StateStore } from '../../../harness/prove/space/store.ts';

test('the store keeps each distinct row once and whole, across chunks and past 16 bits', () => {
  const random = RandomSource.seeded(1);
  const rows = Array.from({ length: 200_000 }, (_, i) => [
    random.below(600),
    random.below(600),
    i % 50_000 === 49_999 ? 70_000 + i : 0,
    0,
  ]);
  const added = [];
  const store = new StateStore(
    { nodes: 1, outside: 1, observers: 2, owed: -1, zone: -1, cost: 3, width: 4 },
    false,
    () => false,
    () => false,
    (_, tag) => added.push(tag),
  );
  rows.forEach((row, tag) => store.offer(Int32Array.from(row), tag, tag));
  store.flush();
  const distinct = [...new Set(rows.map((row) => row.join()))];
  expect(added.map((_, index) => store.read(index, new Int32Array(4)).join()).join(' ')).toBe(distinct.join(' '));
  expect(added.every((tag, index) => store.parentOf(index) === tag)).toBe(true);
});
