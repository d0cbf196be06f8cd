import { inspect } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { apply, diff, whole } from '../../../harness/viewer/patch.ts';

const saved = (value) => (value === undefined ? undefined : JSON.parse(JSON.stringify(value)));

const WHOLE = { depth: null, sorted: true };

// Few keys and values, so that two draws often have parts in common.
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(null, 0, 1, 'a'),
    fc.array(tie('part'), { maxLength: 3 }),
    fc.dictionary(fc.constantFrom('a', '0', 'set', 'length', '__proto__'), tie('part'), { noNullPrototype: true }),
  ),
  part: fc.option(tie('value'), { nil: undefined }),
}));

test('a saved patch turns any value into any other, and keeps what is undefined', () => {
  fc.assert(
    fc.property(value, value, (before, after) => {
      const result = apply(apply(undefined, saved(whole(before))), saved(diff(before, after)));
      expect(inspect(result, WHOLE)).toBe(inspect(after, WHOLE));
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test('a patch holds only what changed, and applying it shares the rest', () => {
  const before = { table: Array.from({ length: 1000 }, (_, i) => ({ i })), policy: {} };
  const patch = diff(before, { ...before, table: before.table.with(500, { i: -1 }) });
  expect(JSON.stringify(patch).length).toBeLessThan(100);
  const after = apply(before, patch);
  expect(after.table[500]).toEqual({ i: -1 });
  expect(after.table[499]).toBe(before.table[499]);
  expect(after.policy).toBe(before.policy);
  expect(before.table[500]).toEqual({ i: 500 });
});
