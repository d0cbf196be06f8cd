import { MessageChannel as Imported } from 'node:worker_threads';
import { check, reachable, run, safety, script } from 'statequake';
import { expect, test } from 'vitest';
import { createMachine, fromPromise } from 'xstate';
import { asClient, sleep, web } from './kit.ts';

const origin = 'https://app.test';
const page = (code) => ({ machine: fromPromise(async () => code()), origin });
const inPage = async (code, spec = {}) => (await asClient(code, {}, { spec: { origin, ...spec } })).value;
const add = (tag, fields) => document.body.appendChild(Object.assign(document.createElement(tag), fields));

test.each([
  [() => typeof Worker === 'function' && new Worker('/a.js'), /`Worker`, which .* globals: \(\) => \({ Worker: … }\)/],
  [
    () => 'serviceWorker' in navigator && navigator.serviceWorker.register('/a.js'),
    /`navigator.serviceWorker.register`.* { navigator.serviceWorker = …; return {}; }/,
  ],
  [() => navigator.serviceWorker?.ready, '`navigator.serviceWorker.ready`'],
  [() => navigator.share?.({}), '`navigator.share`'],
  [() => globalThis.caches?.open('a'), '`caches.open`'],
  [() => window.Notification && Notification.requestPermission(), '`Notification.requestPermission`'],
  [() => new (class extends IntersectionObserver {})(() => {}), '`IntersectionObserver`'],
  [() => navigation.addEventListener('navigate', () => {}), '`navigation.addEventListener`'],
  [() => (cookieStore.onchange = () => {}), '`cookieStore.onchange`'],
  [() => [...document.images], '`document.images`'],
  [() => document.body.requestFullscreen?.(), '`Element.prototype.requestFullscreen`'],
  [() => add('canvas').getContext('2d'), '`HTMLCanvasElement.prototype.getContext`'],
  [() => add('script', { src: 'https://cdn.test/a.js' }), 'a <script> element for https://cdn.test/a.js'],
  [() => add('script', { text: 'process.exit()' }), 'a <script> element, which'],
  [() => add('iframe', { src: '/frame' }), /<iframe>.*windowOf/],
  [() => add('iframe').contentWindow.document, '<iframe>'],
  [() => add('p', { innerHTML: '<b onclick="go()"></b>' }).firstChild.click(), 'an `onclick` attribute'],
  [() => add('a', { href: '/a', target: '_blank' }).click(), 'opens another window'],
  [() => new Audio('/ding.mp3'), 'an <audio>'],
  [() => open('/a'), '`open`'],
  [() => new XMLHttpRequest().open('GET', '/', false), 'a synchronous XMLHttpRequest'],
])('what is not simulated is a mistake, though the code looks first and catches: %s', async (code, message) => {
  const caught = () =>
    Promise.resolve()
      .then(code)
      .catch(() => {});
  await expect(inPage(caught)).rejects.toMatchObject({ name: 'InputError', message: expect.stringMatching(message) });
});

test('only pages are given what this Node lacks of the language', async () => {
  const look = () => typeof Promise.try;
  const before = [look(), 'try' in Promise];
  const { value, world } = await asClient(() => sleep(5).then(look), { tab: page(look) });
  expect([world.nodes.tab.output, value, 'try' in Promise]).toEqual(['function', ...before]);
});

test('`globals` can supply what a page lacks, or take it away', async () => {
  const look = () => [
    [typeof Worker, 'Worker' in window, 'serviceWorker' in navigator, 'caches' in globalThis && caches.keys()],
    [navigator.share(), document.body.requestFullscreen()],
  ];
  const globals = () => {
    Object.assign(navigator, { serviceWorker: undefined, share: () => 'shared' });
    Element.prototype.requestFullscreen = () => 'full';
    return { Worker: undefined, caches: { keys: () => 'none' } };
  };
  expect(await inPage(look, { globals })).toEqual([
    ['undefined', false, false, 'none'],
    ['shared', 'full'],
  ]);
});

test("a page's DOM is its own, and is gone after a crash", async () => {
  const seen = [];
  const visit = () => {
    seen.push([
      document.body.children.length,
      customElements.get('my-box'),
      XMLHttpRequest.prototype.mine,
      console.mine,
    ]);
    customElements.define('my-box', class extends HTMLElement {});
    XMLHttpRequest.prototype.mine = console.mine = add('my-box');
  };
  await script(web({ a: page(visit), b: page(visit) }), async (s) => {
    await s.runFor(10);
    s.crash('a');
    s.restart('a');
  });
  expect(seen).toEqual(Array.from({ length: 3 }, () => [0, undefined, undefined, undefined]));
});

test('what a page puts on a class does not reach the next run', async () => {
  const patch = () => {
    const seen = ['mine' in document.body, typeof document.body.append, 'mine' in window, Node.mine];
    HTMLElement.prototype.mine = EventTarget.prototype.mine = Node.mine = 1;
    Element.prototype.append = undefined;
    return seen;
  };
  const fresh = [false, 'function', false, undefined];
  expect([await inPage(patch), await inPage(patch)]).toEqual([fresh, fresh]);
});

test("a page's wrapper of a method serves that page alone, in all its steps", async () => {
  const calls = [];
  const wrap = (id) => async () => {
    const { setItem } = Storage.prototype;
    Storage.prototype.setItem = function (key, value) {
      calls.push(`${id} sets ${key}`);
      setItem.call(this, key, value);
    };
    await sleep(id === 'a' ? 10 : 20);
    sessionStorage.setItem(id, '');
  };
  await run(web({ a: page(wrap('a')), b: page(wrap('b')) }));
  expect(calls).toEqual(['a sets a', 'b sets b']);
  const forGood = () => void Object.defineProperty(FileReader, 'mine', { value: 1 });
  await expect(inPage(forGood)).rejects.toThrow('has defined `mine` for good');
});

test('a context may hold parts of a page, which a story shows in brief', async () => {
  const machine = createMachine({
    context: () => ({
      parts: [window, document, add('form'), navigator, location, history, navigator.plugins, new Image()],
    }),
    entry: ({ context }) => console.log(...context.parts, new MouseEvent('click')),
    after: { 5: '.late' },
    initial: 'early',
    states: { early: {}, late: {} },
  });
  const early = safety('early', ({ nodes }) => nodes.tab.context.parts && nodes.tab.matches('early'));
  const { violation } = await check(web({ tab: { machine, origin } }, { properties: [early] }));
  expect([violation.property, violation.story.length < 1500]).toEqual(['early', true]);
});

test.each([
  ['error', () => setTimeout(() => null.a)],
  ['unhandledrejection', () => void Promise.reject(new Error('a'))],
])('an %s is a violation unless a listener prevents it', async (type, fail) => {
  const verdictWith = async (listener) =>
    (await run(web({ tab: page(() => (addEventListener(type, listener), fail())) }))).verdict;
  const listeners = [() => {}, (event) => (event.preventDefault(), null.b), (event) => event.preventDefault()];
  for (const [index, listener] of listeners.entries())
    expect(await verdictWith(listener)).toBe(index < 2 ? 'violated' : 'holds');
});

test('the search tries both answers to `confirm`', async () => {
  const properties = [true, false].map((answer) =>
    reachable(String(answer), ({ nodes }) => nodes.tab.output === answer),
  );
  expect((await check(web({ tab: page(() => confirm('Sure?')) }, { properties }), { runs: 30 })).verdict).toBe('holds');
});

test.each([
  ['the global', () => MessageChannel],
  ['node:worker_threads', () => Imported],
])("a plain node's MessageChannel from %s does as Node's does", async (_, type) => {
  const talk = async () => {
    const [{ port1, port2 }, seen] = [new (type())(), []];
    port2.once('message', (data) => seen.push(['once', data]));
    port2.addEventListener('message', ({ data }) => seen.push(data));
    const closed = new Promise((resolve) => port2.on('close', resolve));
    for (const data of [1, { a: new Date(0) }]) port1.postMessage(data);
    seen.push('posted');
    await sleep(5);
    port1.close();
    await closed;
    return seen;
  };
  expect((await asClient(talk)).value).toEqual(await talk());
});
