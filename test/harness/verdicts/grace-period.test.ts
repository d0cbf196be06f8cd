import { progress, run, termination, tolerance } from 'statequake';
import { expect, test } from 'vitest';
import { createMachine, fromCallback, fromPromise } from 'xstate';
import { to } from '../../support/toys.ts';
import { plain, verdictOf, waiter } from './kit.ts';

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
  'short work that follows timers of %d ms and more is waited for, wherever the grace period would end',
  async (...long) => {
    const waits = [...long, 300, 300, 300];
    const states = Object.fromEntries(waits.map((ms, i) => [`s${i}`, { after: { [ms]: `s${i + 1}` } }]));
    const a = createMachine({ initial: 's0', states: { ...states, [`s${waits.length}`]: { type: 'final' } } });
    const { verdict, world } = await run(plain({ a }, { properties: [termination('ends')] }), {});
    expect([verdict, world.now]).toEqual(['holds', waits.reduce((sum, ms) => sum + ms)]);
  },
);
