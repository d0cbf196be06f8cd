// Runs the tests on dist/, which Node loads itself, as it does for users. Through vitest's transform, every use of an
// imported name is a call of a getter. `npm test` builds first; `npx vitest` reads the sources and needs no build.

import { existsSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { defineConfig } from 'vitest/config';
import config from '../vitest.config.ts';

const root = join(import.meta.dirname, '..');

/**
 * The files that take longest or need a browser. They start first, and each has a process to itself, since long searches
 * are slower in one that has run many other tests. The rest share processes, which saves loading and warming up.
 */
const LONG = [
  'claims/{repair,staleness,upload}',
  'cli/{check,claims,endings,init,shards}',
  'docs/snippets',
  'examples/{examples,net,notes,protocols,web}',
  'harness/actors/equivalence',
  'harness/modules/{bench,runner}',
  'harness/platform/{conformance,processes}',
  'harness/prove/{fischer,oracles,reductions,results,timed-systems,twists}',
  'harness/verdicts/{endless,interrupts}',
  'harness/viewer/{agreement,page,stately,truth}',
  'harness/web/*-fidelity',
  'net/*',
  'package/*',
  'properties/overlay/overlay',
].map((name) => `test/${name}.test.ts`);

/** What the build has made of an imported source file, if anything. */
function built(specifier: string, importer = ''): string | undefined {
  const source = specifier === 'statequake' ? join(root, 'harness/index.ts') : resolve(dirname(importer), specifier);
  const output = join(root, 'dist', relative(root, source)).replace(/\.ts$/, '.js');
  return source.endsWith('.ts') && existsSync(source) && existsSync(output) ? output : undefined;
}

export const project = (test: object) => ({
  root,
  plugins: [{ name: 'built', enforce: 'pre' as const, resolveId: built }],
  test: { ...config.test, server: { deps: { external: [/\/dist\//] } }, ...test },
});

export default defineConfig({
  root,
  test: {
    projects: [project({ name: 'long', include: LONG }), project({ name: 'short', exclude: LONG, isolate: false })],
  },
});
