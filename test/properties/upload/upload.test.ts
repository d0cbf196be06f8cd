import { check, run, script } from 'statequake';
import { describe, expect, test } from 'vitest';
import { upload } from '../../../properties/upload/scenario.ts';

const ALGORITHMS = ['bi', 'ib', 'f', 'df'] as const;
const CRASHES_ONLY = { network: 'reliable', loseInFlight: false };
const SMALL = { n: 2, C: 1, epsilon: 0.1, spares: 0, spread: 0, ...CRASHES_ONLY };

describe.each(ALGORITHMS)('upload-%s', (algorithm) => {
  const { sound, published } = upload[algorithm];

  test('holds under the crashes of the paper’s model', async () => {
    const { verdict, report } = await check(sound, { runs: 150, seed: 3, params: CRASHES_ONLY });
    expect(verdict, report).toBe('holds');
  });

  test('holds on a faulty network, where one crash loses a group', async () => {
    const fragile = algorithm === 'bi' || algorithm === 'ib' ? { s: 1 } : {};
    const { verdict, faults, report } = await check(sound, { runs: 150, seed: 3, params: fragile });
    expect(verdict, report).toBe('holds');
    expect(Object.keys(faults).toSorted()).toEqual(['crash', 'delay', 'drop', 'duplicate', 'pause']);
  });

  test('read literally is violated, by a schedule that all repairs together survive', async () => {
    const params = { reading: 'literal', epsilon: 0.1 };
    const { schedule } = (await check(published, { params, shrink: false })).violation!;
    expect(schedule.faults.filter(({ kind }) => kind !== 'crash')).toEqual([]);
    const repaired = await run(published, { ...schedule, params: { ...schedule.params, repairs: 'all' } });
    expect(repaired.verdict).toBe('holds');
  });
});

test.each(['f', 'df'] as const)('upload-%s draws the thesis’s own code too', async (algorithm) => {
  const codes = new Set<string>();
  for (let seed = 0; seed < 30; seed++) {
    const { world } = await run(upload[algorithm].sound, { seed });
    const { d, m } = world.nodes.server.context.config.code;
    codes.add(`${d}/${m}`);
  }
  // With αs = 4, Figure 5.4 gives d = 4s and m = s. At p = 0.1 and ε = 0.0001, two to ten groups need s = 5.
  expect([...codes]).toEqual(expect.arrayContaining(['3/2', '20/5']));
});

test.each([
  ['f', 15, 1],
  ['f', 16, 2],
  ['df', 15, 1],
  ['df', 16, 2],
] as const)('in upload-%s, %i crashes in a group of d = 20, m = 5 make %i rounds', async (algorithm, count, rounds) => {
  const faults = Array.from(
    { length: count },
    (_, index) => ({ kind: 'crash', node: `b${index + 1}`, at: 45 }) as const,
  );
  const params = { ...SMALL, n: 15, s: 5, Tstop: 2 };
  const { verdict, skipped, metrics } = await run(upload[algorithm].published, { params, faults });
  expect({ verdict, skipped, metrics }).toEqual({ verdict: 'holds', skipped: [], metrics: { rounds } });
});

test('repairs switch on one at a time', async () => {
  const broken = async (repairs: string) =>
    (
      await run(upload.f.published, { params: { ...SMALL, Tstop: 1, reading: 'literal', repairs } })
    ).violation?.property.slice(0, 2);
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
