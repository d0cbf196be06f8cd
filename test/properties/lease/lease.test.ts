import { join } from 'node:path';
import { check, defineScenario, replay, run } from 'statequake';
import { expect, test } from 'vitest';
import { grantor } from '../../../machines/lease/index.ts';
import { lease, publishedLease } from '../../../properties/lease/scenario.ts';
import { scratch, statequake } from '../../support/cli.ts';
import { judgedBy } from '../../support/judged-by.ts';

test('lease holds under all seven kinds of fault', async () => {
  const { verdict, faults, report } = await check(lease, { runs: 400, seed: 7 });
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

test('lease:published holds under the kindest reading', async () => {
  const { verdict, report } = await check(publishedLease, { runs: 250 });
  expect(verdict, report).toBe('holds');
});

test('if a renewal replaces the end, a short one that goes unheard revokes early (L3)', async () => {
  const { violation, report } = await check(publishedLease, { params: { renewal: 'replaces' }, shrink: false });
  expect(violation?.property).toMatch(/^S3/);
  expect(report).toMatch(/Finding L3 \(§4\).*\nClass: ambiguity/);
  const { params, faults, seed } = violation!.schedule;
  expect((await run(publishedLease, { params: { ...params, renewal: 'extends' }, faults, seed })).verdict).toBe(
    'holds',
  );
});

const ALONE = { holders: 1, capacity: 1, stagger: 0, asks: ['any'] };

test.each([
  [{ unnoticedFrom: 'crash', capacity: 3 }, /^F2/, 'L2', 'ambiguity'],
  [{ drift: 0.1 }, /^S3/, 'L5', 'beyond the model'],
  // With one length of lease, no renewal can bring the end forward.
  [{ drift: 0.1, renewal: 'replaces', minLease: 1000 }, /^S3/, 'L5', 'beyond the model'],
  [{ latency: [60, 60] }, /^P1/, 'L6', 'beyond the model'],
  [{ latency: [600, 600] }, /^P2/, 'L6', 'beyond the model'],
])('lease:published with %j breaks %s, and names %s', async (params, property, id, name) => {
  const { violation, report } = await check(publishedLease, { params: { ...ALONE, ...params }, shrink: false });
  expect(violation?.property).toMatch(property);
  expect(report).toMatch(new RegExp(`Finding ${id} .*\\nClass: ${name}`));
});

test('a file saved before the reading was a parameter still shows L3', async () => {
  const file = join(import.meta.dirname, '../../schedules/lease/L3.json');
  expect(statequake(scratch(), ['replay', file])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('Finding L3'),
  });
  expect(await replay(file, { scenario: publishedLease })).toMatchObject({ verdict: 'violated', departure: undefined });
});

test("lease holds at the paper's five to ten minutes, with slow links and poor clocks", async () => {
  const params = { minLease: 300_000, maxLease: 600_000, latency: [50, 2000], drift: 0.1, asks: ['any', 400_000] };
  const { verdict, report } = await check(lease, { runs: 150, params });
  expect(verdict, report).toBe('holds');
  const { world } = await run(lease, { params: { ...params, ...ALONE, capacity: 3 } });
  expect(world.nodes.grantor.context.policy).toMatchObject({ minLease: 300_000, maxLease: 600_000 });
  expect(world.nodes.h1.context.config.drift).toBe(0.1);
});

test.each([
  [{ minLease: 2000 }, '"maxLease" must be from 1 to 100 times "minLease", but they are 1000 and 2000'],
  [{ latency: [5] }, '"latency" must be [least, most]'],
  [{ latency: [9, 1] }, '"latency[1]" must be a number from 9 to 1000'],
  [{ drift: 2 }, '"drift" must be a number from 0 to 0.25'],
  [{ renewal: 'replace' }, 'Did you mean "replaces"?'],
])('%j is bad input', async (params, message) => {
  await expect(run(publishedLease, { params })).rejects.toThrow(message);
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
  const { violation } = await check(lease, { params: { mutant }, shrink: false });
  expect(violation?.property).toMatch(property);
});

test('a grant that is persisted but never leaves breaks nothing', async () => {
  const crash = { kind: 'crash', node: 'grantor', at: { handles: 'REQUEST', nth: 1 }, sends: 0, downFor: 10 } as const;
  const { verdict, skipped } = await run(lease, { params: { holders: 1, asks: ['any'] }, faults: [crash] });
  expect([verdict, skipped]).toEqual(['holds', []]);
});

test('S4 alone catches the mutant forget-ended-ids', async () => {
  const { violation } = await check(judgedBy('S4', lease), { params: { mutant: 'forget-ended-ids' }, shrink: false });
  expect(violation?.property).toMatch(/^S4/);
});

test('F1 allows for a retry that renews a lease just as its holder gives it up', async () => {
  // The last drop is at 3,181 ms. The next retry is granted at 3,409, and its holder stops trusting before the answer.
  const params = { ...ALONE, capacity: 4, latency: [0, 52] };
  const faults = [
    { kind: 'delay', from: 'h1', type: 'RENEW', nth: 4, by: 131 },
    { kind: 'drop', from: 'h1', type: 'RENEW', nth: 5 },
    { kind: 'drop', from: 'h1', type: 'RENEW', nth: 7 },
    { kind: 'drop', from: 'grantor', type: 'GRANT', nth: 8 },
  ] as const;
  const { verdict, skipped, world } = await run(publishedLease, { seed: 1028387833, params, faults });
  expect([verdict, skipped, world.nodes.h1.context.serial]).toEqual(['holds', [], 3]);
});

test('F1 catches a grantor that never ends a lease', async () => {
  const machine = grantor.provide({ guards: { hasExpiredLeases: () => false }, delays: { untilNextExpiry: 1e6 } });
  const system = judgedBy('F1', lease).build({ ...lease.params, ...ALONE });
  const nodes = { ...system.nodes, grantor: { ...system.nodes.grantor, machine } };
  const faults = [{ kind: 'crash', node: 'h1', at: 100 }] as const;
  const { violation } = await run(defineScenario({ name: 'endless', ...system, nodes }), { faults });
  expect(violation?.property).toMatch(/^F1/);
});
