import { check, run, script } from 'statequake';
import { describe, expect, test } from 'vitest';
import { upload } from '../../../properties/upload/scenario.ts';

const ALGORITHMS = ['bi', 'ib', 'f', 'df'] as const;
const CRASHES_ONLY = { network: 'reliable', loseInFlight: false };
const SMALL = { n: 2, C: 1, spares: 0, spread: 0, ...CRASHES_ONLY };

describe.each(ALGORITHMS)('upload-%s', (algorithm) => {
  const { sound, published } = upload[algorithm];

  test('holds under the crashes of the paper’s model', async () => {
    const { verdict, report } = await check(sound, { runs: 500, seed: 3, params: CRASHES_ONLY });
    expect(verdict, report).toBe('holds');
  });

  test('holds on a faulty network, where one crash loses a group', async () => {
    const fragile = algorithm === 'bi' || algorithm === 'ib' ? { s: 1 } : {};
    const { verdict, faults, report } = await check(sound, { runs: 500, seed: 3, params: fragile });
    expect(verdict, report).toBe('holds');
    expect(Object.keys(faults).toSorted()).toEqual(['crash', 'delay', 'drop', 'duplicate', 'pause']);
  });

  test('as published is violated, by a schedule that all repairs together survive', async () => {
    const { schedule } = (await check(published)).violation!;
    expect(schedule.faults.filter(({ kind }) => kind !== 'crash')).toEqual([]);
    const repaired = await run(published, { ...schedule, params: { ...schedule.params, repairs: 'all' } });
    expect(repaired.verdict).toBe('holds');
  });
});

// D3, D9 and D10 take longer searches; test/schedules holds what those found.
test.each([
  ['bi', 'D1', {}, /^P2/],
  ['bi', 'D2', { loseInFlight: true }, /^S3/],
  ['ib', 'D4b', {}, /^(P3|F1)/],
  ['ib', 'D5', { s: 1 }, /^(P3|T2)/],
  ['f', 'D6', {}, /^S1/],
  ['f', 'D7', {}, /^P2/],
  ['bi', 'D8', { network: 'slow' }, /^P[12]/],
  ['df', 'D11', {}, /^P[12]|^F2/],
  ['df', 'D12', {}, /^P[12]|^F2/],
  ['df', 'D13a', {}, /^(T3|F1)/],
  ['df', 'D13b', {}, /^F3/],
  ['df', 'D14', {}, /^P[12]|^F2/],
] as const)(
  'in upload-%s, check finds %s with the other defects repaired',
  async (algorithm, only, params, property) => {
    const { violation } = await check(upload[algorithm].published, { runs: 50_000, params: { ...params, only } });
    expect(violation?.property).toMatch(property);
  },
);

test.each([
  ['bi', 'D2'],
  ['bi', 'D5'],
  ['ib', 'D4a'],
  ['f', 'D8'],
] as const)('in upload-%s, %s does no harm under the paper’s model', async (algorithm, only) => {
  const { verdict, report } = await check(upload[algorithm].published, { runs: 500, params: { only } });
  expect(verdict, report).toBe('holds');
});

test('repairs switch on one at a time', async () => {
  const broken = async (repairs: string) =>
    (await run(upload.f.published, { params: { ...SMALL, Tstop: 1, repairs } })).violation?.property.slice(0, 2);
  expect([await broken('none'), await broken('D3,D7'), await broken('D3, D6')]).toEqual(['S1', 'S1', undefined]);
});

test('A_DF survives the loss of a leader at each of its three stages, and of the server in mid-collection', async () => {
  const faults = [
    { kind: 'crash', node: 'b1', at: 0 },
    { kind: 'crash', node: 'b2', at: { enters: 'open.serving', nth: 1 }, sends: 0 },
    { kind: 'crash', node: 'server', at: { handles: 'DATA', nth: 1 }, downFor: 100 },
    { kind: 'crash', node: 'b3', at: { handles: 'VERDICT', nth: 1 }, sends: 0 },
  ] as const;
  const params = { ...SMALL, d: 5, m: 2, replacements: 1, Tstop: 3 };
  const { verdict, skipped, metrics, trace } = await run(upload.df.sound, { params, faults }, { trace: true });
  expect({ verdict, skipped, metrics }).toEqual({ verdict: 'holds', skipped: [], metrics: { rounds: 1 } });
  expect(trace.messages.find(({ event }) => event.type === 'ACK')?.from).toMatch(/b4|b5/);
});

test('a client that stays cut off through the direct round is named as missing', async () => {
  const { violation, world } = await script(
    upload.bi.sound,
    async (world) => {
      world.partition(['c2']);
      await world.runUntil(({ nodes }) => nodes.server.matches('incomplete'));
      world.repair();
    },
    { params: { ...SMALL, Tstop: 2 } },
  );
  expect(violation?.property).toMatch(/^(P1|F2)/);
  expect(world.nodes).toMatchObject({ server: { context: { missing: ['c2'] } }, c2: { value: 'refused' } });
});
