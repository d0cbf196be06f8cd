import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { exec, ROOT, scratch, writeFiles } from '../support/cli.ts';

const manifest = (folder: string) => JSON.parse(readFileSync(join(ROOT, folder, 'package.json'), 'utf8'));

/** A project with a copy of the built package, which therefore gets the project's XState. */
function installedWith(xstate: string | undefined) {
  const cwd = join(scratch(), 'a (b) #1 é');
  const modules = join(cwd, 'node_modules');
  mkdirSync(modules, { recursive: true });
  for (const name of ['dist', 'package.json'])
    cpSync(join(ROOT, name), join(modules, 'statequake', name), { recursive: true });
  for (const name of readdirSync(join(ROOT, 'node_modules')).filter((name) => !/^(xstate|\.)/.test(name)))
    symlinkSync(join(ROOT, 'node_modules', name), join(modules, name));
  if (xstate) symlinkSync(join(ROOT, 'node_modules', xstate), join(modules, 'xstate'));
  writeFiles(cwd, { 'package.json': '{ "type": "module" }' });
  const node = (...args: string[]) => exec(cwd, process.execPath, args);
  return { cwd, node, command: (...args: string[]) => node('node_modules/statequake/dist/cli/main.js', ...args) };
}

test('xstate-oldest is the oldest version in the peer range', () => {
  expect(`^${manifest('node_modules/xstate-oldest').version}`).toBe(manifest('.').peerDependencies.xstate);
});

test.each(['xstate-oldest', 'xstate'])('the published types compile with %s', (xstate) => {
  const { cwd } = installedWith(xstate);
  const protocols = readdirSync(join(ROOT, 'machines')).filter((name) => !name.includes('.'));
  const compilerOptions = { strict: true, module: 'nodenext', noEmit: true, skipLibCheck: false, types: ['node'] };
  writeFiles(cwd, {
    'tsconfig.json': JSON.stringify({ compilerOptions }),
    'payment.ts': readFileSync(join(ROOT, 'examples/payment.ts'), 'utf8'),
    'use.ts': `
      ${protocols.map((name) => `import * as ${name} from 'statequake/machines/${name}';`).join('\n')}
      import type { SnapshotFrom } from 'xstate';
      export { catalogue } from 'statequake/catalogue';
      export { createNode } from 'statequake/net';
      declare const snapshot: SnapshotFrom<typeof lease.holder>;
      snapshot.matches({ watching: 'requesting' });
      // @ts-expect-error
      snapshot.matches('wathcing');`,
  });
  expect(exec(cwd, join(ROOT, 'node_modules/.bin/tsc'), [])).toMatchObject({ status: 0, stdout: '' });
});

test('on the oldest XState, check finds a bug on the tables, and the two engines agree', () => {
  const { command } = installedWith('xstate-oldest');
  const found = command('check', 'lease', '--param', 'mutant=count-from-receipt', '--param', 'holders=1', '--json');
  expect([found.status, found.json().onStockActors]).toEqual([1, {}]);
  const args = ['run', '--config', 'test/package/oldest.config.ts', 'test/harness/actors/equivalence.test.ts'];
  const { status, stdout, stderr } = exec(ROOT, 'env', ['STATEQUAKE_CHARTS=18', 'node_modules/.bin/vitest', ...args]);
  expect(status, stdout + stderr).toBe(0);
});

test('another major version of XState, or none, is named as the cause', () => {
  const { cwd, node, command } = installedWith(undefined);
  expect(command('list')).toMatchObject({ status: 2, stderr: expect.stringContaining('not installed') });
  for (const version of ['6.0.0-alpha.52', '4.38.3']) {
    rmSync(join(cwd, 'node_modules/xstate'), { recursive: true, force: true });
    // Like the real ones, this lacks exports of XState 5.
    writeFiles(join(cwd, 'node_modules/xstate'), {
      'package.json': JSON.stringify({ name: 'xstate', version, type: 'module', main: 'index.js' }),
      'index.js': 'export const createMachine = () => {};',
    });
    const stderr = expect.stringContaining(`is XState ${version}. Run: npm install xstate@5`);
    expect(command('check', 'lease')).toMatchObject({ status: 2, stderr });
    expect(node('--input-type=module', '-e', "import 'statequake'").stderr).toEqual(stderr);
  }
});
