import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tsconfigOf } from '../../harness/modules/loader/tsconfig.ts';
import { exec, project, scratch, statequake, writeFiles } from '../support/cli.ts';
import { scenarioSource } from '../support/scenarios.ts';

test.each(['module', 'commonjs'])('a project of type %s works in a folder with odd characters', (type) => {
  const files = {
    'package.json': JSON.stringify({ type }),
    'src (old)/s.ts': scenarioSource("import { fine } from './fine.ts';", 'fine'),
    'src (old)/fine.ts': 'export const fine: boolean = false;',
    'where.mjs': `import { replay } from 'statequake';
      console.log((await replay(process.argv[2])).scenario.definedIn);`,
  };
  const cwd = project(files, join(scratch(), 'a (b) #1 100% %20 é'));
  const checked = statequake(cwd, ['check', 'src (old)/s.ts', '--json']);
  expect([checked.status, checked.stderr]).toEqual([1, '']);
  const { file } = checked.json().violation;
  expect(JSON.parse(readFileSync(join(cwd, file), 'utf8')).module).toBe('src (old)/s.ts');
  expect(exec(cwd, process.execPath, ['where.mjs', file]).stdout).toBe(`${join(cwd, 'src (old)/s.ts')}\n`);
});

const aliases = (to: string, rest = {}) => JSON.stringify({ compilerOptions: { paths: { '@/*': [to] } }, ...rest });

test.each(['module', 'commonjs'])('aliases are those of the scenario’s own tsconfig.json, in type %s', (type) => {
  const head = `import { isMainThread } from 'node:worker_threads';
    import { where } from '@/where';
    if (where !== 'app') throw new Error('wrong alias');`;
  const cwd = project({
    'package.json': JSON.stringify({ type }),
    'tsconfig.json': aliases('./wrong/*'),
    'wrong/where.ts': "export const where = 'root';",
    'app/tsconfig.json': '{ "files": [], "references": [{ "path": "./tsconfig.app.json" }] } // as Vite has it',
    'app/tsconfig.app.json': '{ "extends": "./config/base.json", "include": ["src"] }',
    'app/config/base.json': aliases('../src/*'),
    'app/src/where.ts': "export const where = 'app';",
    'app/src/s.ts': scenarioSource(head),
    'saved.json': JSON.stringify({ format: 1, scenario: 'small', module: 'app/src/s.ts', schedule: {} }),
  });
  expect(statequake(cwd, ['replay', 'saved.json'])).toMatchObject({ status: 0, stderr: '' });
  writeFiles(cwd, { 'app/src/s.ts': scenarioSource(`${head} if (!isMainThread) throw new Error('loaded');`) });
  const { stderr } = statequake(cwd, ['check', 'app/src/s.ts', '--workers', '2', '--time', '1m']);
  expect(stderr).toMatch(/worker thread could not load .*: loaded/);
});

test('the governing tsconfig.json is the nearest that includes the file, or else has aliases', () => {
  const root = scratch();
  writeFiles(root, {
    'tsconfig.json':
      '{ "files": [], "references": [{ "path": "tsconfig.node.json" }, { "path": "web" }, { "path": "." }] }',
    'tsconfig.node.json': '{ "include": ["tools", "web/e2e"] }',
    'web/tsconfig.json': aliases('./src/*', { include: ['src'] }),
    'broken/tsconfig.json': '{ "extends": "./gone.json" }',
  });
  const governing = (file: string) => tsconfigOf(join(root, file))?.path.slice(root.length + 1);
  expect(['tools/s.ts', 'tools/s.mjs', 'web/src/s.ts', 'web/e2e/s.ts', 'elsewhere/s.ts'].map(governing)).toEqual([
    'tsconfig.node.json',
    'tsconfig.node.json',
    'web/tsconfig.json',
    'tsconfig.node.json',
    'web/tsconfig.json',
  ]);
  expect(() => governing('broken/s.ts')).toThrow(/Cannot read .*tsconfig.json.*gone.json/);
});

test('under vitest, whose stacks hold bare paths, a schedule names its module whole', () => {
  const files = {
    'src (old)/s.ts': scenarioSource('', 'false'),
    's.test.ts': `import { assertScenario } from 'statequake';
      import { test } from 'vitest';
      import scenario from './src (old)/s.ts';
      test('it', () => assertScenario(scenario));`,
  };
  const cwd = project(files, join(scratch(), 'Program Files (x86) é'));
  const { stderr } = exec(cwd, process.execPath, ['node_modules/vitest/vitest.mjs', 'run']);
  const [, file] = /Saved as (.*)/.exec(stderr)!;
  expect(JSON.parse(readFileSync(join(cwd, file), 'utf8')).module).toBe('src (old)/s.ts');
});

test("a Vite app's modules have import.meta.env, as they do under vitest", () => {
  const cwd = project({
    's.ts': scenarioSource("import { fine } from './config.ts';", 'fine'),
    'config.ts': "export const fine: boolean = import.meta.env.MODE === 'test' && import.meta.env.NO_COLOR === '1';",
  });
  expect(statequake(cwd, ['check', 's.ts', '--runs', '5'])).toMatchObject({ status: 0, stderr: '' });
});
