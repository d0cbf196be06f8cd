import { check, run } from 'statequake';
import { expect, test } from 'vitest';
import { lease, publishedLease } from '../../../properties/lease/scenario.ts';
import { judgedBy } from '../../support/judged-by.ts';

test('lease holds under all seven kinds of fault', async () => {
  const { verdict, faults, report } = await check(lease, { runs: 3000, seed: 7 });
  expect(verdict, report).toBe('holds');
  expect(Object.keys(faults).toSorted()).toEqual([
    'crash',
    'delay',
    'drift',
    'drop',
    'duplicate',
    'partition',
    'pause',
  ]);
});

test('lease:published revokes early when a short renewal goes unheard (L3)', async () => {
  const { violation } = await check(publishedLease);
  expect(violation?.property).toMatch(/^S3/);
  const { params, faults, seed } = violation!.schedule;
  expect((await run(lease, { params, faults, seed })).verdict).toBe('holds');
});

test.each([
  ['shorten-on-renew', /^S[23]/],
  ['no-drift-margin', /^S3/],
  ['count-from-receipt', /^S3/],
  ['create-on-renew', /^S[45]/],
  ['forget-ended-ids', /^S[45]/],
  ['extend-on-duplicate', /^S5/],
  ['forget-on-restart', /^S[23]/],
])('check catches the mutant %s unaided', async (mutant, property) => {
  const { violation } = await check(lease, { params: { mutant } });
  expect(violation?.property).toMatch(property);
});

test('a grant that is persisted but never leaves breaks nothing', async () => {
  const crash = { kind: 'crash', node: 'grantor', at: { handles: 'REQUEST', nth: 1 }, sends: 0, downFor: 10 } as const;
  const { verdict, skipped } = await run(lease, { params: { holders: 1, asks: ['any'] }, faults: [crash] });
  expect([verdict, skipped]).toEqual(['holds', []]);
});

test('S4 alone catches the mutant forget-ended-ids', async () => {
  const { violation } = await check(judgedBy('S4', lease), { params: { mutant: 'forget-ended-ids' } });
  expect(violation?.property).toMatch(/^S4/);
});
