import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { check, defineScenario, replay, run } from 'statequake';
import { expect, test } from 'vitest';
import { assign } from 'xstate';
import { channel, client, server } from '../../../machines/repair/index.ts';
import { idsOf } from '../../../properties/kit.ts';
import { buildRepair, publishedRepair, repair } from '../../../properties/repair/scenario.ts';
import { scratch } from '../../support/cli.ts';

test('repair holds under crashes, delays, drops and duplicates', async () => {
  const { verdict, faults, report } = await check(repair, { runs: 600, seed: 7 });
  expect(verdict, report).toBe('holds');
  expect(Object.keys(faults).toSorted()).toEqual(['crash', 'delay', 'drop', 'duplicate']);
});

test.each([{}, { uplink: 8000, downlink: 500 }])('repair:published holds, with %j', async (params) => {
  const { verdict, report } = await check(publishedRepair, { runs: 100, params });
  expect(verdict, report).toBe('holds');
});

test.each([1, 2, 3])('read as a maximum, the load is passed with no fault (R1), on seed %d', async (seed) => {
  const { violation, report } = await check(publishedRepair, { seed, params: { defect: 'R1' } });
  expect(violation?.property).toMatch(/^S6/);
  expect(violation?.faults).toEqual([]);
  expect(report).toMatch(/Finding R1 \(§5\).*\nClass: slip/);
});

test('repair:published strands the client of a dead server (R8)', async () => {
  const { violation, report } = await check(publishedRepair, { params: { defect: 'R8' } });
  expect(violation?.property).toMatch(/^F2/);
  expect(violation?.faults).toMatchObject([{ kind: 'crash', node: expect.stringMatching(/^s\d/) }]);
  expect(report).toMatch(/Finding R8 \(§3.2\).*\nClass: beyond the model[^]*\nThe sound client times out/);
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
  ['T1', { channel: channel.provide({ delays: { transmission: 9000 } }) }],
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

test('S8 can fail', async () => {
  const system = publishedRepair.build({
    defect: 'none',
    fast: 4,
    slow: 0,
    servers: 1,
    load: 2,
    uplink: 0,
    downlink: 0,
  });
  const s1 = { ...system.nodes.s1, machine: server.provide({ delays: { repairTime: 10_050 } }) };
  const { story } = await run(defineScenario({ name: 'slower', ...system, nodes: { ...system.nodes, s1 } }));
  expect(story).toMatch(/S8 .*it is 2\.01, and not 2/s);
});

const plain = { clients: 1, servers: 1, losses: [1], capacity: 1, responseBlocks: 100, uplink: 0, downlink: 0 };

test('in a crowd, time-outs that do not double make a retry storm, and clients give up with no fault', async () => {
  const params = { ...plain, clients: 60, capacity: 60, uplink: 8000, modes: 'backoff-mode:(1, 0, 0, 0)' };
  const requests = ({ nodes }) => Math.max(...idsOf('c', 60).map((id) => nodes[id].context.attempt));
  // The last request leaves the uplink after 480 s. That is in the fifth wait, of 25, 50, 100, 200 and 400 s.
  const sound = await run(repair, { params });
  expect([sound.verdict, requests(sound.world)]).toEqual(['holds', 5]);
  const fixed = { ...params, timeouts: 'fixed', mutant: 'none', tiers: [] };
  expect((await run(repair, { params: fixed })).violation?.property).toMatch(/^S7/);
  const system = repair.build(fixed);
  const properties = system.properties.filter(({ name }) => name.startsWith('F2'));
  const { story } = await run(defineScenario({ name: 'storm', ...system, properties }));
  expect(story).toMatch(/F2 .*has\s+given\s+up/s);
});

test('a client that misses a burst outlasts the larger repair on a slow downlink', async () => {
  const params = { ...plain, losses: [0], downlink: 20_000 };
  const { verdict, skipped, world } = await run(repair, {
    params,
    faults: [{ kind: 'drop', from: 'sender', type: 'DATA', nth: 1 }],
  });
  expect([verdict, skipped, world.nodes.c1.value]).toEqual(['holds', [], 'complete']);
});

const saved = (name: string) => join(import.meta.dirname, `../../schedules/repair/${name}.json`);

test.each([
  ['R1', publishedRepair],
  ['R3', repair],
  ['R8', publishedRepair],
  ['R9', repair],
])('the saved schedule %s takes the same steps', async (name, scenario) => {
  expect(await replay(saved(name), { scenario })).toMatchObject({ verdict: 'violated', departure: undefined });
});

test('a file saved before time-outs doubled keeps them fixed', async () => {
  const { steps: _, ...file } = JSON.parse(readFileSync(saved('R9'), 'utf8'));
  Object.assign(file.schedule, { faults: dropRequests(2), params: { ...file.schedule.params, mutant: 'none' } });
  const path = join(scratch(), 'old.json');
  writeFileSync(path, JSON.stringify(file));
  // The first request leaves at 19.8 s. Two time-outs of 25 s and a repair of 10 s follow.
  expect((await replay(path, { scenario: repair })).world.now).toBeCloseTo(79_850, -2.5);
});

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
  [{ uplink: 0.5 }, /"uplink" must be a whole number from 0/],
  [{ clients: 500, losses: [100], downlink: 60_000 }, /channels are too slow for so many clients/],
  [{ servers: 0 }, /"servers" must be a whole number from 1/],
  [{ losses: [101] }, /"losses" must be a whole number from 0 to 100/],
  [{ modes: 'backoff-mode:(1, -2, 3, 4)' }, /Parameter "modes": Line 1.*X must be/],
])('%j is bad input', async (params, message) => {
  await expect(run(repair, { params })).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringMatching(message),
  });
});
