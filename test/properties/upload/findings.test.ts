import { join } from 'node:path';
import * as fc from 'fast-check';
import { check, type Fault, replay, run, type RunResult, scheduleArbitrary } from 'statequake';
import { expect, test } from 'vitest';
import { DEFECTS } from '../../../machines/upload/index.ts';
import { catalogue } from '../../../properties/index.ts';
import { upload } from '../../../properties/upload/scenario.ts';

const saved = (name: string) => join(import.meta.dirname, '../../schedules/upload', `${name}.json`);
const named = (story = '') => /^Finding (\w+) .*\nClass: ([a-z ]+)\./m.exec(story)?.slice(1, 3);
/** Three pieces to a group, which a few crashes can lose. */
const QUICK = { epsilon: 0.1 };

// D3, D9 and D10 take longer searches, and have saved schedules.
test.each([
  ['bi', { only: 'D1' }, 'D1', 'slip'],
  ['bi', { loseInFlight: true }, 'D2', 'ambiguity'],
  ['ib', { only: 'D4b' }, 'D4b', 'slip'],
  ['ib', { only: 'D5', s: 1 }, 'D5', 'slip'],
  ['f', { only: 'D6' }, 'D6', 'slip'],
  ['bi', { network: 'slow' }, 'D8', 'beyond the model'],
  ['df', { only: 'D11a' }, 'D11a', 'slip'],
  ['df', { only: 'D11b' }, 'D11b', 'ambiguity'],
  ['df', { tellClients: false }, 'D11b', 'ambiguity'],
  ['df', { only: 'D13a' }, 'D13a', 'ambiguity'],
  ['df', { only: 'D13b' }, 'D13b', 'slip'],
  ['df', { only: 'D14' }, 'D14', 'ambiguity'],
] as const)('in upload-%s:published with %j, check finds %s, of class %s', async (algorithm, params, id, name) => {
  // Where several defects are switched on, only a shrunk failure is sure to show one alone.
  const shrink = !('only' in params);
  const { report } = await check(upload[algorithm].published, { params: { ...QUICK, ...params }, shrink });
  expect(named(report)).toEqual([id, name]);
});

test.each([
  ['bi', {}],
  ['ib', {}],
  ['f', {}],
  ['df', {}],
  ['df', { replacements: 0, tellClients: false }],
  ['df', { repairs: 'D11' }],
  ['bi', { only: 'D5' }],
  ['ib', { only: 'D4a' }],
  ['f', { only: 'D7' }],
  ['df', { only: 'D12' }],
] as const)('upload-%s:published holds with %j', async (algorithm, params) => {
  const { verdict, report } = await check(upload[algorithm].published, { runs: 200, params: { ...QUICK, ...params } });
  expect(verdict, report).toBe('holds');
});

test.each([
  ...['D1', 'D2', 'D3', 'D4b', 'D5', 'D6', 'D8', 'D9', 'D10', 'D11b', 'D13a', 'D13b', 'D14'].map((id) => [id, id]),
  ['D11', 'D11a'],
  ['D11-replaced', 'D11b'],
])('the story of %s.json names %s', async (name, id) => {
  expect(named((await replay(saved(name), { catalogue })).story)?.[0]).toBe(id);
});

test.each(['D7', 'D12'])('%s.json opens with all its parameters and faults, and holds', async (name) => {
  const { verdict, skipped, report } = await replay(saved(name), { catalogue });
  expect({ verdict, skipped }).toEqual({ verdict: 'holds', skipped: [] });
  expect(report).not.toContain('no longer has the parameter');
});

test.each(['D1', 'D3', 'D4b', 'D5', 'D6', 'D9', 'D11', 'D11b', 'D11-replaced', 'D13a', 'D13b', 'D14'])(
  'the faults of %s.json do no harm under the kindest reading',
  async (name) => {
    const { scenario, schedule } = await replay(saved(name), { catalogue });
    const { verdict, violation } = await run(scenario, {
      ...schedule,
      params: {
        ...schedule.params,
        only: 'all',
        reading: 'kind',
        ...('tellClients' in schedule.params && { tellClients: true }),
      },
    });
    expect(verdict, violation?.story).toBe('holds');
  },
);

const LONE = { ...QUICK, n: 1, C: 1, spares: 0, spread: 0, Tstop: 2 };
const crashOn = (node: string, handles: string): Fault => ({ kind: 'crash', node, at: { handles, nth: 1 } });

test('whatever the time-out, D11b strands a client only if it never hears of the new server', async () => {
  const faults: Fault[] = [
    ...['b1', 'b2', 'b3'].map((node) => crashOn(node, 'UPLOAD')),
    { kind: 'crash', node: 'server', at: { handles: 'CLIENT_NACK', nth: 1 }, downFor: 1000 },
  ];
  for (const timeout of [60, 200, 1000]) {
    const outcome = (params: object) => run(upload.df.published, { params: { ...LONE, timeout, ...params }, faults });
    expect(named((await outcome({ tellClients: false })).story)).toEqual(['D11b', 'ambiguity']);
    for (const params of [{}, { tellClients: false, repairs: 'D11b' }])
      expect(await outcome(params)).toMatchObject({ verdict: 'holds', skipped: [] });
  }
});

test('a client that loses the news of a new server is stranded by the network, and not by D11b', async () => {
  const faults: Fault[] = [
    ...['b1', 'b2', 'b3'].map((node) => crashOn(node, 'UPLOAD')),
    { kind: 'crash', node: 'server', at: { handles: 'CLIENT_NACK', nth: 1 }, downFor: 100 },
    { kind: 'drop', from: 'server', to: 'c1', type: 'NEW_SERVER', nth: 1 },
  ];
  const { story } = await run(upload.df.published, { params: { ...LONE, network: 'lossy' }, faults });
  expect(named(story)).toEqual(['D8', 'beyond the model']);
});

test('a client whose direct upload went to a failed server sends it to the new one', async () => {
  const faults: Fault[] = [
    ...['b2', 'b3'].map((node) => crashOn(node, 'UPLOAD')),
    { kind: 'crash', node: 'server', at: { enters: 'direct', nth: 1 }, downFor: 45 },
  ];
  const verdictWith = async (tellClients: boolean) =>
    (await run(upload.df.published, { params: { ...LONE, repairs: 'D13b', tellClients }, faults })).verdict;
  expect([await verdictWith(false), await verdictWith(true)]).toEqual(['violated', 'holds']);
});

test('a new server collects again the files that groups have kept from an earlier round', async () => {
  const faults: Fault[] = [
    crashOn('b4', 'UPLOAD'),
    crashOn('b5', 'UPLOAD'),
    { kind: 'crash', node: 'server', at: { enters: 'awaitingReports', nth: 2 }, downFor: 50 },
  ];
  const params = { ...LONE, n: 3, d: 3, m: 2, spares: 1, Tstop: 4, probing: 'fixed' };
  const { verdict, skipped, trace } = await run(upload.df.published, { params, faults }, { trace: true });
  expect({ verdict, skipped }).toEqual({ verdict: 'holds', skipped: [] });
  const types = trace.messages.map(({ event }) => event.type);
  expect(types.indexOf('ACK')).toBeGreaterThan(types.lastIndexOf('DATA'));
  const pulls = trace.messages.filter(({ to, event }) => to === 'b1' && event.type === 'PULL');
  expect(pulls).toMatchObject([{ event: { round: 1 } }, { event: { round: 1 } }]);
  expect(named((await run(upload.df.published, { params: { ...params, only: 'D13b' }, faults })).story)?.[0]).toBe(
    'D13b',
  );
});

test('whatever the parameters, a failure names a finding that causes it', async () => {
  const seen = new Set<string>();
  const versions = (['bi', 'ib', 'f', 'df', 'df'] as const).map((algorithm) =>
    fc.record({
      algorithm: fc.constant(algorithm),
      kept: fc.subarray([...DEFECTS[algorithm]], { minLength: 1 }),
      network: fc.constantFrom('reliable', 'lossy'),
      loseInFlight: fc.boolean(),
    }),
  );
  for (const [seed, { algorithm, kept, ...model }] of fc
    .sample(fc.oneof(...versions), { seed: 1, numRuns: 40 })
    .entries()) {
    const { published } = upload[algorithm];
    const params = { ...QUICK, ...model, only: kept.join() };
    for (const drawn of fc.sample(scheduleArbitrary(published, params), { seed, numRuns: 6 })) {
      const { violation, schedule } = await run(published, drawn);
      if (!violation) continue;
      const [id] = named(violation.story) ?? [violation.story];
      seen.add(id);
      const keeping = (ids: string[]): Promise<RunResult> =>
        run(published, { ...schedule, params: { ...schedule.params, only: ids.join() || 'none' } });
      const without = await (id === 'D8'
        ? run(published, { ...schedule, faults: schedule.faults.filter(({ kind }) => kind === 'crash') })
        : keeping(kept.filter((other) => other !== id)));
      // Either the failure changes without it, or it is enough by itself.
      const matters = without.violation?.detail !== violation.detail || (await keeping([id])).verdict === 'violated';
      expect(matters, violation.story).toBe(true);
    }
  }
  expect(seen.size).toBeGreaterThanOrEqual(6);
});

test('a failure that has faults of the network says so', async () => {
  const faults: Fault[] = [{ kind: 'drop', from: 'b1', type: 'DATA', nth: 1 }];
  const { story } = await run(upload.bi.published, { params: { ...LONE, s: 1, network: 'lossy' }, faults });
  expect(story).toMatch(/Finding D2 [^]*also has faults of the network/);
});
