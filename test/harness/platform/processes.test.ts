// What depends on how a process starts: the order of its imports, its loader, its threads and its test runner.

import { join } from 'node:path';
import { expect, test } from 'vitest';
import { exec, project, ROOT, statequake } from '../../support/cli.ts';

const IN_NODE = `
  async function inNode(code) {
    const { defineScenario, run, safety } = await import('statequake');
    const { createMachine } = await import('xstate');
    let value;
    const machine = createMachine({ entry: () => void code().then((result) => (value = result)) });
    const nodes = { a: { machine, clockOffset: 0 } };
    const { violation } = await run(defineScenario({ name: 'x', nodes, horizon: 1e5, properties: [safety('any', () => true)] }));
    return violation?.detail ?? value;
  }`;

function printed(main: string, files: Record<string, string> = {}) {
  const result = exec(project({ 'main.js': `${main}\n${IN_NODE}`, ...files }), process.execPath, ['main.js']);
  expect(result.stderr).toBe('');
  return result.json();
}

test('timers, pool functions and subclasses of Date that were stored before the package was imported', () => {
  const main = `
    import { pbkdf2 } from 'node:crypto';
    const early = { setTimeout, clearTimeout, setInterval, clearInterval, setImmediate, clearImmediate, pbkdf2 };
    class Stamp extends Date {}
    console.log(JSON.stringify(await inNode(async () => {
      const log = [];
      const note = (text) => () => log.push(text + ' ' + +new Stamp());
      const late = early.setTimeout(note('refreshed'), 5000);
      early.setTimeout(() => late.refresh(), 1000);
      const interval = early.setInterval(note('beat'), 2000);
      early.setTimeout(() => clearInterval(interval), 4500);
      early.clearTimeout(setTimeout(note('no'), 1));
      early.clearTimeout(+early.setTimeout(note('no'), 1));
      early.clearImmediate(setImmediate(note('no')));
      clearImmediate(early.setImmediate(note('no')));
      early.setImmediate(note('immediate'));
      early.pbkdf2('a', 'b', 1, 1, 'sha1', note('key'));
      await new Promise((resolve) => early.setTimeout(resolve, 60000));
      return log;
    })));`;
  expect(printed(main)).toEqual(['immediate 0', 'key 1', 'beat 2000', 'beat 4000', 'refreshed 6000']);
});

test('the date in a worker thread of a process in another zone', () => {
  const main = `
    import { isMainThread, Worker } from 'node:worker_threads';
    const load = async () => [String(new Date()), Date.now()];
    if (isMainThread) {
      process.env.TZ = 'Asia/Tokyo';
      new Worker(new URL(import.meta.url));
    } else console.log(JSON.stringify([await inNode(load), await inNode(load), new Date(0).getHours()]));`;
  const loaded = ['Thu Jan 01 1970 00:00:00 GMT+0000 (Coordinated Universal Time)', 0];
  expect(printed(main)).toEqual([loaded, loaded, 9]);
});

test.each(['module', 'commonjs'])('a scenario of type %s reads the same values at every load', (type) => {
  const cwd = project({
    'package.json': JSON.stringify({ type }),
    'lazy.ts': 'export const seven: number = 7;',
    'scenario.ts': `
      import { defineScenario, safety } from 'statequake';
      import { createMachine, fromPromise } from 'xstate';
      const atLoad = [new Date().toISOString(), Math.random(), crypto.randomUUID()].join(' ');
      const src = fromPromise(async () => { throw new Error(atLoad + ' ' + (await import('./lazy.ts')).seven); });
      const nodes = { a: { machine: createMachine({ invoke: { src } }) } };
      export default defineScenario({ name: 'x', nodes, horizon: 100, properties: [safety('any', () => true)] });`,
  });
  const [first, second] = [1, 2].map(() => /a threw: (.*)/.exec(statequake(cwd, ['check', 'scenario.ts']).stdout)?.[1]);
  expect(first).toMatch(/^2024-06-12T12:00:00.000Z 0\.\d+ [\da-f-]{36} 7$/);
  expect(second).toBe(first);
});

test('fake timers that were installed before the package was imported', () => {
  const cwd = project({
    'early.test.js': `
      import { expect, test, vi } from 'vitest';
      const read = () => new Promise((resolve) => setTimeout(() => resolve([Date.now(), performance.now()]), 500));
      test('early', async () => {
        vi.useFakeTimers({ now: 42 });
        expect(await inNode(read)).toEqual([500, 500]);
        expect([Date.now(), vi.getTimerCount()]).toEqual([42, 0]);
        vi.useRealTimers();
        expect(await inNode(read)).toEqual([500, 500]);
        await (await import('node:timers/promises')).setTimeout(1);
        expect(Date.now()).toBeGreaterThan(1e12);
      }, 100_000);
      ${IN_NODE}`,
  });
  const { status, stdout, stderr } = exec(cwd, process.execPath, [join(ROOT, 'node_modules/vitest/vitest.mjs'), 'run']);
  expect(status, stdout + stderr).toBe(0);
});
