import { check, progress, run, safety, script, service } from 'statequake';
import { expect, test } from 'vitest';
import { assign, createMachine, fromCallback, fromPromise } from 'xstate';
import { doing, sleep, web } from './kit.ts';

const origin = 'https://app.test';
const page = (code) => ({ machine: fromPromise(async () => code()), origin });
const api = service({
  origin,
  state: { saved: [] },
  start: ({ saved }) => ({ fetch: async (request) => Response.json(saved.push(await request.text())) }),
});

/** An editor that saves its draft a second after it was typed, and may `flush` it when the page leaves. */
function editor(flush, faults) {
  const machine = createMachine({
    context: { draft: undefined },
    invoke: { src: fromCallback(({ sendBack }) => addEventListener('pagehide', () => sendBack({ type: 'LEAVE' }))) },
    initial: 'clean',
    states: {
      clean: { on: { TYPE: { target: 'dirty', actions: assign({ draft: 'text' }) } } },
      dirty: {
        on: { LEAVE: { actions: ({ context }) => flush(context.draft) } },
        after: { 1000: { target: 'clean', actions: ({ context }) => navigator.sendBeacon('/save', context.draft) } },
      },
    },
  });
  return web(
    { tab: { machine, origin }, api },
    {
      horizon: 2000,
      workload: [{ at: 10, to: 'tab', event: { type: 'TYPE' } }],
      faults,
      properties: [progress('it is saved', { eventually: ({ nodes }) => nodes.api.context.saved.includes('text') })],
    },
  );
}

const post = (options) => (body) => void fetch('/save', { method: 'POST', body, ...options });
const beacon = (body) => navigator.sendBeacon('/save', new Blob([body]));
const reload = { reload: { max: 1 } };

test.each([
  ['nothing', () => {}, reload, 'violated'],
  ['a plain fetch', post({}), reload, 'violated'],
  ['a fetch with keepalive', post({ keepalive: true }), reload, 'holds'],
  ['a beacon', beacon, reload, 'holds'],
  ['a beacon, beside IndexedDB', (body) => (indexedDB.open('a'), beacon(body)), reload, 'holds'],
  ['a beacon, in a tab that is killed', beacon, { crash: { max: 1, nodes: ['tab'], downFor: 1 } }, 'violated'],
])('a draft that is flushed by %s', async (_, flush, faults, expected) => {
  const { verdict, report } = await check(editor(flush, faults), { runs: 150 });
  expect(verdict, report).toBe(expected);
});

test('a story tells of a reload, and its schedule replays', async () => {
  const scenario = editor(post({}), reload);
  const { violation } = await check(scenario);
  expect(violation.story).toMatch(/reload tab [^]*tab +reloads \(fault 1\)[^]*POST \/save[^]*lost[^]*tab +restarts/);
  expect((await run(scenario, violation.schedule)).violation.property).toBe('it is saved');
});

test('a reload between a request and its answer has it sent again', async () => {
  const pay = async () => {
    window.onbeforeunload = () => {};
    if (!localStorage.paid) localStorage.paid = await (await fetch('/pay', { method: 'POST' })).text();
  };
  const once = safety('once', ({ nodes }) => nodes.api.context.saved.length <= 1);
  expect((await check(web({ tab: page(pay), api }, { faults: reload, properties: [once] }))).verdict).toBe('violated');
});

test('a page runs on after `beforeunload`, and nothing of it runs after `pagehide`', async () => {
  const seen = [];
  const tab = page(() => {
    seen.push('starts');
    window.onbeforeunload = () => void sleep(5).then(() => seen.push('runs on'));
    window.onpagehide = async () => {
      location.reload();
      void sleep(1).then(() => seen.push('wrong'));
      seen.push(await Promise.resolve('a promise callback'));
    };
  });
  await script(web({ tab }), async (s) => {
    await s.runFor(10);
    s.inject({ kind: 'reload', node: 'tab' });
    await s.runFor(200);
  });
  expect(seen).toEqual(['starts', 'runs on', 'a promise callback', 'starts']);
});

test.each([
  ['crashes', { kind: 'crash', node: 'tab', at: 12, downFor: 100 }, ['beforeunload'], 112],
  ['is paused', { kind: 'pause', node: 'tab', at: 12, for: 100 }, ['beforeunload', 'pagehide'], 112],
])('a page that %s as it reloads starts once more', async (_, fault, told, at) => {
  const seen = [];
  const tab = page(() => (window.onbeforeunload = window.onpagehide = ({ type }) => void seen.push(type)));
  const faults = { ...reload, crash: { max: 1, downFor: 100 }, pause: { max: 1, for: 100 } };
  const schedule = { faults: [{ kind: 'reload', node: 'tab', at: 10 }, fault] };
  const { trace } = await run(web({ tab }, { faults }), schedule, { trace: true });
  expect([seen, trace.steps.filter(({ kind }) => kind === 'restart').map((step) => step.at)]).toEqual([told, [at]]);
});

test.each([
  [() => (location.href = '/login?next=1'), '/login?next=1'],
  [() => (window.location = '/login'), '/login'],
  [() => (globalThis.location = '/login'), '/login'],
  [() => (document.location = '/login'), '/login'],
  [() => (location.search = 'page=2'), '/?page=2'],
  [() => Object.assign(document.createElement('a'), { href: '/link' }).click(), '/link'],
])('where a page goes is emitted, and it starts again there: %s', async (go, path) => {
  const seen = [];
  const { trace } = await run(web({ tab: page(() => seen.push(location.href) === 1 && go()) }), {}, { trace: true });
  expect(trace.steps[0].emitted).toEqual([{ type: 'navigate', url: origin + path }]);
  expect(seen).toEqual([`${origin}/`, origin + path]);
});

test('a form is posted, and the page goes to where that leads', async () => {
  const shop = service({
    origin,
    start: () => ({
      fetch: async (request) =>
        request.method === 'POST' ? Response.redirect(`${origin}/done?${await request.text()}`, 303) : new Response(),
    }),
  });
  const tab = page(() => {
    if (location.search) return location.search;
    document.body.innerHTML = '<form method="post" action="/order"><input name="item" value="tea"><button>';
    return document.querySelector('button').click();
  });
  expect((await run(web({ tab, shop }))).world.nodes.tab.output).toBe('?item=tea');
});

test('a server of the same site is asked for the next document, and one of another site is a mistake', async () => {
  const visiting = (at) =>
    web({
      tab: page(() => location.search || location.assign(`${at}/login`)),
      api,
      auth: service({ origin: at, start: () => ({ fetch: () => Response.redirect(`${origin}/?back`) }) }),
    });
  expect((await run(visiting('https://auth.app.test'))).world.nodes.tab.output).toBe('?back');
  await expect(run(visiting('https://auth.test'))).rejects.toThrow('a visit to https://auth.test');
});

test.each([
  ['https://other.test/pay', false],
  ['mailto:ada@app.test', true],
])('after it goes to %s, whether a page is still there: %s', async (url, isUp) => {
  const { world } = await run(web({ tab: page(() => location.assign(url)) }));
  expect([world.nodes.tab.up, world.nodes.tab.incarnation]).toEqual([isUp, 1]);
});

test('a page that listens for no stage of loading takes no step for one', async () => {
  const tab = page(() => sleep(1).then(() => document.readyState));
  const { trace, world } = await run(web({ tab }), {}, { trace: true });
  expect([trace.steps.map(({ kind }) => kind), world.nodes.tab.output]).toEqual([['start', 'timer'], 'complete']);
});

test.each([
  [{ a: { machine: doing(() => {}) } }, {}, 'strikes only pages. Give a node an `origin`'],
  [{ tab: page(() => {}), api }, { nodes: ['api'] }, 'and "api" is none'],
])('only a page can be reloaded', async (nodes, scope, message) => {
  await expect(async () => run(web(nodes, { faults: { reload: { max: 1, ...scope } } }))).rejects.toThrow(message);
});

test.each([
  [{ drop: { max: 1, types: ['answer to POST /pay'] } }, 'ontimeout'],
  [{ reject: { max: 1, actors: ['POST /pay'] } }, 'onerror'],
])('faults strike an XMLHttpRequest by its name: %o', async (faults, handler) => {
  const pay = () =>
    new Promise((resolve, reject) => {
      const xhr = Object.assign(new XMLHttpRequest(), { timeout: 100, onload: resolve, [handler]: reject });
      xhr.open('POST', '/pay');
      xhr.send('1');
    });
  const machine = createMachine({
    initial: 'paying',
    states: {
      paying: { invoke: { src: fromPromise(pay), onDone: 'paid', onError: { reenter: true, target: 'paying' } } },
      paid: {},
    },
  });
  const once = safety('once', ({ nodes }) => nodes.api.context.saved.length <= 1);
  const { violation } = await check(web({ tab: { machine, origin }, api }, { faults, properties: [once] }));
  expect(violation.story).toContain('POST /pay');
});
