import * as fc from 'fast-check';
import { check, observer, progress, run, safety, script, service, windowOf } from 'statequake';
import { expect, test } from 'vitest';
import { doing, sleep, web } from './kit.ts';

const origin = 'https://shop.test';
const itemsUpTo = (count: number) => Object.fromEntries(Array.from({ length: count }, (_, i) => [`k${i}`, `v${i}`]));

const write = fc.oneof(
  {
    weight: 8,
    arbitrary: fc.tuple(fc.constant('setItem'), fc.constantFrom('k0', 'k1', 'new', '__proto__'), fc.string()),
  },
  { weight: 4, arbitrary: fc.tuple(fc.constant('removeItem'), fc.constantFrom('k0', 'k1', 'k29', 'new')) },
  { weight: 1, arbitrary: fc.tuple(fc.constant('clear')) },
);

test('a page, a record that an observer has kept and the trace all agree with a map', () =>
  fc.assert(
    fc.asyncProperty(fc.array(write, { maxLength: 8 }), async (writes) => {
      const model = new Map(Object.entries(itemsUpTo(30)));
      const expected = [[...model]];
      for (const [method, key, value] of writes) {
        if (method === 'setItem') model.set(key, value);
        else if (method === 'removeItem') model.delete(key);
        else model.clear();
        expected.push([...model]);
      }
      const listed = [];
      const list = () =>
        listed.push(
          Array.from({ length: localStorage.length }, (_, i) => [
            localStorage.key(i),
            localStorage.getItem(localStorage.key(i)),
          ]),
        );
      const machine = doing(async () => {
        for (const [method, ...args] of writes) {
          list();
          await sleep(1);
          localStorage[method](...args);
        }
        list();
      });
      const kept = observer(Array, (records, { nodes }) => records.push(nodes.tab.localStorage));
      const nodes = { tab: { machine, origin, localStorage: itemsUpTo(30) } };
      const { world, trace } = await run(web(nodes, { observers: [kept] }), {}, { trace: true });
      const traced = new Map();
      const maps = trace.steps.map(({ storage }) => {
        for (const [key, value] of Object.entries(storage?.tab.localStorage ?? {}))
          if (value === null) traced.delete(key);
          else traced.set(key, value);
        return new Map(traced);
      });
      const states = expected.map((entries) => new Map(entries));
      expect(listed.slice(-expected.length)).toEqual(expected);
      expect(maps.slice(0, states.length)).toEqual(states);
      expect(
        world
          .read(kept)
          .slice(0, states.length)
          .map((record) => new Map(Object.entries(record))),
      ).toEqual(states);
    }),
    { seed: 1, numRuns: 30 },
  ));

test('a predicate has a copy of its own, which it can clone', async () => {
  const changing = safety('it changes its copy', ({ nodes }) => {
    const copy = nodes.tab.localStorage as Record<string, string>;
    copy.k0 = 'mine';
    delete copy.k1;
    return copy.k0 === 'mine' && !('k1' in copy) && structuredClone(nodes.tab.localStorage).k0 === 'v0';
  });
  const nodes = { tab: { machine: doing(() => sleep(1)), origin, localStorage: itemsUpTo(30) } };
  const { verdict, world } = await run(web(nodes, { properties: [changing] }));
  expect([verdict, world.nodes.tab.localStorage]).toEqual(['holds', itemsUpTo(30)]);
});

test('many keys that are written, read and traced one by one take no time', async () => {
  const KEYS = 6000;
  const machine = doing(async () => {
    for (let i = 0; i < KEYS; i++)
      await sleep(1).then(() => localStorage.setItem(`k${i}`, localStorage.key(i - 1) ?? ''));
  });
  const inOrder = safety(
    'the last names the one before',
    ({ nodes }) => (nodes.tab.localStorage.k5999 ?? 'k5998') === 'k5998',
  );
  const first = safety('the first stays', ({ nodes }) => !nodes.tab.localStorage.k0);
  const before = process.cpuUsage();
  const { verdict } = await run(
    web({ tab: { machine, origin } }, { properties: [inOrder, first] }),
    {},
    { trace: true },
  );
  // A copy at each step takes over ten seconds.
  expect([verdict, process.cpuUsage(before).user < 4e6]).toEqual(['holds', true]);
});

const page = (code) => ({ machine: doing(code), origin });

test('a delayed write is kept from one tab, with all that follows it, and then all tabs agree', async () => {
  const seen = {};
  const looks = (id, write) => async () => {
    const events = [];
    addEventListener('storage', ({ key, newValue }) => events.push(`${key}=${newValue}`));
    await sleep(30).then(write);
    const early = await sleep(30).then(() => Object.assign({}, localStorage));
    seen[id] = [early, await sleep(100).then(() => Object.assign({}, localStorage)), events];
  };
  const nodes = {
    first: page(() => sleep(1).then(() => Object.assign(localStorage, { a: 1, b: 1 }))),
    late: page(looks('late', () => (localStorage.b = 'late'))),
    other: page(looks('other', () => (localStorage.c = localStorage.a))),
  };
  const { story } = await run(
    web(nodes, { faults: { delay: { max: 1, by: 100 } } }),
    {
      faults: [{ kind: 'delay', from: 'first', to: 'late', type: 'storage', nth: 1, by: 100 }],
    },
    { trace: true },
  );
  const all = { a: '1', b: 'late', c: '1' };
  expect(seen).toEqual({
    late: [{ b: 'late' }, all, ['a=1', 'b=1', 'c=1']],
    other: [all, all, ['a=1', 'b=1', 'b=late']],
  });
  expect(story).toContain('is delayed');
});

// Of 3,000 additions under a lock Chromium lost 177, and after 315 of 2,000 broadcasts it read the value before.
const handOvers = {
  'a lock': () => navigator.locks.request('n', () => (localStorage.n = Number(localStorage.n ?? 0) + 1)),
  'a broadcast': async () => {
    const channel = new BroadcastChannel('n');
    if (location.hash) await new Promise((resolve) => (channel.onmessage = resolve));
    localStorage.n = Number(localStorage.n ?? 0) + 1;
    channel.postMessage(null);
  },
};

test.each(Object.entries(handOvers))('%s overtakes a write that is delayed', async (_, add) => {
  const nodes = { a: page(() => sleep(1).then(add)), b: { ...page(add), origin: `${origin}/#second` } };
  const properties = [progress('both count', { eventually: ({ nodes }) => nodes.a.localStorage.n === '2' })];
  const verdicts = [];
  for (const types of [undefined, ['storage']]) {
    const faults = { delay: { max: 2, by: [1, 100], types } };
    verdicts.push((await check(web(nodes, { faults, properties }), { runs: 40 })).verdict);
  }
  expect(verdicts).toEqual(['violated', 'violated']);
});

test('a tab that starts again sees a write that was kept from it', async () => {
  const seen = [];
  const nodes = {
    a: page(() => sleep(1).then(() => (localStorage.a = 1))),
    b: page(() => sleep(5).then(() => seen.push(localStorage.a))),
  };
  await script(web(nodes), async (s) => {
    s.hold({ type: 'storage' });
    await s.runFor(10);
    s.crash('b');
    s.restart('b');
    await s.runFor(10);
    s.releaseAll();
  });
  expect(seen).toEqual([undefined, '1']);
});

test('pages in different browsers share nothing', async () => {
  const seen = {};
  const look = (id) => async () => {
    const heard = [];
    new BroadcastChannel('news').onmessage = ({ data }) => heard.push(data);
    for (const type of ['storage', 'message']) addEventListener(type, () => heard.push(type));
    await sleep(100);
    const lists = [heard, await indexedDB.databases(), (await navigator.locks.query()).held];
    seen[id] = [
      localStorage.length,
      document.cookie,
      await (await fetch('/')).text(),
      ...lists.map(({ length }) => length),
    ];
  };
  const write = () => {
    localStorage.a = document.cookie = 'a=1';
    new BroadcastChannel('news').postMessage('hello');
    for (const id of ['same', 'other']) windowOf(id).postMessage('hello');
    indexedDB.open('a');
    return navigator.locks.request('a', () => new Promise(() => {}));
  };
  const { world } = await run(
    web({
      same: { ...page(look('same')), browser: 'ada', localStorage: { given: 'yes' } },
      other: page(look('other')),
      writer: { ...page(write), browser: 'ada' },
      api: service({ origin, start: () => ({ fetch: ({ headers }) => new Response(headers.get('cookie')) }) }),
    }),
  );
  expect(seen).toEqual({ same: [2, 'a=1', 'a=1', 3, 1, 1], other: [0, '', '', 0, 0, 0] });
  expect([world.nodes.same.indexedDB, world.nodes.other.indexedDB]).toEqual([{ a: {} }, {}]);
});

test("a cookie ends by its page's clock, and a server that goes by its id is of every site", async () => {
  const seen = [];
  const visit = async () => {
    await fetch('http://api/', { credentials: 'include' });
    for (const wait of [59_000, 1000])
      seen.push(
        await sleep(wait).then(() => fetch('http://api/sent', { credentials: 'include' }).then((r) => r.text())),
      );
  };
  const answer = ({ url, headers }) =>
    new Response(
      headers.get('cookie'),
      url.endsWith('sent') ? {} : { headers: { 'set-cookie': 'a=1; Max-Age=60; Secure; SameSite=Strict' } },
    );
  const nodes = { tab: { ...page(visit), clockOffset: 1e9 }, api: service({ start: () => ({ fetch: answer }) }) };
  await run(web(nodes, { horizon: 70_000 }));
  expect(seen).toEqual(['a=1', '']);
});
