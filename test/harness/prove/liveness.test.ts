// What is fair, and what a cycle needs to be a violation. Each case has a twin with the other verdict.

import { assertScenario, choose, progress, prove, replay, termination } from 'statequake';
import { describe, expect, test } from 'vitest';
import { assign, createMachine, fromCallback, fromPromise, sendTo, stopChild } from 'xstate';
import { scratch } from '../../support/cli.ts';
import { listener, scenarioOf, search, sender, sends, verdictOf } from './kit.ts';

const ends = termination('ends', ({ nodes }) => nodes.a.matches('done'));
const again = { target: 'trying', reenter: true };
const tries = (trying, rest = {}) => createMachine({ initial: 'trying', states: { trying, done: {} }, ...rest });
const every = (wait, actions = []) => tries({ after: { [wait]: { ...again, actions } } });
const anyTiming = { anyTiming: true };

describe('it is fair that', () => {
  test('a message arrives in the end, however busy the others are', async () => {
    const nodes = (type) => ({
      c: every(1),
      a: tries({ on: { X: 'done' } }),
      b: createMachine({ entry: sends('a', type) }),
    });
    expect(await verdictOf(scenarioOf(nodes('X'), [ends]), anyTiming)).toBe('holds');
    expect(await verdictOf(scenarioOf(nodes('Y'), [ends]), anyTiming)).toBe('violated');
  });

  test('a timer fires in the end, unless it is set anew each time', async () => {
    const b = createMachine({ on: { PING: { actions: sends('a', 'PONG') } } });
    const a = (reenter) =>
      tries(
        { after: { 100: 'done' }, on: { PONG: { target: 'trying', reenter, actions: sends('b', 'PING') } } },
        { entry: sends('b', 'PING') },
      );
    expect(await verdictOf(scenarioOf({ a: a(false), b }, [ends]), anyTiming)).toBe('holds');
    expect(await verdictOf(scenarioOf({ a: a(true), b }, [ends]))).toBe('violated');
  });

  test('and so it need not if a message that changes nothing else sets it anew', async () => {
    const b = every(10, sends('a', 'POKE'));
    const a = (wait) => tries({ after: { [wait]: 'done' }, on: { POKE: again } });
    expect((await search(scenarioOf({ a: a(50), b }, [ends]), { timeouts: 5 })).verdict).toBe('violated');
    expect(
      (await search(scenarioOf({ a: a(4), b }, [ends], { network: { latency: 1 } }), { timeouts: 5 })).verdict,
    ).toBe('holds');
  });

  test('a long timer fires beside a short one that never stops', async () => {
    const a = tries({ after: { 1000: 'done' }, ...every(1).config });
    expect(await verdictOf(scenarioOf({ a }, [ends]), anyTiming)).toBe('holds');
  });

  test.each([
    ['choose', () => choose([0, 0, 1])],
    ['Math.random', () => Math.random()],
  ])('every option of %s comes up in the end', async (_, draw) => {
    const a = (least) => tries({ after: { 10: [{ guard: () => draw() > least, target: 'done' }, again] } });
    expect(await verdictOf(scenarioOf({ a: a(0.9) }, [ends]))).toBe('holds');
    expect(await verdictOf(scenarioOf({ a: a(1) }, [ends]))).toBe('violated');
  });

  test('faults stop in the end', async () => {
    const a = (onError) => tries({ invoke: { src: fromPromise(async () => 1), onDone: 'done', onError } });
    const faults = { reject: { max: 3 } };
    expect(await verdictOf(scenarioOf({ a: a(again) }, [ends], { faults }))).toBe('holds');
    expect(await verdictOf(scenarioOf({ a: a({}) }, [ends], { faults }))).toBe('violated');
  });

  test('a partition heals, if it is declared to', async () => {
    const a = tries({ entry: sends('b', 'X'), after: { 30: again }, on: { OK: 'done' } });
    const b = createMachine({ on: { X: { actions: sends('a', 'OK') } } });
    const of = (partition) => scenarioOf({ a, b }, [ends], { faults: { partition } });
    expect((await search(of({ max: 1, for: 100 }), { timeouts: 8 })).verdict).toBe('holds');
    expect((await search(of({ max: 1 }), { timeouts: 8 })).violation.faults).toMatchObject([{ kind: 'partition' }]);
  });
});

test('a random number that was not tried may be the way out, so such a cycle accuses nobody', async () => {
  const roll = assign({ face: () => Math.floor(Math.random() * 6) });
  const a = tries(
    { entry: roll, after: { 10: [{ guard: ({ context }) => context.face === 2, target: 'done' }, again] } },
    { context: {} },
  );
  expect((await prove(scenarioOf({ a }, [ends]))).verdict).not.toBe('violated');
});

test('and so it is if the number is only compared', async () => {
  const a = tries({ after: { 10: [{ guard: () => Math.floor(Math.random() * 6) === 2, target: 'done' }, again] } });
  expect((await prove(scenarioOf({ a }, [ends]))).verdict).not.toBe('violated');
});

test('and if a promise keeps it for later', async () => {
  const src = fromPromise(async () => {
    const face = Math.floor(Math.random() * 6);
    await new Promise((resolve) => setTimeout(resolve, 10));
    return face;
  });
  const onDone = [{ guard: ({ event }) => event.output === 2, target: 'done' }, { target: 'resting' }];
  const states = { trying: { invoke: { src, onDone } }, resting: { after: { 10: 'trying' } }, done: {} };
  expect(await verdictOf(scenarioOf({ a: createMachine({ initial: 'trying', states }) }, [ends]))).toBe('inconclusive');
});

test('but no jitter leads out of a livelock', async () => {
  const a = tries({ after: { jitter: again } }).provide({ delays: { jitter: () => 50 + Math.random() * 50 } });
  expect(await verdictOf(scenarioOf({ a }, [ends]))).toBe('violated');
});

test('a livelock may spawn a child without an id in each round', async () => {
  const job = fromPromise(async () => 1);
  const entry = assign({ kid: ({ spawn }) => spawn(job) });
  const a = tries({ entry, exit: stopChild(({ context }) => context.kid), after: { 50: again } }, { context: {} });
  expect(await verdictOf(scenarioOf({ a }, [ends]))).toBe('violated');
});

test('a cycle that only undeclared timing keeps going is no violation', async () => {
  const a = tries({ invoke: { src: fromPromise(async () => 1), onDone: 'done' }, after: { 50: again } });
  expect(await search(scenarioOf({ a }, [ends]))).toMatchObject({ verdict: 'holds', timing: 'declared' });
  expect(await verdictOf(scenarioOf({ a }, [ends]), anyTiming)).toBe('violated');
  expect(await verdictOf(scenarioOf({ a }, [ends], { promiseLatency: [1, 60] }))).toBe('violated');
});

test('a time-out that is sometimes chosen long enough ends a retry', async () => {
  const invoke = { src: fromPromise(async () => 1), onDone: 'done' };
  const of = (waits) => {
    const a = tries({ invoke, after: { patience: again } }).provide({ delays: { patience: () => choose(waits) } });
    return scenarioOf({ a }, [ends], { promiseLatency: 100 });
  };
  expect(await verdictOf(of([10, 500]))).toBe('holds');
  expect(await verdictOf(of([10, 50]))).toBe('violated');
});

test('a small system beside a heartbeat holds at once, however much time it is given', async () => {
  const quick = progress('p', { eventually: ({ nodes }) => nodes.a.matches('done'), within: 50 });
  const a = tries({ on: { X: 'done' } });
  const result = await search(
    scenarioOf({ a, b: every(10, sends('c', 'X')), c: createMachine({ on: { X: { actions: sends('a', 'X') } } }) }, [
      quick,
    ]),
    { timeMs: 600_000 },
  );
  expect([result.verdict, result.stoppedBy]).toEqual(['holds', undefined]);
});

test('a livelock that counts its rounds has no cycle, and does not hold', async () => {
  const counting = (guard) =>
    tries(
      {
        after: {
          10: [
            { guard, target: 'done' },
            { ...again, actions: assign({ n: ({ context }) => context.n + 1 }) },
          ],
        },
      },
      { context: { n: 0 } },
    );
  const endless = scenarioOf({ a: counting(() => false) }, [ends]);
  expect((await search(endless)).doubts).toEqual([expect.stringContaining('"ends" is still owed in the last states')]);
  expect((await prove(endless)).verdict).toBe('violated');
  expect(await verdictOf(scenarioOf({ a: counting(({ context }) => context.n === 40) }, [ends]))).toBe('holds');
});

test('what is owed again and again beside a count that grows holds if it is met each time, up to the horizon', async () => {
  const count = assign({ n: ({ context }) => context.n + 1 });
  const poller = (stuckAt) =>
    createMachine({
      context: { n: 0 },
      initial: 'idle',
      states: {
        idle: { after: { 100: 'busy' } },
        busy: {
          entry: count,
          after: {
            20: [
              { guard: ({ context }) => context.n < stuckAt, target: 'idle' },
              { target: 'busy', reenter: true },
            ],
          },
        },
      },
    });
  const of = (stuckAt) =>
    scenarioOf({ a: poller(stuckAt) }, [progress('p', { eventually: ({ nodes }) => nodes.a.matches('idle') })]);
  for (const options of [{}, { timeouts: 5 }, { timeouts: 6 }])
    expect((await search(of(Infinity), options)).verdict).toBe('holds');
  expect((await search(of(8))).verdict).toBe('inconclusive');
});

describe('progress', () => {
  const blinker = (on) =>
    createMachine({ initial: 'off', states: { off: { after: { 10: 'on' } }, on: { after: { 10: 'off' }, ...on } } });
  const isOn = ({ nodes }) => nodes.a.matches('on');

  test('is met by a goal that comes round again and again, even within a step', async () => {
    const passing = { entry: ({ self }) => self.send({ type: 'OFF' }), on: { OFF: 'off' } };
    for (const a of [blinker({}), blinker(passing)])
      expect(await verdictOf(scenarioOf({ a }, [progress('p', { eventually: isOn })]))).toBe('holds');
  });

  test('remembers a trigger that is over', async () => {
    const heard = (text) => progress('p', { when: isOn, eventually: ({ nodes }) => nodes.b.context.heard === text });
    const a = createMachine({
      initial: 'on',
      entry: sends('b', 'X'),
      states: { on: { after: { 1: 'off' } }, off: {} },
    });
    expect(await verdictOf(scenarioOf({ a, b: listener }, [heard('X')]))).toBe('holds');
    expect(await verdictOf(scenarioOf({ a, b: listener }, [heard('Y')]))).toBe('violated');
  });

  test('sees a message that its receiver ignores, as a trigger and as a goal', async () => {
    const gets = (type) => (world) => world.step?.event.type === type;
    const of = (rest) =>
      scenarioOf(
        { a: sender('X', 'Y'), b: createMachine({}) },
        [progress('p', { when: gets('X'), eventually: gets('Y') })],
        rest,
      );
    expect(await verdictOf(of({ network: { fifo: true } }))).toBe('holds');
    expect(await verdictOf(of({}))).toBe('violated');
  });

  test('is owed by each node for itself, also if they are interchangeable', async () => {
    const waiter = tries({ on: { X: 'done' } });
    const served = progress('p', { each: ['b', 'c'], eventually: ({ nodes }, id) => nodes[id].matches('done') });
    const of = (ids) => {
      const hub = every(10, ({ system }) => ids().forEach((id) => system.get(id).send({ type: 'X' })));
      return scenarioOf({ hub, b: waiter, c: waiter }, [served], { interchangeable: [['b', 'c']] });
    };
    expect(
      await verdictOf(
        of(() => [choose(['b', 'c'])]),
        { timeouts: 6 },
      ),
    ).toBe('holds');
    expect(
      await verdictOf(
        of(() => ['b']),
        { timeouts: 6 },
      ),
    ).toBe('violated');
  });
});

describe('a cycle', () => {
  const circling = (b = {}, rest = {}) => {
    const states = {
      x: { after: { 10: 'y' } },
      y: { after: { 10: [...(b.after ?? []), { target: 'x', actions: b.actions }] } },
    };
    const a = createMachine({
      context: { n: 0 },
      initial: 'trying',
      states: { trying: { initial: 'x', states, ...rest }, done: { id: 'done' } },
    });
    return scenarioOf({ a }, [ends]);
  };

  test('is told, saved and replayed', async () => {
    const { violation } = await prove(circling(), { out: scratch() });
    expect(violation.story).toContain('It is false in a cycle that can repeat for ever.');
    expect(violation.story).toMatch(/↻ a cycle can repeat for ever.*\n.*→ trying\.y\n.*→ trying\.x\n\n/);
    expect(await replay(violation.file, { scenario: circling() })).toMatchObject({
      story: violation.story,
      departure: undefined,
    });
  });

  test('takes every option, so that one which is mended or added passes', async () => {
    const polling = (options, isOver) =>
      circling({ after: [{ guard: () => isOver(choose(options)), target: '#done' }] });
    const { violation } = await prove(
      polling(['wait', 'ready', 'error'], () => false),
      { out: scratch() },
    );
    const verdictOn = async (options, last) =>
      (await replay(violation.file, { scenario: polling(options, (option) => option === last) })).verdict;
    expect(await verdictOn(['wait', 'ready', 'error'], 'none')).toBe('violated');
    expect(await verdictOn(['wait', 'ready', 'error'], 'ready')).toBe('holds');
    expect(await verdictOn(['wait', 'new', 'ready', 'error'], 'new')).toBe('holds');
  });

  const counter = fromCallback(({ receive, sendBack }) => {
    let rounds = 0;
    receive(() => ++rounds > 5 && sendBack({ type: 'OVER' }));
  });
  const out = (guard) => [{ guard, target: '#done' }];

  test.each([
    ['counts', { after: out(({ context }) => context.n > 50), actions: assign({ n: ({ context }) => context.n + 1 }) }],
    ['reads the clock', { after: out(() => performance.now() > 900) }],
    ['draws a number', { after: out(() => Math.random() < 0.01) }],
    [
      'counts in the closure of a child',
      { actions: sendTo('counter', { type: 'ROUND' }) },
      { invoke: { id: 'counter', src: counter }, on: { OVER: 'done' } },
    ],
    ['has a time-out over it', {}, { after: { 900: 'done' } }],
  ])('that was saved does not accuse a mended machine which %s', async (_, y, rest) => {
    const folder = scratch();
    await prove(circling(), { out: folder });
    await expect(assertScenario(circling(), { out: folder })).rejects.toThrow('still fails');
    expect((await assertScenario(circling(y, rest), { out: folder, runs: 5 })).verdict).toBe('holds');
  });
});
