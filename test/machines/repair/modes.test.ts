import { expect, test } from 'vitest';
import { formatMode, mostFastLosses, parseModes } from '../../../machines/repair/index.ts';

const values = (text: string) => parseModes(text).map((mode) => Object.values(mode));

test('the three tiers read as the paper lays them out, in the order of the list', () => {
  const text = `

backoff-mode:(1, 20, 30, 20)

//Bronze

backoff-mode:(1, 10, 20, 10)

// Silver

backoff-mode:(1, 5, 20, 5)

// Gold`;
  expect(values(text)).toEqual([
    [1, 20, 30, 20],
    [1, 10, 20, 10],
    [1, 5, 20, 5],
  ]);
});

test.each([
  'backoff-mode:(1, 450, 460, 100)',
  '\uFEFFbackoff-mode:(1,450,460,100)\r\n\r\n',
  '// The example\r\tBackoff-Mode : ( 1.0 ,\u00a0450, 460 , 100 ) // of section 5',
])('%j is the example', (text) => {
  expect(parseModes(text)).toEqual([{ threshold: 1, fastWindow: 450, slowOffset: 460, slowWindow: 100 }]);
});

test.each([
  ['// nothing', /There is no mode/],
  ['\n(1, 2, 3, 4)', /^Line 2, "\(1, 2, 3, 4\)": write one backoff-mode/],
  ['backoff-mode:(1, 2, 3, 4) backoff-mode:(1, 2, 3, 4)', /on each line/],
  ['backoff-mode:(1, 2, 3)', /four values, not 3/],
  ['backoff-mode:(0,5, 2, 3, 4)', /not 5\. Commas separate them, and decimals take a point/],
  ['backoff-mode:(1, -2, 3, 4)', /X must be a number that is not negative.* "-2"/],
  ['backoff-mode:(1, 2, , 4)', /Y must be a number/],
  ['backoff-mode:(1, 2, 3, 4ms)', /Z must be .* no unit, not "4ms"/],
  ['backoff-mode:(101, 2, 3, 4)', /W is a percentage, from 0 to 100, not 101/],
])('%j is refused', (text, message) => {
  expect(() => parseModes(text)).toThrow(message);
});

test('a written mode reads back, however small or large its values', () => {
  const mode = { threshold: 0.5, fastWindow: 1e-7, slowOffset: 1e21, slowWindow: 12_345.5 };
  expect(parseModes(formatMode(mode))).toEqual([mode]);
});

test.each([
  [1, 100, 1],
  [1, 199, 1],
  [1, 99, 0],
  [0.29, 10_000, 29],
  [0, 100, 0],
  [100, 7, 7],
])('at W = %d, a fast client of a file of %d blocks has lost at most %d', (threshold, blocks, most) => {
  expect(mostFastLosses({ threshold, fastWindow: 0, slowOffset: 0, slowWindow: 0 }, blocks)).toBe(most);
});
