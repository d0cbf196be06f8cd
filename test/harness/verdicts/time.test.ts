import { run, safety, START_DATE } from 'statequake';
import { expect, test } from 'vitest';
import { createMachine, setup } from 'xstate';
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
