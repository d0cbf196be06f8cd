import { expect, test } from 'vitest';
import { shellWord } from '../../harness/search/index.ts';
import { project, statequake } from '../support/cli.ts';
import { scenarioSource } from '../support/scenarios.ts';

// The loader gives CommonJS a handler for TypeScript files.
const SAY = `import Module from 'node:module'; console.error('.ts' in Module._extensions ? 'loader' : 'plain');`;

test.each([
  ['only JavaScript', 'plain', `import './helper.js'; import 'fast-check';`],
  ['TypeScript, through JavaScript', 'loader', `import './bridge.js';`],
  ['a file without its extension', 'loader', `import './helper';`],
  ['TypeScript by the name of its output', 'loader', `import './typed.js';`],
  ['a computed name', 'loader', `await import('./typed' + '.ts');`],
])('a JavaScript scenario that imports %s is loaded as %s', (_, how, imports) => {
  const files = {
    'helper.js': 'export {};',
    'bridge.js': `export * from './typed.ts';`,
    'typed.ts': 'export const n: number = 1;',
  };
  const cwd = project({ ...files, 'small.mjs': scenarioSource(`${imports} ${SAY}`) });
  expect(statequake(cwd, ['check', 'small.mjs', '--runs', '2'])).toMatchObject({ status: 0, stderr: `${how}\n` });
});

test.each([
  ['.statequake\\mail-1.json', true, '.statequake/mail-1.json'],
  ["my tests\\ada's.json", true, `"my tests/ada's.json"`],
  ["my tests/ada's.json", false, `'my tests/ada'\\''s.json'`],
  ['back\\slash.json', false, `'back\\slash.json'`],
])('%s, on Windows %s, is typed as %s', (path, isWindows, word) => {
  expect(shellWord(path, isWindows)).toBe(word);
});
