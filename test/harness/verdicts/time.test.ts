import { run, safety, START_DATE } from 'statequake';
import { expect, test } from 'vitest';
import { assign, createMachine, setup } from 'xstate';
import { checked, idle, plain, verdictOf } from './kit.ts';

// Node's manual: a delay above 2147483647 or below 1 is set to 1.
test.each([
  [0, 1],
  [-5, 1],
  [0.5, 1],
  [2 ** 31 - 1, 2 ** 31 - 1],
  [2 ** 31, 1],
  [Infinity, 1],
])('`after` %d takes %d ms', async (delay, at) => {
  const a = setup({ delays: { delay: () => delay } }).createMachine({
    initial: 'waiting',
    states: { waiting: { after: { delay: 'done' } }, done: {} },
  });
  const scenario = plain(
    { a },
    { horizon: 2 ** 32, properties: [safety('p', ({ nodes }) => nodes.a.matches('waiting'))] },
  );
  for (const engine of ['tables', 'xstate']) expect((await run(scenario, {}, { engine })).violation?.at).toBe(at);
});

test('a clock starts at a realistic date, unless the scenario or the node says otherwise', async () => {
  const machine = createMachine({ context: () => ({ at: Date.now() }) });
  const nodes = { a: { machine }, b: { machine, clockOffset: 7 }, c: { machine, startAt: 30 } };
  const starts = async (rest) =>
    Object.values((await run(plain(nodes, rest), {})).world.nodes).map((n) => n.context.at);
  expect(new Date(START_DATE).getUTCFullYear()).toBeGreaterThan(2020);
  expect(await starts({})).toEqual([START_DATE, 7, START_DATE + 30]);
  expect(await starts({ clockOffset: 500 })).toEqual([500, 7, 530]);
});

test.each([
  ['a context', (time) => [{ a: createMachine({ context: { seen: [time] } }) }]],
  ['an input', (time) => [{ a: { machine: idle, input: { expires: new Date(time) } } }]],
  ['a workload', (time) => [{ a: idle }, { workload: [{ at: 1, to: 'a', event: { type: 'E', time } }] }]],
])('a reading of the real clock in %s is a mistake, and a fixed date is not', async (_, make) => {
  await expect(checked(...make(Date.now()))).rejects.toThrow('read from the real clock');
  expect(await verdictOf(...make(START_DATE + 1))).toBe('holds');
});

test('what `restart` draws and reads depends on the schedule alone', async () => {
  const machine = createMachine({ context: ({ input }) => ({ ...input }) });
  const restart = () => ({ draw: Math.random(), id: crypto.randomUUID(), at: Date.now() });
  const scenario = plain({ a: { machine, restart } }, { faults: { crash: { max: 1, downFor: 5 } } });
  const faults = [{ kind: 'crash', node: 'a', at: 10, downFor: 5 }];
  const after = async (seed) => (await run(scenario, { seed, faults })).world.nodes.a.context;
  const [first, again, other] = [await after(1), await after(1), await after(2)];
  expect(again).toEqual(first);
  expect([first.at, other.draw === first.draw, other.id === first.id]).toEqual([START_DATE + 15, false, false]);
});

/** Has a token that runs out at 60 s, and renews it for good at some time. */
const renewingAt = (ms: number) =>
  createMachine({
    context: () => ({ expires: Date.now() + 60_000 }),
    after: { [ms]: { actions: assign({ expires: Infinity }) } },
  });
const UP_TO = ({ nodes }, id = 'n0') => nodes[id].localNow <= nodes[id].context.expires;
const BELOW = ({ nodes }, id = 'n0') => nodes[id].localNow < nodes[id].context.expires;

test.each([
  [UP_TO, 60_000, undefined],
  [UP_TO, 60_002, 60_001],
  [BELOW, 60_000, undefined],
  [BELOW, 60_001, 60_000],
])('a predicate that reads the time is judged in the last millisecond before a step: %#', async (isValid, ms, at) => {
  for (const [size, hasEach] of [
    [1, false],
    [1, true],
    [100, true],
  ] as const) {
    const ids = Array.from({ length: size }, (_, i) => `n${i}`);
    const nodes = Object.fromEntries(ids.map((id) => [id, renewingAt(id === ids.at(-1) ? ms : 60_000)]));
    const properties = [safety('valid', isValid, hasEach ? { each: ids } : {})];
    expect((await run(plain(nodes, { horizon: 6e7, properties }))).violation?.at).toBe(at);
  }
});

test('and before a fault', async () => {
  const properties = [safety('valid', (world) => !world.nodes.n0.up || UP_TO(world))];
  const scenario = plain({ n0: renewingAt(1e6) }, { horizon: 6e7, faults: { crash: { max: 1 } }, properties });
  expect((await run(scenario, { faults: [{ kind: 'crash', node: 'n0', at: 60_005 }] })).violation?.at).toBe(60_004);
});
