// A run that owes something at its horizon is accused only once it has got nowhere for very long.

import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { call, check, choose, progress, replay, run, safety, script, service, termination } from 'statequake';
import { expect, test } from 'vitest';
import { and, assign, createMachine, fromCallback, fromPromise, setup } from 'xstate';
import { to } from '../../support/toys.ts';
import { checked, idle, plain, waiter } from './kit.ts';

const isDone = ({ nodes }) => nodes.a.matches('done');
const ends = { properties: [progress('it ends', { eventually: isDone })] };
const heartbeat = (ms: number) => ({ invoke: { src: fromCallback(() => void setInterval(() => {}, ms)) } });
const increment = assign({ n: ({ context }) => context.n + 1 });

/** Asks, and waits for `wait(attempts)` each time that the answer is no. */
const poller = (ask: () => unknown, wait: (n: number) => number = () => 1000, more: object = {}) =>
  setup({ delays: { wait: ({ context }) => wait(context.n) } }).createMachine({
    ...more,
    context: { n: 0 },
    initial: 'asking',
    states: {
      asking: {
        invoke: {
          src: fromPromise(async () => ask()),
          onDone: [{ guard: ({ event }) => event.output === true, target: 'done' }, { target: 'waiting' }],
        },
      },
      waiting: { after: { wait: { target: 'asking', actions: increment as never } } },
      done: {},
    },
  });

/** Changes its context every 10 ms, until a guard passes. */
const counter = (guard, context: object = { n: 0 }, actions = increment) =>
  createMachine({
    context,
    initial: 'counting',
    states: {
      counting: { after: { 10: { target: 'counting', reenter: true, actions } }, always: { guard, target: 'done' } },
      done: {},
    },
  });

const readyAt = (tries: number) =>
  service({
    start() {
      let asked = 0;
      return { calls: { isReady: () => ++asked >= tries } };
    },
  });

test.each([
  ['a poll of 500 tries, which only a closure counts', { a: poller(() => call('api', 'isReady')), api: readyAt(500) }],
  ['such a poll beside a fast heartbeat', { a: poller(() => performance.now() > 500_000, undefined, heartbeat(10)) }],
  [
    'a back-off that doubles 20 times',
    {
      a: poller(
        () => performance.now() > 1e8,
        (n) => 100 * 2 ** n,
      ),
    },
  ],
  ['a count to 20,000', { a: counter(({ context }) => context.n === 20_000) }],
  ['a chance of one in a thousand', { a: poller(() => Math.random() < 0.001) }],
])('%s gets there', async (_, nodes) => {
  const { verdict, world } = await run(plain(nodes, ends));
  expect([verdict, world.nodes.a.value]).toEqual(['holds', 'done']);
});

test('so does a coin that the schedule makes fail forty times', async () => {
  const scenario = plain({ a: poller(() => choose([false, true])) }, ends);
  const draws = Array.from({ length: 40 }, (_, i) => ({ node: 'a', nth: i + 1, value: 0 }));
  const { verdict, world, trace } = await run(scenario, { draws }, { trace: true });
  expect([verdict, world.nodes.a.context.n >= 40, trace.steps.at(-1)!.state]).toEqual(['holds', true, 'done']);
  expect((await check(scenario, { runs: 300 })).verdict).toBe('holds');
});

const stuck = (more: object) => createMachine({ ...more, initial: 'waiting', states: { waiting: {}, done: {} } });
const bouncer = (other: string) =>
  stuck({ entry: to(other, { type: 'BALL' }), on: { BALL: { actions: to(other, { type: 'BALL' }) } } });

test.each([
  ['a livelock of messages', { a: bouncer('b'), b: bouncer('a') }],
  ['a retry that counts its attempts', { a: poller(() => false) }],
  [
    'a retry with a capped back-off and jitter',
    {
      a: poller(
        () => false,
        (n) => Math.min(30_000, 100 * 2 ** n) * Math.random(),
      ),
    },
  ],
  [
    'a back-off that doubles until the timer overflows',
    {
      a: poller(
        () => false,
        (n) => 100 * 2 ** n,
      ),
    },
  ],
  ['a stuck machine beside a heartbeat', { a: stuck(heartbeat(100)) }],
  ['the same with a time-out of half an hour that changes nothing', { a: stuck(heartbeat(100)), b: waiter(1_800_000) }],
  ['a count that has passed its bound', { a: counter(({ context }) => context.n < 0) }],
  [
    'a count of which only a remainder matters',
    { a: counter(and([({ context }) => context.n % 3 === 0, () => false])) },
  ],
])('%s is violated, and told briefly', async (_, nodes) => {
  const { violation, trace, steps } = await run(plain(nodes, ends));
  expect(violation?.detail).toMatch(
    /^It has been owed since 0 ms .* through [\d,]{6,} steps that only repeat earlier ones/,
  );
  expect([trace!.endedAt, trace!.steps.length]).toEqual([violation!.at, steps]);
  expect(steps).toBeLessThan(5000);
});

const far = ({ context }) => context.n >= 1e7;
const decrement = assign({ n: ({ context }) => context.n - 1 });

test.each([
  ['a guard of a waits', { a: counter(far) }, ends],
  ['a guard of a waits', { a: counter(({ context }) => context.n === 1e6) }, ends],
  ['a guard of a waits', { a: counter(({ context }) => context.n === context.of, { n: 0, of: 123_456 }) }, ends],
  ['a guard of a/kid waits', { a: stuck({ invoke: { id: 'kid', src: counter(far) } }) }, ends],
  ['a guard of a waits', { a: counter(() => performance.now() > 1e8) }, ends],
  ['context.n of a is falling', { a: counter(({ context }) => context.n === 0, { n: 1e7 }, decrement) }, ends],
  [
    'it waits for a count',
    { a: counter(() => false) },
    { properties: [termination('ends', ({ nodes }) => far(nodes.a))] },
  ],
  ['`limits.steps` leaves too few', { a: poller(() => false) }, { ...ends, limits: { steps: 500 } }],
])('a run that may still get somewhere is undecided: %s', async (why, nodes, rest) => {
  const { verdict, limit } = await run(plain(nodes, rest));
  expect([verdict, limit]).toEqual(['inconclusive', expect.stringContaining(why)]);
  expect(limit).toContain('`within`');
});

test('what goes wrong late in a long run is told whole', async () => {
  const properties = [...ends.properties, safety('few attempts', ({ nodes }) => nodes.a.context.n < 300)];
  const { violation } = await checked({ a: poller(() => false) }, { properties, promiseLatency: 0 });
  expect(violation).toMatchObject({ property: 'few attempts', at: 300_000 });
});

test('shrinking keeps the fault that makes a slow poll an endless one, and its file replays', async () => {
  const api = service({
    state: { starts: 0 },
    start: (state) => ((state.starts += 1), { calls: { starts: () => state.starts } }),
  });
  const a = poller(async () => (await call('api', 'starts').catch(() => 0)) === 1 && performance.now() > 30_000);
  const faults = { crash: { max: 2, nodes: ['api'], downFor: 5 }, from: 500 };
  const scenario = plain({ a, api }, { ...ends, faults, limits: { steps: 40_000 } });
  const { violation } = await check(scenario, { out: mkdtempSync(join(tmpdir(), 'overtime-')) });
  expect(violation?.faults).toMatchObject([{ kind: 'crash' }]);
  const again = await replay(violation!.file!, { scenario });
  expect([again.violation?.detail, again.departure]).toEqual([violation!.detail, undefined]);
  expect(again.steps).toBeLessThan(100);
});

test('a script gets the same verdicts, and may wait in a long run', async () => {
  const slow = plain({ a: poller(() => performance.now() > 50_000), b: idle }, ends);
  expect((await script(slow, () => {})).verdict).toBe('holds');
  expect((await script(slow, (s) => s.runUntil(({ now }) => now > 40_000))).verdict).toBe('holds');
  const { violation } = await script(plain({ a: stuck(heartbeat(100)) }, ends), (s) => s.runFor(10));
  expect(violation?.at).toBe(4000);
});

test('an inspector sees only the run that is told', async () => {
  const scenario = plain({ a: stuck(heartbeat(100)) }, ends);
  const { violation } = await check(scenario, { out: mkdtempSync(join(tmpdir(), 'overtime-')) });
  let roots = 0;
  const inspect = ({ type, actorRef }) => void (roots += Number(type === '@xstate.actor' && actorRef.id === 'a'));
  await replay(violation!.file!, { scenario, inspect });
  expect(roots).toBe(1);
});

test('a bare termination does not wait for a service, but for every other node', async () => {
  const nodes = { a: { machine: fromPromise(() => call('api', 'isReady')) }, api: readyAt(1) };
  const rest = { properties: [termination('ends')] };
  expect((await run(plain(nodes, rest))).verdict).toBe('holds');
  expect((await run(plain({ ...nodes, b: idle }, rest))).verdict).toBe('violated');
});
