// A check follows the timers that are waiting at the horizon, which is at 1000 ms here.

import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { check, progress, prove, reachable, replay, run, safety, termination } from 'statequake';
import { expect, test } from 'vitest';
import { assign, createMachine, fromCallback, fromPromise, raise } from 'xstate';
import { to } from '../../support/toys.ts';
import { checked, idle, plain, verdictOf, waiter } from './kit.ts';

const isDone = ({ nodes }) => nodes.a.matches('done');
const never = { properties: [safety('never done', (world) => !isDone(world))] };
const beating = (ms: number) => createMachine({ invoke: { src: fromCallback(() => void setInterval(() => {}, ms)) } });
const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));
const waiting = (state: object, more: object = {}) =>
  createMachine({ ...more, initial: 'waiting', states: { waiting: state, done: {} } });
const afterPromise = (body: () => Promise<unknown>) => waiting({ invoke: { src: fromPromise(body), onDone: 'done' } });
const increment = assign({ n: ({ context }) => context.n + 1 });
const repeating = (ms: number, times: number) =>
  waiting(
    {
      after: { [ms]: { target: 'waiting', reenter: true, actions: increment } },
      always: { guard: ({ context }) => context.n === times, target: 'done' },
    },
    { context: { n: 0 } },
  );
const child = createMachine({ initial: 'on', states: { on: { after: { 5000: 'off' } }, off: { type: 'final' } } });

test.each([
  ['an `after`', waiter(5000), 5000],
  ['a delayed event', waiting({ entry: raise({ type: 'GO' }, { delay: 5000 }), on: { GO: 'done' } }), 5000],
  ["a child's timer", waiting({ invoke: { src: child, onDone: 'done' } }), 5000],
  ['a setTimeout', afterPromise(() => sleep(5000)), 5000],
  [
    'a series of like setTimeouts',
    afterPromise(async () => {
      for (let i = 0; i < 8; i++) await sleep(300);
    }),
    2400,
  ],
  ['the fifth round of a long timer', repeating(5000, 5), 25_000],
  ['the second round of a timer that has gone off once', repeating(700, 2), 1400],
])('%s is followed, alone and beside a heartbeat', async (_, a, at) => {
  for (const b of [idle, beating(20)]) {
    const { violation } = await checked({ a, b }, { ...never, promiseLatency: 0 }, { runs: 10 });
    expect(violation?.at).toBe(at);
  }
  expect((await run(plain({ a }, never))).verdict).toBe('holds');
});

test('the horizon still ends a timer that only goes round', async () => {
  expect(await verdictOf({ a: repeating(100, 12) }, never)).toBe('holds');
});

test('but not if an event from outside has changed what it will do', async () => {
  const a = waiting(
    {
      after: {
        100: [
          { guard: ({ context }) => context.n === 3, target: 'done' },
          { target: 'waiting', reenter: true },
        ],
      },
    },
    { context: { n: 0 }, on: { POKE: { actions: increment } } },
  );
  const workload = [150, 350, 950].map((at) => ({ at, to: 'a', event: { type: 'POKE' } }));
  expect((await checked({ a }, { ...never, horizon: 990, workload })).violation?.at).toBe(1000);
});

/** It asks b once, and is done five minutes later if no answer has come. */
const asking = {
  a: createMachine({
    entry: to('b', { type: 'ASK' }),
    context: { n: 0 },
    on: { ANSWER: { actions: increment } },
    initial: 'waiting',
    states: { waiting: { after: { 300_000: { guard: ({ context }) => context.n === 0, target: 'done' } } }, done: {} },
  }),
  b: createMachine({ on: { ASK: { actions: to('a', { type: 'ANSWER' }) } } }),
  c: beating(100),
};
const lossy = { ...never, faults: { drop: { max: 2 } } };

test('a far timer is followed in more than one situation, and the violation shrinks and replays', async () => {
  const scenario = plain(asking, lossy);
  const { violation, runs } = await check(scenario, { runs: 100, out: mkdtempSync(join(tmpdir(), 'timers-')) });
  expect([violation?.at, violation?.faults.length, runs]).toEqual([300_000, 1, 100]);
  const again = await replay(violation!.file!, { scenario });
  expect([again.violation?.at, again.departure]).toEqual([300_000, undefined]);
});

test('an exhaustive search follows it too', async () => {
  expect((await check(plain(asking, lossy), { exhaustive: 1, shrink: false })).violation?.at).toBe(300_000);
});

test('a violation before the horizon is saved without `follow`', async () => {
  expect((await checked({ a: waiter(50), b: waiter(5000) }, never)).violation?.schedule).not.toHaveProperty('follow');
});

test('a timer that is too many steps away leaves the check undecided, unless it is always put off', async () => {
  const rest = { ...never, limits: { steps: 10_000 } };
  const { verdict, doubts } = await checked({ a: waiter(86_400_000), b: beating(10) }, rest);
  expect([verdict, doubts]).toEqual(['inconclusive', [expect.stringContaining('"a" has a timer of 86400000 ms')]]);
  const putOff = waiting({ after: { 100: { target: 'waiting', reenter: true }, 86_400_000: 'done' } });
  expect(await verdictOf({ a: putOff }, rest)).toBe('holds');
});

test('following stops short of `limits.steps`', async () => {
  const nodes = {
    a: afterPromise(async () => {
      for (;;) await sleep(100);
    }),
  };
  expect(await verdictOf(nodes, { ...never, limits: { steps: 14 } })).toBe('holds');
});

const session = createMachine({
  initial: 'starting',
  states: { starting: { after: { 10: 'done' } }, done: { after: { 1_800_000: 'expired' } }, expired: {} },
});

test.each([
  termination('ends', isDone),
  progress('gets there', { eventually: isDone }),
  progress('in time', { eventually: isDone, within: 20 }),
  progress('for each', { eventually: isDone, each: ['a'] }),
  progress('if started', { when: ({ nodes }) => nodes.a.started, eventually: isDone }),
])('a goal that lapses for good is violated by the horizon, and in doubt past it: $name', async (property) => {
  const properties = [property];
  for (const nodes of [{ a: session }, { a: session, b: beating(10_000) }]) {
    const { verdict, report } = await checked(nodes, { properties }, { runs: 3 });
    expect(verdict).toBe('inconclusive');
    expect(report).toMatch(/a timer past the horizon had undone that .* raise the horizon/);
  }
  expect(await verdictOf({ a: session }, { properties, horizon: 5 })).toBe('inconclusive');
  expect(await verdictOf({ a: session }, { properties, horizon: 2_000_000 })).toBe('violated');
  expect((await prove(plain({ a: session }, { properties }))).verdict).toBe('violated');
});

test('a new trigger past the horizon has to be met, even beside a goal that lapses', async () => {
  const properties = [
    progress('gets there', { eventually: isDone }),
    progress('renews', { when: (world) => !isDone(world), eventually: isDone }),
  ];
  for (const nodes of [{ a: session }, { a: session, b: beating(10_000) }])
    expect((await checked(nodes, { properties })).violation).toMatchObject({ property: 'renews', since: 1_800_010 });
});

test('a goal may lapse past the horizon if it is met again, or is not owed again', async () => {
  const renewing = createMachine({
    initial: 'starting',
    states: { starting: { after: { 3000: 'done' } }, done: { after: { 1_800_000: 'starting' } } },
  });
  const always = [termination('ends', isDone), progress('gets there', { eventually: isDone })];
  expect(await verdictOf({ a: renewing }, { properties: always }, { runs: 5 })).toBe('holds');
  const once = [
    reachable('it lapses', ({ nodes }) => nodes.a.matches('expired')),
    progress('starts', { when: ({ nodes }) => nodes.a.matches('starting'), eventually: isDone, within: 20 }),
  ];
  expect(await verdictOf({ a: session, b: beating(10_000) }, { properties: once })).toBe('holds');
});

test.each([
  ['a poller', 30, 5000],
  ['a lease that is renewed', 900, 100],
  ['a cache that is filled again', 200, 60_000],
])('%s holds, wherever the horizon cuts its round', async (_, starting, done) => {
  const a = createMachine({
    initial: 'starting',
    states: { starting: { after: { [starting]: 'done' } }, done: { after: { [done]: 'starting' } } },
  });
  const properties = [
    termination('ends', isDone),
    progress('gets there', { eventually: isDone }),
    progress('in time', { eventually: isDone, within: starting }),
  ];
  for (const horizon of [10, 950, 1000, 3333, 5030])
    for (const nodes of [{ a }, { a, b: beating(170) }])
      expect(await verdictOf(nodes, { properties, horizon }, { runs: 3 }), `at ${horizon}`).toBe('holds');
});
