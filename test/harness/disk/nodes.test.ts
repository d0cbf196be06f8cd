// What nodes, properties and the bench see of disks, and that none of it reaches the real one.

import { execSync, spawn } from 'node:child_process';
import fs, { existsSync, writeFileSync } from 'node:fs';
import fsp from 'node:fs/promises';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { check, type Fault, prove, reachable, run, safety, service, START_DATE } from 'statequake';
import { beforeEach, describe, expect, test } from 'vitest';
import { assign, createMachine } from 'xstate';
import { CLI, exec, project } from '../../support/cli.ts';
import { inNode, running, scenarioOf, treeOf } from './kit.ts';

test('`files` lie on top of the real ones, and each run and each node starts from them', async () => {
  const body = () => {
    fs.appendFileSync('package.json', '!');
    return [fs.readFileSync('/given/bytes', 'hex'), fs.readdirSync('/given'), existsSync('README.md')];
  };
  const files = { 'package.json': 'own', '/given/bytes': Uint8Array.of(0, 255), '/given/empty/': '' };
  const scenario = scenarioOf({ a: running(body, { files }), b: running(() => {}) });
  for (const seed of [1, 2]) {
    const { a, b } = (await run(scenario, { seed })).world.nodes;
    expect([a.output, a.disk.read('./package.json')]).toEqual([['00ff', ['bytes', 'empty'], true], 'own!']);
    expect([b.disk.read('package.json'), b.disk.read('/given/bytes')]).toEqual([
      fs.readFileSync('package.json', 'utf8'),
      undefined,
    ]);
  }
});

test.each([
  [{ a: running(() => {}, { files: { '/f': [] } }) }, 'use JSON.stringify'],
  [{ a: running(() => {}, { files: { '/d/': 'x' } }) }, 'is a directory'],
  [
    {
      a: running(() => {}, { disk: 'd', files: { '/f': '1' } }),
      b: running(() => {}, { disk: 'd', files: { '/f': '2' } }),
    },
    'other contents for /f',
  ],
])('bad files are named: %#', (nodes, words) => expect(run(scenarioOf(nodes))).rejects.toThrow(words));

test("times are the node's, and the folder for temporary files starts empty", async () => {
  const body = async () => {
    const listed = fs.readdirSync(tmpdir()).filter((name) => !process.cwd().startsWith(join(tmpdir(), name)));
    await new Promise((resolve) => setTimeout(resolve, 250));
    return [listed, fs.statSync(fs.mkdtempSync(join(tmpdir(), 'x'))).mtimeMs - START_DATE];
  };
  expect(await inNode(body)).toEqual([[], 250]);
});

test('what is written to descriptors 1 and 2 is logged', async () => {
  const body = async () => {
    fs.writeSync(1, 'out\n');
    writeFileSync('/dev/stderr', 'error');
    await new Promise((resolve) => fs.write(2, Buffer.from('later'), resolve));
  };
  const { trace } = await run(scenarioOf({ a: running(body) }), {}, { trace: true });
  expect(trace.steps.flatMap(({ logs }) => logs ?? [])).toEqual(['out', 'error', 'later']);
});

test('a trace has what each step and each loss of power did to the files', async () => {
  const body = () => setTimeout(() => fs.renameSync('/d/a', '/d/b'), 5);
  const scenario = scenarioOf({ a: running(body, { files: { '/d/a': 'x' } }) }, { faults: { powerLoss: { max: 1 } } });
  const { trace } = await run(scenario, { faults: [{ kind: 'powerLoss', node: 'a', at: 50 }] }, { trace: true });
  expect([...trace.steps, ...trace.interludes].flatMap(({ files }) => files?.a ?? [])).toEqual([
    { '/d/a': 'x' },
    { '/d/a': null, '/d/b': 'x' },
    { '/d/a': 'x', '/d/b': null },
  ]);
});

test('two writes that are not waited for race, call by call', async () => {
  const body = async () => (
    await Promise.all(['long text', 'tiny'].map((text) => fsp.writeFile('/f', text))),
    fs.readFileSync('/f', 'utf8')
  );
  const seen = new Set<unknown>();
  for (let seed = 0; seed < 40; seed++) seen.add(await inNode(body, seed));
  expect(seen).toEqual(new Set(['long text', 'tiny', 'tiny text']));
});

describe('is refused', () => {
  let real: string;
  beforeEach(() => void (real = join(project({ real: 'real' }), 'real')));

  test.each([
    ['a process or thread', () => execSync(`rm ${real}`)],
    ['a process or thread', () => spawn('rm', [real])],
    ['a process or thread', () => new Worker(`require('fs').rmSync(${JSON.stringify(real)})`, { eval: true })],
    ['a device or a pipe', () => fs.openSync('/dev/zero', 'r')],
  ])('%s', async (words, body) => {
    await expect(run(scenarioOf({ a: running(body) }))).rejects.toThrow(words);
    expect(existsSync(real)).toBe(true);
  });

  test('a descriptor of the real process', async () => {
    const fd = fs.openSync(real, 'r+');
    await expect(run(scenarioOf({ a: running(() => fs.writeSync(fd, 'x')) }))).rejects.toThrow(
      'opened outside any node',
    );
    fs.closeSync(fd);
    expect(fs.readFileSync(real, 'utf8')).toBe('real');
  });

  test('a property that looks for the file of a node on the real disk', async () => {
    const properties = [safety('none', () => !existsSync('/f'))];
    await expect(run(scenarioOf({ a: running(() => writeFileSync('/f', '')) }, { properties }))).rejects.toThrow(
      'nodes.a.disk.read',
    );
  });
});

test("what a service's `state` writes and opens outlives a loss of power, and what closes it writes nowhere", async () => {
  const real = join(project({}), 'closed');
  class Store {
    readonly fd = (writeFileSync('/f', 'first'), fs.openSync('/f', 'a'));
    async close() {
      writeFileSync(real, '');
      await Promise.resolve();
      await fsp.writeFile(real, '');
    }
  }
  const a = service({ state: () => new Store(), start: ({ fd }) => (fs.writeSync(fd, '+'), {}) });
  const scenario = scenarioOf({ a }, { faults: { powerLoss: { max: 1, downFor: 10 } } });
  const faults: Fault[] = [{ kind: 'powerLoss', node: 'a', at: 5, downFor: 10 }];
  for (const seed of [1, 2])
    expect((await run(scenario, { seed, faults })).world.nodes.a.disk.read('/f')).toBe('first+');
  await new Promise((resolve) => setTimeout(resolve, 20));
  expect(existsSync(real)).toBe(false);
});

test('a module that uses files as it loads does so on the disk of each node, and never on the real one', () => {
  const cwd = project({
    'app/lives.mjs': `
      import { appendFileSync, mkdirSync, readFileSync } from 'node:fs';
      import { writeFile } from 'node:fs/promises';
      const at = (name) => new URL(name, import.meta.url);
      mkdirSync(at('data'), { recursive: true });
      appendFileSync(at('data/lives'), 'x');
      void (async () => { for (let i = 0; i < 50; i++) await null; await writeFile(at('late'), ''); await writeFile(at('later'), ''); })();
      export const lives = readFileSync(at('data/lives'), 'utf8').length;`,
    'scenario.mjs': `
      import { defineScenario, safety } from 'statequake';
      import { createMachine } from 'xstate';
      import { lives } from './app/lives.mjs';
      export default defineScenario({
        name: 'lives',
        nodes: { a: { machine: createMachine({ context: () => ({ lives }) }) } },
        faults: { from: 50, crash: { max: 1, downFor: 10 } },
        horizon: 100,
        properties: [safety('counted', ({ nodes }) => !nodes.a.up || nodes.a.context.lives === nodes.a.incarnation)],
      });`,
  });
  const before = treeOf(join(cwd, 'app'));
  const { stdout, stderr } = exec(cwd, process.execPath, [
    CLI,
    'check',
    'scenario.mjs',
    '--runs',
    '50',
    '--workers',
    '1',
  ]);
  expect(stdout + stderr).toContain('✓ lives: holds');
  expect(treeOf(join(cwd, 'app'))).toEqual(before);
});

/** What `check` prints of a program, in a project of its own. */
function checkProgram(files: Record<string, string>, rest: string) {
  const cwd = project({
    ...files,
    'scenario.mjs': `
      import { defineScenario, program, safety } from 'statequake';
      export default defineScenario({ name: 'p', nodes: { a: program('./main.cjs') }, horizon: 100, ${rest} });`,
  });
  const { stdout, stderr } = exec(cwd, process.execPath, [
    CLI,
    'check',
    'scenario.mjs',
    '--runs',
    '20',
    '--workers',
    '1',
  ]);
  return stdout + stderr;
}

test('a program finds what it has saved when it requires that after a crash, and its changes to `process` are gone', () => {
  const main = `
    const db = require('./db.json');
    require('node:fs').writeFileSync(__dirname + '/db.json', JSON.stringify({ lives: ++db.lives }));
    const { cwd } = process;
    process.cwd = Object.assign(() => cwd(), { depth: (cwd.depth ?? 0) + 1 });
    module.exports = { lives: db.lives, depth: process.cwd.depth };
    setInterval(() => {}, 1000);`;
  const rest = `faults: { from: 50, crash: { max: 1, downFor: 10 } },
    properties: [safety('counted', ({ nodes: { a } }) => a.exports.lives === a.incarnation && a.exports.depth === 1)]`;
  expect(checkProgram({ 'main.cjs': main, 'db.json': '{ "lives": 0 }' }, rest)).toContain('✓ p: holds');
});

test('a program finds what it has saved in a file that the real disk lacks', () => {
  const main = `
    let db = { lives: 0 };
    try { db = require('./db'); } catch {}
    require('node:fs').writeFileSync(__dirname + '/db.json', JSON.stringify({ lives: ++db.lives }));
    exports.lives = require('./db.json').lives;
    setInterval(() => {}, 1000);`;
  const rest = `faults: { from: 50, crash: { max: 1, downFor: 10 } },
    properties: [safety('counted', ({ nodes: { a } }) => a.exports.lives === a.incarnation)]`;
  expect(checkProgram({ 'main.cjs': main }, rest)).toContain('✓ p: holds');
});

test.each([
  ['old.cjs', "try { require('./old.cjs') } catch {}"],
  ['new.cjs', "try { require('./new.cjs') } catch {}"],
  ['new.cjs', "import('./new.cjs').catch(() => {})"],
])('a program that writes %s is refused at %s', (name, load) => {
  const main = `require('node:fs').writeFileSync(__dirname + '/${name}', 'module.exports = 2'); ${load}`;
  const files = { 'main.cjs': main, 'old.cjs': 'module.exports = 1' };
  expect(checkProgram(files, `properties: [safety('t', () => true)]`)).toContain(`loads ${name} from its own disk`);
});

test('what a program exports stays as it was at a crash, though its `catch` runs', () => {
  const main = `
    exports.errors = [];
    setTimeout(() => { try { require('node:fs').writeFileSync('/f', 'x'); } catch (error) { exports.errors.push(1); } }, 60);`;
  const rest = `faults: { crash: { max: 1 } }, properties: [safety('none', ({ nodes }) => nodes.a.exports.errors.length === 0)]`;
  expect(checkProgram({ 'main.cjs': main }, rest)).toContain('✓ p: holds');
});

test.runIf(process.getBuiltinModule('node:sqlite'))('SQLite is refused a file, but not its memory', () => {
  const opening = (path: string) =>
    checkProgram(
      { 'main.cjs': `new (require('node:sqlite').DatabaseSync)('${path}')` },
      `properties: [safety('t', () => true)]`,
    );
  expect(opening('app.db')).toContain('would change the real file');
  expect(opening(':memory:')).toContain('✓ p: holds');
});

test('prove follows a node that only reads, and refuses one that writes', async () => {
  const using = (use: () => unknown) =>
    scenarioOf({ a: { machine: createMachine({ context: {}, entry: assign({ got: use }) }) } });
  expect((await prove(using(() => fs.readFileSync('package.json', 'utf8').length))).verdict).toBe('holds');
  await expect(prove(using(() => writeFileSync('/f', '')))).rejects.toThrow('it uses a disk');
});

describe('nodes that share a disk', () => {
  const both = (body: () => unknown, rest: object) => {
    const machine = createMachine({ context: {}, after: { 10: { actions: assign({ got: body }) } } });
    const node = { machine, disk: 'one', files: { '/count': '0' } };
    return scenarioOf({ a: node, b: node }, { horizon: 50, ...rest });
  };
  const oneWins = safety('one wins', ({ nodes }) => !(nodes.a.context.got && nodes.b.context.got));

  test('have one host name', async () => {
    const { nodes } = (await run(both(hostname, {}))).world;
    expect([nodes.a.context.got, nodes.b.context.got]).toEqual(['a', 'a']);
  });

  test('may both find that a lock is free, in synchronous code', async () => {
    const take = () => !existsSync('/lock') && (writeFileSync('/lock', ''), true);
    const { violation } = await check(both(take, { properties: [oneWins] }), { runs: 30 });
    expect(violation.story).toMatch(/uses the disk before . has made its 1 change/);
  });

  test('cannot both create it exclusively', async () => {
    const take = () => {
      try {
        return !existsSync('/lock') && (writeFileSync('/lock', '', { flag: 'wx' }), true);
      } catch {
        return false;
      }
    };
    const properties = [oneWins, reachable('b wins', ({ nodes }) => nodes.b.context.got === true)];
    expect((await check(both(take, { properties }), { runs: 200 })).verdict).toBe('holds');
  });

  test('may read a file that is half written, unless it is replaced by a rename', async () => {
    const properties = [safety('whole', ({ nodes }) => nodes.a.context.got !== '' && nodes.b.context.got !== '')];
    const verdictWith = async (write: () => void) =>
      (
        await check(
          both(() => [fs.readFileSync('/count', 'utf8'), write()][0], { properties }),
          { runs: 200 },
        )
      ).verdict;
    expect(await verdictWith(() => writeFileSync('/count', '1'))).toBe('violated');
    expect(
      await verdictWith(() => (writeFileSync(`/${process.pid}`, '1'), fs.renameSync(`/${process.pid}`, '/count'))),
    ).toBe('holds');
  });
});
