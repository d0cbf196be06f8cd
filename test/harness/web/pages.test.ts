import { check, progress, reachable, run, safety, script, service, windowOf } from 'statequake';
import { expect, test } from 'vitest';
import { assign, createMachine, fromCallback } from 'xstate';
import { asClient, doing, sleep, web } from './kit.ts';

const origin = 'https://app.test';
const page = (code, at = origin) => ({ machine: doing(code), origin: at });
const api = service({ origin, start: () => ({ fetch: () => new Response() }) });

test('pages share storage, channels and locks with their own origin alone', async () => {
  const seen = {};
  const look = (id) => async () => {
    const heard = [];
    new BroadcastChannel('news').onmessage = ({ data }) => heard.push(data);
    addEventListener('storage', ({ key }) => heard.push(key));
    await sleep(100);
    seen[id] = [
      Object.assign({}, localStorage),
      Object.assign({}, sessionStorage),
      heard,
      (await navigator.locks.query()).held.length,
    ];
  };
  const write = () => {
    localStorage.a = sessionStorage.a = 'written';
    new BroadcastChannel('news').postMessage('hello');
    return navigator.locks.request('a', () => new Promise(() => {}));
  };
  const { world } = await run(
    web({
      same: { ...page(look('same'), `${origin}/other/path`), localStorage: { given: 'yes' } },
      port: page(look('port'), `${origin}:8443`),
      writer: page(write),
    }),
  );
  expect(seen).toEqual({ same: [{ given: 'yes', a: 'written' }, {}, ['a', 'hello'], 1], port: [{}, {}, [], 0] });
  const { localStorage: shared, sessionStorage: own } = world.nodes.writer;
  expect([shared, own]).toEqual([{ given: 'yes', a: 'written' }, { a: 'written' }]);
});

test.each([
  [false, 'violated'],
  [true, 'holds'],
])('two tabs that add to a stored number race, unless they lock (%s)', async (locks, expected) => {
  const add = async () => {
    const before = Number(localStorage.count ?? 0);
    await fetch('/');
    localStorage.count = before + 1;
  };
  const tab = page(() => (locks ? navigator.locks.request('count', add) : add()));
  const both = progress('both count', { eventually: ({ nodes }) => nodes.a.localStorage.count === '2' });
  const scenario = web(
    { a: tab, b: tab, api },
    { faults: { delay: { max: 2, by: [1, 100], types: ['GET /'] } }, properties: [both] },
  );
  expect((await check(scenario, { runs: 100 })).verdict).toBe(expected);
});

test('a story says who holds the lock that a page waits for', async () => {
  const tab = page(() => navigator.locks.request('turn', () => new Promise(() => {})));
  const { story } = await run(
    web({ a: tab, b: tab }, { properties: [progress('never', { eventually: () => false })] }),
    {},
    { trace: true },
  );
  expect(story).toContain('asks for the lock "turn" (held by a)');
});

test('a property of one tab sees what another stores', async () => {
  const unset = safety('unset', ({ nodes }, id) => !nodes[id].localStorage.a, { each: ['idle'] });
  const { violation } = await run(
    web(
      { idle: page(() => {}), writer: page(() => sleep(50).then(() => (localStorage.a = 1))) },
      { properties: [unset] },
    ),
  );
  expect(violation.at).toBe(50);
});

test('only a page that can reach no service is offline, and a reload then starts offline', async () => {
  const seen = [];
  const tab = (id) =>
    page(() => {
      seen.push([id, 'starts', navigator.onLine]);
      window.ononline = window.onoffline = ({ type }) => seen.push([id, type, navigator.onLine]);
    });
  await script(web({ a: tab('a'), b: tab('b'), api, db: service({ start: () => ({}) }) }), async (s) => {
    for (const act of [
      () => {},
      () => s.partition(['db']),
      () => s.partition(['a']),
      () => s.crash('a'),
      () => s.restart('a'),
      () => s.repair(),
    ]) {
      act();
      await s.runFor(10);
    }
  });
  expect(seen.slice(2)).toEqual([
    ['a', 'offline', false],
    ['a', 'starts', false],
    ['a', 'online', true],
  ]);
});

/** A page that posts three messages to a frame of another origin, which lists those from its parent. */
function framed(others, faults) {
  const frame = createMachine({
    context: ({ input }) => ({ ...input, heard: '' }),
    invoke: {
      src: fromCallback(({ sendBack }) =>
        addEventListener('message', ({ data, source }) => sendBack({ type: 'GOT', data, source })),
      ),
    },
    on: {
      GOT: {
        guard: ({ context, event }) => event.source === context.parent,
        actions: assign({ heard: ({ context, event }) => context.heard + event.data }),
      },
    },
  });
  const post = () => {
    for (const data of 'abc') windowOf('frame').postMessage(data, 'https://widget.test');
    if (others.api) void fetch('/').catch(() => {});
  };
  return web(
    {
      frame: { machine: frame, origin: 'https://widget.test', input: { parent: windowOf('host') } },
      host: page(post),
      ...others,
    },
    {
      horizon: 1000,
      faults,
      properties: [
        progress('all arrive, in order', { eventually: ({ nodes }) => nodes.frame.context.heard === 'abc' }),
      ],
    },
  );
}

test('the network loses nothing that passes between pages, and a crash takes nothing back', async () => {
  const faults = {
    drop: { max: 2 },
    duplicate: { max: 2 },
    delay: { max: 2, by: [1, 100] },
    partition: { max: 1, for: [1, 100] },
    crash: { max: 1, nodes: ['host'], loseInFlight: true },
  };
  const { verdict, report } = await check(framed({ api }, faults), { runs: 300 });
  expect(verdict, report).toBe('holds');
});

test.each([
  ['its types name them', { api }, { types: ['postMessage'] }],
  ['there are only pages', {}, {}],
])('a drop strikes them if %s', async (_, others, scope) => {
  const { violation } = await check(framed(others, { drop: { max: 1, ...scope } }));
  expect(violation.story).toContain('posts a message to frame; it is lost (fault 1)');
});

test('a message that a fault repeats is given twice', async () => {
  const { violation } = await check(framed({}, { duplicate: { max: 1 } }));
  expect(violation.story).toMatch(/heard: '\w{4}'/);
});

test.each([
  [0, ['post', 'broadcast'], 'posts a message to late, broadcasts'],
  [50, [], 'posts a message to late; it is lost'],
])('a page that starts at %i ms gets what arrives after that', async (startAt, expected, told) => {
  const heard = [];
  const listen = () => (window.onmessage = new BroadcastChannel('a').onmessage = ({ data }) => heard.push(data));
  const speak = () => (windowOf('late').postMessage('post'), new BroadcastChannel('a').postMessage('broadcast'));
  const { story } = await script(web({ early: page(speak), late: { ...page(listen), startAt } }), async (s) => {
    await s.runFor(100);
    s.kill('early');
  });
  expect([heard, story]).toEqual([expected, expect.stringContaining(told)]);
});

test('globals are made at each start, and may carry something over a crash', async () => {
  const seen = [];
  const globals = (before) => ({ starts: (before?.starts ?? 0) + 1 });
  const other = doing(() => seen.push(typeof starts, typeof window, typeof Element));
  const tab = { ...page(() => sleep(1).then(() => seen.push(globalThis.starts))), globals };
  await script(web({ tab, other: { machine: other } }), async (s) => {
    await s.runFor(100);
    s.crash('tab');
    s.restart('tab');
  });
  expect(seen).toEqual(['undefined', 'undefined', 'undefined', 1, 2]);
});

test('other code finds the global object as it was', async () => {
  const names = () => Object.getOwnPropertyNames(globalThis).toSorted();
  const [before, channel] = [names(), BroadcastChannel];
  const { value } = await asClient(
    () => ((window.mine = 1), [typeof WebSocket, globalThis.mine]),
    {},
    { spec: { origin } },
  );
  expect(value).toEqual(['function', 1]);
  expect(names()).toEqual(before);
  expect(['Element' in globalThis, 'onload' in globalThis]).toEqual([false, false]);
  expect(BroadcastChannel).toBe(channel);
  expect(() => new Request('/relative')).toThrow(TypeError);
});

test('either of two tabs that start together may get a lock first', async () => {
  const tab = (id) => page(() => navigator.locks.request('leader', () => void (localStorage.leader ??= id)));
  const properties = ['a', 'b'].map((id) => reachable(id, ({ nodes }) => nodes.a.localStorage.leader === id));
  expect((await check(web({ a: tab('a'), b: tab('b') }, { properties }), { runs: 50 })).verdict).toBe('holds');
});
