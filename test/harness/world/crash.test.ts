import { type Fault, messageHistory, run } from 'statequake';
import { describe, expect, test } from 'vitest';
import { assign, createMachine, fromCallback, fromPromise, sendTo } from 'xstate';
import { contextOf, ENGINES, events, forwarder, got, sink, to, toy } from '../../support/toys.ts';

const ticker = createMachine({
  context: ({ input }) => ({ count: (input as number | undefined) ?? 0 }),
  initial: 'idle',
  states: {
    idle: {
      on: {
        GO: {
          target: 'waiting',
          actions: [assign({ count: ({ context }) => context.count + 1 }), to('b', { type: 'WENT' })],
        },
      },
    },
    waiting: { after: { 100: { target: 'late', actions: to('b', { type: 'LATE' }) } } },
    late: {},
  },
});

describe.each(ENGINES)('on %s', (engine) => {
  test.each([
    [0, []],
    [1, ['b']],
    [2, ['b', 'c']],
    [undefined, ['b', 'c', 'd']],
  ])('a crash lets the first %s sends of its step leave', async (sends, receivers) => {
    const scenario = toy(
      { a: forwarder, b: sink, c: sink, d: sink },
      { workload: events({ 0: 'M' }, { to: ['b', 'c', 'd'] }), observers: [messageHistory] },
    );
    const result = await run(
      scenario,
      { faults: [{ kind: 'crash', node: 'a', at: { handles: 'M', nth: 1 }, sends }] },
      { engine },
    );
    expect(['b', 'c', 'd'].filter((id) => got(result, id).length > 0)).toEqual(receivers);
    expect(result.world.read(messageHistory).map((message) => message.to)).toEqual(receivers);
  });

  const after = async (spec: object, fault: Partial<Fault>) => {
    const scenario = toy({ a: { machine: ticker, ...spec }, b: sink }, { workload: events({ 0: 'GO' }) });
    const result = await run(
      scenario,
      { faults: [{ kind: 'crash', node: 'a', at: 10, ...fault } as Fault] },
      { engine },
    );
    const { value, context, up } = result.world.nodes.a;
    return { up, value, count: context.count, sent: got(result) };
  };

  test.each([
    ['stays down and shows its last snapshot', {}, {}, { up: false, value: 'waiting', count: 1, sent: ['WENT@5'] }],
    [
      'comes back with its input',
      { input: 7 },
      { downFor: 5 },
      { up: true, value: 'idle', count: 7, sent: ['WENT@5'] },
    ],
    [
      'comes back with what restart makes',
      { restart: (last) => last.context.count * 10 },
      { downFor: 5 },
      { value: 'idle', count: 10 },
    ],
    [
      'comes back from its snapshot without timers',
      { restart: 'snapshot' },
      { downFor: 5 },
      { value: 'waiting', count: 1, sent: ['WENT@5'] },
    ],
    [
      're-arms timers on request',
      { restart: 'snapshot', rearmTimers: true },
      { downFor: 5 },
      { value: 'late', sent: ['WENT@5', 'LATE@105'] },
    ],
    [
      'fires overdue timers at once',
      { restart: 'snapshot', rearmTimers: true },
      { downFor: 200 },
      { sent: ['WENT@5', 'LATE@215'] },
    ],
    [
      'keeps the step that a crash cut short',
      { restart: 'snapshot' },
      { at: { enters: 'waiting', nth: 1 }, sends: 0, downFor: 5 },
      { count: 1, sent: [] },
    ],
    [
      'loses that step if it sends before it persists',
      { restart: 'snapshot', sendsBeforePersisting: true },
      { at: { enters: 'waiting', nth: 1 }, downFor: 5 },
      { value: 'idle', count: 0, sent: ['WENT@5'] },
    ],
  ])('a crashed node %s', async (_, spec, fault, expected) => {
    expect(await after(spec, fault)).toMatchObject(expected);
  });

  test('a pause holds timers, and drift stretches them', async () => {
    expect((await after({}, { kind: 'pause', for: 300 })).sent).toEqual(['WENT@5', 'LATE@315']);
    const scenario = toy({ a: ticker, b: sink }, { workload: events({ 0: 'GO' }) });
    const slow = await run(scenario, { faults: [{ kind: 'drift', node: 'a', rate: -0.5 }] }, { engine });
    expect([got(slow), slow.world.nodes.a.localNow]).toEqual([['WENT@5', 'LATE@205'], 102.5]);
  });

  test('a pause keeps the order of what it held, ahead of what is due as it ends', async () => {
    const scenario = toy({ a: sink }, { workload: events({ 5: 'X', 6: 'Y', 11: 'Z' }) });
    const result = await run(scenario, { faults: [{ kind: 'pause', node: 'a', at: 1, for: 9 }] }, { engine });
    expect(got(result, 'a')).toEqual(['X@10', 'Y@10', 'Z@11']);
  });
});

test('a crash silences promises, callbacks and intervals, and runs no clean-up', async () => {
  const busy = createMachine({
    exit: to('b', { type: 'EXIT' }),
    invoke: [
      {
        src: fromPromise(async ({ system }) => {
          await new Promise((resolve) => setTimeout(resolve, 50));
          system.get('b').send({ type: 'PROMISE' });
        }),
      },
      {
        src: fromCallback(({ system }) => {
          setInterval(() => system.get('b').send({ type: 'TICK' }), 20);
          return () => system.get('b').send({ type: 'CLEANUP' });
        }),
      },
    ],
  });
  const crashAt = async (at: number) =>
    got(await run(toy({ a: busy, b: sink }), { faults: [{ kind: 'crash', node: 'a', at }] }));
  expect(await crashAt(30)).toEqual(['TICK@25']);
  expect(await crashAt(55)).toEqual(['TICK@25', 'TICK@45', 'PROMISE@55']);
});

test('a restored snapshot runs its invoked actors again', async () => {
  const machine = createMachine(
    { invoke: { src: 'greet' }, context: {} },
    { actors: { greet: fromCallback(({ system }) => system.get('b').send({ type: 'HELLO' })) } },
  );
  const result = await run(toy({ a: { machine, restart: 'snapshot' }, b: sink }), {
    faults: [{ kind: 'crash', node: 'a', at: 10, downFor: 10 }],
  });
  expect([got(result), contextOf(result, 'a')]).toEqual([['HELLO@5', 'HELLO@25'], {}]);
});

test.each([
  ['a reply that was meant for it', undefined],
  ['a reference that restart kept', (last) => last.context.child],
])('a child of a crashed incarnation is not revived by %s', async (_, restart) => {
  const child = createMachine({
    entry: to('echo', ({ self }) => ({ type: 'ASK', replyTo: self })),
    on: { ANSWER: { actions: to('b', { type: 'ZOMBIE' }) } },
  });
  const parent = createMachine({
    context: ({ input, spawn }) => ({ child: input ?? (Date.now() === 0 ? spawn(child) : undefined), kept: !!input }),
    entry: ({ context }) => context.kept && context.child.send({ type: 'ANSWER' }),
  });
  const echo = createMachine({ on: { ASK: { actions: sendTo(({ event }) => event.replyTo, { type: 'ANSWER' }) } } });
  const scenario = toy({ a: { machine: parent, restart }, echo, b: sink });
  expect(got(await run(scenario))).toEqual(['ZOMBIE@15']);
  expect(got(await run(scenario, { faults: [{ kind: 'crash', node: 'a', at: 2, downFor: 1 }] }))).toEqual([]);
});

test('a story says what a crash cost', async () => {
  const scenario = toy({ a: ticker, b: sink }, { workload: events({ 0: 'GO', 12: 'AGAIN' }) });
  const { story } = await run(
    scenario,
    { faults: [{ kind: 'crash', node: 'a', at: 10, downFor: 5 }] },
    { trace: true },
  );
  expect(story).toMatch(/crashes, losing its timer "after 100".*\n.*is down, and misses AGAIN from the workload/);
});
