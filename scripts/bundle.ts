// The second half of the build. It bundles the viewer's page, and the libraries that would each add many packages to a
// user's install, and writes their licences beside them.

import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build } from 'esbuild';

/** Each only passes on a library. Its bundle takes the place of what tsc has made of it. */
const LIBRARIES = [
  'harness/modules/loader/parser.bundle.ts',
  'harness/viewer/dagre.bundle.ts',
  'net/devalue.bundle.ts',
  'properties/csv.bundle.ts',
  'claims/plot.bundle.ts',
];

const common = { bundle: true, minify: true, logLevel: 'warning' } as const;

await build({
  ...common,
  entryPoints: ['harness/viewer/page/main.ts', 'harness/viewer/page/style.css'],
  outdir: 'dist/viewer',
});

const { metafile } = await build({
  ...common,
  entryPoints: LIBRARIES,
  outbase: '.',
  outdir: 'dist',
  platform: 'node',
  format: 'esm',
  // Two of the DOM library's modules try to `require` a package that is optional.
  external: ['canvas'],
  metafile: true,
});

// These are CommonJS, so that a node's code can have one loaded in the middle of a step.
const lazy = await build({
  ...common,
  entryPoints: readdirSync('harness', { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.lazy.ts'))
    .map((file) => ({ in: join('harness', file), out: basename(file, '.lazy.ts') })),
  outdir: 'dist/lazy',
  outExtension: { '.js': '.cjs' },
  platform: 'node',
  format: 'cjs',
  keepNames: true,
  external: ['bufferutil', 'utf-8-validate'],
  metafile: true,
});

const folders = new Set(
  Object.keys({ ...metafile.inputs, ...lazy.metafile.inputs }).flatMap(
    (file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? [],
  ),
);
const licences = [...folders].toSorted().map((folder) => {
  const { name, version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as Record<string, string>;
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  if (!file) throw new Error(`${name} is bundled, but has no licence file.`);
  return `${name} ${version}\n\n${readFileSync(join(folder, file), 'utf8').trim()}\n`;
});
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', licences.join(`\n${'-'.repeat(80)}\n\n`));
