import { check, run } from 'statequake';
import { expect, test } from 'vitest';
import { staleness } from '../../../properties/staleness/scenario.ts';
import { scratchFile } from './scratch.ts';

test('staleness holds under all seven kinds of fault', async () => {
  const { verdict, faults, report } = await check(staleness, { runs: 300, seed: 7 });
  expect(verdict, report).toBe('holds');
  expect(Object.keys(faults).toSorted().join(' ')).toBe('crash delay drift drop duplicate partition pause');
});

test.each([
  ['file-under-next-feed', /^S1/],
  ['store-last-arrival', /^S2/],
  ['forgetful-replica', /^S2/],
  ['forgetful-source', /^S2/],
  ['serve-cached-snapshot', /^S3/],
  ['count-duplicate-answers', /^S4/],
  ['accept-old-answers', /^S4/],
  ['pull-half-as-often', /^[PR]1/],
  ['wait-for-ever', /^P2/],
  ['never-settle', /^C1/],
])('check catches the mutant %s unaided', async (mutant, property) => {
  const { violation } = await check(staleness, { params: { mutant }, shrink: false });
  expect(violation?.property).toMatch(property);
});

test('a slow replica breaks progress without a fault, and tolerance after one', async () => {
  const params = { sources: 1, replicas: 1, updates: 'constant', pulls: 'constant', updateEvery: 1 };
  const slow = { ...params, mutant: 'pull-half-as-often' };
  const drop = { kind: 'drop', from: 'r1', type: 'PULL', nth: 1 } as const;
  const broken = async (faults: (typeof drop)[]) => {
    const runs = [];
    for (let seed = 0; seed < 8; seed++) runs.push(await run(staleness, { seed, params: slow, faults }));
    return runs.map(({ violation }) => violation?.property.slice(0, 2));
  };
  expect(new Set(await broken([]))).toEqual(new Set(['P1']));
  expect(await broken([drop])).toContain('R1');
});

test("a source follows a user's file, scaled to the mean gap", async () => {
  // Bursts of three updates at one instant. Scaled, the bursts are 300 apart.
  const updatesFile = scratchFile('time\n0\n0\n0\n60\n');
  const { world } = await run(staleness, { params: { updatesFile, sources: 1, updateEvery: 100 } });
  expect([9, 12]).toContain(world.nodes.s1.context.version);
  expect((await check(staleness, { runs: 100, params: { updatesFile } })).verdict).toBe('holds');
});

test.each([
  [{ replicas: 0 }, '"replicas" must be a whole number from 1'],
  [{ shape: 1 }, '"shape" must be a number from 1.05 to 100'],
  [{ pulls: 'exponental' }, 'Did you mean "exponential"?'],
  [{ updatesFile: 'absent.csv' }, 'absent.csv: there is no such file'],
])('%j is refused', async (params, message) => {
  await expect(run(staleness, { params })).rejects.toThrow(message);
});

test('a slow clock and three pulls that fall due together after a restart are within the bound', async () => {
  const { violation } = await run(staleness, {
    seed: 768240739,
    params: { sources: 3, replicas: 2, updates: 'constant', pulls: 'pareto', updateEvery: 100, shape: 1.5 },
    faults: [
      { kind: 'drift', node: 'r2', rate: -0.02 },
      { kind: 'crash', node: 'r2', at: { enters: 'polling.downloading', nth: 2 }, downFor: 10 },
    ],
    jitter: 'links',
  });
  expect(violation).toBeUndefined();
});
