import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { check, defineScenario, replay, scheduleArbitrary } from 'statequake';
import { expect, test } from 'vitest';
import { FORMAT, readSchedule, writeSchedule } from '../../../harness/run/schedule-file.ts';
import { lease } from '../../../properties/lease/scenario.ts';
import { scratch } from '../../support/cli.ts';
import { commit } from '../../support/commit.ts';

const scenario = commit({ drop: { max: 1 } });

async function saved() {
  const out = scratch();
  const { file, story } = (await check(scenario, { out })).violation!;
  return { out, file: file!, story, text: readFileSync(file!, 'utf8') };
}

test('a saved schedule tells the same story', async () => {
  const { file, story } = await saved();
  expect(await replay(file, { scenario })).toMatchObject({ verdict: 'violated', departure: undefined, report: story });
});

test('after the machines change, replay says where the run departs and gives the present verdict', async () => {
  const { file } = await saved();
  const system = scenario.build({});
  const patient = { machine: system.nodes.p2.machine.provide({ guards: { isImpatient: () => false } }) };
  const mended = defineScenario({
    ...system,
    name: 'commit',
    nodes: { ...system.nodes, p2: patient },
    properties: system.properties.slice(0, 1),
  });
  const { verdict, report, trace } = await replay(file, { scenario: mended });
  expect([verdict, trace.faults.length]).toEqual(['holds', 1]);
  expect(report).toMatch(
    /departs from the saved one at step 6:\n.*p2: after 100 → aborted\n.*p2: after 100 → prepared/,
  );
  expect((await replay(file, { scenario: commit({}) })).report).toMatch(
    /Not applied: drop the 1st COMMIT.*does not declare drop/,
  );
});

test('replay takes XState’s inspect option', async () => {
  const seen: string[] = [];
  await replay((await saved()).file, {
    scenario,
    inspect: (e) =>
      e.type === '@xstate.event' &&
      e.event.type === 'COMMIT' &&
      seen.push(`${e.sourceRef?.sessionId} → ${e.actorRef.sessionId}`),
  });
  expect(seen).toEqual(['coordinator → p1']);
  const inspect = () => JSON.parse('not JSON');
  await expect(replay((await saved()).file, { scenario, inspect })).rejects.toThrow(SyntaxError);
});

test.each<[string, (text: string) => string, RegExp]>([
  ['cut short', (text) => text.slice(0, 100), /is cut short or is not JSON/],
  ['empty', () => '', /is cut short or is not JSON/],
  ['of another shape', () => '[]', /is not a schedule file/],
  ['with a bad fault', (text) => text.replace('"nth":1', '"nth":0'), /wrong shape, at schedule.faults\[0\].nth/],
  ['of a newer format', (text) => text.replace(`"format": ${FORMAT}`, '"format": 99'), /newer format 99.*Upgrade/],
  [
    'of another scenario',
    (text) => text.replace('"scenario": "commit"', '"scenario": "other"'),
    /another scenario: "other", not "commit"/,
  ],
])('a file that is %s is refused', async (_, spoil, message) => {
  const { file, text } = await saved();
  writeFileSync(file, spoil(text));
  await expect(replay(file, { scenario })).rejects.toThrow(message);
});

test.each(['../outside.ts', '/etc/passwd', 'node_modules/xstate/dist/xstate.cjs.js'])(
  'a file cannot make replay load %s',
  async (module) => {
    const { file, text } = await saved();
    writeFileSync(file, JSON.stringify({ ...JSON.parse(text), module }));
    await expect(replay(file)).rejects.toThrow(/not a module of this project.*--scenario/);
  },
);

test('saving never replaces a different file', async () => {
  const { out, file, text } = await saved();
  await check(scenario, { out });
  expect(readdirSync(out)).toHaveLength(1);
  writeFileSync(file, `${text}\n`);
  await check(scenario, { out });
  expect([readdirSync(out).length, readFileSync(file, 'utf8')]).toEqual([2, `${text}\n`]);
});

test('a violation that cannot be saved is still reported, whole', async () => {
  const { file } = await saved();
  const { verdict, report } = await check(scenario, { out: join(file, 'below-a-file') });
  expect([verdict, report]).toEqual(['violated', expect.stringMatching(/Cannot write[^]*"faults":\[\{"kind":"drop"/)]);
});

test('any schedule reads back as it was written, however an editor saves it; any cut is refused', async () => {
  const out = scratch();
  await fc.assert(
    fc.asyncProperty(
      scheduleArbitrary(lease),
      fc.string(),
      fc.constantFrom('\n', '\r\n', '\n\n', ' \r\n\r\n'),
      fc.constantFrom('', '\uFEFF'),
      fc.nat(),
      async (schedule, name, newline, mark, cut) => {
        const original = { format: FORMAT, scenario: name, schedule } as const;
        const file = await writeSchedule(out, original);
        const text = readFileSync(file, 'utf8');
        writeFileSync(file, mark + newline + text.replaceAll('\n', newline));
        expect(readSchedule(file)).toEqual(original);
        writeFileSync(file, text.slice(0, cut % (text.length - 1)));
        expect(() => readSchedule(file)).toThrow(/cut short/);
      },
    ),
    { seed: 1, numRuns: 60 },
  );
});
