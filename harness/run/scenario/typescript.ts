// Has tsx load TypeScript for this thread, and keeps a list of the files that were loaded.

import { createRequire } from 'node:module';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { OWN_CODE, rootAbove } from '../../base/packages.ts';
import { enableViteEnv } from './vite-env.ts';

interface Hooks {
  readonly tsconfig: string | undefined;
  remove(): Promise<void>;
}

let hooks: Promise<Hooks | undefined> = Promise.resolve(undefined);
const imported = new Set<string>();

function onImport(url: string): void {
  if (url.startsWith('file:')) imported.add(fileURLToPath(url));
}

async function register(tsconfig: string | undefined): Promise<Hooks> {
  const [esm, cjs] = await Promise.all([import('tsx/esm/api'), import('tsx/cjs/api')]);
  enableViteEnv();
  const removeEsm = esm.register({ tsconfig: tsconfig ?? false, onImport });
  // The CommonJS hooks take their configuration from this variable alone, and without it from the working directory.
  // So where there is none, they are given a JSON file that has no compiler options.
  const before = process.env.TSX_TSCONFIG_PATH;
  process.env.TSX_TSCONFIG_PATH = tsconfig ?? join(rootAbove(OWN_CODE), 'package.json');
  try {
    const removeCjs = cjs.register();
    return { tsconfig, remove: () => (removeCjs(), removeEsm()) };
  } finally {
    if (before === undefined) delete process.env.TSX_TSCONFIG_PATH;
    else process.env.TSX_TSCONFIG_PATH = before;
  }
}

/** From now on, imports follow the tsconfig.json at this path. */
export async function enableTypeScript(tsconfig: string | undefined): Promise<void> {
  hooks = hooks
    .catch(() => undefined)
    .then(async (present) => {
      if (present && present.tsconfig === tsconfig) return present;
      await present?.remove();
      return register(tsconfig);
    });
  await hooks;
}

/** Every file that has been imported since TypeScript was enabled, or has been required at all. */
export async function loadedFiles(): Promise<string[]> {
  // The hooks may report from another thread. A whole turn of the event loop brings in what they have sent.
  await setImmediate();
  await setImmediate();
  return [...new Set([...imported, ...Object.keys(createRequire(import.meta.url).cache)])];
}

/** Adds files that were loaded without the hooks, or by a worker thread, where alone an `import()` in a rare run may happen. */
export function addLoadedFiles(files: readonly string[]): void {
  for (const file of files) imported.add(file);
}
