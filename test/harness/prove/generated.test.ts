import * as fc from 'fast-check';
import { progress, safety, termination } from 'statequake';
import { expect, test } from 'vitest';
import { assign, createMachine } from 'xstate';
import { distancesOf, randomApp } from '../../support/random-app.ts';
import { listener, neverHears, neverIn, scenarioOf, search, verdictOf } from './kit.ts';

const user = (events, rest = {}) => ({ to: 'a', at: [0, 100], max: 2, events, ...rest });
const gate = (guard) =>
  createMachine({ initial: 'good', states: { good: { on: { GO: [{ guard, target: 'bad' }, 'good'] } }, bad: {} } });
/** With it, the search has time. */
const timed = progress('timed', { eventually: () => true, within: 1 });

test.each([2, 3, 4])(
  'it reaches the states that XState does within `max` events, and no others (machine %i)',
  async (seed) => {
    const { machine, scenarioOf: withProperties } = randomApp(seed, { max: 4 });
    for (const properties of [[], [timed]]) {
      const [{ states }] = Object.values((await search(withProperties(...properties))).coverage);
      expect(new Set(Object.keys(states).filter((name) => states[name]))).toEqual(
        new Set(distancesOf(machine, 4).keys()),
      );
    }
  },
);

test('it tries every payload if there are few, however unlikely', async () => {
  const n = fc.oneof(
    { weight: 500, arbitrary: fc.constant(0) },
    { weight: 1, arbitrary: fc.integer({ min: 1, max: 3 }) },
  );
  const verdictFor = (bad: number) =>
    verdictOf(
      scenarioOf({ a: gate(({ event }) => event.n === bad && event.on) }, [neverIn('bad')], {
        workload: [user({ GO: fc.record({ n, on: fc.boolean() }, { noNullPrototype: true }) })],
      }),
    );
  expect([await verdictFor(3), await verdictFor(4)]).toEqual(['violated', 'holds']);
});

test.each([
  ['many payloads', fc.nat(1000)],
  ['a filter', fc.nat(3).filter((n) => n > 0)],
  ['a map that draws', fc.constant(0).map(() => Math.floor(1e6 * Math.random()))],
  ['fc.gen', fc.gen().map((draw) => draw(fc.nat, 1e6))],
])('with %s, it may find a violation but cannot hold', async (_, n) => {
  const withGuard = (guard) =>
    scenarioOf({ a: gate(guard) }, [neverIn('bad')], { workload: [user({ GO: fc.record({ n }) })] });
  expect(await verdictOf(withGuard(({ event }) => event.n >= 0))).toBe('violated');
  const { verdict, doubts } = await search(withGuard(({ event }) => event.n === 777));
  expect([verdict, doubts]).toEqual(['inconclusive', [expect.stringContaining('fc.constantFrom')]]);
});

test('an event that the node would not take does not come, and one that never does is a doubt', async () => {
  const machine = createMachine({ on: { GO: { guard: ({ event }) => event.n > 0, actions: () => {} } } });
  const onlyTaken = safety('taken', ({ step }) => step?.event.n !== 0);
  const verdictFor = (...values) =>
    verdictOf(
      scenarioOf({ a: machine }, [onlyTaken], {
        workload: [user({ GO: fc.record({ n: fc.constantFrom(...values) }) })],
      }),
    );
  expect([await verdictFor(0, 1), await verdictFor(0)]).toEqual(['holds', 'inconclusive']);
});

test('the user may stop at any point, even while a heartbeat goes on', async () => {
  const door = (beat) =>
    createMachine({
      initial: 'shut',
      states: { shut: { on: { OPEN: 'open' } }, open: { on: { SHUT: 'shut' }, ...beat } },
    });
  const isShut = ({ nodes }) => nodes.a.matches('shut');
  const workload = [user({ OPEN: {}, SHUT: {} })];
  const verdictFor = (after, property) =>
    verdictOf(scenarioOf({ a: door(after && { after }) }, [property], { workload }));
  const shuts = progress('shuts', { eventually: isShut });
  expect(await verdictFor(undefined, termination('shuts', isShut))).toBe('violated');
  expect(await verdictFor({ 30: { target: 'open', reenter: true } }, shuts)).toBe('violated');
  expect(await verdictFor({ 30: 'shut' }, shuts)).toBe('holds');
});

test('its events keep their order with the rest of the workload', async () => {
  const single = (at, type) => ({ at, to: 'b', event: { type } });
  const workload = [single(5, 'a'), user({ x: {} }, { to: 'b', at: [10, 20] }), single(15, 'b'), single(25, 'c')];
  const verdictFor = (heard) =>
    verdictOf(scenarioOf({ b: listener }, [neverHears(heard)], { workload }), { anyTiming: true });
  for (const heard of ['abc', 'axbxc', 'axxb', 'abxx']) expect(await verdictFor(heard), heard).toBe('violated');
  for (const heard of ['x', 'abcx', 'axxx']) expect(await verdictFor(heard), heard).toBe('holds');
});

test('with time, they come only in their range, unless a pause holds one back', async () => {
  const machine = createMachine({
    initial: 'early',
    on: { GO: { actions: () => {} } },
    states: { early: { after: { 50: 'late' } }, late: { on: { GO: 'bad' } }, bad: {} },
  });
  const verdictFor = (at, faults = {}) =>
    verdictOf(scenarioOf({ a: machine }, [neverIn('bad')], { workload: [user({ GO: {} }, { at })], faults }));
  expect([await verdictFor([10, 49]), await verdictFor([10, 50])]).toEqual(['holds', 'violated']);
  const inTime = safety('in time', ({ nodes, step }) => step?.event.type !== 'GO' || nodes.b.matches('early'));
  const besideAnother = (faults) =>
    verdictOf(
      scenarioOf({ a: listener, b: machine }, [inTime], { workload: [user({ GO: {} }, { at: [10, 40] })], faults }),
    );
  const pause = (longest) => ({ pause: { max: 1, nodes: ['a'], for: [5, longest] } });
  expect([await besideAnother(pause(9)), await besideAnother(pause(11))]).toEqual(['holds', 'violated']);
});

test('nodes with the same generated workload are interchangeable', async () => {
  const counter = createMachine({
    context: { n: 0 },
    on: { GO: { actions: assign({ n: ({ context }) => context.n + 1 }) } },
  });
  const proof = (most, rest) =>
    search(
      scenarioOf(
        { a: counter, b: counter },
        [safety('sum', ({ nodes }) => nodes.a.context.n + nodes.b.context.n <= most)],
        {
          workload: ['a', 'b'].map((to) => user({ GO: {} }, { to })),
          ...rest,
        },
      ),
    );
  const [plain, reduced] = [await proof(4), await proof(4, { interchangeable: [['a', 'b']] })];
  expect([reduced.verdict, reduced.states < plain.states]).toEqual(['holds', true]);
  expect((await proof(3, { interchangeable: [['a', 'b']] })).verdict).toBe('violated');
});
