import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { conduct } from '../../claims/conduct.ts';
import { leafChanges } from '../../claims/overlay/crashes.ts';
import { lemma } from '../../claims/overlay/disjointness.ts';
import { compareLatency } from '../../claims/overlay/heuristic.ts';
import { claims } from '../../claims/overlay/index.ts';
import { crossing } from '../../claims/overlay/latency.ts';
import { designOf } from '../../claims/overlay/settings.ts';
import { latenciesOf } from '../../claims/overlay/timing.ts';
import { sampleAll } from '../../claims/overlay/trial.ts';
import { bySign } from '../../claims/overlay/verdict.ts';
import { scratch, writeFiles } from '../support/cli.ts';

const context = (params) => ({ seed: 1, params, progress: () => {} });
const ONE_LAYOUT = { rootCapacities: [34], relayCapacities: [[10, 30]], maps: ['regions'], builds: 2 };

/** A tree from each relay's parent and its round trip to that parent. */
function treeOf(links: Record<string, [parent: string, rtt: number]>, carried = 0) {
  const relays = Object.entries(links).map(([id, [parent]]) => [id, { id, parent, carried, report: 'protected' }]);
  const topology = new Map([['root', { id: 'root', report: 'root' }], ...relays] as never);
  return { topology, rtt: (_: string, child: string) => links[child][1] } as never;
}

test('latency is the sum, over the links of a primary route, of half the round trip and the transmission', () => {
  // Feed 0 is 1,847.9 MB an hour, so 3.6 s of it are 14.7832 Mbit, which take 1,478.32 ms at 10 Mbit/s.
  const tree = treeOf({ A: ['root', 80], B: ['A', 20], C: ['gone', 2] }, 1);
  expect([...latenciesOf(tree, { batch: 3.6, linkMbps: 10 })]).toEqual([
    ['A', expect.closeTo(40 + 1478.32)],
    ['B', expect.closeTo(40 + 10 + 2 * 1478.32)],
  ]);
});

test('the crash of a near leaf raises the mean latency, and that of a far one lowers it', () => {
  // Latencies of 1, 2 and 9 have a mean of 4. Without A it is 5.5, and without C 1.5. B is no leaf.
  const tree = treeOf({ A: ['root', 2], B: ['root', 4], C: ['B', 14] });
  expect(leafChanges(tree, { batch: 1, linkMbps: 10 })).toEqual([37.5, -62.5]);
});

test.each([
  [[2, 0, -2], expect.closeTo(40)],
  [[-2, 0, 2], undefined],
  [[3, 2, 1], undefined],
])('gaps of %j at 20, 40 and 60 relays fall through 0 at 40 or not at all', (gaps, expected) => {
  expect(crossing([20, 40, 60], gaps)).toEqual(expected);
});

describe('verdicts over settings', () => {
  const settings = ['a', 'b'].flatMap((root) => ['x', 'y'].map((map) => ({ root, map })));
  const series = (means: number[]) => settings.map((setting, i) => ({ setting, values: [means[i], means[i]] }));

  test.each([
    [[1, 2, 3, 4], 'reproduced', 'from 1% to 4%'],
    [[1, 2, -3, 0], 'qualified', 'in 2 of 4, among them all those with a.'],
    [[1, -2, -3, -4], 'qualified', 'all those with a and x.'],
    [[-1, -2, -3, -4], 'not reproducible', 'clearly the other in 4'],
  ])('changes of %j that should be positive are %s', (means, verdict, note) => {
    expect(bySign(series(means), 1)).toMatchObject({ verdict, note: expect.stringContaining(note) });
  });

  test('an interval that includes 0 bears nothing out', () => {
    expect(bySign([{ setting: settings[0], values: [-1, 3] }], 1).verdict).toBe('not reproducible');
  });

  test.each([
    [[100, 100, 100, 100], 'reproduced', undefined],
    [[100, 100, 50, 0], 'qualified', 'ambiguity'],
  ])('shares of %j under the harsh reading make Lemma A.5 %s', (shares, verdict, kind) => {
    const claim = lemma(series([100, 100, 100, 100]), series(shares));
    expect([claim.verdict, claim.class]).toEqual([verdict, kind]);
  });

  test('Lemma A.5 is not said to hold under a reading when it fails under both', () => {
    expect(lemma(series([100, 100, 100, 0]), series([100, 100, 50, 0])).verdict).toBe('not reproducible');
  });
});

test('a trial keeps the tree after each count of joins and of crashes, and orders differ', async () => {
  const design = designOf({ ...ONE_LAYOUT, orders: 2 });
  const [{ samples }] = await sampleAll(context({}), design, [{ joins: [3, 8], crashes: [1, 4] }]);
  const [first, second] = samples[0][0];
  expect(first.map(({ topology }) => topology.size - 1)).toEqual([3, 8, 7, 4]);
  const sites = (trees, key) => [...trees[1].topology.values()].map((place) => `${place.id} ${place[key]}`).toSorted();
  expect(sites(second, 'capacity')).toEqual(sites(first, 'capacity'));
  expect(sites(second, 'since')).not.toEqual(sites(first, 'since'));
});

test('the experiments measure and draw, and disjointness depends on the reading', async () => {
  const params = { ...ONE_LAYOUT, rootCapacities: [30, 200], relayCounts: [10, 40], crashAmong: 20, batchSeconds: [1] };
  const results = [];
  for (const experiment of claims.experiments) results.push(await conduct(experiment, context(params)));
  const all = results.flatMap((result) => result.claims);
  const byId = Object.fromEntries(all.map((claim) => [claim.id, claim]));
  expect(byId.disjoint).toMatchObject({ verdict: 'qualified', class: 'ambiguity', measured: { value: 100 } });
  expect(byId['disjoint/harsh/40'].measured.value).toBeLessThan(100);
  for (const text of [byId.disjoint.note, byId['crashes/rises'].note, claims.terms!.D2, claims.terms!.D11]) {
    expect(text).toContain('were not available');
  }
  expect(byId['disjoint/sound/40'].measured.value).toBe(100);
  for (const { id, section, paper, verdict, unit } of all) {
    expect([section, unit, paper === undefined], id).toEqual([expect.any(String), expect.any(String), !verdict]);
  }
  expect(all.filter(({ id, verdict }) => /^without|level/.test(id) && verdict)).toEqual([]);

  // One band for each policy in each of two panels, and a band of two points has four corners.
  const bands = /aria-label="area"[^]*?aria-label="line"/.exec(results[0].figures[0].html)![0].match(/ d="[^"]*"/g)!;
  expect(bands.map((path) => path.match(/[ML]/g)!.length)).toEqual([4, 4, 4, 4]);
});

test('a measured matrix replaces the maps, and limits the count of relays', () => {
  const folder = scratch();
  writeFiles(folder, { 'rtt.csv': '0,80,80,80\n80,0,80,80\n80,80,0,80\n80,80,80,0\n' });
  const { layouts, relayCounts } = designOf({ rtt: join(folder, 'rtt.csv'), crashAmong: 2, crashCounts: [1] });
  expect([layouts.length, relayCounts]).toEqual([4, [3]]);
});

test.each([
  [{ relayCounts: [] }, '"relayCounts.length"'],
  [{ crashCounts: [50] }, '"crashCounts" must be a whole number from 1 to 49'],
  [{ relayCapacities: [10, 30] }, 'must list pairs such as [10,30]'],
  [{ rootCapacities: [20] }, 'No relay may exceed the root'],
  [{ maps: ['region'] }, 'Did you mean "regions"?'],
  [{ linkMbps: 0 }, '"linkMbps" must be a number above 0'],
])('the parameters %j are refused', (params, message) => {
  expect(() => designOf(params)).toThrow(message);
});

describe('compareLatency', () => {
  const small = { ...ONE_LAYOUT, relayCounts: [15], batchSeconds: [0.01], builds: 4 };

  test('equation 6.6, given as a heuristic, makes no difference', async () => {
    const sum = ({ metrics: m }) => m.rtt + m.bandwidth + m.products - m.spurious - m.superfluous;
    const [{ thesis, yours, change }] = await compareLatency(sum, small);
    expect([yours, change.mean, thesis.unplaced]).toEqual([thesis, 0, 0]);
  });

  test('a heuristic that builds chains is clearly slower', async () => {
    const [{ change }] = await compareLatency(({ depth }) => depth, small);
    expect(change.low).toBeGreaterThan(0);
  });

  test('relays without a place are counted', async () => {
    // A root of 5 feeds one relay, which has no capacity to pass anything on.
    const [{ yours }] = await compareLatency(() => 0, { ...small, rootCapacities: [5], relayCapacities: [[0, 0]] });
    expect(yours.unplaced).toBe(14);
  });

  test.each([
    [() => NaN, small, 'must return a number, but gave NaN'],
    [async () => 1, small, 'must return a number, but gave Promise'],
    ['metrics', small, 'A heuristic is a function'],
    [() => 0, { build: 2 }, 'Did you mean "builds"?'],
  ])('a mistake is named: %#', async (heuristic, options, message) => {
    await expect(compareLatency(heuristic as never, options as never)).rejects.toThrow(message);
  });
});
