// However the command ends, 0 and 1 are given only as verdicts.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { CLI, project, ROOT, statequake } from '../support/cli.ts';
import { scenarioSource } from '../support/scenarios.ts';

const HELPERS = `
  import { writeSync } from 'node:fs';
  import { isMainThread } from 'node:worker_threads';
  let told = false;
  const tell = () => (told ||= writeSync(2, '.') > 0);
  const spin = () => { for (tell(); ; ); };`;

/** Runs the command, and sends it a signal when the scenario calls `tell`. */
async function interrupted(cwd: string, args: string[], signal: NodeJS.Signals) {
  const child = spawn(process.execPath, [CLI, ...args], { cwd });
  onTestFinished(() => void child.kill('SIGKILL'));
  let stdout = '';
  child.stdout.on('data', (data) => (stdout += data));
  await once(child.stderr, 'data');
  const sent = performance.now();
  child.kill(signal);
  const [status, killedBy] = await once(child, 'close');
  expect(performance.now() - sent).toBeLessThan(5000);
  return { ending: status ?? killedBy, stdout };
}

test.each([
  ['process.exit(0);', /process.exit\(0\) was called at .*s\.mjs/],
  ['await new Promise(() => {});', /top-level await .* never settles/],
  ["setTimeout(() => { throw new Error('late'); }, 5);", /thrown outside any node[^]*late/],
  ["Promise.reject(new Error('stray'));", /rejected outside any node[^]*stray/],
])('a scenario with %s is bad input', (head, message) => {
  const { status, stderr } = statequake(project({ 's.mjs': scenarioSource(head) }), ['check', 's.mjs', '--time', '1m']);
  expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
});

test('neither a scenario’s exit code nor a reader that leaves changes the verdict', async () => {
  const cwd = project({ 's.mjs': scenarioSource("process.on('exit', () => (process.exitCode = 1));") });
  const child = spawn(process.execPath, [CLI, 'check', 's.mjs', '--runs', '10'], { cwd });
  child.stdout.destroy();
  expect((await once(child, 'close'))[0]).toBe(0);
});

test.each([
  ['process.exit(1);', /worker thread died: process.exit\(1\) was called/],
  ["throw new Error('main only');", /worker thread could not load the scenario.*main only/],
  ['for (const all = []; ; ) all.push(new Array(1e5).fill(0));', /worker thread died: it ran out of memory/],
])('a worker with %s is named as the cause', (code, message) => {
  const cwd = project({ 's.mjs': scenarioSource(`${HELPERS} if (!isMainThread) { ${code} }`) });
  const args = ['check', 's.mjs', '--time', '1m', '--workers', '2'];
  const { status, stderr } = statequake(cwd, args, ['--max-old-space-size=200']);
  expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
});

test('a check that ends early lets its workers finish loading, since to stop them there can abort Node', () => {
  const pause = (ms) => `Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ${ms})`;
  const head = `${HELPERS} import { existsSync, writeFileSync } from 'node:fs';
    if (!isMainThread) { writeFileSync('loading', ''); ${pause(500)}; writeFileSync('loaded', ''); }
    const waitForWorker = () => { while (!existsSync('loading')) ${pause(10)}; return false; };`;
  const cwd = project({ 's.mjs': scenarioSource(head, '!waitForWorker()') });
  expect(statequake(cwd, ['check', 's.mjs', '--runs', '1', '--workers', '2']).status).toBe(0);
  expect(existsSync(join(cwd, 'loaded'))).toBe(true);
});

test('a worker of claims that dies is named as the cause', () => {
  const cwd = project({ 'die.cjs': "if (!require('node:worker_threads').isMainThread) process.exit(1);" });
  const { status, stderr } = statequake(cwd, ['claims', 'repair', '--workers', '2'], ['--require', './die.cjs']);
  expect([status, stderr]).toEqual([2, expect.stringContaining('A worker thread died')]);
});

test('SIGTERM saves the shard, without waiting for a busy worker or heeding the scenario’s own listener', async () => {
  const head = `${HELPERS} process.on('SIGTERM', () => process.exit(0));`;
  const cwd = project({ 's.mjs': scenarioSource(head, 'isMainThread || spin()') });
  const args = ['check', 's.mjs', '--time', '10m', '--workers', '2', '--shard', '1/1'];
  expect(await interrupted(cwd, args, 'SIGTERM')).toEqual({ ending: 3, stdout: expect.stringContaining('for merge') });
  expect(statequake(cwd, ['merge', '.statequake'])).toMatchObject({
    status: 3,
    stdout: expect.stringContaining('The check was interrupted.'),
  });
});

test('SIGTERM saves a violation that is being shrunk', async () => {
  const payment = readFileSync(join(ROOT, 'examples/payment.ts'), 'utf8');
  const cwd = project({
    'payment.ts': payment,
    's.mjs': `${HELPERS}
      import fc from 'fast-check';
      import { defineScenario } from 'statequake';
      import payment from './payment.ts';
      const slow = fc.nat();
      const shrink = slow.shrink.bind(slow);
      slow.shrink = (...args) => {
        if (!told && tell()) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 300);
        return shrink(...args);
      };
      export default defineScenario({ name: 'slow', params: { slow }, build: () => payment.build({}) });`,
  });
  const { ending, stdout } = await interrupted(cwd, ['check', 's.mjs', '--json'], 'SIGTERM');
  const result = JSON.parse(stdout);
  expect([ending, result.interrupted]).toEqual([1, true]);
  expect(statequake(cwd, ['replay', result.violation.file]).status).toBe(1);
});

test.each([
  [['check', 's.mjs'], 'spin();', 'true'],
  [['replay', 'saved.json'], '', 'spin()'],
])('Ctrl-C ends %j in an endless loop', async (args, head, fine) => {
  const cwd = project({
    's.mjs': scenarioSource(`${HELPERS} process.on('SIGINT', () => {}); ${head}`, fine),
    'saved.json': JSON.stringify({ format: 1, scenario: 'small', module: 's.mjs', schedule: {} }),
  });
  expect(['SIGINT', 130]).toContain((await interrupted(cwd, args, 'SIGINT')).ending);
});
