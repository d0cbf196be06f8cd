import { progress, run, safety, script, termination, tolerance } from 'statequake';
import { expect, test } from 'vitest';
import { createMachine, fromCallback, fromPromise } from 'xstate';
import { to } from '../../support/toys.ts';
import { idle, plain, verdictOf, waiter } from './kit.ts';

const isDone = ({ nodes }) => nodes.a.matches('done');
const heartbeat = { invoke: { src: fromCallback(() => void setInterval(() => {}, 100)) } };

test.each([
  [20_000, undefined],
  [20_001, 20_000],
])('work of %d ms meets a `within` of 20 horizons, or breaks it at %s', async (ms, at) => {
  for (const more of [{}, heartbeat]) {
    const properties = [progress('in time', { eventually: isDone, within: 20_000 })];
    expect((await run(plain({ a: waiter(ms, more) }, { properties }), {})).violation?.at).toBe(at);
  }
});

test.each([
  [80, 'holds'],
  [79, 'violated'],
])('after faults of many horizons, work of 80 ms and a `within` of %d: %s', async (within, verdict) => {
  const faults = { crash: { max: 2, downFor: [1, 50_000] } };
  const properties = [tolerance('recovers', { recovers: isDone, within })];
  expect(await verdictOf({ a: waiter(80) }, { horizon: 100, faults, properties })).toBe(verdict);
});

test('a timer of many horizons is waited for, but a node that only ticks is not', async () => {
  const properties = [termination('ends', isDone)];
  const stuck = createMachine({ ...heartbeat, initial: 'waiting', states: { waiting: {}, done: {} } });
  expect((await run(plain({ a: waiter(60_000, heartbeat) }, { properties }), {})).verdict).toBe('holds');
  expect((await run(plain({ a: stuck }, { properties }), {})).violation?.at).toBe(4000);
});

test('so is a promise or a message that takes longer than the horizon', async () => {
  const invoke = { src: fromPromise(async () => {}), onDone: 'done' };
  const a = createMachine({
    initial: 'waiting',
    states: { waiting: { on: { M: 'saving' } }, saving: { invoke }, done: {} },
  });
  const b = createMachine({ entry: to('a', { type: 'M' }) });
  const rest = { horizon: 100, properties: [termination('ends', isDone)] };
  expect(await verdictOf({ a, b }, { ...rest, promiseLatency: [100, 900] })).toBe('holds');
  expect(await verdictOf({ a, b }, { ...rest, network: { latency: [100, 900] } })).toBe('holds');
});

test.each([[3500], [3995], [4005], [3995, 3990], [1500, 2495], [9000, 1001]])(
  'short work that follows timers of %d ms and more is waited for, wherever the run would stop',
  async (...long) => {
    const waits = [...long, 300, 300, 300];
    const states = Object.fromEntries(waits.map((ms, i) => [`s${i}`, { after: { [ms]: `s${i + 1}` } }]));
    const a = createMachine({ initial: 's0', states: { ...states, [`s${waits.length}`]: { type: 'final' } } });
    const { verdict, world } = await run(plain({ a }, { properties: [termination('ends')] }), {});
    expect([verdict, world.now]).toEqual(['holds', waits.reduce((sum, ms) => sum + ms)]);
  },
);

const beating = createMachine(heartbeat);
const crash = (node, at, downFor) => ({ kind: 'crash', node, at, downFor });

test.each([
  [[crash('b', 900, 300)], 1300],
  [[crash('b', 900, 100)], 1000],
  [[crash('c', 100, 800), crash('b', 950, 300)], 1300],
  [[crash('c', 500, 600), crash('b', 900, 300)], 1600],
])('after %j, a run has the time that it had left when each began, and ends at %d', async (faults, end) => {
  const scenario = plain(
    { a: beating, b: idle, c: idle },
    { faults: { until: 1000, crash: { max: 2, downFor: [1, 900] } } },
  );
  expect((await run(scenario, { faults })).world.now).toBe(end);
});

test('a fault that a script never ends does not keep its run going', async () => {
  const scenario = plain({ a: beating, b: idle, c: idle }, { properties: [termination('ends')] });
  const { violation } = await script(scenario, async (s) => {
    await s.runFor(10);
    s.pause('c');
    await s.runFor(10);
    s.resume('c');
    s.pause('b');
  });
  expect(violation?.detail).toMatch(/^It is false although the run was followed to .*, with a fault still active\.$/);
});

test('a fault that a script has ended leaves the run to wait for another', async () => {
  const properties = [safety('b starts once', ({ nodes }) => nodes.b.incarnation === 1)];
  const scenario = plain({ a: beating, b: idle }, { faults: { crash: { max: 1, downFor: 5000 } }, properties });
  const scripted = async (s) => {
    await s.runFor(10);
    s.pause('a');
    await s.runFor(10);
    s.resume('a');
  };
  expect((await script(scenario, scripted, { faults: [crash('b', 500, 5000)] })).violation?.at).toBe(5500);
});

test('a run that falls silent and owes nothing ends at its last step, even if a predicate reads the time', async () => {
  const properties = [safety('p', ({ now }) => now >= 0)];
  expect((await run(plain({ a: waiter(50) }, { properties }))).world.now).toBe(50);
});

test('a termination that is too many steps away is undecided', async () => {
  const { verdict, limit } = await run(
    plain({ a: waiter(1e9, heartbeat) }, { properties: [termination('ends', isDone)] }),
  );
  expect([verdict, limit]).toEqual(['inconclusive', expect.stringContaining('the nodes had not terminated')]);
});

test('a node that sets one long timer after another is not waited for without end', async () => {
  const a = createMachine({ initial: 'on', states: { on: { after: { 5000: { target: 'on', reenter: true } } } } });
  // It is told until the timer has gone off once, and then three times more.
  expect((await run(plain({ a }, { properties: [termination('ends')] }))).violation?.at).toBe(4 * 5000);
});
