import { cpSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project, scratch, statequake, writeFiles } from '../support/cli.ts';
import { scenarioSource } from '../support/scenarios.ts';

const HEAD = `
  import { createRequire } from 'node:module';
  import { a } from './a.ts';
  import b from './b.cjs';
  import c from './c.json' with { type: 'json' };
  import { d } from '@/d';
  import { e } from 'lib';
  const f = createRequire(import.meta.url)('./f.json');
  const { g } = await import('./' + 'g.mjs');`;

const FILES = {
  's.ts': scenarioSource(HEAD, '[a, b, c, d, e, f, g].every(Boolean)'),
  'a.ts': 'export const a: number = 1;\n',
  'b.cjs': "module.exports = require('./deep.cjs');\n",
  'deep.cjs': 'module.exports = 1;\n',
  'c.json': '1\n',
  'src/d.ts': 'export const d = 1;\n',
  'f.json': '1\n',
  'g.mjs': 'export const g = 1;\n',
  'tsconfig.json': '{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } } }\n',
};

const lib = (version: string) => ({
  'node_modules/lib/package.json': JSON.stringify({ name: 'lib', version, type: 'module', main: 'index.js' }),
  'node_modules/lib/index.js': 'export const e = 1;',
});

function checkout(files: Record<string, string> = FILES) {
  const cwd = project(files);
  writeFiles(cwd, lib('1.0.0'));
  return cwd;
}

const shard = (cwd: string, which: string, ...args: string[]) =>
  statequake(cwd, ['check', ...(args.length > 0 ? args : ['s.ts']), '--runs', '10', '--shard', which, '--out', 'out']);

function merge(cwd: string, ...paths: string[]) {
  const { status, stdout, stderr } = statequake(cwd, ['merge', ...(paths.length > 0 ? paths : ['out'])]);
  return [status, stdout + stderr];
}

const says = (status: number, text: string) => [status, expect.stringContaining(text)];

test('merge refuses results once anything that the scenario imports has changed', () => {
  const cwd = checkout();
  expect(shard(cwd, '1/1')).toMatchObject({ status: 0, stderr: '' });
  const { code } = JSON.parse(readFileSync(join(cwd, 'out/small.shard-1-of-1.json'), 'utf8'));
  expect(Object.keys(code.files)).toEqual(
    expect.arrayContaining([...Object.keys(FILES), 'node_modules/lib/index.js', 'the version of xstate']),
  );

  for (const [change, named] of [
    [{ 'deep.cjs': 'module.exports = 0;' }, 'deep.cjs'],
    [{ 'tsconfig.json': FILES['tsconfig.json'].replace('src', 'other') }, 'tsconfig.json'],
    [lib('1.0.1'), 'node_modules/lib/package.json'],
  ] as const) {
    writeFiles(cwd, change);
    expect(merge(cwd)).toEqual(says(2, named));
    writeFiles(cwd, { ...FILES, ...lib('1.0.0') });
  }
  expect(merge(cwd)).toEqual(says(0, 'holds'));
  renameSync(join(cwd, 's.ts'), join(cwd, 'renamed.ts'));
  expect(merge(scratch(), join(cwd, 'out'))).toEqual(says(2, 'is out of date'));
});

test('shards from other folders merge without the sources, if their code is the same but for line ends', () => {
  const windows = Object.entries(FILES).map(([name, text]) => [name, text.replaceAll('\n', '\r\n')]);
  const [one, two, results] = [checkout(), checkout(Object.fromEntries(windows)), scratch()];
  const collect = (cwd: string, which: string) => {
    expect(shard(cwd, which).status).toBe(0);
    cpSync(join(cwd, 'out'), join(results, 'out'), { recursive: true });
  };
  collect(one, '1/2');
  collect(two, '2/2');
  expect(merge(results)).toEqual(says(0, 's.ts is not here'));
  writeFiles(two, { 'src/d.ts': 'export const d = 2;' });
  collect(two, '2/2');
  expect(merge(results)).toEqual(says(2, 'they differ in src/d.ts'));
});

test('an old result never stands in for a shard that failed', () => {
  const trap = `if (process.argv.includes('--seed')) process.kill(process.pid, 'SIGKILL');
    if (process.argv.includes('--json')) throw new Error('no longer loads');`;
  const cwd = project({ 's.ts': scenarioSource(trap) });
  expect([shard(cwd, '1/2').status, shard(cwd, '2/2').status]).toEqual([0, 0]);
  renameSync(join(cwd, 'out'), join(cwd, 'old'));
  const failures: [string[], unknown[]][] = [
    [['2/2', 's.ts', '--json'], says(3, 'Missing shards: 2.')],
    [['2/2', 's.ts', '--seed', '1'], says(3, 'Missing shards: 2.')],
    [['2/2', 's.ts', '--time', 'soon'], says(3, 'Missing shards: 2.')],
    [['1/3', 's.ts', '--json'], says(2, 'A shard has failed or is still running')],
    [['2/2', 'misspelt.ts'], says(3, 'Missing shards: 2.')],
  ];
  for (const [[which, ...args], merged] of failures) {
    rmSync(join(cwd, 'out'), { recursive: true, force: true });
    cpSync(join(cwd, 'old'), join(cwd, 'out'), { recursive: true });
    expect([2, null]).toContain(shard(cwd, which, ...args).status);
    expect(merge(cwd), args.join(' ')).toEqual(merged);
  }
  writeFiles(cwd, { 's.ts': scenarioSource('', 'true', 'renamed') });
  expect(shard(cwd, '1/1').status).toBe(0);
  expect(merge(cwd)).toEqual(says(0, 'renamed: holds'));
});

test('a file that only a worker imported counts too, also for a merge at the top of another checkout', () => {
  const head = `import { isMainThread } from 'node:worker_threads';
    if (!isMainThread) await import('./rare.mjs');`;
  const files = { '.git/HEAD': '', 'app/package.json': '{ "name": "app" }', 'app/s.mjs': scenarioSource(head) };
  const app = join(project({ ...files, 'app/rare.mjs': '1;' }), 'app');
  // On a busy machine, a short check may be over before the worker has started.
  for (const time of ['2s', '6s', '30s']) {
    const args = ['check', 's.mjs', '--workers', '2', '--time', time, '--shard', '1/1', '--out', 'out'];
    expect(statequake(app, args).status).toBe(0);
    if (readFileSync(join(app, 'out/small.shard-1-of-1.json'), 'utf8').includes('rare.mjs')) break;
  }
  const other = project({ ...files, 'app/rare.mjs': '2;' });
  cpSync(join(app, 'out'), join(other, 'out'), { recursive: true });
  expect(merge(other)).toEqual(says(2, 'differs in rare.mjs'));
});
