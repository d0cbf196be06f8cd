import { isInputError, run } from 'statequake';
import { expect, test } from 'vitest';
import { groupLoss, lemma9Code, oneRoundChance, paperCopies } from '../../../machines/upload/index.ts';
import { expectedRounds } from '../../../claims/upload/exact.ts';
import { SETS } from '../../../claims/upload/settings.ts';
import { upload } from '../../../properties/upload/scenario.ts';
import { sizeUp } from '../../../properties/upload/sizing.ts';

test.each([
  ['A', 3, 6, 0.952949821, 15, 1.039390171],
  ['B', 3, 10, 0.99004488, 27, 1.008964442],
  ['C', 5, 30, 0.990444411, 145, 1.009238875],
  ['D', 6, 100, 0.993620233, 594, 1.006316329],
] as const)('set %s needs %i copies in %i groups', (name, s, groups, oneRound, inlineBistros, inlineRounds) => {
  const set = SETS[name];
  expect(sizeUp('bi', set)).toEqual({ code: { d: s, m: 1 }, groups, stopRound: 2 });
  expect(oneRoundChance(groups, { d: s, m: 1 }, set.p)).toBeCloseTo(oneRound, 9);
  const inline = sizeUp('ib', set);
  expect(inline.groups * inline.code.d).toBe(inlineBistros);
  expect(expectedRounds(set)).toBeCloseTo(inlineRounds, 9);
});

test.each([
  [SETS.C, 20, 5, 6, 1.380346e-8],
  [{ ...SETS.C, r: 5 }, 13, 3, 10, 1.065779e-6],
  [{ ...SETS.D, r: 4 }, 24, 6, 17, 7.781005e-10],
  [{ ...SETS.D, alpha: 1 }, 12, 2, 50, 2.00704e-7],
  [{ ...SETS.A, n: 8, d: 4, m: 2 }, 4, 2, 2, 0.0272],
  // With s = 3 Lemma 9 has no code. Three pieces would lose a group with probability 0.104, and four miss ε too.
  [SETS.A, 5, 2, 3, 0.00672],
])('%j needs %i pieces, of which %i decode', (setting, d, m, groups, loss) => {
  expect(sizeUp('f', setting)).toMatchObject({ code: { d, m }, groups });
  expect(groupLoss({ d, m }, setting.p) / loss).toBeCloseTo(1, 6);
});

test('whole quotients are not rounded up', () => {
  expect(lemma9Code(6, 0.7 * 6)).toEqual({ d: 21, m: 5 });
  expect(paperCopies(1, 1, { p: 0.1, epsilon: 0.001 })).toBe(3);
});

test('T_stop leaves at most C files to expect in the direct round', () => {
  // 10,000 / 16^3 is 2.4, and 10,000 / 16^4 is 0.15.
  expect(sizeUp('bi', { n: 10_000, C: 1, p: 0.25, epsilon: 0.1, s: 2 }).stopRound).toBe(5);
});

test('s counts whole groups', () => {
  const setting = { n: 101, C: 100, p: 0.2, epsilon: 0.01 };
  expect([paperCopies(101, 100, setting), sizeUp('bi', setting).code.d, sizeUp('ib', setting).code.d]).toEqual([
    3, 4, 3,
  ]);
});

test.each([
  [{ s: 6, alpha: 0.5 }, '"alpha" must be a number above 0.5 and at most 1, not 0.5'],
  [{ s: 5, r: 3 }, '"r" must be a number above 3 and at most 5, not 3'],
  [{ s: 5, r: 6 }, '"r" must be a number above 3 and at most 5, not 6'],
  [{ s: 5, r: 'four' }, '"r" must be a number above 3'],
  [{ s: 3, alpha: 1 }, '"alpha" has no valid value when s is 3'],
  [{ s: 5, r: 3.01 }, 'needs d = 1505 pieces when s is 5, and d must be from 2 to 256'],
  [{ d: 3, m: 4 }, '"m" must be a whole number from 1 to 2, not 4'],
  [{ d: 300, m: 4 }, '"d" must be a whole number from 2 to 256'],
  [{ m: 250 }, '"m" = 250 needs more than 256 pieces'],
  [{ r: 4, d: 8 }, 'Give only one of'],
  [{ p: 0.3 }, '"p" must be a number above 0 and at most 0.25, not 0.3'],
  [{ p: 0 }, '"p" must be a number above 0'],
  [{ epsilon: 1 }, '"epsilon" must be a number above 0 and below 1'],
  [{ epsilon: 1e-300 }, 's must be from 1 to 256'],
  [{ n: 0 }, '"n" must be a whole number from 1 to 100000'],
  [{ C: 1.5 }, '"C" must be a whole number of at least 1'],
  [{ Tstop: 0 }, '"Tstop" must be a whole number from 1 to 100'],
  [{ n: 100_000, C: 1, d: 200, m: 1 }, '20000000 bistros'],
  [{ timeout: 20 }, '"timeout" must be a whole number from 21 to 1000'],
  [{ reading: 'litteral' }, 'Did you mean "literal"?'],
  [{ network: 'losy' }, 'lossy'],
  [{ repairs: 'D3,D9' }, '"repairs"'],
  [{ repairs: 'D3', only: 'D6' }, 'either "repairs" or "only"'],
])('%j is refused', async (params, message) => {
  const error = await run(upload.f.published, { params: { spares: 0, epsilon: 0.1, ...params } }).catch(
    (thrown: unknown) => thrown,
  );
  expect(isInputError(error)).toBe(true);
  expect(String(error)).toContain(message);
});
