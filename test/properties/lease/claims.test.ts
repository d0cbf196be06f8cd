import { beforeAll, expect, test } from 'vitest';
import type { Claim, Figure } from '../../../properties/claims/claim.ts';
import { claims } from '../../../properties/lease/claims/index.ts';

const found = new Map<string, Claim>();
const figures: Figure[] = [];

beforeAll(async () => {
  for (const experiment of claims.experiments) {
    const findings = await experiment.run({ seed: 3, params: {}, progress: () => {} });
    for (const claim of findings.claims) found.set(claim.id, claim);
    figures.push(...(findings.figures ?? []));
  }
});

test.each([
  ['rate/before', 7410, 'reproduced'],
  ['rate/without', 7410, 'reproduced'],
  ['rate/with', 4446, 'reproduced'],
  ['rate/fall', 40, 'reproduced'],
  ['unnoticed/0', 600, 'reproduced'],
  ['unnoticed/3', 603, 'refuted'],
  ['unnoticed/180', 780, 'refuted'],
  ['late-renewal', 360, 'qualified'],
  ['load/messages', 4, 'qualified'],
  ['load/early', 599, 'qualified'],
  ['bounds', 60, 'qualified'],
])('%s is %d', (id, value, verdict) => {
  expect(found.get(id)).toMatchObject({ measured: { value: expect.closeTo(value, 2) }, verdict });
});

test.each([
  [10, 605, 15.13],
  [30, 615, 14.62],
  [60, 630, 13.85],
  [120, 660, 12.31],
  [180, 750, 7.69],
  [240, 720, 9.23],
  [300, 870, 1.54],
  [600, 1020, 0],
])('with leases of %d s the streams close at %d s, and the run saves %d percent', (lease, closesAt, saving) => {
  expect(found.get(`saving/${lease}`)).toMatchObject({
    exact: expect.closeTo(saving, 2),
    measured: { value: expect.closeTo(saving, 2) },
    verdict: 'refuted',
    note: expect.stringContaining(`close at ${closesAt} s`),
  });
});

test.each([
  ['fixed', 600],
  ['shortened', 60],
])('with %s leases of %d s, the time to notice a crash is uniform from half a lease to a whole one', (id, lease) => {
  const { value, samples } = found.get(`load/detection-${id}`)!.measured!;
  expect(Math.abs(value - 0.75 * lease)).toBeLessThan((4 * (lease / 2)) / Math.sqrt(12 * samples));
});

test('the plot covers the 15 minutes, with and without leases', () => {
  const line = (leases: string) =>
    figures[0].rows.filter((row) => row.leases === leases).map(({ minute, kbps }) => `${minute}: ${kbps}`);
  expect(line('60 s')).toEqual(['0: 0', '2: 7410', '10.5: 4446', '15: 4446']);
  expect(line('none')).toEqual(['0: 0', '2: 7410', '15: 7410']);
});
