// Random numbers and ids in a proof.

import { randomInt } from 'node:crypto';
import { safety, sendToNode } from 'statequake';
import { describe, expect, test } from 'vitest';
import { assign, createMachine, fromPromise } from 'xstate';
import { scenarioOf, search, verdictOf } from './kit.ts';

const fine = safety('fine', () => true);
const drawing = (draw) => createMachine({ context: () => ({ value: draw() }) });
const never = (value) => safety('never', ({ nodes }) => nodes.a.context.value !== value);
const pick = (count: number) => Math.floor(Math.random() * count);

/** It goes round for ever, and does something in each round. */
const loop = (busy, delay = () => 10) =>
  createMachine(
    {
      context: {},
      initial: 'busy',
      states: { busy: { ...busy, after: { delay: 'idle' } }, idle: { after: { delay: 'busy' } } },
    },
    { delays: { delay } },
  );

test.each([
  ['a coin', () => Math.random() < 0.5, [true, false]],
  ['a very small chance', () => Math.random() < 1e-6, [true]],
  ['a very large one', () => Math.random() > 0.99999, [true]],
  ['a pick among three', () => pick(3), [0, 1, 2]],
  ['a pick among five', () => randomInt(5), [0, 1, 2, 3, 4]],
  ['a die that is rounded up', () => Math.ceil(Math.random() * 6), [0, 6]],
  ['three picks together', () => `${pick(4)}${pick(4)}${pick(4)}`, ['312']],
  ['the last of many picks', () => Array.from({ length: 20 }, () => pick(1000)).at(-1), [0, 999]],
  ['a small chance beside an id', () => Math.random().toString(36) && Math.random() < 1e-6, [true]],
])('it takes each branch of %s', async (_, draw, values) => {
  for (const value of values)
    expect(await verdictOf(scenarioOf({ a: drawing(draw) }, [never(value)]))).toBe('violated');
});

// The values that are tried give the faces 0, 1, 3, 4 and 5 of a die.
test.each([
  ['a die', () => pick(6), 2],
  ['a die beside an id', () => `${pick(6)} ${Math.random()}`, /^2 /],
  ['a narrow range in the middle', () => Math.abs(Math.random() - 0.6) < 0.002, true],
  ['one of a thousand', () => pick(1000), 377],
  ['six coins', () => Array.from({ length: 6 }, () => pick(2)).join(''), '110100'],
])('it does not pass %s, of which it misses an option', async (_, draw, value) => {
  const safe = safety('never', ({ nodes }) => !String(nodes.a.context.value).match(value));
  const { verdict, doubts } = await search(scenarioOf({ a: drawing(draw) }, [safe]));
  expect([verdict, doubts]).toEqual(['inconclusive', [expect.stringContaining('Pick with choose()')]]);
});

test('a loop over random numbers ends', async () => {
  const a = drawing(() => {
    for (;;) if (Math.random() > 0.9) return 1;
  });
  expect(await verdictOf(scenarioOf({ a }, [never(2)]))).toBe('holds');
});

describe.each([
  ['a UUID', () => crypto.randomUUID()],
  ['bytes', () => crypto.getRandomValues(new Uint32Array(1))[0]],
  ['digits', () => Math.random().toString(36).slice(2, 8)],
  ['a large number', () => pick(1e6)],
  ['letters', () => Array.from({ length: 12 }, () => pick(36).toString(36)).join('')],
])('ids from %s', (_, makeId) => {
  const client = loop({ entry: sendToNode('b', () => ({ type: 'ID', id: makeId() })) });
  const b = createMachine({
    context: { ids: [] },
    on: { ID: { actions: assign({ ids: ({ context, event }) => [...context.ids, event.id] }) } },
  });
  const over = (holds) =>
    scenarioOf({ a: client, c: client, b }, [safety('ids', ({ nodes }) => holds(nodes.b.context.ids))], {
      horizon: 25,
    });

  test('are never the same', async () => {
    const { verdict } = await search(
      over((ids) => ids.every(Boolean) && new Set(ids).size === ids.length),
      { timeouts: 2, anyTiming: true },
    );
    expect(verdict).toBe('holds');
  });

  test('are those of the replay', async () => {
    expect(
      await verdictOf(
        over((ids) => !(ids.length === 3 && ids[1] < ids[0] && ids[0] < ids[2])),
        { timeouts: 2, anyTiming: true },
      ),
    ).toBe('violated');
  });
});

describe('two nodes that swap random ids', () => {
  const swapping = (makeId, outcome) => {
    const peer = (other) =>
      createMachine({
        context: () => ({ id: makeId() }),
        entry: sendToNode(other, ({ context }) => ({ type: 'ID', id: context.id })),
        on: { ID: { actions: assign(({ context, event }) => ({ value: outcome(context.id, event.id) })) } },
      });
    return scenarioOf({ a: peer('b'), b: peer('a') }, [fine]);
  };
  const uuid = () => crypto.randomUUID();

  test.each([
    ['compare them', (mine, theirs) => mine < theirs],
    ['name a winner', (mine, theirs) => (mine < theirs ? 'won' : 'lost')],
    ['sort them', (mine, theirs) => [mine, theirs].toSorted((x, y) => (x < y ? -1 : 1))],
    ['pick a shard by one', (mine) => parseInt(mine[0], 16) % 3],
  ])('are not passed if they %s', async (_, outcome) => {
    const { verdict, doubts } = await search(swapping(uuid, outcome));
    expect([verdict, doubts]).toEqual(['inconclusive', [expect.stringContaining('the values of random ids')]]);
  });

  test.each([
    ['test them for equality', uuid, (mine, theirs) => mine === theirs],
    ['use them as keys', uuid, (mine, theirs) => [{ [theirs]: 1 }, new Map([[mine, theirs]]), new Set([mine])]],
    ['join them', uuid, (mine, theirs) => `${mine}/${theirs.slice(0, 8)}`],
    ['keep them as bytes', () => crypto.getRandomValues(new Uint8Array(16)), (_, theirs) => theirs],
  ])('hold if they only %s', async (_, makeId, outcome) => {
    expect(await verdictOf(swapping(makeId, outcome))).toBe('holds');
  });
});

test('an id that only a promise knows is not the same twice', async () => {
  const src = fromPromise(async ({ system }) => {
    const id = Math.random().toString(36);
    await new Promise((resolve) => setTimeout(resolve, 1));
    system.get('b').send({ type: 'ID', id });
  });
  const a = createMachine({ invoke: [{ src }, { src }] });
  const b = createMachine({
    context: {},
    on: { ID: { actions: assign(({ context, event }) => ({ id: event.id, value: context.id === event.id })) } },
  });
  expect(await verdictOf(scenarioOf({ a, b }, [safety('p', ({ nodes }) => !nodes.b.context.value)]))).toBe('holds');
});

test.each([
  ['random time-outs', loop({}, () => 150 + Math.random() * 150), 2],
  ['a coin', loop({ entry: assign({ isHeads: () => Math.random() < 0.5 }) }), 4],
  [
    'one UUID and random time-outs',
    loop({ entry: assign({ id: ({ context }) => context.id ?? crypto.randomUUID() }) }, () => 1 + pick(9)),
    2,
  ],
])('a loop with %s has few states', async (_, a, states) => {
  expect(await search(scenarioOf({ a }, [fine]))).toMatchObject({ verdict: 'holds', states });
});
