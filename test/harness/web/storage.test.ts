import * as fc from 'fast-check';
import { observer, run, safety } from 'statequake';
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
