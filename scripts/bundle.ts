// Writes the JavaScript in dist/, and the licences of the libraries in it. tsc writes the declarations.

import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join, relative, sep } from 'node:path';
import { build as buildAlone } from 'esbuild';
import { build } from 'rolldown';

const pathOf = (file: string): string => relative('.', file).replaceAll(sep, '/');
const packageOf = (file: string): string | undefined => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(pathOf(file))?.[0];

const sources = ['claims', 'cli', 'harness', 'machines', 'net', 'properties']
  .flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((file) => pathOf(join(folder, file))),
  )
  .filter((file) => /(?<!\.d)\.ts$/.test(file) && !file.startsWith('harness/viewer/page/'))
  .toSorted();
const isLazy = (file: string): boolean => file.endsWith('.lazy.ts');

/** These stay files of their own: one starts a thread, and the frames of the other are told by their file. */
const APART = ['harness/search/parallel/worker.ts', 'harness/modules/bench/recording.ts'];

/**
 * Where the code of a source goes. Node needs about a millisecond for each file, so that of a folder such as `harness/run`
 * is joined in one. The folders must not import each other in a circle, so `faults` goes with `devices`.
 */
function codeFileOf(id: string): string | undefined {
  const file = pathOf(id);
  if (!sources.includes(file)) return undefined;
  const folder = /^[^/]+\/[^/]+\//.exec(file.replace(/^harness\/faults\//, 'harness/devices/'));
  return folder && !APART.includes(file) ? `${folder[0]}folder.code` : file.replace(/ts$/, 'code');
}

const { output } = await build({
  // Each source still has a file that exports what it does.
  input: Object.fromEntries(sources.filter((file) => !isLazy(file)).map((file) => [file.replace(/\.ts$/, ''), file])),
  platform: 'node',
  // Other libraries are bundled. Of those, users install zod all the same, since the declarations name its types.
  external: [/^(xstate|fast-check|pure-rand)(\/|$)/, 'canvas'],
  preserveEntrySignatures: 'allow-extension',
  output: {
    dir: 'dist',
    comments: false,
    keepNames: true,
    minifyInternalExports: false,
    chunkFileNames: ({ name, moduleIds }) =>
      name.endsWith('.code') ? '[name].js' : `libraries/${basename(packageOf(moduleIds.at(-1)!) ?? name)}.js`,
    codeSplitting: { includeDependenciesRecursively: false, groups: [{ name: codeFileOf, debugName: 'folders' }] },
  },
});

const alone = { bundle: true, minify: true, logLevel: 'warning', metafile: true } as const;

await buildAlone({
  ...alone,
  entryPoints: ['harness/viewer/page/main.ts', 'harness/viewer/page/style.css'],
  outdir: 'dist/viewer',
});

// These are CommonJS, so that a node's code can have one loaded in the middle of a step.
const lazy = await buildAlone({
  ...alone,
  entryPoints: sources.filter(isLazy).map((file) => ({ in: file, out: basename(file, '.lazy.ts') })),
  outdir: 'dist/lazy',
  outExtension: { '.js': '.cjs' },
  platform: 'node',
  format: 'cjs',
  keepNames: true,
  external: ['bufferutil', 'utf-8-validate'],
});

const bundled = [
  ...output.flatMap((file) => (file.type === 'chunk' ? file.moduleIds : [])),
  ...Object.keys(lazy.metafile.inputs),
];
const folders = new Set(bundled.flatMap((file) => packageOf(file) ?? []));
const licences = [...folders].toSorted().map((folder) => {
  const { name, version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as Record<string, string>;
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  if (!file) throw new Error(`${name} is bundled, but has no licence file.`);
  return `${name} ${version}\n\n${readFileSync(join(folder, file), 'utf8').trim()}\n`;
});
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', licences.join(`\n${'-'.repeat(80)}\n\n`));
