// State in modules: each life of each node has its own, however the scenario comes by the code that keeps it.

import { prove, run, script } from 'statequake';
import { describe, expect, onTestFinished, test } from 'vitest';
import { checked, load, source, XSTATE } from './kit.ts';

/** Each has a `next` that counts 1, 2, 3 in a process of its own. */
const COUNTERS = {
  'a variable': 'let n = 0; export const next = () => ++n;',
  'an exported variable': 'export let n = 0; export function next() { return (n += 1); }',
  'a closure': 'export const next = ((n) => () => ++n)(0);',
  'an object': 'const state = { n: 0 }; export const next = () => ++state.n;',
  'an array': 'const all = []; export function next() { all.push(0); return all.length; }',
  'a map': 'const all = new Map(); export const next = () => all.set(all.size, 0).size;',
  'an object that a helper changes':
    'const state = { n: 0 }; const bump = (o) => ++o.n; export const next = () => bump(state);',
  'an alias': 'const state = { n: [] }; export function next() { const { n } = state; return n.push(0); }',
  'an instance': 'class C { n = 0; up() { return ++this.n; } } const c = new C(); export const next = () => c.up();',
  'a private field':
    'class C { #n = 0; up() { return ++this.#n; } } const c = new C(); export const next = c.up.bind(c);',
  'a static field': 'class C { static n = 0; static up() { return ++this.n; } } export const next = () => C.up();',
  'a member of a function': 'export function next() { return (next.n = (next.n ?? 0) + 1); }',
  'a generator':
    'const ids = (function* () { for (let n = 1; ; ) yield n++; })(); export const next = () => ids.next().value;',
  'a weak map': 'const [m, k] = [new WeakMap(), {}]; export const next = () => m.set(k, (m.get(k) ?? 0) + 1).get(k);',
  'a global': 'export const next = () => (globalThis.n_ = (globalThis.n_ ?? 0) + 1);',
  'a global that is set at load':
    'const state = (globalThis.state_ ??= { n: 0 }); export const next = () => ++state.n;',
  'a global under a symbol': `const state = (globalThis[Symbol.for('state_')] ??= { n: 0 }); export const next = () => ++state.n;`,
  'the environment': 'export const next = () => Number((process.env.N_ = Number(process.env.N_ ?? 0) + 1));',
  'import.meta.env': 'export const next = () => (import.meta.env.N = (import.meta.env.N ?? 0) + 1);',
  'a URL': `const url = new URL('http://a.test'); export const next = () => (url.searchParams.append('a', ''), url.searchParams.size);`,
  'a buffer': 'const bytes = Buffer.alloc(1); export const next = () => (bytes.writeUInt8(bytes[0] + 1), bytes[0]);',
  'a regular expression': `const letters = /./g; export const next = () => (letters.test('abcdefghijkl'), letters.lastIndex);`,
  'a CommonJS module': `export { next } from './cjs.cjs';`,
  'a module that is required': `import { createRequire } from 'node:module'; const need = createRequire(import.meta.url);
    export const next = () => need('./cjs.cjs').next();`,
  'a module with a top-level await': 'let n = await 0; export const next = () => ++n;',
  'a store': `import { createStore } from 'zustand/vanilla'; const store = createStore(() => ({ n: 0 }));
    export const next = () => (store.setState(({ n }) => ({ n: n + 1 })), store.getState().n);`,
};

const APP = `${XSTATE} import { next } from './counter.js';
  export const make = () => createMachine({ context: { n: 0 }, on: { GO: { actions: assign({ n: () => next() }) } } });
  export const app = make();
  export const later = async () => make();
  export const all = { app };
  export const start = (state) => { state.n = 0; return { receive: () => (state.n = next()) }; };
  export class Client { step() { return next(); } }`;

const counting = (next: string) =>
  `createMachine({ context: { n: 0 }, on: { GO: { actions: assign({ n: ${next} }) } } })`;

/** Each is the head of a scenario, and a node whose `n` is what `next` last gave. */
const WAYS = {
  'an export': [`import { app } from './app.js';`, '{ machine: app }'],
  'a member of a namespace': [`import * as lib from './app.js';`, '{ machine: lib.all.app }'],
  'a dynamic import': [`const { app } = await import('./app.js');`, '{ machine: app }'],
  provide: [`import { app } from './app.js';`, '{ machine: app.provide({ actions: { other() {} } }) }'],
  'a config': [`import { app } from './app.js';`, `{ machine: createMachine({ ...app.config, id: 'b' }) }`],
  'a factory': [`import { make } from './app.js';`, '{ machine: make() }'],
  'a closure': [`import { next } from './counter.js';`, `{ machine: ${counting('() => next()')} }`],
  'a function by itself': [`import { next } from './counter.js';`, `{ machine: ${counting('next')} }`],
  'a helper of the scenario': [
    `import { next } from './counter.js'; const of = ({ step }) => ${counting('() => step()')};`,
    '{ machine: of({ step: next }) }',
  ],
  'an object of the scenario': [
    `import { next } from './counter.js'; const deps = { ids: { next } };`,
    `{ machine: ${counting('() => deps.ids.next()')} }`,
  ],
  'an instance that the scenario makes': [
    `import { Client } from './app.js'; const client = new Client();`,
    `{ machine: ${counting('() => client.step()')} }`,
  ],
  'an input': [
    `import { next } from './counter.js';`,
    `{ input: { next }, machine: createMachine({ context: ({ input }) => ({ ...input, n: 0 }),
      on: { GO: { actions: assign({ n: ({ context }) => context.next() }) } } }) }`,
  ],
  'a factory that is awaited': [`import { later } from './app.js'; const machine = await later();`, '{ machine }'],
  'a factory that a list is mapped with': [`import { make } from './app.js';`, '{ machine: [0].map(make)[0] }'],
  'provide of fromModule': ['', `{ machine: fromModule('./app.js', 'app').provide({}) }`],
  'a service': [`import { start } from './app.js';`, 'service({ start })'],
  fromModule: ['', `{ machine: fromModule('./app.js', 'app') }`],
  'fromModule with a function': ['', `{ machine: fromModule('./app.js', ({ make }) => make()) }`],
};

const filesOf = (counter: string, [head, node]: string[], property = 'true') => ({
  's.js': source(
    `${head} const node = ${node};`,
    `nodes: { a: node, b: node }, faults: { crash: { max: 1, downFor: 5 } },
    workload: [[10, 'a'], [20, 'b'], [30, 'a'], [40, 'b'], [60, 'a']].map(([at, to]) => ({ at, to, event: { type: 'GO' } })),
    properties: [safety('p', ({ nodes: { a, b } }) => ${property})]`,
  ),
  'app.js': APP,
  'counter.js': counter,
  'cjs.cjs': 'let n = 0; exports.next = () => ++n;',
});

async function expectOwnCounts(files: Record<string, string>) {
  const scenario = await load(files);
  for (const engine of ['tables', 'tables', 'xstate'] as const) {
    const { world } = await run(scenario, { faults: [{ kind: 'crash', node: 'a', at: 45, downFor: 5 }] }, { engine });
    expect([world.nodes.a.context.n, world.nodes.b.context.n]).toEqual([1, 2]);
  }
}

test.each(Object.entries(COUNTERS))('no node or run shares %s, and a crash forgets it', (_, counter) =>
  expectOwnCounts(filesOf(counter, WAYS['an export'])),
);

test.each(Object.entries(WAYS))('a node has its own of what it gets through %s', (_, way) =>
  expectOwnCounts(filesOf(COUNTERS['a variable'], way)),
);

test('so it has in a scenario that is written in CommonJS', () =>
  expectOwnCounts({
    ...filesOf(COUNTERS['a variable'], []),
    's.js': `const { defineScenario, safety } = require('statequake'); const { app } = require('./app.js');
      module.exports = defineScenario({ name: 's', horizon: 100, nodes: { a: { machine: app }, b: { machine: app } },
        faults: { crash: { max: 1, downFor: 5 } }, properties: [safety('p', () => true)],
        workload: [[10, 'a'], [20, 'b'], [40, 'b'], [60, 'a']].map(([at, to]) => ({ at, to, event: { type: 'GO' } })) });`,
  }));

test.each(['an export', 'a closure', 'fromModule'])('check, prove and script agree on a counter in %s', async (way) => {
  const [holds, fails] = ['b.context?.n !== 3', 'b.context?.n !== 2'].map((p) =>
    filesOf(COUNTERS['a variable'], WAYS[way], p),
  );
  expect([(await checked(holds)).verdict, (await checked(fails)).verdict]).toEqual(['holds', 'violated']);
  expect([(await prove(await load(holds))).verdict, (await prove(await load(fails))).verdict]).toEqual([
    'holds',
    'violated',
  ]);
  expect((await script(await load(holds), (s) => s.runFor(100))).world.nodes.a.context.n).toBe(3);
});

test('prove tells apart two states that differ only in a module', async () => {
  const scenario = await load({
    's.js': source(
      `import { app } from './app.js';`,
      `nodes: { a: { machine: app } }, workload: [1, 2, 3].map((at) => ({ at, to: 'a', event: { type: 'GO' } })),
      properties: [safety('p', ({ nodes }) => !nodes.a.matches('bad'))]`,
    ),
    'app.js': `${XSTATE} let n = 0; export const app = createMachine({ initial: 'ok',
      states: { ok: { on: { GO: { guard: () => ++n === 3, target: 'bad' } } }, bad: {} } });`,
  });
  expect((await prove(scenario)).verdict).toBe('violated');
});

test('modules that keep nothing are loaded once and stay on the tables', async () => {
  const { verdict, onStockActors, confirmed } = await checked({
    's.js': source(
      `import { app, Full, IDS } from './app.js';`,
      `nodes: { a: { machine: app.provide({}) } }, workload: [{ at: 1, to: 'a', event: { type: 'GO' } }], properties: [
        safety('p', ({ nodes: { a } }) => a.context.ids.every((id) => IDS.includes(id))),
        reachable('r', ({ nodes: { a } }) => a.context.error instanceof Full)]`,
    ),
    'app.js': `${XSTATE} export const IDS = ['b', 'a']; const RANKS = new Map([['a', 1], ['b', 2]]); export class Full extends Error {}
      function sorted() { let all = []; IDS.forEach((id) => (all = [...all, id])); return all.sort((x, y) => RANKS.get(x) - RANKS.get(y)); }
      export const app = createMachine({ context: { ids: [] }, on: { GO: { actions: assign({ ids: sorted, error: () => new Full() }) } } });`,
  });
  expect([verdict, onStockActors, confirmed]).toEqual(['holds', {}, 9]);
});

test('state that only a run with fresh modules shows starts the check again with those', async () => {
  const counter = `const letters = /./g; const { test } = letters;
    export const next = () => (test.call(letters, 'abcdefghij'), letters.lastIndex);`;
  const { verdict, notes } = await checked(filesOf(counter, WAYS['an export'], 'b.context?.n !== 9'), { runs: 20 });
  expect([verdict, notes]).toEqual(['holds', [expect.stringContaining('with fresh modules')]]);
});

describe('what a module does as it loads, each node does', () => {
  const contexts = async (app: string, head = '', rest = '', node = '{ machine: app }') => {
    const scenario = await load({
      's.js': source(
        `import { app } from './app.js'; ${head}`,
        `nodes: { a: ${node}, b: ${node}, ${rest} }, properties: [safety('p', () => true)]`,
      ),
      'app.js': `${XSTATE} import { config } from './config.js'; let value; ${app};
        export const app = createMachine({ after: { 100: { actions: assign({ value: () => value }) } } });`,
      'config.js': 'export const config = { url: 1 }; export function setUrl(url) { config.url = url; return {}; }',
      'index.js': `export * from './config.js';`,
      'seed.js': `import { config } from './config.js'; export const seed = () => void (config.url = 9);`,
      'prelude.js': `import { config } from './config.js'; config.url = 4;`,
    });
    const { nodes } = (await run(scenario)).world;
    return [nodes.a.context.value, nodes.b.context.value];
  };

  test.each([
    ['a random number', 'value = Math.random()'],
    ['an id from a library', `import { nanoid } from 'nanoid'; value = nanoid()`],
  ])('%s', async (_, app) => {
    const [a, b] = await contexts(app);
    expect(a).not.toEqual(b);
    expect(await contexts(app)).toEqual([a, b]);
  });

  test('a timer', async () => expect(await contexts('value = 0; setInterval(() => value++, 30)')).toEqual([3, 3]));

  test('a request, which the scenario’s own load does not make', async () => {
    const api = 'api: service({ state: { n: 0 }, start: (state) => ({ fetch: () => Response.json(++state.n) }) })';
    const values = await contexts(`fetch('http://api/').then((r) => r.json()).then((n) => (value = n))`, '', api);
    expect(values.toSorted((x, y) => x - y)).toEqual([1, 2]);
  });

  test('a channel to the other tabs', async () => {
    const app = `const channel = new BroadcastChannel('c'); channel.onmessage = ({ data }) => (value = data); channel.postMessage(7)`;
    expect(await contexts(app, '', '', `{ machine: app, origin: 'https://a.test' }`)).toEqual([7, 7]);
  });

  test.each([
    [2, `import { setUrl } from './config.js'; setUrl(2);`],
    [3, `import { config } from './config.js'; config.url = 3;`],
    [4, `import './prelude.js';`],
    [5, `import { config } from './config.js'; Object.assign(config, { url: 5 });`],
    [6, `import { setUrl } from './config.js'; [6].forEach(setUrl);`],
    [7, `import { setUrl } from './index.js'; const unused = setUrl(7);`],
    [8, `import { config } from './index.js'; config.url = 7; config.url++;`],
    [9, `import { seed } from './seed.js'; seed();`],
    [undefined, `import { config } from './config.js'; delete config.url;`],
  ])('what the scenario sets up: %s', async (url, head) => {
    expect(await contexts('setTimeout(() => (value = config.url))', head)).toEqual([url, url]);
  });
});

test('a page gets its window, and the browser builds of its packages, as they load', async () => {
  const scenario = await load({
    's.js': source(
      `import { where } from 'lib'; const machine = createMachine({ context: () => ({ where }) });`,
      `nodes: { page: { machine, origin: 'https://a.test' }, other: { machine } }, properties: [safety('p', () => true)]`,
    ),
    'node_modules/lib/package.json':
      '{ "type": "module", "exports": { "browser": "./browser.js", "default": "./node.js" } }',
    'node_modules/lib/browser.js': 'export const where = `browser ${location.host}`;',
    'node_modules/lib/node.js': 'export const where = `node ${typeof window}`;',
  });
  const { page, other } = (await run(scenario)).world.nodes;
  expect([page.context.where, other.context.where]).toEqual(['browser a.test', 'node undefined']);
});

test('import() in a node takes 1 ms, and gives the node’s own instance', async () => {
  const scenario = await load({
    's.js': source(
      `import { next } from './counter.js';
      const machine = fromPromise(async () => [next(), (await import('./counter.js')).next(),
        await import('./no' + '.js').catch(({ code }) => code), performance.now()]);`,
      `nodes: { a: { machine }, b: { machine } }, properties: [safety('p', () => true)]`,
    ),
    'counter.js': COUNTERS['a variable'],
  });
  expect((await run(scenario)).world.nodes.b.output).toEqual([1, 2, 'ERR_MODULE_NOT_FOUND', 2]);
});

describe('a literal context', () => {
  const GUEST = `const GUEST = { name: 'guest' };
    const cart = createMachine({ context: { user: GUEST, items: [] }, entry: ({ context }) => context.items.push(context.user === GUEST) });
    const app = createMachine({ entry: [spawnChild(cart, { id: 'x' }), spawnChild(cart, { id: 'y' })] });`;
  const system = (
    more = 'true',
  ) => `nodes: { a: { machine: app }, b: { machine: app } }, faults: { crash: { max: 1, downFor: 1 } },
    properties: [safety('p', ({ nodes }, id) => nodes[id].child('y').context.items.join() === 'true,true' && ${more}, { each: ['a', 'b'] })]`;

  test.each([
    ['the scenario', { 's.js': source(GUEST, system(`nodes[id].child('y').context.user === GUEST`)) }],
    [
      'a module',
      { 's.js': source(`import { app } from './app.js';`, system()), 'app.js': `${XSTATE} ${GUEST} export { app };` },
    ],
  ])('in %s keeps its objects, and is shared by the children of one life only', async (_, files) => {
    const { verdict, report, onStockActors } = await checked(files);
    expect([verdict, onStockActors], report).toEqual(['holds', {}]);
  });
});

test('an input and a workload event keep their data, and hold the node’s own of what is imported', async () => {
  const scenario = await load({
    's.js': source(
      `import { app, fixture, KEY, Money, PLANS } from './app.js'; const input = { ...fixture(), key: KEY, more: fixture() };
      const event = { type: 'GO', key: KEY, plan: PLANS.pro, money: new Money() };`,
      `nodes: { a: { machine: app, input }, b: { machine: app, input } }, workload: [{ at: 1, to: 'b', event }], properties: [safety('p', () => true)]`,
    ),
    'app.js': `${XSTATE} let n = 0; export const KEY = Symbol(); export const PLANS = { pro: {} };
      export const fixture = () => ({ id: Math.random() }); export class Money { #n = 1; static of(money) { return money.#n; } }
      export const app = createMachine({ context: ({ input }) => ({ id: input.more.id, seen: [input.key === KEY] }), on: { GO: {
        actions: assign({ seen: ({ context, event }) => [...context.seen, event.key === KEY, event.plan === PLANS.pro, Money.of(event.money), ++n] }) } } });`,
  });
  const { a, b } = (await run(scenario)).world.nodes;
  expect(b.context).toEqual({ id: a.context.id, seen: [true, true, true, 1, 1] });
});

test('a package without side effects loads only what is used of it', async () => {
  const scenario = await load({
    's.js': source(
      '',
      `nodes: { a: { machine: fromModule('./app.js') }, b: { machine: fromModule('./app.js') } }, properties: [safety('p', () => true)]`,
    ),
    'app.js': `${XSTATE} import { a, c } from 'lib'; export default createMachine({ context: { all: [a, c, globalThis.loaded_] } });`,
    'node_modules/lib/package.json': '{ "type": "module", "sideEffects": false }',
    'node_modules/lib/index.js': `export { a } from './a.js'; import { b } from './b.js'; export { b }; export * from './c.js';`,
    'node_modules/lib/a.js': 'export const a = 1;',
    'node_modules/lib/b.js': 'export const b = (globalThis.loaded_ = 2);',
    'node_modules/lib/c.js': 'export const c = 3;',
  });
  expect((await run(scenario)).world.nodes.b.context.all).toEqual([1, 3, undefined]);
});

describe('a member of one of Node’s own objects', () => {
  const app = (read: string) => `${XSTATE} import http from 'node:http';
    export const machine = createMachine({ on: { GO: { actions: () => void (http.globalAgent.options.token = ${read}) } } });`;
  const system = (machine: string) =>
    `nodes: { a: { machine: ${machine} } }, workload: [{ at: 1, to: 'a', event: { type: 'GO' } }],
    properties: [safety('p', () => true)]`;

  test.each([
    ['imported', source(`import { machine } from './app.js';`, system('machine'))],
    ['from fromModule', source('', system(`fromModule('./app.js', 'machine')`))],
  ])('makes a check inconclusive only if it is also read, with the machine %s', async (_, scenario) => {
    const kept = await checked({ 's.js': scenario, 'app.js': app('http.globalAgent.options.token ?? 1') });
    expect(kept.verdict).toBe('inconclusive');
    expect(kept.report).toMatch(/`globalAgent\.options\.token` in .*app\.js/);
    expect((await checked({ 's.js': scenario, 'app.js': app('http.globalAgent.maxSockets') })).verdict).toBe('holds');
  });
});

test.each([
  ['process.token = process.token ?? 1', 'inconclusive'],
  ['JSON.token = JSON.token ?? 1', 'inconclusive'],
  ['process.env.TOKEN = process.env.TOKEN ?? 1', 'holds'],
  ['process.env = { ...process.env }', 'holds'],
])('a check of a node that runs `%s` says %s', async (code, verdict) => {
  onTestFinished(() => [process, JSON].forEach((owner) => Reflect.deleteProperty(owner, 'token')));
  const result = await checked({
    's.js': source(
      `import { machine } from './app.js';`,
      `nodes: { a: { machine } }, properties: [safety('p', () => true)]`,
    ),
    'app.js': `${XSTATE} export const machine = createMachine({ entry: () => void (${code}) });`,
  });
  expect(result.verdict).toBe(verdict);
});
