import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decode, encode } from '../../../machines/upload/index.ts';

const file = Uint8Array.from({ length: 23 }, (_, index) => (index * 97 + 200) % 256);

test.each([2, 3, 4, 5, 6, 7, 8, 9])('with d = %i, every loss pattern decodes exactly when m pieces are left', (d) => {
  const wrong = [];
  for (let m = 1; m <= d; m++) {
    const pieces = encode(file, { d, m });
    expect(pieces.map(({ bytes }) => bytes.length)).toEqual(Array(d).fill(Math.ceil(file.length / m)));
    for (let pattern = 0; pattern < 2 ** d; pattern++) {
      const left = pieces.filter((_, index) => (pattern >> index) & 1).toReversed();
      if (decode(left, m)?.join() !== (left.length >= m ? file.join() : undefined)) wrong.push({ m, pattern });
    }
  }
  expect(wrong).toEqual([]);
});

test('the pieces are the values of a polynomial over GF(256)', () => {
  const times = (a: number, b: number): number =>
    b === 0 ? 0 : (b & 1 ? a : 0) ^ times((a << 1) ^ (a & 0x80 ? 0x11d : 0), b >> 1);
  const values = Array.from({ length: 256 }, (_, x) => 0x53 ^ times(0xca, x) ^ times(0x9e, times(x, x)));
  const pieces = encode(Uint8Array.from(values.slice(0, 3)), { d: 256, m: 3 });
  expect(pieces.map(({ bytes }) => bytes[0])).toEqual(values);
});

test('any m pieces of any file decode, up to d = 256', () => {
  const cases = fc.integer({ min: 1, max: 40 }).chain((m) =>
    fc.record({
      data: fc.uint8Array({ maxLength: 300, size: 'max' }),
      kept: fc.uniqueArray(fc.nat(255), { minLength: m, maxLength: m }),
    }),
  );
  const roundTrip = fc.property(cases, ({ data, kept }) => {
    const pieces = encode(data, { d: 256, m: kept.length });
    expect(
      decode(
        kept.map((index) => pieces[index]),
        kept.length,
      ),
    ).toEqual(data);
  });
  fc.assert(roundTrip, { seed: 1, numRuns: 60 });
});

test('a repeated piece counts once', () => {
  const [first, , third] = encode(file, { d: 3, m: 2 });
  expect(decode([third, third], 2)).toBeUndefined();
  expect(decode([third, third, first], 2)).toEqual(file);
});

test.each([
  { d: 2, m: 3 },
  { d: 257, m: 2 },
  { d: 3, m: 0 },
  { d: 2.5, m: 1 },
])('%j is not a code', (code) => {
  expect(() => encode(file, code)).toThrow('1 ≤ m ≤ d ≤ 256');
});
