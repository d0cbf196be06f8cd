// Installs the package as a stranger would, outside the checkout. It needs the npm registry, or npm's cache.

import { hash } from 'node:crypto';
import { cpSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { exec, ROOT, scratch, writeFiles } from '../support/cli.ts';

const { devDependencies } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));

function succeed(cwd: string, program: string, ...args: string[]): string {
  const { status, stdout, stderr } = exec(cwd, program, args);
  expect(status, `${program} ${args.join(' ')}\n${stdout}${stderr}`).toBe(0);
  return stdout;
}

/** A copy of the working tree as a repository of its own, so that uncommitted changes are tested too. */
function repository(): string {
  const folder = scratch();
  for (const file of succeed(ROOT, 'git', 'ls-files', '-co', '--exclude-standard').split('\n')) {
    if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(folder, file));
  }
  succeed(folder, 'git', 'init', '-q');
  succeed(folder, 'git', 'add', '.');
  succeed(
    folder,
    'git',
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.invalid',
    '-c',
    'commit.gpgsign=false',
    'commit',
    '-qm',
    'test',
  );
  return folder;
}

/** Packs the build that the other tests are using, in a copy of the tree, since packing in place would build it again. */
function tarball(folder: string): string {
  const manifest = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  writeFiles(folder, { 'package.json': JSON.stringify({ ...manifest, scripts: {} }) });
  cpSync(join(ROOT, 'dist'), join(folder, 'dist'), { recursive: true });
  return join(folder, succeed(folder, 'npm', 'pack', '--silent').trim());
}

const PLAIN_ACTORS = `
import { grantor, holder } from 'statequake/machines/lease';
import { createActor, createMachine, waitFor } from 'xstate';
for (const protocol of ['upload', 'overlay', 'repair', 'staleness']) await import('statequake/machines/' + protocol);
const policy = { minLease: 200, maxLease: 1000, streamKbps: 1, capacityKbps: 9, loadedAt: 0.6, turn: 3000 };
const config = { id: 'h', grantor: 'g', ask: 'any', retry: 40, backOff: 300, drift: 0 };
const root = createActor(createMachine({
  invoke: [{ src: grantor, systemId: 'g', input: { policy } }, { src: holder, systemId: 'h', input: { config } }],
})).start();
root.system.get('h').send({ type: 'WATCH' });
console.log(JSON.stringify((await waitFor(root.system.get('h'), (s) => s.matches('watching.holding'))).value));
root.stop();
`;

const DRAWS_A_FIGURE = `
import { conduct } from './node_modules/statequake/dist/claims/conduct.js';
const figure = { rows: [{ x: 1 }], plot: (Plot, rows) => ({ marks: [Plot.dotX(rows, { x: 'x' })] }) };
console.log((await conduct({ run: () => ({ claims: [], figures: [figure] }) }, {})).figures[0].html);
`;

const [xstate, ...tools] = ['xstate', 'vitest', 'typescript'].map((name) => `${name}@${devDependencies[name]}`);

const install = (cwd: string, ...names: string[]) =>
  succeed(cwd, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', ...names);

/** A new project, with the package from some source and XState. */
function installedFrom(source: string): string {
  const cwd = scratch();
  writeFiles(cwd, { 'package.json': '{ "type": "module" }' });
  install(cwd, source, xstate);
  expect(succeed(cwd, 'npm', 'ls', '--all', '--parseable').trim().split('\n').slice(1).length).toBeLessThanOrEqual(25);
  return cwd;
}

/** A digest of each file of the installed package, but for the manifest, which `tarball` changes. */
function filesIn(cwd: string): Record<string, string> {
  const folder = join(cwd, 'node_modules/statequake');
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter(
    (name) => name !== 'package.json' && statSync(join(folder, name)).isFile(),
  );
  return Object.fromEntries(files.map((name) => [name, hash('sha1', readFileSync(join(folder, name)))]));
}

test(
  'a git URL and a tarball install the same, and the command, the library and its types work',
  { timeout: 600_000 },
  () => {
    const copy = repository();
    const cwd = installedFrom(`git+${pathToFileURL(copy).href}`);
    // The build in the checkout may still have files whose sources are gone.
    expect(filesIn(installedFrom(tarball(copy)))).toMatchObject(filesIn(cwd));

    const compilerOptions = { strict: true, module: 'nodenext', noEmit: true, skipLibCheck: true };
    writeFiles(cwd, {
      'tsconfig.json': JSON.stringify({ compilerOptions }),
      'plain.js': PLAIN_ACTORS,
      'figure.js': DRAWS_A_FIGURE,
    });
    expect(succeed(cwd, process.execPath, 'figure.js')).toContain('<circle');
    expect(readFileSync(join(cwd, 'node_modules/statequake/dist/THIRD-PARTY-LICENSES.txt'), 'utf8')).toContain(
      'd3-scale',
    );
    install(cwd, ...tools);
    expect(succeed(cwd, 'npm', 'ls', 'xstate', '--all', '--parseable').trim().split('\n')).toHaveLength(1);

    const npx = (...args: string[]) => exec(cwd, 'npx', ['--no', '--', ...args]);
    expect(npx('statequake', 'init').status).toBe(0);
    // Each start of npx costs as much as a short command.
    const bin = (name: string, ...args: string[]) => exec(cwd, join(cwd, 'node_modules/.bin', name), args);
    expect(bin('statequake', 'init')).toMatchObject({ status: 2, stderr: expect.stringContaining('exists already') });
    expect(bin('tsc')).toMatchObject({ status: 0, stdout: '' });
    expect(bin('statequake', 'inspect', 'checkout.scenario.ts', '--out', 'run.html').status).toBe(0);
    expect(succeed(cwd, process.execPath, 'plain.js')).toBe('{"watching":{"holding":"resting"}}\n');

    const failed = bin('vitest', 'run');
    expect([failed.status, failed.stderr]).toEqual([
      1,
      expect.stringContaining('Violated safety "an order is charged at most once"'),
    ]);
    const command = /Replay it: npx (.*)/.exec(failed.stderr)![1];
    expect(npx(...command.split(' '))).toMatchObject({ status: 1, stdout: expect.stringContaining('What led to it') });

    const text = readFileSync(join(cwd, 'checkout.scenario.ts'), 'utf8');
    writeFiles(cwd, { 'misspelt.ts': text.replace('nodes.api.context', 'nodes.pai.context') });
    expect(bin('tsc').stdout).toMatch(/misspelt.ts.*'pai' does not exist/);
  },
);
