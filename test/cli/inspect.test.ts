import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { afterAll, expect, test, vi } from 'vitest';

const MAIN = resolve(import.meta.dirname, '../../dist/cli/main.js');
const L3 = resolve(import.meta.dirname, '../schedules/lease/L3.json');
const cwd = mkdtempSync(join(tmpdir(), 'statequake-'));
afterAll(() => rmSync(cwd, { recursive: true }));

function inspect(args, { env = {}, terminal = false } = {}) {
  const preload = terminal ? ['--import', 'data:text/javascript,process.stdout.isTTY=true'] : [];
  return spawnSync(process.execPath, [...preload, MAIN, 'inspect', ...args], { cwd, env, encoding: 'utf8' });
}

function dataOf(file) {
  const [, packed] = /<script id="run"[^>]*>([^<]*)/.exec(readFileSync(join(cwd, file), 'utf8'));
  return JSON.parse(gunzipSync(Buffer.from(packed, 'base64')).toString());
}

test('a schedule becomes a page, on a terminal with no browser too', () => {
  const { property } = JSON.parse(readFileSync(L3, 'utf8'));
  const result = inspect([L3], { terminal: true, env: { PATH: cwd } });
  expect(result).toMatchObject({ status: 0, stderr: '', stdout: expect.stringContaining(`violates "${property}"`) });
  expect(dataOf('.statequake/L3.html')).toMatchObject({
    violation: { property },
    notes: '',
    inspector: 'https://stately.ai/inspect',
  });
});

test('a scenario is run once without faults, with the given parameters and seed', () => {
  const env = { STATEQUAKE_INSPECTOR: 'http://127.0.0.1/inspect' };
  expect(inspect(['lease', '--param', 'holders=2', '--seed', '5', '--out', 'new/a.html'], { env }).status).toBe(0);
  const data = dataOf('new/a.html');
  expect(data).toMatchObject({
    verdict: 'holds',
    settings: expect.stringMatching(/seed=5$/),
    faults: [],
    inspector: env.STATEQUAKE_INSPECTOR,
  });
  expect(data.nodes).toEqual(['grantor', 'h1', 'h2']);
});

test('--scenario runs a schedule on changed machines, and the page says what differs', () => {
  const catalogue = pathToFileURL(resolve(MAIN, '../../properties/index.js')).href;
  const source = `import { catalogue } from '${catalogue}';
    export default { ...catalogue.find(({ name }) => name === 'lease'), name: 'lease:published' };`;
  writeFileSync(join(cwd, 'repaired.mjs'), source);
  expect(inspect([L3, '--scenario', 'repaired.mjs', '--out', 'b.html']).status).toBe(0);
  expect(dataOf('b.html')).toMatchObject({
    verdict: 'holds',
    notes: expect.stringContaining('departs from the saved one'),
  });
});

test.skipIf(process.platform === 'win32')('the page is opened only from a terminal', async () => {
  const [bin, log] = [join(cwd, 'bin'), join(cwd, 'opened')];
  mkdirSync(bin);
  for (const name of ['open', 'xdg-open'])
    writeFileSync(join(bin, name), `#!/bin/sh\necho "$1" >> '${log}'`, { mode: 0o755 });
  const env = { PATH: bin };
  inspect([L3, '--out', 'piped.html'], { env });
  inspect([L3, '--out', 'declined.html', '--no-open'], { env, terminal: true });
  inspect([L3, '--out', 'a $b.html'], { env, terminal: true });
  await vi.waitFor(() => expect(readFileSync(log, 'utf8')).toMatch(/^\/.*\/a \$b\.html\n$/), 10_000);
});

test('a file that is not a page is never replaced', () => {
  writeFileSync(join(cwd, 'mine.json'), '{}');
  expect(inspect([L3, '--out', 'mine.json'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('not an HTML file'),
  });
  expect(readFileSync(join(cwd, 'mine.json'), 'utf8')).toBe('{}');
});

test.each([
  [['lease', '--out', 'pages/'], 'it is a folder'],
  [['missing.json'], 'there is no such file'],
  [['leese'], 'Did you mean "lease"?'],
  [['any.json', '--seed', '1'], '--seed is for a scenario'],
  [['lease', '--scenario', 'lease'], '--scenario is for a schedule file'],
  [['lease', '--inspector', 'localhost:3000'], 'must start with http:// or https://'],
])('%j is refused', (args, cause) => {
  expect(inspect(['--out', 'no.html', ...args])).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
  expect(existsSync(join(cwd, 'no.html'))).toBe(false);
});
