import { IDBFactory } from 'fake-indexeddb';
import { check, progress, reachable, run, safety, script } from 'statequake';
import { expect, test } from 'vitest';
import { tools } from './indexed-db-behaviours.ts';
import { doing, web } from './kit.ts';

const { open, result, storeOf, ended, sleep } = tools();
const page = (code) => ({ machine: doing(code), origin: 'https://app.test' });
const stored = ({ nodes }, store = 'a') => nodes.tab.indexedDB.db?.[store];

/** It writes to `a` and then to `b`, in one transaction or in two. */
const writer = (isOne) =>
  page(async () => {
    const db = await open();
    const tx = db.transaction(['a', 'b'], 'readwrite');
    await result(tx.objectStore('a').put('first', 1));
    if (!isOne) await ended(tx);
    (isOne ? tx.objectStore('b') : storeOf(db, 'readwrite', 'b')).put('second', 1);
  });

test.each([
  [true, 'holds'],
  [false, 'violated'],
])('a crash keeps all of a transaction or none (one transaction: %s)', async (isOne, expected) => {
  const whole = safety(
    'both or neither',
    (world) => world.nodes.tab.up || stored(world)?.size === stored(world, 'b')?.size,
  );
  const cut = [0, 1].map((size) =>
    reachable(`${size} kept`, (world) => !world.nodes.tab.up && stored(world)?.size === size),
  );
  const scenario = web(
    { tab: writer(isOne) },
    { faults: { crash: { max: 1 } }, horizon: 50, properties: [whole, ...cut] },
  );
  expect((await check(scenario, { runs: 100 })).verdict).toBe(expected);
});

test('a crash just after the last answer may keep the transaction or not, and the story says which', async () => {
  const endings = new Set();
  for (let seed = 0; seed < 8; seed++) {
    let [lives, isAnswered] = [0, false];
    const tab = page(async () => {
      const db = await open();
      if (lives++ === 0) isAnswered = await result(storeOf(db).put('mine', 1));
    });
    const at = { handles: 'goes on with its transaction on a', nth: 1 };
    const faults = [{ kind: 'crash', node: 'tab', at, downFor: 10 } as const];
    const { world, trace } = await run(
      web({ tab }, { faults: { crash: { max: 1, downFor: 10 } } }),
      { seed, faults },
      { trace: true },
    );
    endings.add([isAnswered, stored(world).size, ...trace.steps.flatMap(({ notes = [] }) => notes)].join(' '));
  }
  expect(endings).toEqual(
    new Set([
      '1 0 (as the page ended, its transaction on a was aborted)',
      "1 1 (as the page ended, its transaction on a was committed and sets a[1] = 'mine')",
    ]),
  );
});

test('a paused tab holds up a transaction that is under way, and no property sees its writes', async () => {
  const seen = [];
  const tab = page(async () => {
    const store = storeOf(await open());
    seen.push(await result(store.put('first', 1)));
    store.put('second', 1);
  });
  const other = page(async () =>
    seen.push(await result(storeOf(await sleep(40).then(() => open()), 'readonly').get(1))),
  );
  await script(web({ tab, other }), async (s) => {
    await s.runUntil(() => seen.length > 0);
    s.pause('tab');
    await s.runFor(500);
    seen.push(stored(s.world).size);
    s.resume('tab');
  });
  expect(seen).toEqual([1, 0, 'second']);
});

test('the seed decides whether a timer or an answer comes first', async () => {
  const firsts = new Set();
  const tab = page(async () => {
    const store = storeOf(await open());
    firsts.add(await Promise.race([sleep(2).then(() => 'timer'), result(store.count()).then(() => 'answer')]));
  });
  for (let seed = 0; seed < 12; seed++) await run(web({ tab }), { seed });
  expect(firsts.size).toBe(2);
});

test('a thousand writes take few steps, and one line of a story', async () => {
  const tab = page(async () => {
    const store = storeOf(await open());
    for (let key = 0; key < 1000; key++) store.put({ key }, key);
  });
  const { story, trace } = await run(
    web({ tab }, { properties: [safety('empty', (world) => !stored(world)?.size)] }),
    {},
    { trace: true, width: 200 },
  );
  expect(trace.steps.length).toBeLessThan(150);
  expect(story).toContain(
    'commits its transaction on a, sets a[0] = { key: 0 }, sets a[1] = { key: 1 }, changes 998 more',
  );
  expect(story).not.toContain('goes on');
});

test('a property that uses a connection is a mistake', async () => {
  let db;
  const properties = [safety('it asks', () => !db || storeOf(db) !== null)];
  await expect(run(web({ tab: page(async () => (db = await open())) }, { properties }))).rejects.toThrow(
    'nodes.tab.indexedDB',
  );
});

test('an IndexedDB from `globals` takes the place of the page’s, and a crash that leaves it stuck accuses nobody', async () => {
  let isOpen;
  const globals = (before) => ({ indexedDB: before?.indexedDB ?? new IDBFactory() });
  const tab = { ...page(() => ((isOpen = false), open().then(() => (isOpen = true)))), globals };
  const properties = [progress('it opens', { eventually: () => isOpen })];
  const scenario = web({ tab }, { faults: { crash: { max: 1, downFor: 1 } }, properties });
  const calm = await run(scenario);
  const stuck = await run(scenario, {
    faults: [{ kind: 'crash', node: 'tab', at: { handles: 'setImmediate', nth: 1 }, downFor: 1 }],
  });
  expect([calm.verdict, calm.world.nodes.tab.indexedDB, stuck.verdict]).toEqual(['holds', {}, 'inconclusive']);
});
