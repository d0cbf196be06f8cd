// What the build has bundled. A file named `*.lazy.ts` passes on a library that few scenarios need.

import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const require = createRequire(import.meta.url);

/** The path of a file in `dist`, also for a copy that runs from its sources. */
export function builtPath(...parts: string[]): string {
  return join(dirname(require.resolve('statequake/package.json')), 'dist', ...parts);
}

/** The exports of `<name>.lazy.ts`. */
export function requireLazy(name: string): unknown {
  return require(builtPath('lazy', `${name}.cjs`));
}
