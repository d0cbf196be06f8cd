import { expect, test } from 'vitest';
import { intervals, meanPenalty, penaltyAt, splitBudget, weightOf } from '../../../machines/staleness/index.ts';

const { E, exp, expm1, log1p } = Math;
const [poisson, regular] = [intervals('exponential', 1), intervals('constant', 1)];

test.each([
  ['1', (x) => x, (x) => x ** 2 / 2],
  ['x', (x) => x ** 2 / 2, (x) => x ** 3 / 6],
  ['1/(1+x)', log1p, (x) => (1 + x) * log1p(x) - x],
  ['x^2', (x) => x ** 3 / 3, (x) => x ** 4 / 12],
  ['x > 1e-4', (x) => x - 1e-4, (x) => (x - 1e-4) ** 2 / 2],
  ['exp(-x)', (x) => -expm1(-x), (x) => x + expm1(-x)],
] as [string, (x: number) => number, (x: number) => number][])('the integrals of %s', (formula, w2, w3) => {
  const { w } = weightOf(formula);
  for (const x of [1e-3, 0.7, 3, 1e9, 1e20]) {
    expect([w(2, x) / w2(x), w(3, x) / w3(x)]).toEqual([expect.closeTo(1, 8), expect.closeTo(1, 8)]);
  }
});

test.each([
  ['1 + 2 * x ^ 2', 19],
  ['10 - -x**2 / 3 / 3', 11],
  ['2^-x', 1 / 8],
  ['min(x, 2)^3^0', 2],
  ['(x >= 2) * 5 + (x + 1 < 4.5)', 6],
  ['sqrt(abs(x - 7)) + ln(1 + x) - log(1 + x) + max(.5, 1e-1)', 2.5],
])('%s is %d at x = 3', (formula, value) => {
  expect(weightOf(formula).w(1, 3)).toBeCloseTo(value, 7);
});

// With λ = μ = 1, a pull is exponential in age, so ρ = ∫ w(x) exp(−x) dx and η is half of it.
test.each([
  ['x > 2', exp(-2)],
  ['x^2', 2],
  ['1 - exp(-x)', 1 / 2],
  ['min(x, 1)', 1 - 1 / E],
  ['exp(-3*x)', 1 / 4],
  ['1e4 * (x > 1.3) * (x < 1.3001)', 1e4 * (exp(-1.3) - exp(-1.3001))],
])('both penalties for %s and random pulls', (weight, rho) => {
  expect(meanPenalty({ penalty: 'update', weight }, poisson, poisson)).toBeCloseTo(rho, 7);
  expect(meanPenalty({ penalty: 'source', weight }, poisson, poisson)).toBeCloseTo(rho / 2, 7);
});

test('a deadline just short of the time between pulls is seldom missed', () => {
  // The integral of 1 − exp(−t) over the 0.001 that is left.
  expect(
    meanPenalty({ penalty: 'source', weight: 'x > 0.999' }, poisson, regular) / (0.001 + expm1(-0.001)),
  ).toBeCloseTo(1, 7);
});

test.each([
  ['source', 'min(x, 5)', 5],
  ['source', 'log(1 + x)', Infinity],
  ['update', 'exp(-x/4)', 4],
  ['update', '1/(1+x)', Infinity],
] as const)('with no pulls, the %s penalty for %s is %d', (penalty, weight, expected) => {
  expect(penaltyAt({ penalty, weight }, poisson, 0)).toBeCloseTo(expected, 7);
});

const sources = (...rates: number[]) =>
  rates.map((rate) => ({ updates: intervals('exponential', 1 / rate), share: 0.5 }));

test('under ρ with x², the best rates follow the fourth root', () => {
  expect(splitBudget({ penalty: 'update', weight: 'x^2' }, sources(1, 16), 3)).toEqual([
    expect.closeTo(1, 7),
    expect.closeTo(2, 7),
  ]);
});

test('under ρ, a weight that decays fast can starve a source', () => {
  // A first pull for the slow source saves μ = 1, and the last for the fast one still saves 100 (1 − 2/e).
  expect(splitBudget({ penalty: 'update', weight: 'exp(-x)' }, sources(1, 100), 1)).toEqual([0, 1]);
});

test('rounding is not taken for a fall', () => {
  const falls = (formula: string) => weightOf(formula).falls;
  expect(['x/(1+x)', '1e6*(1 - exp(-x)*(1+x))', 'x * (x < 9)'].map(falls)).toEqual([false, false, true]);
});

test.each([
  ['x - 1', 'is negative at x = 0'],
  ['(x - 3)^2 - 1e-6', 'is negative at x = 3'],
  ['1/x', 'is not finite at x = 0'],
  ['exp(x)', 'is not finite at x = 1000'],
  ['1/(x^2 - 2)^2', 'diverges at x = 1.41'],
  ['x^11', 'grows faster than x^10'],
  ['0', 'is 0 for every x'],
  ['2x', 'needs an operator before "x"'],
  ['min(x)', 'needs "," before ")"'],
  ['x +', 'needs a value at its end'],
  ['1 < x < 2', '(x > 1) * (x < 2)'],
  ['process.exit()', '"process" is not known'],
  ['constructor(x)', '"constructor" is not known'],
])('the weight %s is refused', (formula, message) => {
  expect(() => weightOf(formula)).toThrow(message);
});
