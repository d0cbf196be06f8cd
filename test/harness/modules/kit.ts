import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { check } from 'statequake';
import { loadScenario } from '../../../harness/run/index.ts';
import { project, ROOT, writeFiles } from '../../support/cli.ts';

export const XSTATE = `import { assign, createMachine, fromCallback, fromPromise, sendTo, setup, spawnChild } from 'xstate';`;

/** The source of a scenario. `head` comes first in its module, and `system` goes into its definition. */
export const source = (head: string, system: string) => `${XSTATE}
  import { defineScenario, fromInstance, fromModule, observer, reachable, safety, service } from 'statequake';
  ${head}
  export default defineScenario({ name: 's', horizon: 1000, ${system} });`;

/** A project of some files, which may use the libraries that the tests have. */
export function projectOf(files: Record<string, string>): string {
  const cwd = project();
  for (const name of ['hono', 'nanoid', 'zustand', 'zod', 'fake-indexeddb'])
    symlinkSync(join(ROOT, 'node_modules', name), join(cwd, 'node_modules', name));
  writeFiles(cwd, files);
  return cwd;
}

export const load = (files: Record<string, string>) =>
  loadScenario({
    module: join(
      projectOf(files),
      Object.keys(files).find((name) => /^s\.\w+$/.test(name))!,
    ),
  });

export const checked = async (files: Record<string, string>, options = {}) =>
  check(await load(files), { runs: 100, ...options });
