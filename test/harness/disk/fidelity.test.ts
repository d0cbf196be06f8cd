// The same code runs in a node and then on a real temporary folder. The node finds the folder's files on its disk.

import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { BEHAVIOURS } from './behaviours.ts';
import { inNode, treeOf } from './kit.ts';
import { perform, programs } from './programs.ts';

const SEED = Number(process.env.STATEQUAKE_SEED ?? 1);
const PROGRAMS = Number(process.env.STATEQUAKE_PROGRAMS ?? 150);

const root = realpathSync(mkdtempSync(join(tmpdir(), 'statequake-disk-')));
afterAll(() => rmSync(root, { recursive: true }));

async function expectAlike(code: (directory: string) => unknown, seed?: number): Promise<void> {
  const directory = mkdtempSync(join(root, 'case-'));
  mkdirSync(join(directory, 'dir'));
  writeFileSync(join(directory, 'old'), 'real text');
  writeFileSync(join(directory, 'dir/old'), 'below');
  symlinkSync('dir', join(directory, 'link'));
  const before = treeOf(directory);
  const observe = async () => [await code(directory), treeOf(directory)];
  const simulated = await inNode(observe, seed);
  expect(treeOf(directory)).toEqual(before);
  expect(simulated).toEqual(await observe());
}

// Other systems give other errors, and other events to a watcher.
describe.runIf(process.platform === 'linux' && process.umask() === 0o022)('as on a real disk', () => {
  test.each(Object.entries(BEHAVIOURS))('%s', (_, behaviour) =>
    expectAlike((directory) => behaviour((name = '') => join(directory, name))),
  );

  test('random programs get the same results and errors, and leave the same files', async () => {
    for (const [index, program] of programs(SEED, PROGRAMS).entries())
      await expectAlike((directory) => perform(program, directory), index);
  });
});
