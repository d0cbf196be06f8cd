import { isInputError, type Params } from 'statequake';
import { beforeAll, expect, test } from 'vitest';
import { lemma9Code } from '../../machines/upload/index.ts';
import type { Claim } from '../../claims/kit/claim.ts';
import { codingExperiments, lossRatio, wholeCodes } from '../../claims/upload/coding.ts';
import { expectedRounds, leftAfter } from '../../claims/upload/exact.ts';
import { claims } from '../../claims/upload/index.ts';
import { reliabilityExperiments } from '../../claims/upload/reliability.ts';
import { trial } from '../../claims/upload/trials.ts';
import { judged } from '../../claims/upload/verdict.ts';

async function measure(params: Params): Promise<Map<string, Claim>> {
  const all = new Map<string, Claim>();
  for (const experiment of claims.experiments) {
    // The runs that test reliability are long, and all end alike.
    const runs = reliabilityExperiments.includes(experiment) ? 10 : codingExperiments.includes(experiment) ? 400 : 800;
    const findings = await experiment.run({
      seed: 5,
      params: { ...claims.params, runs, ...params },
      progress: () => {},
    });
    for (const claim of findings.claims) all.set(claim.id, claim);
  }
  return all;
}

let found: Map<string, Claim>;

beforeAll(async () => {
  found = await measure({});
}, 300_000);

test('the machines agree with every exact form, and only D15 to D17 qualify the thesis', () => {
  const others = [...found.values()].filter(({ verdict }) => verdict !== 'reproduced');
  expect(Object.fromEntries(others.map((claim) => [claim.id, [claim.verdict, claim.class]]))).toEqual({
    'lemma-2/other-reading': ['qualified', 'ambiguity'],
    'corollary-5/any-s': ['qualified', 'erratum'],
    'theorem-10/any-s': ['qualified', 'erratum'],
    'lemma-1/5-by-4': ['qualified', 'beyond the model'],
    'lemma-1/101-by-100': ['qualified', 'beyond the model'],
    'theorem-6/101-by-100': ['qualified', 'beyond the model'],
    'hot-spot/set-D': [undefined, undefined],
  });
});

test.each([
  'lemma-1/set-A',
  'lemma-1/5-by-4',
  'lemma-2/set-A',
  'lemma-2/two-rounds',
  'corollary-1/risky',
  'theorem-6/set-A',
  'q-dup/A_BI',
  'q-fec/A_F',
  'q-fec/A_DF',
])('%s has runs enough to be measured', (id) => {
  expect(found.get(id)?.measured?.samples).toBeGreaterThan(100);
});

test('every claim has a section and a unit, and the glossary has each name in it', () => {
  expect([...found.values()].filter(({ section, unit }) => !section || !unit)).toEqual([]);
  const text = [...found.values()].map(({ quantity, paper }) => `${quantity} ${paper}`).join(' ');
  const names = [...text.matchAll(/\b[A-Za-z]_[A-Za-z]+|(?<=[(,] ?)\p{L}+(?= = )/gu)].map(([name]) => name);
  const explained = Object.keys(claims.terms!).flatMap((key) => key.split(', '));
  expect(explained).toEqual(expect.arrayContaining([...new Set(names)]));
});

test.each(
  Object.entries({
    'theorem-3/set-C': 1260,
    'theorem-3/set-D': 10_700,
    // The proof of Theorem 7 counts 2n + s(n − C).
    'theorem-7/set-C': 240 + 5 * 116,
    'theorem-7/set-D': 2000 + 6 * 990,
    'theorem-12/set-C': 3510,
    'theorem-12/set-D': 33_510,
    'theorem-5/set-D': 6000,
    'theorem-13/set-D': 4000,
    // 36 full groups of 7, and 4 clients in the 37th.
    'theorem-14/growth': (7 * 36 * 37) / 2 + 4 * 37,
    'abstract/reliability': 1,
  }),
)('%s is measured at %i', (id, value) => {
  expect(found.get(id)?.measured?.value).toBe(value);
});

// The last two were worked out in exact fractions.
test.each(
  Object.entries({
    'lemma-2/set-A': 12 * 0.2 ** 3,
    'lemma-2/two-rounds': 4 / 16 ** 2,
    'corollary-1/risky': (1 - (255 / 256) ** 4) / (1 - (15 / 16) ** 4),
    'corollary-2/set-D': 0.064,
    'q-fec/A_DF': 0.0272,
    'lemma-1/101-by-100': 0.984064,
    'theorem-6/101-by-100': 1.04,
    'corollary-5/any-s': 1.004494695,
    'theorem-10/any-s': 1.003640895,
  }),
)('%s is exactly %f', (id, value) => {
  expect(found.get(id)?.exact).toBeCloseTo(value, 8);
});

test('without rounding, pieces first lose to copies at s = 109, and at s = 112 if αs is whole', () => {
  expect(found.get('corollary-5/any-s')?.quantity).toContain('s = 109,');
  const failsWhole = (s: number) => wholeCodes(s).some((code) => code.d % code.m === 0 && lossRatio(s, code, 0.25) > 1);
  expect(Array.from({ length: 120 }, (_, s) => s).find(failsWhole)).toBe(112);
});

test('with d and m rounded up as in Figure 5.4, pieces lose to copies at s = 53', () => {
  expect(lossRatio(53, lemma9Code(53, 19), 0.25)).toBeCloseTo(1.039470673, 8);
});

test.each([0.25, 0.1, 0.02])('pieces beat copies at p = %f whenever αs ≤ 1/p', (p) => {
  const ratios = Array.from({ length: 197 }, (_, index) => index + 4).flatMap((s) =>
    wholeCodes(s).flatMap((code) => (code.d / code.m <= 1 / p ? [lossRatio(s, code, p)] : [])),
  );
  expect(Math.max(...ratios)).toBeGreaterThan(0);
  expect(Math.max(...ratios)).toBeLessThan(1);
});

test('the exact forms follow groups of unequal size', () => {
  const setting = { n: 5, C: 4, p: 0.2, epsilon: 0.5, s: 2 };
  const q = 0.04;
  // One lost group of 2 or 3 files goes into one group, and both together into two again.
  expect(leftAfter('bi', setting, 2).chance).toBeCloseTo(2 * q * (1 - q) * q + q ** 2 * (1 - (1 - q) ** 2), 12);
  // Of 9 files, 5 go through two groups. If both are lost, one of those files goes through a group again.
  expect(expectedRounds({ ...setting, n: 9 })).toBeCloseTo(1 + 2 * q * (1 - q) + q ** 2 * (1 + q), 12);
});

test('every experiment takes the thesis’s parameters', async () => {
  const given = await measure({ n: 18, C: 3, p: 0.15, epsilon: 0.0001, alpha: 0.75, Tstop: 2, runs: 3 });
  // 1 − 0.9999^(1/6) lies between 0.15^6 and 0.15^5, so s is 6. Then αs = 4.5 gives d = 18 and m = 4.
  expect(given.get('theorem-10/given')?.quantity).toContain(
    'n = 18, C = 3, p = 0.15, ε = 0.0001, s = 6, d = 18, m = 4',
  );
  expect(given.get('theorem-10/given')?.measured?.samples).toBe(3);
  expect(given.get('lemma-2/given')!.exact! / (18 * 0.15 ** 12)).toBeCloseTo(1, 9);
  expect([...given.values()].filter(({ quantity }) => !quantity.includes('p = 0.15'))).toEqual([]);
});

test('a setting of which the thesis says nothing gets no verdict', async () => {
  const given = await measure({ n: 12, C: 1, p: 0.25, s: 2, runs: 2 });
  const verdicts = ['lemma-1/given', 'theorem-10/given', 'lemma-2/given'].map((id) => given.get(id)!.verdict);
  expect(verdicts).toEqual([undefined, undefined, 'reproduced']);
});

test.each([
  [{ n: 20_000 }, '"n" must be a whole number from 1 to 10000'],
  [{ p: 0.3 }, '"p" must be a number above 0 and at most 0.25'],
  [{ s: 1 }, '"s" must be a whole number from 2 to 64'],
  [{ alpha: 2 }, '"alpha" must be a number above 0 and at most 1'],
  [{ p: 1e-60 }, 'too small to compute with'],
  [{ n: 10_000, s: 60 }, 'upload 600000 pieces'],
  [{ Tstop: 0 }, '"Tstop" must be a whole number from 1 to 20'],
  [{ runs: 0.5 }, '"runs" must be a whole number'],
])('the claims refuse %j', async (params, message) => {
  const error = await measure(params).catch((thrown: unknown) => thrown);
  expect(isInputError(error)).toBe(true);
  expect(String(error)).toContain(message);
});

test('eight clients with four pieces each send 84 messages', async () => {
  expect((await trial('f', { n: 8, C: 2, p: 0.2, epsilon: 0.1, d: 4, m: 2 }, 1)).messages).toBe(84);
});

test('a claim can be refuted, and a measurement far from the exact value decides nothing', () => {
  const claim = { id: '', section: '', quantity: '', unit: '', paper: '', exact: 0.5 };
  expect(judged({ ...claim, holds: false })).toMatchObject({ verdict: 'refuted', class: 'defect' });
  const measured = { value: 0.1, interval: [0.09, 0.11], samples: 100 } as const;
  expect(judged({ ...claim, measured, holds: true }).verdict).toBe('not reproducible');
});
