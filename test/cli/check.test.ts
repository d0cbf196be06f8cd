import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CLI, exec, project, ROOT, scratch, statequake } from '../support/cli.ts';

const payment = readFileSync(join(ROOT, 'examples/payment.ts'), 'utf8');
const mended = payment.replace(
  'isRepeat: () => false',
  'isRepeat: ({ context, event }) => context.charged.includes(event.order)',
);

/** A module with one node, `a`, whose machine has the config given as source. */
const scenario = (config: string, rest = '') => `
  import { createMachine, sendTo, enqueueActions } from 'xstate';
  import { defineScenario, safety, reachable } from 'statequake';
  const machine = createMachine(${config});
  export default defineScenario({
    name: 'small', nodes: { a: { machine }, b: { machine } }, horizon: 100000, properties: [safety('fine', () => true)], ${rest}
  });`;

test('check finds, shrinks and saves a violation, and replay repeats it in a new process', () => {
  const cwd = project({ 'src/payment.ts': `console.log('loading');\n${payment}` });
  const checked = statequake(cwd, ['check', 'src/payment.ts', '--json']);
  expect([checked.status, checked.stderr]).toEqual([1, 'loading\n']);
  const { violation, ...rest } = checked.json();
  expect(rest).toMatchObject({
    verdict: 'violated',
    runs: expect.any(Number),
    steps: expect.any(Number),
    elapsedMs: expect.any(Number),
  });
  expect(violation).toMatchObject({ property: 'an order is charged at most once', faults: [expect.anything()] });

  const replayed = statequake(join(cwd, 'src'), ['replay', join('..', violation.file), '--json']);
  expect(replayed.status).toBe(1);
  expect(replayed.json().departure).toBeUndefined();
  expect(replayed.json().violation.story).toBe(violation.story);

  const elsewhere = statequake(scratch(), ['replay', join(cwd, violation.file)]);
  expect([elsewhere.status, elsewhere.stderr]).toEqual([2, expect.stringContaining('--scenario')]);

  writeFileSync(join(cwd, 'src/payment.ts'), mended);
  const after = statequake(scratch(), ['replay', join(cwd, violation.file), '--scenario', join(cwd, 'src/payment.ts')]);
  expect([after.status, after.stdout]).toEqual([
    0,
    expect.stringMatching(/departs from the saved one[^]*Every property holds/),
  ]);
});

test('a TypeScript file works in a CommonJS project too', () => {
  const cwd = project({ 'package.json': '{}', 'payment.ts': mended });
  expect(statequake(cwd, ['check', 'payment.ts', '--runs', '50'])).toMatchObject({ status: 0, stderr: '' });
});

test('list gives the catalogue', () => {
  const names = statequake(ROOT, ['list', '--json'])
    .json()
    .map(({ name }) => name);
  expect(names).toEqual(
    expect.arrayContaining([
      'lease',
      'lease:published',
      'upload-bi',
      'upload-ib',
      'upload-f',
      'upload-df',
      'overlay',
      'repair',
      'staleness',
    ]),
  );
});

test.each([
  [['check', 'leese'], /Unknown scenario "leese". Did you mean "lease"/],
  [['check', 'lease', '--rusn', '5'], /unknown option '--rusn'\n\(Did you mean --runs/],
  [['check', 'lease', '--param', 'holdres=2'], /"holdres". Did you mean "holders"/],
  [['check', 'lease', '--time', '10'], /with its unit/],
  [['check', 'lease', '--shard', '0/2'], /i from 1 to n/],
  [['check', 'missing.ts'], /There is no file .*missing.ts/],
  [['check', 'named.mjs'], /named.mjs has no default export/],
  [['check', 'broken.mjs'], /Cannot load .*broken.mjs/],
  [['check', 'inverted.mjs'], /\[9, 1\] is inverted/],
  [['replay', 'package.json'], /is not a schedule file/],
])('%j is bad input', (args, message) => {
  const cwd = project({
    'named.mjs': 'export const x = 1;',
    'broken.mjs': 'export default {',
    'inverted.mjs': scenario('{}', 'network: { latency: [9, 1] }'),
  });
  const { status, stdout, stderr } = statequake(cwd, args);
  expect([status, stdout, stderr]).toEqual([2, '', expect.stringMatching(message)]);
  expect(stderr).not.toMatch(/^\s+at /m);
});

const peer = `({ system, self }) => system.get(self.id === 'a' ? 'b' : 'a')`;
const echo = `sendTo(${peer}, { type: 'X' })`;

test.each([
  [
    'a message storm',
    `{ entry: ${echo}, on: { X: { actions: [${echo}, ${echo}] } } }`,
    3,
    /limits.pending.*busiest node is [ab]/,
  ],
  [
    'an always loop',
    `{ initial: 'x', states: { x: { always: 'y' }, y: { always: 'x' } } }`,
    1,
    /a took more than 10000 transitions/,
  ],
])('%s ends under a memory cap, and is named', (_, config, status, message) => {
  const cwd = project({ 's.mjs': scenario(config) });
  expect(statequake(cwd, ['check', 's.mjs'], ['--max-old-space-size=256'])).toMatchObject({
    status,
    stdout: expect.stringMatching(message),
  });
});

test('the result for a seed does not depend on the number of workers', () => {
  const cwd = project({ 'payment.ts': mended });
  const outcome = (args: string[], workers: number) => {
    const { elapsedMs: _, ...result } = statequake(cwd, [
      'check',
      ...args,
      '--json',
      '--workers',
      String(workers),
    ]).json();
    return result;
  };
  const long = ['payment.ts', '--runs', '8000'];
  expect(outcome(long, 3)).toEqual({ ...outcome(long, 1), verdict: 'holds', runs: 8000 });
  const failing = ['lease', '--param', 'mutant=count-from-receipt', '--param', 'holders=1'];
  expect(outcome(failing, 2)).toEqual({ ...outcome(failing, 1), verdict: 'violated' });
});

test('Ctrl-C ends a check with what it has', async () => {
  const cwd = project({
    's.mjs': scenario(
      '{}',
      `properties: [safety('ready', () => (globalThis.told ??= process.stderr.write('.') || true))]`,
    ),
  });
  const child = spawn(process.execPath, [CLI, 'check', 's.mjs', '--time', '10m'], { cwd });
  let stdout = '';
  child.stdout.on('data', (data) => (stdout += data));
  await once(child.stderr, 'data');
  child.kill('SIGINT');
  expect([(await once(child, 'close'))[0], stdout]).toEqual([3, expect.stringContaining('The check was interrupted.')]);
});

const hasParallel = exec(ROOT, 'parallel', ['--version']).stdout?.includes('GNU parallel');
if (!hasParallel) console.warn('GNU Parallel is not installed, so the test of shards under it is skipped.');

test.runIf(hasParallel)('shards run under GNU Parallel, and merge notices a missing one', () => {
  const cwd = project({ 'good.ts': mended, 'bad.ts': payment });
  const shards = (file: string, out: string, ...numbers: string[]) =>
    exec(cwd, 'parallel', [
      '-q',
      process.execPath,
      CLI,
      'check',
      file,
      '--runs',
      '100',
      '--shard',
      '{}/3',
      '--out',
      out,
      ':::',
      ...numbers,
    ]).status;
  expect(shards('good.ts', 'good', '1', '3')).toBe(0);
  expect(statequake(cwd, ['merge', 'good'])).toMatchObject({
    status: 3,
    stdout: expect.stringContaining('Missing shards: 2.'),
  });
  expect(shards('good.ts', 'good', '2')).toBe(0);
  const merged = statequake(cwd, ['merge', 'good', '--json']);
  expect([merged.status, merged.json()]).toMatchObject([0, { verdict: 'holds', runs: 100 }]);

  expect(shards('bad.ts', 'bad', '2')).toBe(1);
  expect(statequake(cwd, ['merge', 'good', 'bad']).stderr).toMatch(/differ in the scenario's file/);
  expect(statequake(cwd, ['merge', 'good', 'good']).stderr).toMatch(/are both shard 1/);
  const { violation } = statequake(cwd, ['merge', 'bad', '--out', 'merged', '--json']).json();
  expect(statequake(cwd, ['replay', violation.file]).status).toBe(1);
});
