import { check, run, safety } from 'statequake';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { assign, createMachine, fromPromise, raise, sendParent, sendTo, spawnChild } from 'xstate';
import { contextOf, ENGINES, got, sink, to, toy } from '../../support/toys.ts';

afterEach(() => void vi.useRealTimers());

const globals = () => [
  Date,
  Date.now,
  Math.random,
  performance.now,
  setTimeout,
  clearTimeout,
  setInterval,
  queueMicrotask,
  console.log,
  process.emit,
];

const napper = createMachine({
  context: {},
  initial: 'napping',
  states: {
    napping: {
      invoke: {
        src: fromPromise(async () => {
          for (let i = 0; i < 20; i++) await new Promise((resolve) => setTimeout(resolve, 10));
          return [Date.now(), new Date().constructor === Date && new Date().getTime(), performance.now()];
        }),
        onDone: { target: 'awake', actions: assign({ woke: ({ event }) => event.output }) },
      },
    },
    awake: {},
  },
});

describe.each(ENGINES)('on %s', (engine) => {
  const draws = async (extra: unknown[], seed = 1) => {
    const draw = assign({ got: ({ context }) => [...context.got, Math.random()] });
    const machine = createMachine({
      context: { got: [] },
      entry: [draw, ...extra],
      after: { 5: { actions: draw } },
    } as never);
    const result = await run(toy({ a: machine, b: machine }), { seed }, { engine });
    return [got(result, 'a'), got(result, 'b')];
  };

  test('Math.random is seeded for each node, and XState does not draw from it', async () => {
    const [a, b] = await draws([]);
    expect(new Set([...a, ...b, ...(await draws([], 2)).flat()]).size).toBe(8);
    expect(await draws([raise({ type: 'X' }, { delay: 1 })])).toEqual([a, b]);
  });

  test('timers can be cleared, by object or by number', async () => {
    const machine = createMachine({
      entry: ({ system }) => {
        const say = (type: string) => () => system.get('b').send({ type });
        clearTimeout(setTimeout(say('X'), 1));
        clearTimeout(Number(setTimeout(say('Y'), 1)));
        const interval = setInterval(say('TICK'), 10).unref();
        setTimeout(() => clearInterval(interval), 25);
        queueMicrotask(say('SOON'));
      },
    });
    expect(got(await run(toy({ a: machine, b: sink }), {}, { engine }))).toEqual(['SOON@5', 'TICK@15', 'TICK@25']);
  });
});

test('promise continuations see their own node’s clock, while other code keeps the real one', async () => {
  const before = Date.now();
  let real = 0;
  const bystander = new Promise<void>((resolve) => setImmediate(() => resolve(void (real = Date.now()))));
  const [plain, offset] = await Promise.all([
    run(toy({ a: napper })),
    run(toy({ a: { machine: napper, clockOffset: 1000.5 } })),
    bystander,
  ]);
  expect([contextOf(plain, 'a'), contextOf(offset, 'a')]).toEqual([
    { woke: [200, 200, 200] },
    { woke: [1200, 1200, 200] },
  ]);
  expect(real).toBeGreaterThanOrEqual(before);
});

test('fake timers do not disturb a run, nor it them', async () => {
  vi.useFakeTimers({ now: 42 });
  const faked = globals();
  expect(
    (
      await check(
        toy(
          { a: napper },
          { faults: {}, properties: [safety('on time', (w) => w.nodes.a.matches('napping') || w.now >= 200)] },
        ),
        {
          runs: 20,
        },
      )
    ).verdict,
  ).toBe('holds');
  expect([globals(), Date.now(), vi.getTimerCount()]).toEqual([faked, 42, 0]);
});

test('the globals are the same after a violation and after an error', async () => {
  const real = globals();
  await check(toy({ a: sink }, { properties: [safety('no', () => false)] }));
  await expect(run(toy({ a: createMachine({ entry: to('nobody', { type: 'X' }) }) }))).rejects.toThrow('nobody');
  expect(globals()).toEqual(real);
});

test('spawned children run, talk to other nodes and are answered through their own references', async () => {
  const child = createMachine({
    entry: to('b', ({ self }) => ({ type: 'ASK', replyTo: self })),
    on: { ANSWER: { actions: sendParent({ type: 'TOLD' }) } },
  });
  const parent = createMachine({ ...sink.config, entry: spawnChild(child) } as never);
  const answerer = createMachine({
    on: { ASK: { actions: sendTo(({ event }) => event.replyTo, { type: 'ANSWER' }) } },
  });
  const scenario = toy({ a: parent, b: answerer });
  expect(got(await run(scenario), 'a')).toEqual(['TOLD@10']);
  expect((await check(scenario, { runs: 50 })).report).not.toContain('ran on stock XState actors');
});

test('a spawn in a try block gives a child', async () => {
  const sly = createMachine({
    context: {},
    entry: assign(({ spawn }) => {
      try {
        return { spawned: typeof spawn(sink).send };
      } catch {
        return { spawned: 'no' };
      }
    }),
  });
  expect(contextOf(await run(toy({ a: sly })), 'a')).toEqual({ spawned: 'function' });
});

describe('nondeterminism is caught', () => {
  let counter = 0;
  test('state in a module is reported with the node and the step', async () => {
    const machine = createMachine({ context: {}, after: { 7: { actions: assign({ value: () => counter++ }) } } });
    for (const engine of ENGINES) {
      await expect(check(toy({ b: sink, a: machine }), { engine })).rejects.toThrow(
        /not deterministic.*step 3, at node "a"[^]*What differs: context.value/,
      );
    }
  });

  test('a promise that nothing in the run settles is named', async () => {
    const outside = new Promise(() => {});
    const machine = createMachine({ invoke: { id: 'lookup', src: fromPromise(() => outside) } });
    expect((await check(toy({ a: machine }), { runs: 5 })).report).toContain(
      'promise actor "lookup" of node "a" had not settled',
    );
  });
});
