import { expect, test } from 'vitest';
import { claims } from '../../claims/lease/index.ts';
import { expectFair, measure } from '../support/claims.ts';

const { found, figures } = await measure(claims);

test('every claim cites its section, and none is refuted', () => {
  expectFair(found.values(), claims.terms);
  expect([...found.values()].filter(({ verdict }) => verdict === 'refuted')).toEqual([]);
});

test.each([
  ['rate/before', 7410, 'reproduced'],
  ['rate/without', 7410, 'reproduced'],
  ['rate/with', 4446, 'reproduced'],
  ['rate/fall', 40, 'reproduced'],
  ['unnoticed/0', 600, 'reproduced'],
  ['unnoticed/from-grant', 600, 'reproduced'],
  ['unnoticed/3', 603, 'qualified'],
  ['unnoticed/180', 780, 'qualified'],
  ['late-renewal', 360, undefined],
  ['load/messages/60', 4, undefined],
  ['load/early', 599, undefined],
  ['bounds', 0, 'reproduced'],
])('%s is %d', (id, value, verdict) => {
  expect([found.get(id)!.measured!.value, found.get(id)!.verdict]).toEqual([expect.closeTo(value, 2), verdict]);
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
    note: expect.stringContaining(`close at ${closesAt} s`),
  });
});

test.each([600, 300, 150, 60])(
  'with leases of %d s, the time to notice a crash is uniform from half a lease to a whole one',
  (lease) => {
    const { value, samples } = found.get(`load/detection/${lease}`)!.measured!;
    expect(Math.abs(value - 0.75 * lease)).toBeLessThan((4 * (lease / 2)) / Math.sqrt(12 * samples));
  },
);

test('the plot covers the 15 minutes, with and without leases', () => {
  const line = (leases: string) =>
    figures
      .get('figure-2')!
      .rows.filter((row) => row.leases === leases)
      .map(({ minute, kbps }) => `${minute}: ${kbps}`);
  expect(line('leases of 60 s')).toEqual(['0: 0', '2: 7410', '10.5: 4446', '15: 4446']);
  expect(line('no leases')).toEqual(['0: 0', '2: 7410', '15: 7410']);
});

test('other parameters give other figures, and no verdict on the figures of §6', async () => {
  const params = {
    holders: 8,
    killed: 6,
    streamKbps: 1000,
    killedAt: 200,
    measuredUntil: 320,
    leases: [40],
    lease: 100,
  };
  const { found: other } = await measure(claims, { ...params, delayShares: [0.25], shortShares: [0.2] });
  const ids = ['rate/with', 'rate/fall', 'saving/40', 'unnoticed/25', 'load/messages/20', 'load/early'];
  // The last renewal is at 180 s, so six streams are closed for the last 100 of 200 s.
  expect(ids.map((id) => other.get(id)!.measured!.value)).toEqual([2000, 75, 37.5, 125, 12, 99]);
  expect(other.get('rate/fall')).not.toHaveProperty('verdict');
  expectFair(other.values(), claims.terms);
});

test.each([
  [{ killed: 6 }, '"killed" must be a whole number from 1 to 5'],
  [{ measuredUntil: 500 }, '"measuredUntil" must be a whole number from 601'],
  [{ leases: [] }, '"leases.length" must be'],
  [{ leases: [1], holders: 1000 }, 'too many renewals'],
])('%j is bad input', async (params, message) => {
  await expect(measure(claims, params)).rejects.toThrow(message);
});
