// What the build has bundled. A file named `*.lazy.ts` passes on a library that few scenarios need.

import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const require = createRequire(import.meta.url);

/** The path of a file in `dist`, also for a copy that runs from its sources. */
export function builtPath(...parts: string[]): string {
  return join(dirname(require.resolve('statequake/package.json')), 'dist', ...parts);
}

/**
 * Loads `<name>.lazy.ts` anew. What Node has kept may be half of a load that the watchdog stopped, or have been adapted by
 * another copy of this package.
 */
export function requireLazy(name: string): unknown {
  const file = require.resolve(builtPath('lazy', `${name}.cjs`));
  delete require.cache[file];
  return require(file);
}
