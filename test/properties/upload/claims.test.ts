import { beforeAll, expect, test } from 'vitest';
import type { Claim } from '../../../properties/claims/claim.ts';
import { claims } from '../../../properties/upload/claims/index.ts';
import { judge, trial } from '../../../properties/upload/claims/trials.ts';

const found = new Map<string, Claim>();

beforeAll(async () => {
  for (const experiment of claims.experiments) {
    const findings = await experiment.run({ seed: 5, params: {}, progress: () => {} });
    for (const claim of findings.claims) found.set(claim.id, claim);
  }
}, 300_000);

test('the machines agree with every exact form, and only D15 to D17 go against the paper', () => {
  const against = [...found.values()].filter(({ verdict }) => verdict !== 'reproduced');
  expect(Object.fromEntries(against.map(({ id, verdict }) => [id, verdict]))).toEqual({
    'lemma-2/set-A': 'refuted',
    'lemma-2/set-D': 'refuted',
    'lemma-2/three-rounds': 'refuted',
    'lemma-11/small': 'refuted',
    'lemma-11/set-C-r5': 'refuted',
    'corollary-2/set-D': 'refuted',
    'lemma-9/range': 'qualified',
    'corollary-5/any-alpha': 'refuted',
    'lemma-1/5-by-4': 'qualified',
    'lemma-1/101-by-100': 'qualified',
    'theorem-6/101-by-100': 'qualified',
  });
});

test.each(
  Object.entries({
    'theorem-3/set-C': 1260,
    'theorem-3/set-D': 10_700,
    'theorem-7/set-C': 1234,
    'theorem-7/set-D': 10_633,
    'theorem-12/set-C': 3510,
    'theorem-12/set-D': 33_510,
    'theorem-5/set-D': 6000,
    'theorem-13/set-D': 4000,
    'theorem-14/set-C': 420,
    'corollary-2/set-D': 1000,
  }),
)('%s is measured at %i', (id, value) => {
  expect(found.get(id)?.measured?.value).toBe(value);
});

test.each(
  Object.entries({
    'lemma-2/set-A': 0.096,
    'lemma-2/set-D': 0.064,
    'lemma-1/101-by-100': 0.984064,
    'theorem-6/101-by-100': 1.2,
    'corollary-5/any-alpha': 1.0395,
  }),
)('%s is exactly %f', (id, value) => {
  expect(found.get(id)?.exact).toBeCloseTo(value, 4);
});

test('eight clients with four pieces each send 84 messages', async () => {
  expect((await trial('f', { n: 8, C: 2, p: 0.2, epsilon: 0.1, d: 4, m: 2 }, 1)).messages).toBe(84);
});

test('a measurement far from the exact value decides nothing', () => {
  expect(judge(0.5, { value: 0.1, interval: [0.09, 0.11], samples: 100 }, true).verdict).toBe('not reproducible');
});
