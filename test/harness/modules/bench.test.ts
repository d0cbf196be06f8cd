// The scenario's own file: its variables, what its properties import, `fromModule`, `mocks` and `state`.

import { prove, run } from 'statequake';
import { describe, expect, onTestFinished, test } from 'vitest';
import { checked, load, source, XSTATE } from './kit.ts';

const ONE = `nodes: { a: { machine } }, faults: { crash: { max: 1, downFor: 5 } },
  workload: [10, 20].map((at) => ({ at, to: 'a', event: { type: 'GO' } }))`;
const withProperty = (head: string, predicate: string, system = ONE) =>
  source(head, `${system}, properties: [safety('p', ({ nodes }) => ${predicate})]`);

describe('a variable of the scenario’s file', () => {
  test('may be a spy, also among modules that keep state', async () => {
    const files = (most: number) => ({
      's.js': withProperty(
        `import { app } from './app.js'; const paid = [];
        const machine = app.provide({ actions: { begin: () => void (paid.length = 0), pay: () => paid.push(1) } });`,
        `paid.length <= ${most}`,
      ),
      'app.js': `${XSTATE} let n = 0; export const app = createMachine({ entry: 'begin', on: { GO: { guard: () => ++n, actions: 'pay' } } });`,
    });
    expect([(await checked(files(2))).verdict, (await checked(files(1))).verdict]).toEqual(['holds', 'violated']);
  });

  test('may be a cache, on which nothing depends', async () => {
    const head = `const known = new Map(); const square = (n) => known.get(n) ?? known.set(n, n * n).get(n);
      const machine = createMachine({ on: { GO: { actions: assign({ n: () => square(3) }) } } });`;
    expect((await checked({ 's.js': withProperty(head, 'true') })).verdict).toBe('holds');
  });

  test.each([
    ['token', 'let token;', '!token && (token = 1)', 'token = 0'],
    [
      'seen',
      'const seen = []; const add = (list) => list.push(0);',
      'add(seen) === 1',
      '((list) => list.splice(0))(seen)',
    ],
  ])('is a mistake if it outlives a crash and decides something: %s', async (name, head, guard, reset) => {
    const machine = `const machine = createMachine({ context: { n: 0 }, after: { 900: { actions: () => void (${reset}) } },
      on: { GO: { guard: () => ${guard}, actions: assign({ n: 1 }) } } });`;
    const system = ONE.replace('downFor: 5', 'downFor: 5 }, until: 15, drop: { max: 0');
    const files = { 's.js': withProperty(head + machine, 'true', system) };
    await expect(checked(files)).rejects.toThrow(new RegExp(`node "a" does depends on \`${name}\` in .*s\\.js`));
    await expect(prove(await load(files))).rejects.toThrow(`\`${name}\``);
  });

  test('accuses nobody with what earlier runs have left in it', async () => {
    const head = 'let paid = 0; const machine = createMachine({ on: { GO: { actions: () => paid++ } } });';
    await expect(checked({ 's.js': withProperty(head, 'paid <= 2') })).rejects.toThrow(
      /earlier runs have left in `paid`/,
    );
  });

  test('is the node’s own if it is made from an import, with all that was done to it', async () => {
    const { verdict, report } = await checked({
      's.js': source(
        `import { Hono } from 'hono'; const app = new Hono(); app.get('/a', (c) => c.text('a')).get('/b', (c) => c.text('b'));
        const text = async (path) => (await fetch('http://api/' + path)).text();`,
        `nodes: { api: service({ start: () => app }), a: { startAt: 1, machine: fromPromise(async () => (await text('a')) + (await text('b'))) } },
        properties: [reachable('r', ({ nodes }) => nodes.a.output === 'ab')]`,
      ),
    });
    expect(verdict, report).toBe('holds');
  });
});

test.each([
  [
    'a spy that is given as input',
    'const log = [];',
    `{ machine, input: { log } }`,
    'log.length < 1',
    /gets a copy of its input/,
  ],
  [
    'a global that the node sets',
    'globalThis.paid_ = 0;',
    '{ machine }',
    'globalThis.paid_ < 1',
    /reads `globalThis.paid_`/,
  ],
  [
    'a polyfill that keeps state',
    `import 'fake-indexeddb/auto';`,
    `{ machine: fromPromise(async () => [machine, indexedDB.open('a')]) }`,
    'true',
    /uses the global `indexedDB`.*`globals`/,
  ],
  [
    'a device that is made once',
    `import { IDBFactory } from 'fake-indexeddb'; const indexedDB = new IDBFactory();`,
    '{ machine, globals: () => ({ indexedDB }) }',
    'true',
    /`globals` gives out `indexedDB`/,
  ],
])('%s is a mistake', async (_, head, node, predicate, message) => {
  const app = `${XSTATE} export const machine = createMachine({ context: ({ input }) => ({ log: [], ...input }),
    entry: ({ context }) => { context.log.push(0); globalThis.paid_++; } });`;
  const files = {
    's.js': withProperty(`import { machine } from './app.js'; ${head}`, predicate, `nodes: { a: ${node} }`),
    'app.js': app,
  };
  const before = Reflect.ownKeys(globalThis);
  onTestFinished(() => Reflect.ownKeys(globalThis).forEach((key) => before.includes(key) || delete globalThis[key]));
  await expect(checked(files)).rejects.toThrow(message);
});

test('a run in which a node’s code outlives its crash accuses nobody', async () => {
  const { verdict, doubts } = await checked({
    's.js': withProperty(
      `const machine = createMachine({ entry() { const mine = box; queue.splice(0).forEach((go) => go());
        void new Promise((go) => queue.push(go)).then(() => (mine.isHaunted = true)); },
        after: { 50: { actions: assign({ isHaunted: () => box.isHaunted }) } } });`,
      '!nodes.a.context.isHaunted',
      `nodes: { a: { machine, globals: (before) => before ?? { queue: [], box: {} } } }, faults: { crash: { max: 1, downFor: 5 } }`,
    ),
  });
  expect([verdict, doubts[0]]).toEqual(['inconclusive', expect.stringContaining('ran in it after its crash')]);
});

describe('a property that imports a module', () => {
  const appWith = (shape: string) => `${XSTATE} ${shape}; import { createStore } from 'zustand/vanilla';
    export let count = 0; export const list = []; export const stats = { n: 0 }; export const GUEST = {}; export const MOST = { n: 2 };
    export const store = createStore(() => ({ n: 0 })); export const getCount = () => count;
    export const isSmall = (n) => n <= MOST.n;
    export const client = new (class { #n = 0; up() { this.#n++; } get n() { return this.#n; } })();
    const bump = (o) => o.n++; export const seen = {}; const note = (o, key) => (o[key] = 1);
    export const machine = createMachine({ context: { user: GUEST, n: 0 }, on: { GO: { actions: ({ context }) => {
      count++; list.push(0); bump(stats); note(seen, count); store.setState({ n: count }); client.up(); shape.parse(context); } } } });`;
  const APP = appWith('export const shape = { parse() {} }');
  // It takes about a second to compile.
  const WITH_ZOD = appWith(`import { z } from 'zod'; export const shape = z.object({ n: z.number() })`);
  const NAMES = '{ client, count, getCount, GUEST, isSmall, list, MOST, seen, shape, stats, store }';
  const HEADS = {
    'an import': `import { machine } from './app.js'; import ${NAMES} from './app.js';`,
    fromModule: `const machine = fromModule('./app.js', 'machine'); import ${NAMES} from './app.js';`,
  };

  describe.each(Object.entries(HEADS))('whose machine the node has by %s', (_, head) => {
    test.each([
      'count < 2',
      'getCount() < 2',
      'list.length < 2',
      'stats.n < 2',
      'store.getState().n < 2',
      'client.n < 2',
      'Object.keys(seen).length < 2',
      '((it) => it.getState().n)(store) < 2',
      'nodes.a.context.user === GUEST',
    ])('cannot read its state: %s', async (predicate) => {
      await expect(checked({ 's.js': withProperty(head, predicate), 'app.js': APP })).rejects.toThrow(
        'nodes[id].exports',
      );
    });

    test('can use its constants and its pure functions', async () => {
      const predicate = 'isSmall(MOST.n) && shape.safeParse(nodes.a.context).success';
      expect((await checked({ 's.js': withProperty(head, predicate), 'app.js': WITH_ZOD }, { runs: 10 })).verdict).toBe(
        'holds',
      );
    });
  });

  test('can read the node’s exports instead', async () => {
    const files = (head: string) => ({
      's.js': withProperty(head, 'nodes.a.exports.store.getState().n < 2'),
      'app.js': APP,
    });
    expect((await checked(files(HEADS.fromModule))).violation.at).toBe(20);
    expect((await prove(await load(files(HEADS.fromModule)))).verdict).toBe('violated');
    await expect(checked(files(HEADS['an import']))).rejects.toThrow('not from fromModule()');
  });
});

test.each([
  ['input', 'input: { plan: PLANS.gold } } }'],
  ['single event', `} }, workload: [{ at: 0, to: 'a', event: { type: 'PICK', plan: PLANS.gold } }]`],
  ['generated event', `} }, workload: [{ at: 0, to: 'a', max: 1, events: { PICK: { plan: PLANS.gold } } }]`],
])('a machine from fromModule knows its own object in its %s', async (_, rest) => {
  const files = {
    'plans.js': `export const PLANS = { gold: { name: 'gold' } };`,
    'app.js': `${XSTATE} import { PLANS } from './plans.js';
      export default createMachine({ context: ({ input }) => ({ isGold: input?.plan === PLANS.gold }),
        on: { PICK: { actions: assign({ isGold: ({ event }) => event.plan === PLANS.gold }) } } });`,
    's.js': withProperty(
      `import { PLANS } from './plans.js';`,
      '!nodes.a.context.isGold',
      `nodes: { a: { machine: fromModule('./app.js'), ${rest}`,
    ),
  };
  expect((await checked(files, { runs: 5 })).verdict).toBe('violated');
});

describe('fromModule', () => {
  const APP = `${XSTATE} const config = await (await fetch('/config')).json();
    export default createMachine({ context: config, initial: 'ready', states: { ready: { on: { GO: 'gone' } }, gone: {} } });
    export const number = 1;`;
  const files = (machine: string, state = 'gone', head = '') => ({
    's.js': source(
      head,
      `nodes: { a: { machine: ${machine}, origin: 'https://a.test', startAt: 1, restart: 'snapshot' },
        api: service({ origin: 'https://a.test', start: () => ({ fetch: () => Response.json({ n: 7 }) }) }) },
      workload: [{ at: 1, to: 'a', event: { type: 'GO' } }], faults: { crash: { max: 2, nodes: ['a'], downFor: 1 } },
      properties: [reachable('r', ({ nodes: { a } }) => a.matches('${state}') && a.context.n === 7)]`,
    ),
    'app.js': APP,
    'page.js': `import './storage.js';`,
    'storage.js': `localStorage.getItem('token');`,
  });

  test('waits for a top-level await, and keeps what the node is sent meanwhile', async () => {
    const { verdict, report } = await checked(files(`fromModule('./app.js')`));
    expect(verdict, report).toBe('holds');
    expect(report).toContain('2 of 2 states');
  });

  test.each([
    [`fromModule('./ap.js')`, 'gone', /Cannot find the module ".\/ap.js", which .*s\.js asks for/],
    [`fromModule('./app.js', 'numbr')`, 'gone', /does not export "numbr". Did you mean "number"/],
    [`fromModule('./app.js', 'number')`, 'gone', /"number" of .\/app.js is not a state machine/],
    [`fromModule('./app.js')`, 'gnoe', /Did you mean "gone"/],
  ])('%s, asked about %s, is a mistake', async (machine, state, message) => {
    await expect(checked(files(machine, state))).rejects.toThrow(message);
  });

  test('is what a module that needs a page is told to use', async () => {
    await expect(load(files('0', '', `import './page.js';`))).rejects.toThrow(
      /Cannot load .*storage\.js: localStorage is not defined\n.*\n {2}machine: fromModule\('\.\/page\.js'/,
    );
  });

  test('gives a child too', async () => {
    const { verdict, report } = await checked({
      's.js': source(
        `const machine = setup({ actors: { kid: fromModule('./kid.js') } }).createMachine({ invoke: { src: 'kid' } });`,
        `nodes: { a: { machine, origin: 'https://a.test' } }, properties: [reachable('r', ({ nodes }) => nodes.a.child('kid').context.host === 'a.test')]`,
      ),
      'kid.js': `${XSTATE} export default createMachine({ context: { host: location.host } });`,
    });
    expect(verdict, report).toBe('holds');
  });

  test('lets prove finish a loop whose module keeps nothing', async () => {
    const scenario = await load({
      's.js': withProperty('', 'true', `nodes: { a: { machine: fromModule('./app.js') } }`),
      'app.js': `${XSTATE} export default createMachine({ initial: 'x', states: { x: { after: { 9: 'y' } }, y: { after: { 9: 'x' } } } });`,
    });
    expect((await prove(scenario)).bounds).toEqual([{ timeouts: 'any', faults: 0 }]);
  });
});

describe('mocks', () => {
  const files = (mocks: string, head = `const machine = fromModule('./app.js');`) => ({
    's.js': source(
      head,
      `nodes: { a: { machine } }, mocks: ${mocks}, properties: [reachable('r', ({ nodes }) => nodes.a.context.all === 'stub real+ host')]`,
    ),
    'app.js': `${XSTATE} import { hostname } from 'os'; import pay from 'pay'; import { name } from './src/name.js';
      export default createMachine({ context: { all: [pay, name, hostname()].join(' ') } });`,
    'src/name.js': `export const name = 'real';`,
    'stubs/pay.ts': `export default 'stub';`,
    'stubs/name.js': `import { name as real } from '../src/name.js'; export const name = real + '+';`,
    'stubs/os.js': `export const hostname = () => 'host';`,
  });
  const MOCKS = `pay: './stubs/pay.ts', './src/name.js': './stubs/name.js', 'node:os': './stubs/os.js'`;

  test('stand in for a package that is not installed, a file and a module of Node', async () => {
    expect((await checked(files(`{ ${MOCKS} }`))).verdict).toBe('holds');
  });

  test('do so for a machine that the scenario imports', async () => {
    const imported = { ...files(`{ ${MOCKS} }`, `import machine from './app.js';`), 'node_modules/pay/index.js': '' };
    expect((await checked(imported)).verdict).toBe('holds');
  });

  test('must exist, and be used', async () => {
    await expect(checked(files(`{ pay: './pay.ts' }`))).rejects.toThrow('Cannot find the module "./pay.ts"');
    expect((await checked(files(`{ ${MOCKS}, pai: './stubs/pay.ts' }`))).doubts).toEqual([
      expect.stringContaining('"pai"'),
    ]);
  });
});

describe('a service', () => {
  const files = (state: string, head = '') => ({
    's.js': source(
      `import { Database } from './db.js'; ${head}`,
      `nodes: { a: { startAt: 1, machine: fromPromise(() => fetch('http://api/').catch(() => {})) },
        api: service({ state: ${state}, start: ({ db }) => (db.add('start'), { fetch: () => new Response() }) }) },
      faults: { crash: { max: 1, nodes: ['api'], downFor: 5 } },
      properties: [safety('p', ({ nodes: { api } }) => api.context.db.size() === api.incarnation, { each: ['api'] })]`,
    ),
    'db.js': `const files = await new Map(); let made = 0;
      export class Database {
        pointer = ++made;
        constructor() { if (files.size > 3) throw new Error('Too many are open.'); files.set(this.pointer, []); }
        add(row) { files.get(this.pointer).push(row); }
        size() { return files.get(this.pointer).length; }
        close() { files.delete(this.pointer); }
      }`,
  });

  test('has a handle that a function makes for each run, that outlives crashes, and that is closed', async () => {
    const { verdict, report } = await checked(files('() => ({ db: new Database() })'));
    expect(verdict, report).toBe('holds');
    expect((await run(await load(files('() => ({ db: new Database() })')))).world.nodes.api.context.db.size()).toBe(1);
  });

  test('makes its state with modules of its own, if they can be loaded at once', async () => {
    const { verdict, report } = await checked({
      's.js': source(
        `import { newId } from './ids.js';`,
        `nodes: { api: service({ state: () => ({ id: newId() }), start: () => ({}) }) }, properties: [safety('p', ({ nodes }) => nodes.api.context.id === 1)]`,
      ),
      'ids.js': 'let last = 0; export const newId = () => ++last;',
    });
    expect(verdict, report).toBe('holds');
  });

  test('is told which file has reached for the real world, and not to use provide', async () => {
    const checking = checked({
      's.js': withProperty(`import { start } from './api.js';`, 'true', 'nodes: { api: service({ start }) }'),
      'api.js': `import { execSync } from 'node:child_process'; export const start = () => (execSync('true'), {});`,
    });
    await expect(checking).rejects.toThrow(
      /"api" started a process or thread.*, from .*api\.js\. [^:]*: name a stand-in for its module under `mocks`\.$/,
    );
  });

  test('says why that function has failed', async () => {
    await expect(checked(files('async () => ({})'))).rejects.toThrow(
      /`state` of service "api" failed: it must return an object/,
    );
  });

  test('that no run reaches makes a check inconclusive', async () => {
    const head = 'const fetch = async () => new Response();';
    const { doubts } = await checked(files('() => ({ db: new Database() })', head));
    expect(doubts).toEqual([expect.stringContaining('No run reached the service "api"')]);
  });
});
