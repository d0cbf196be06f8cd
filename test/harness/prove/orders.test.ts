// Which orders and faults `prove` tries without time. Each case has a twin with the other verdict.

import { choose, prove, reachable, safety, termination } from 'statequake';
import { describe, expect, test } from 'vitest';
import { assign, createMachine, fromPromise, sendTo } from 'xstate';
import { listener, neverHears, neverIn, scenarioOf, sender, sends, verdictOf as verdictWith } from './kit.ts';

const verdictOf = (scenario) => verdictWith(scenario, { anyTiming: true });
const pair = (property, rest, ...types) => scenarioOf({ a: sender(...types), b: listener }, [property], rest);
const hearsAll = (length) =>
  termination('all heard', ({ nodes }) => !nodes.b.up || nodes.b.context.heard.length >= length);
const fifo = { network: { fifo: true } };

describe('messages', () => {
  test.each([
    ['overtake each other', 'violated', {}, 'YX'],
    ['keep their order on a FIFO link', 'holds', fifo, 'YX'],
    ['are not skipped there', 'holds', fifo, 'Y'],
    ['unless one is dropped', 'violated', { ...fifo, faults: { drop: { max: 1 } } }, 'Y'],
    ['which it cannot be outside `types`', 'holds', { ...fifo, faults: { drop: { max: 1, types: ['Y'] } } }, 'Y'],
    ['or it is lost in a partition', 'violated', { ...fifo, faults: { partition: { max: 1, for: 5 } } }, 'Y'],
    ['arrive once', 'holds', {}, 'XX'],
    ['unless they are duplicated', 'violated', { faults: { duplicate: { max: 1 } } }, 'XYX'],
    ['and then no more than `max` are', 'holds', { faults: { duplicate: { max: 1 } } }, 'XXX'],
    [
      'while a copy on a FIFO link stays with its original',
      'holds',
      { ...fifo, faults: { duplicate: { max: 1 } } },
      'XYX',
    ],
  ])('%s', async (_, verdict, rest, heard) => {
    expect(await verdictOf(pair(neverHears(heard), rest, 'X', 'Y'))).toBe(verdict);
  });

  test.each([
    ['all arrive by the end', 'holds', {}, 2],
    ['unless one is dropped', 'violated', { drop: { max: 1 } }, 2],
    ['but only one', 'holds', { drop: { max: 1 } }, 1],
    ['or a crash cuts the step short', 'violated', { crash: { max: 1, nodes: ['a'] } }, 2],
    ['or their receiver is down', 'violated', { crash: { max: 1, nodes: ['b'], downFor: 5 } }, 2],
  ])('for termination, %s', async (_, verdict, faults, length) => {
    expect(await verdictOf(pair(hearsAll(length), { faults }, 'X', 'Y'))).toBe(verdict);
  });

  test.each([
    [false, 'holds'],
    [true, 'violated'],
  ])('with loseInFlight %s, losing only the first %s', async (loseInFlight, verdict) => {
    const faults = { crash: { max: 1, nodes: ['a'], loseInFlight } };
    expect(await verdictOf(pair(neverHears('Y'), { ...fifo, faults }, 'X', 'Y'))).toBe(verdict);
  });

  test('a property that counts those in flight is refused', async () => {
    const few = safety('few', ({ inFlight }) => inFlight <= 2);
    await expect(prove(pair(few, {}, 'X', 'Y'))).rejects.toThrow('reads `inFlight`');
  });

  test('an answer goes to the child that asked, and is lost if that was before a crash', async () => {
    const asker = createMachine({
      context: ({ input }) => input,
      entry: sendTo(
        ({ system }) => system.get('b'),
        ({ self, context }) => ({ type: 'ASK', self, life: context.life }),
      ),
      initial: 'waiting',
      states: {
        waiting: {
          on: {
            ANSWER: [
              { guard: ({ context, event }) => event.life === context.life, target: 'answered' },
              { target: 'confused' },
            ],
          },
        },
        answered: {},
        confused: {},
      },
    });
    const a = createMachine({
      context: ({ input }) => input,
      invoke: { id: 'asker', src: asker, input: ({ context }) => ({ ...context }) },
    });
    const b = createMachine({
      on: {
        ASK: {
          actions: sendTo(
            ({ event }) => event.self,
            ({ event }) => ({ type: 'ANSWER', life: event.life }),
          ),
        },
      },
    });
    const nodes = { a: { machine: a, input: { life: 1 }, restart: ({ context }) => ({ life: context.life + 1 }) }, b };
    const never = (state) => safety('never', (world) => !world.nodes.a.child('asker').matches(state));
    const faults = { crash: { max: 1, nodes: ['a'], downFor: 1 } };
    expect(await verdictOf(scenarioOf(nodes, [never('confused')], { faults }))).toBe('holds');
    expect(await verdictOf(scenarioOf(nodes, [never('answered')], { faults }))).toBe('violated');
  });
});

describe('timers', () => {
  test('one that was set no later and for no longer fires first', async () => {
    const a = createMachine({
      initial: 'waiting',
      states: { waiting: { after: { 100: 'early', 200: 'late' } }, early: {}, late: {} },
    });
    expect(await verdictOf(scenarioOf({ a }, [neverIn('late')]))).toBe('holds');
    expect(await verdictOf(scenarioOf({ a }, [neverIn('early')]))).toBe('violated');
  });

  test('of two that one step sets, the shorter fires first, whichever was set first', async () => {
    const inner = { initial: 'waiting', states: { waiting: { after: { 10: '#early' } } } };
    const states = { outer: { after: { 100: 'late' }, ...inner }, early: { id: 'early' }, late: {} };
    const a = createMachine({ initial: 'outer', states });
    expect(await verdictOf(scenarioOf({ a }, [neverIn('late')]))).toBe('holds');
    expect(await verdictOf(scenarioOf({ a }, [neverIn('early')]))).toBe('violated');
  });

  test('a long one may fire before a short one that was set later', async () => {
    const inner = { initial: 'idle', states: { idle: { on: { GO: 'busy' } }, busy: { after: { 10: 'idle' } } } };
    const a = createMachine({
      type: 'parallel',
      states: { inner, outer: { initial: 'open', states: { open: { after: { 500: 'shut' } }, shut: {} } } },
    });
    const property = safety('not both', ({ nodes }) => !nodes.a.matches({ inner: 'busy', outer: 'shut' }));
    expect(
      await verdictOf(scenarioOf({ a }, [property], { workload: [{ at: 1, to: 'a', event: { type: 'GO' } }] })),
    ).toBe('violated');
  });

  test.each([
    [false, 'violated'],
    [true, 'holds'],
  ])('with rearmTimers %s, finishing after a restore %s', async (rearmTimers, verdict) => {
    const machine = createMachine({
      initial: 'waiting',
      states: { waiting: { after: { 100: 'done' } }, done: { type: 'final' } },
    });
    const nodes = { a: { machine, restart: 'snapshot', rearmTimers } };
    expect(
      await verdictOf(scenarioOf(nodes, [termination('ends')], { faults: { crash: { max: 1, downFor: 5 } } })),
    ).toBe(verdict);
  });
});

describe('the workload', () => {
  const heardOnlyAfterA = safety(
    'a first',
    ({ nodes }) => nodes.b.context.heard === '' || nodes.a.context.heard !== '',
  );
  test.each([
    ['comes in the order of its times', 'holds', 20, {}],
    ['or in any order where they overlap', 'violated', [5, 20], {}],
    ['or where a pause may hold an event back', 'violated', 20, { faults: { pause: { max: 1, for: 50 } } }],
  ])('%s', async (_, verdict, at, rest) => {
    const workload = [
      { at, to: 'b', event: { type: 'Y' } },
      { at: 10, to: 'a', event: { type: 'X' } },
    ];
    expect(await verdictOf(scenarioOf({ a: listener, b: listener }, [heardOnlyAfterA], { workload, ...rest }))).toBe(
      verdict,
    );
  });

  test('a late joiner may miss what is sent to it', async () => {
    expect(await verdictOf(scenarioOf({ a: sender('X'), b: { machine: listener, startAt: 5 } }, [hearsAll(1)]))).toBe(
      'violated',
    );
  });
});

describe('crashes', () => {
  const counter = createMachine({
    context: ({ input }) => input,
    on: { GO: { guard: ({ context }) => !context.isSent, actions: [assign({ isSent: true }), ...sends('b', 'X')] } },
  });
  const workload = [10, 20].map((at) => ({ at, to: 'a', event: { type: 'GO' } }));
  const twice = (spec, crash = {}) => {
    const a = { machine: counter, input: { isSent: false }, ...spec };
    return scenarioOf({ a, b: listener }, [neverHears('XX')], {
      workload,
      faults: { crash: { max: 1, nodes: ['a'], downFor: 1, ...crash } },
    });
  };
  const restart = ({ context }) => context;

  test.each([
    ['lose what is not persisted', 'violated', {}, {}],
    ['keep what is', 'holds', { restart }, {}],
    ['unless the node sends first', 'violated', { restart, sendsBeforePersisting: true }, {}],
    ['and strike where `when` allows', 'violated', {}, { when: ({ nodes }) => nodes.a.context.isSent }],
  ])('%s', async (_, verdict, spec, crash) => {
    expect(await verdictOf(twice(spec, crash))).toBe(verdict);
  });

  test('a `when` that rules out the path accuses nobody', async () => {
    for (const when of [({ now }) => now > 900, ({ nodes }) => !nodes.a.context.isSent]) {
      const { verdict, doubts } = await prove(twice({}, { when }));
      expect([verdict, doubts[0]]).toEqual(['inconclusive', expect.stringContaining('faults.crash.when was false')]);
    }
  });

  test('a `when` that is never true leaves it inconclusive', async () => {
    const { doubts } = await prove(twice({ restart }, { when: () => false }));
    expect(doubts).toEqual([
      'faults.crash is declared, but its `when`, `from` and `until` let none strike in a short check.',
    ]);
  });

  test('the detector tells of a crash and of the restart, in order', async () => {
    const b = createMachine({
      ...listener.config,
      entry: sendTo(({ system }) => system.get('detector'), { type: 'WATCH', node: 'a' }),
    });
    const rest = { detector: { delay: 5 }, faults: { crash: { max: 1, nodes: ['a'], downFor: 5 } } };
    expect(await verdictOf(scenarioOf({ a: listener, b }, [neverHears('SUSPECTTRUST')], rest))).toBe('violated');
    expect(await verdictOf(scenarioOf({ a: listener, b }, [neverHears('TRUST')], rest))).toBe('holds');
  });
});

describe('promise actors', () => {
  const payer = createMachine({
    initial: 'paying',
    on: { POKE: '.poked' },
    states: {
      paying: {
        invoke: {
          id: 'pay',
          src: fromPromise(async ({ system }) => system.get('b').send({ type: 'X' })),
          onDone: 'paid',
          onError: { target: 'paying', reenter: true },
        },
      },
      paid: { on: { POKE: {} } },
      poked: {},
    },
  });

  test('a rejection may come after the effect', async () => {
    expect(await verdictOf(scenarioOf({ a: payer, b: listener }, [neverHears('XX')]))).toBe('holds');
    const { violation } = await prove(
      scenarioOf({ a: payer, b: listener }, [neverHears('XX')], { faults: { reject: { max: 1 } } }),
    );
    expect(violation.faults).toEqual([{ kind: 'reject', node: 'a', actor: 'pay', nth: 1, fails: 'after' }]);
  });

  test('or before it', async () => {
    const src = fromPromise(async ({ system }) => system.get('b').send({ type: 'X' }));
    const a = createMachine({ invoke: { src, onError: {} } });
    const { violation } = await prove(
      scenarioOf({ a, b: listener }, [hearsAll(1)], { faults: { reject: { max: 1 } } }),
    );
    expect(violation.faults).toMatchObject([{ fails: 'before' }]);
  });

  test.each([
    [[1, 10], 'violated'],
    [0, 'holds'],
  ])('with a latency of %j, coming between %s', async (promiseLatency, verdict) => {
    const workload = [{ at: 5, to: 'a', event: { type: 'POKE' } }];
    expect(
      await verdictOf(scenarioOf({ a: payer, b: listener }, [neverIn('poked')], { workload, promiseLatency })),
    ).toBe(verdict);
  });
});

test('every option of every `choose` is tried', async () => {
  const a = createMachine({
    context: () => ({ word: Array.from({ length: 4 }, () => choose(['a', 'b', 'c'])).join('') }),
  });
  const all = await prove(scenarioOf({ a }, [reachable('abc', ({ nodes }) => nodes.a.context.word === 'cabc')]));
  expect(all).toMatchObject({ verdict: 'holds', states: 3 ** 4 });
  expect(await verdictOf(scenarioOf({ a }, [safety('not that', ({ nodes }) => nodes.a.context.word !== 'bcab')]))).toBe(
    'violated',
  );
});
