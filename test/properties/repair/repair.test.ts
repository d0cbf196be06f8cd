import { check, defineScenario, run } from 'statequake';
import { expect, test } from 'vitest';
import { assign } from 'xstate';
import { client, server } from '../../../machines/repair/index.ts';
import { buildRepair, publishedRepair, repair } from '../../../properties/repair/scenario.ts';

test('repair holds under crashes, delays, drops and duplicates', async () => {
  const { verdict, faults, report } = await check(repair, { runs: 600, seed: 7 });
  expect(verdict, report).toBe('holds');
  expect(Object.keys(faults).toSorted()).toEqual(['crash', 'delay', 'drop', 'duplicate']);
});

test.each([1, 2, 3])('repair:published passes its maximum with no fault (R1), on seed %d', async (seed) => {
  const { violation, report } = await check(publishedRepair, { seed });
  expect(violation?.property).toMatch(/^S6/);
  expect(violation?.faults).toEqual([]);
  expect(report).toMatch(/Finding R1 \(§5\).*\nClass: defect/);
});

test('repair:published strands the client of a dead server (R8)', async () => {
  const { violation, report } = await check(publishedRepair, { params: { defect: 'R8' } });
  expect(violation?.property).toMatch(/^F2/);
  expect(violation?.faults).toMatchObject([{ kind: 'crash', node: expect.stringMatching(/^s\d/) }]);
  expect(report).toMatch(/Finding R8 \(§3.2\).*\nClass: beyond the model/);
});

test.each([
  ['admit-everyone', /^S6/],
  ['strict-threshold', /^S2/],
  ['no-fail-over', /^F2/],
  ['one-round', /^F2/],
  ['wait-for-end', /^P1/],
  ['trust-stale-answers', /^S4/],
])('check catches the mutant %s unaided', async (mutant, property) => {
  const { violation } = await check(repair, { params: { mutant }, shrink: false });
  expect(violation?.property).toMatch(property);
});

const slowServer = server.provide({ delays: { repairTime: 22_000 } });

test.each([
  ['S1', { client: client.provide({ delays: { untilAnnouncedEnd: 0 } }) }],
  ['S3', { client: client.provide({ actions: { pickServer: assign({ server: 'sender' }) } }) }],
  ['S4', { client: client.provide({ guards: { isComplete: () => false } }) }],
  ['S5', { server: slowServer }],
  ['T1', { server: slowServer }],
  ['T2 a client', { client: client.provide({ guards: { hasRoundsLeft: () => true } }) }],
  ['T2 every', { client: client.provide({ guards: { failsOver: () => false } }) }],
  ['F1', { client: client.provide({ actions: { storeRepair: assign({ missing: 0 }) } }) }],
])('%s can fail', async (name, version) => {
  const alone = defineScenario({
    name: 'alone',
    params: repair.params,
    build: (values) => {
      const system = buildRepair(values as never, version);
      return { ...system, properties: system.properties.filter((property) => property.name.startsWith(name)) };
    },
  });
  // A client that loses something has to ask: only one that lost nothing can break S4 at once.
  const { violation } = await check(alone, { params: name === 'S4' ? { losses: [0] } : {}, shrink: false });
  expect(violation?.property).toMatch(new RegExp(`^${name}`));
});

const plain = { clients: 1, servers: 1, losses: [1], capacity: 1, responseBlocks: 100 };
const dropRequests = (count: number) =>
  Array.from({ length: count }, (_, i) => ({ kind: 'drop' as const, from: 'c1', type: 'REPAIR_REQUEST', nth: i + 1 }));

test.each([
  [2, 'complete'],
  [3, 'failed'],
])('after %d lost requests to its only server, a client ends as %s', async (drops, end) => {
  const params = { ...plain, modes: 'backoff-mode:(1, 0, 100, 0)' };
  const { verdict, world, skipped } = await run(repair, { params, faults: dropRequests(drops) });
  expect([verdict, skipped, world.nodes.c1.value]).toEqual(['holds', [], end]);
});

test.each([
  [{ tiers: [1], modes: 'backoff-mode:(1, 2, 3, 4)' }, /"tiers" must be a whole number from 0 to 0, not 1/],
  [{ modes: 'backoff-mode:(1, 2000000000, 3, 4)' }, /closes after 2000000000 s\. At most/],
  [{ servers: 0 }, /"servers" must be a whole number from 1/],
  [{ losses: [101] }, /"losses" must be a whole number from 0 to 100/],
  [{ modes: 'backoff-mode:(1, -2, 3, 4)' }, /Parameter "modes": Line 1.*X must be/],
])('%j is bad input', async (params, message) => {
  await expect(run(repair, { params })).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringMatching(message),
  });
});
