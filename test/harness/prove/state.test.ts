// What `prove` takes for the same state, and what it refuses to follow.

import { observer, prove, safety, service } from 'statequake';
import { describe, expect, test } from 'vitest';
import { assign, createMachine, fromCallback, fromPromise, fromTransition, sendTo } from 'xstate';
import { listener, neverIn, scenarioOf, sender, verdictOf } from './kit.ts';

const fine = safety('fine', () => true);
const onGo = (actions, context = {}) => createMachine({ context, on: { GO: { actions } } });
const go = { workload: [{ at: 1, to: 'a', event: { type: 'GO' } }] };

describe('it refuses, by name,', () => {
  let shared = 0;
  test.each([
    ['a clock', onGo(() => Date.now()), /node "a": it reads a clock when it handles GO.* Use check/],
    ['the other clock', onGo(() => performance.now()), /reads a clock/],
    ['the time of its start', onGo(() => performance.timeOrigin), /reads a clock/],
    ['a look at another process', onGo(() => process.kill(1001, 0)), /asks whether another process is running/],
    ['a variable of the module', onGo(assign({ n: () => ++shared })), /Node "a" may keep state in `shared`/],
    ['a service', service({ start: () => ({}) }), /node "a": it is a service.* Use check/],
  ])('%s', async (_, a, message) => {
    await expect(prove(scenarioOf({ a }, [fine], go))).rejects.toThrow(message);
  });

  test('a variable that one node sets and another reads', async () => {
    const lock = { holder: undefined };
    const node = (id) =>
      createMachine({
        initial: 'idle',
        entry: () => void (lock.holder = undefined),
        states: {
          idle: {
            on: {
              GO: [
                { guard: () => !lock.holder, target: 'in', actions: () => void (lock.holder = id) },
                { target: 'out' },
              ],
            },
          },
          in: {},
          out: {},
        },
      });
    const workload = ['a', 'b'].map((to) => ({ at: 1, to, event: { type: 'GO' } }));
    await expect(
      prove(scenarioOf({ a: node('a'), b: node('b') }, [neverIn('out', 'b')], { workload })),
    ).rejects.toThrow(/may keep state in `lock`/);
  });

  test('a variable that each run sets anew, although no step is seen to change it', async () => {
    let count = 0;
    const b = createMachine({
      entry: () => void (count = 0),
      initial: 'counting',
      states: {
        counting: { on: { X: { actions: () => count++ }, END: { guard: () => count === 7, target: 'bad' } } },
        bad: {},
      },
    });
    const nodes = { a: sender(...Array(7).fill('X'), 'END'), b };
    await expect(prove(scenarioOf(nodes, [neverIn('bad', 'b')], { network: { fifo: true } }))).rejects.toThrow(
      /may keep state in `count`/,
    );
  });

  test('a misspelt state, and a property that gives no answer or changes what it reads', async () => {
    const a = createMachine({ context: { list: [2, 1] }, initial: 'waiting', states: { waiting: {} } });
    await expect(prove(scenarioOf({ a }, [neverIn('wating')]))).rejects.toThrow(/Did you mean "waiting"/);
    await expect(prove(scenarioOf({ a }, [safety('silent', () => undefined)]))).rejects.toThrow(
      /must answer true or false/,
    );
    const sorts = safety('sorts', ({ nodes }) => nodes.a.context.list.sort((x, y) => x - y)[0] === 1);
    await expect(prove(scenarioOf({ a }, [sorts]))).rejects.toThrow(/only to be read/);
  });
});

describe('it tells apart states that differ only in', () => {
  /** The node gets X and Y in either order, and then END. */
  const eitherOrder = (config) => {
    const { judge, ...rest } = config;
    const b = createMachine({
      ...rest,
      initial: 'open',
      states: { open: { on: { END: [{ guard: judge, target: 'bad' }, { target: 'good' }] } }, good: {}, bad: {} },
    });
    return scenarioOf({ a: sender('X', 'Y', 'END'), b }, [neverIn('bad', 'b')]);
  };
  const both = (actions) => ({ X: { actions }, Y: { actions } });

  test.each([
    [
      'the order of keys',
      {
        context: { seen: {} },
        on: both(assign({ seen: ({ context, event }) => ({ ...context.seen, [event.type]: 1 }) })),
        judge: ({ context }) => Object.keys(context.seen).join('') === 'YX',
      },
    ],
    [
      'the order of a Set',
      {
        context: { seen: new Set() },
        on: both(assign({ seen: ({ context, event }) => new Set(context.seen).add(event.type) })),
        judge: ({ context }) => [...context.seen].join('') === 'YX',
      },
    ],
    [
      'what is changed in place',
      {
        context: () => ({ seen: [] }),
        on: both(({ context, event }) => void context.seen.push(event.type)),
        judge: ({ context }) => context.seen.join('') === 'YX',
      },
    ],
    [
      'which parts are one object',
      {
        context: () => ({ one: [], other: [] }),
        on: { X: { actions: assign({ other: ({ context }) => context.one }) } },
        judge: ({ context }) => context.one === context.other,
      },
    ],
    [
      'a reducer below it',
      {
        invoke: { id: 'kid', src: fromTransition((seen, { type }) => seen + type, '') },
        on: both(sendTo('kid', ({ event }) => event)),
        judge: ({ self }) => self.getSnapshot().children.kid.getSnapshot().context === 'YX',
      },
    ],
  ])('%s', async (_, config) => {
    expect(await verdictOf(eitherOrder(config))).toBe('violated');
  });

  test('a field of a list', async () => {
    const on = { X: { actions: assign({ list: () => Object.assign([], { isMarked: true }) }) } };
    const judge = ({ context }) => context.list.isMarked === true;
    expect(await verdictOf(eitherOrder({ context: { list: [] }, on, judge }))).toBe('violated');
  });

  test('a variable of a callback actor', async () => {
    const src = fromCallback(({ receive, sendBack }) => {
      let seen = '';
      receive(({ type }) => (type === 'END' ? sendBack({ type: seen }) : (seen += type)));
    });
    const passOn = { actions: sendTo('kid', ({ event }) => event) };
    const b = createMachine({
      invoke: { id: 'kid', src },
      initial: 'open',
      states: { open: { on: { A: passOn, B: passOn, END: passOn, BA: 'bad' } }, bad: {} },
    });
    const nodes = { a: sender('A', 'B', 'END'), b };
    expect(await verdictOf(scenarioOf(nodes, [neverIn('bad', 'b')]))).toBe('violated');
    const { verdict, report } = await prove(scenarioOf(nodes, [neverIn('bad', 'b')], { network: { fifo: true } }));
    expect([verdict, report]).toEqual([
      'holds',
      expect.stringContaining('The state of b cannot be seen whole, because of the actor "kid"'),
    ]);
  });

  test('a variable of a promise that has yet to settle', async () => {
    const src = fromPromise(async ({ input }) => {
      await new Promise((resolve) => setTimeout(resolve, 10));
      return input;
    });
    const busy = {
      invoke: {
        src,
        input: ({ event }) => event.type,
        onDone: { guard: ({ event }) => event.output === 'Y', target: 'bad' },
      },
    };
    const b = createMachine({ initial: 'idle', states: { idle: { on: { X: 'busy', Y: 'busy' } }, busy, bad: {} } });
    expect(await verdictOf(scenarioOf({ a: sender('X', 'Y'), b }, [neverIn('bad', 'b')]))).toBe('violated');
  });

  test('what a history state remembers', async () => {
    const work = {
      initial: 'x',
      on: { X: '.x', Y: '.y', AWAY: 'away' },
      states: {
        x: {},
        y: { on: { END: { guard: ({ context }) => context.wasAway, target: '#bad' } } },
        last: { type: 'history' },
      },
    };
    const away = { on: { BACK: { target: 'work.last', actions: assign({ wasAway: true }) } } };
    const b = createMachine({
      context: { wasAway: false },
      initial: 'work',
      states: { work, away, bad: { id: 'bad' } },
    });
    const workload = ['AWAY', 'BACK', 'END'].map((type, at) => ({ at, to: 'b', event: { type } }));
    expect(await verdictOf(scenarioOf({ a: sender('X', 'Y'), b }, [neverIn('bad', 'b')], { workload }))).toBe(
      'violated',
    );
  });

  test('what an observer has seen, even of a message that is ignored', async () => {
    const order = observer(
      () => ({ seen: '' }),
      (state, { step }) => void (state.seen += step?.kind === 'message' ? step.event.type : ''),
    );
    const property = safety('order', ({ read }) => read(order).seen !== 'YX');
    const nodes = { a: sender('X', 'Y'), b: createMachine({}) };
    expect(await verdictOf(scenarioOf(nodes, [property], { observers: [order] }))).toBe('violated');
    expect(await verdictOf(scenarioOf(nodes, [property], { observers: [order], network: { fifo: true } }))).toBe(
      'holds',
    );
  });
});

test('ignored messages are left out under an observer of the nodes, but not under one that counts steps', async () => {
  const statesUnder = async (update) => {
    const nodes = { a: sender('X', 'Y'), b: createMachine({ context: { n: 1 } }) };
    return (await prove(scenarioOf(nodes, [fine], { observers: [observer(() => ({ n: 0 }), update)] }))).states;
  };
  expect(await statesUnder((state, { nodes }) => (state.n = Math.max(state.n, nodes.b.context.n)))).toBe(1);
  expect(await statesUnder((state) => state.n++)).toBe(4);
});

test('an observer that no property reads may still throw', async () => {
  const strict = observer(
    () => ({}),
    (_, { step }) => expect(step?.event.type).not.toBe('X'),
  );
  const { violation } = await prove(scenarioOf({ a: sender('X'), b: listener }, [fine], { observers: [strict] }));
  expect(violation.property).toBe('no observer throws');
});

test('inline logic and functions from the input are the same in every state', async () => {
  const kid = createMachine({});
  const a = createMachine({
    context: ({ input, spawn }) => ({ ...input, kid: spawn(kid) }),
    initial: 'x',
    states: { x: { after: { 1: 'y' } }, y: { after: { 1: 'x' } } },
  });
  const result = await prove(scenarioOf({ a: { machine: a, input: { format: String } } }, [fine]));
  expect(result).toMatchObject({ verdict: 'holds', states: 2, bounds: [{ timeouts: 'any' }] });
});
