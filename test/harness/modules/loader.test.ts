import { pathToFileURL } from 'node:url';
import { run } from 'statequake';
import { expect, test } from 'vitest';
import { exec, statequake } from '../../support/cli.ts';
import { load, projectOf, source, XSTATE } from './kit.ts';

const scenario = source(
  '',
  `nodes: { a: { machine: fromModule('./main', () => createMachine({})) } }, properties: [safety('p', () => true)]`,
);

async function valueInNode(files: Record<string, string>) {
  return (await run(await load({ 's.js': scenario, ...files }))).world.nodes.a.exports.default;
}

/** Programs whose `main.js` exports a value. */
const PROGRAMS = {
  'live bindings': {
    'main.js': `import { n, up } from './a.js'; import * as a from './a.js'; const before = n; up(); export default [before, n, a.n, { n }];`,
    'a.js': 'export let n = 1; export function up() { n++; }',
  },
  'every form of export': {
    'main.js': `import * as a from './a.js'; import f from './f.js'; import C from './c.js'; import { 'a b' as odd } from './a.js';
      export default [Object.keys(a).sort(), a.ns.z, a.default, a.y, odd, f(), new C().n];`,
    'a.js': `export * from './b.js'; export * as ns from './b.js'; export { default } from './b.js'; import { z } from './b.js';
      export const { x, list: [y = 2] } = { x: 1, list: [] }; export { z as 'a b' }`,
    'b.js': 'export const z = 3, x = 9; export default (4, 5)',
    'f.js': 'export default function () { return 6 }\n[1].map(String)',
    'c.js': 'export default class { n = 7 }',
  },
  'names that are shadowed': {
    'main.js': `import { n } from './a.js'; const f = (n) => n; function g() { try { throw 3 } catch (n) { return n } }
      const { m = n } = {}; const require = 5; export default [f(2), g(), m, { n: 4 }.n, require, \`\${n}\`];`,
    'a.js': 'export const n = 1;',
  },
  'calls, without semicolons': {
    'main.js': `#!/usr/bin/env node\nimport { self, C } from './a.js'\nconst all = []\nself(all)\nself\`\`\nif (!all) self(all)
      function is(x) { return(x)instanceof C }\nexport default [all, is(new C), is(null)]`,
    'a.js': 'export function self(all) { all.raw || all.push(typeof this) }; export class C {}',
  },
  'a cycle': {
    'main.js': `import { early } from './a.js'; export function hoisted() { return 1; } export default early;`,
    'a.js': `import { hoisted } from './main.js'; export const early = hoisted();`,
  },
  'top-level await, in order': {
    'main.js': `import { log } from './log.js'; import './a.js'; log.push('main'); for await (const x of [1]) log.push(x); export default log;`,
    'a.js': `import { log } from './log.js'; import './b.js'; log.push('a');`,
    'b.js': `import { log } from './log.js'; await new Promise((resolve) => setTimeout(resolve, 5)); log.push('b');`,
    'log.js': 'export const log = [];',
  },
  CommonJS: {
    'main.js': `import a, { n } from './a.cjs'; import data from './data.json' with { type: 'json' }; export default [a.n, n, a.b, a.missing, data];`,
    'a.cjs': `exports.n = 1; this.b = require('./b.cjs'); try { require('nothing') } catch ({ code }) { exports.missing = code } return;`,
    'b.cjs': `with ({ path: require('path') }) module.exports = [require('./a.cjs').n, path.basename(__filename)];`,
    'data.json': '\uFEFF{ "__proto__": 1 }\r\n',
  },
};

test.each(Object.entries(PROGRAMS))('%s: a node gets what Node does', async (_, files) => {
  const cwd = projectOf(files);
  const print = `console.log(JSON.stringify((await import('${pathToFileURL(cwd).href}/main.js')).default))`;
  const { stdout } = exec(cwd, process.execPath, ['--input-type=module', '-e', print]);
  expect(JSON.stringify(await valueInNode(files))).toBe(stdout.trim());
});

const VITE_APP = {
  'main.tsx': `import './style.css'; import classes from './a.module.css'; import logo from './logo.svg'; import text from './note.md?raw';
    import data, { n } from './data.json'; import { a } from '@/a'; import { b } from '~b'; import { Color } from './color.js'; import { fromDir } from './dir';
    declare const __VERSION__: string; const h = (tag: string) => tag; const env = import.meta.env;
    export default [typeof classes.big, logo, text, data, n, a, b, Color.Blue, fromDir, <p />, __VERSION__, env.MODE, env.VITE_URL, await 1];`,
  'style.css': '@import "nothing"; p { color: red }',
  'a.module.css': '.big { color: red }',
  'logo.svg': `<svg>${' '.repeat(5000)}#</svg>`,
  'note.md': '# ${not} `code`\n',
  'data.json': '{ "n": 1 }',
  'src/a.ts': `export const a: string = 'by tsconfig';`,
  'lib/b.ts': `export const b = 'by Vite';`,
  'color.ts': 'export enum Color { Red, Blue }',
  'dir/index.ts': 'export const fromDir = true;',
  '.env': 'VITE_URL="https://api.test"\r\n',
  'tsconfig.json': '{ "compilerOptions": { "jsx": "react", "jsxFactory": "h", "paths": { "@/*": ["./src/*"] } } }',
  'vite.config.ts': `import { resolve } from 'node:path'; import { defineConfig } from 'vitest/config';
    export default defineConfig(() => ({ define: { __VERSION__: '"1.0"' }, resolve: { tsconfigPaths: true, alias: { '~b': resolve(__dirname, 'lib/b') } } }));`,
};

test.each(['module', 'commonjs'])('a Vite app of type %s: a node gets what vitest does', async (type) => {
  const files = { ...VITE_APP, 'package.json': JSON.stringify({ type }) };
  const cwd = projectOf({
    ...files,
    'a.test.ts': `import { test } from 'vitest'; import value from './main'; test('it', () => console.log('is', JSON.stringify(value)));`,
  });
  const { stdout, stderr } = exec(cwd, process.execPath, [
    'node_modules/vitest/vitest.mjs',
    'run',
    '--silent=false',
    '--reporter=verbose',
  ]);
  expect(JSON.stringify(await valueInNode(files))).toBe(/^is (.*)/m.exec(stdout)?.[1] ?? stderr);
});

test.each([
  [`import { numbr } from './a.js';`, /main\.js imports "numbr", which .*a\.js does not export. Did you mean "number"/],
  [`import './b.js';`, /Cannot find the module ".\/b.js", which .*main\.js asks for/],
  ['\nconst = 1;', /Cannot load .*main\.js: Unexpected token \(2:6\)/],
])('%s is a mistake that names the file', async (main, message) => {
  await expect(valueInNode({ 'main.js': main, 'a.js': 'export const number = 1;' })).rejects.toThrow(message);
});

test.each(['ts', 'js'])('a stack trace leads to the user’s own line of a .%s file', (extension) => {
  const cwd = projectOf({
    's.js': source(
      `import { app } from './app.${extension}';`,
      `nodes: { a: { machine: app } }, properties: [safety('p', () => true)]`,
    ),
    'id.js': 'export const id = (x) => x;',
    [`app.${extension}`]: `${XSTATE}\nimport {\n  id,\n} from './id.js';\n\n// A comment.\nlet n = 0;\n
      export const app = createMachine({ entry() {\n throw id(id(id(id(n++)))) ||\n id(id(0)) ||\n Error(new Error().stack); } });`,
  });
  expect(statequake(cwd, ['check', 's.js', '--json']).json().violation.detail).toContain(`app.${extension}:12:8)`);
});
