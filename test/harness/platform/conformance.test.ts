import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { runInThisContext } from 'node:vm';
import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { inNode } from './in-node.ts';
import { programs, RUNNER } from './programs.ts';

const SEED = Number(process.env.CONFORMANCE_SEED ?? 1);
const COUNT = Number(process.env.CONFORMANCE_PROGRAMS ?? 400);

afterEach(() => void vi.unstubAllEnvs());

/** The logs of some programs in a process that knows nothing of this package. */
function underRealNode(sources: string[]): string[][] {
  const main = `(async () => {
    const logs = [];
    for (const program of JSON.parse(require('node:fs').readFileSync(0, 'utf8'))) logs.push(await (${RUNNER})(require, program));
    console.log(JSON.stringify(logs));
  })()`;
  const options = { input: JSON.stringify(sources), env: { ...process.env, TZ: 'UTC' }, maxBuffer: 2 ** 28 };
  return JSON.parse(execFileSync(process.execPath, ['--no-warnings', '-e', main], options).toString());
}

test('a program logs the same inside a node as under real Node', async () => {
  const sources = fc.sample(programs, { seed: SEED, numRuns: COUNT });
  const expected = underRealNode(sources);
  expect(expected.flat().length).toBeGreaterThan(20 * COUNT);

  vi.stubEnv('TZ', 'America/St_Johns');
  expect(new Date(0).getTimezoneOffset()).toBe(210);
  const runProgram = runInThisContext(RUNNER);
  const require = createRequire(import.meta.url);
  const logs = await inNode(
    async () => {
      const all = [];
      for (const source of sources) all.push(await runProgram(require, source));
      return all;
    },
    { horizon: 1e9 },
  );
  for (const [index, source] of sources.entries()) expect(logs[index], source).toEqual(expected[index]);
});
