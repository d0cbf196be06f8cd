// States that look alike and behave differently are never one, and a loop still comes back to where it was.

import { choose, fromModule, observer, safety, sendToNode } from 'statequake';
import { describe, expect, test } from 'vitest';
import {
  assign,
  cancel,
  createMachine,
  emit,
  enqueueActions,
  fromCallback,
  fromPromise,
  raise,
  sendParent,
  sendTo,
  setup,
  stopChild,
} from 'xstate';
import { scenarioOf, search, sender, verdictOf } from './kit.ts';

const fine = safety('fine', () => true);
const inTurn = (...types: string[]) => types.map((type, at) => ({ at: 10 * at, to: 'a', event: { type } }));
const isBad = ({ nodes }) => nodes.a.matches('bad');
const without = (nodes, isSo, rest = {}) => scenarioOf(nodes, [safety('never', (world) => !isSo(world))], rest);
const options = { timeouts: 4 };

class HttpError extends Error {
  readonly #isBad: boolean;
  constructor(isBad: boolean) {
    super('Request failed');
    this.#isBad = isBad;
  }
  get isBad() {
    return this.#isBad;
  }
}

const [ONE, OTHER] = [{}, {}];
const LABELS = new Map([[OTHER, 'bad']]);

describe('it tells apart values that differ only in', () => {
  // Each makes a harmless value and a bad one, and then says which it has.
  const cases = {
    'a private field of an error': [(bad) => new HttpError(bad), (value) => value.isBad],
    'a variable of a function': [(bad) => () => bad, (value) => value()],
    'a variable of a setter': [
      (bad) => ({
        set probe(into) {
          into.push(bad);
        },
      }),
      (value) => (value.probe = [])[0],
    ],
    'a variable of a Proxy': [(bad) => new Proxy({}, { has: () => bad }), (value) => 'x' in value],
    'a variable of their prototype': [(bad) => Object.create({ is: () => bad }), (value) => value.is()],
    'the place of an iterator': [(bad) => [bad].values(), (value) => value.next().value],
    'being frozen': [(bad) => (bad ? Object.freeze({ n: 1 }) : { n: 1 }), Object.isFrozen],
    'being a sealed list': [(bad) => (bad ? Object.seal([1]) : [1]), Object.isSealed],
    'a field that is not listed': [
      (bad) => Object.defineProperty({ n: 1 }, 'n', { enumerable: !bad }),
      (value) => Object.keys(value).length === 0,
    ],
    'a field that cannot be written': [
      (bad) => Object.defineProperty({ n: 1 }, 'n', { writable: !bad }),
      (value) => !Reflect.set(value, 'n', 1),
    ],
    'which constant they are': [(bad) => (bad ? OTHER : ONE), (value) => value === OTHER],
    'which key of a Map they are': [(bad) => (bad ? OTHER : {}), (value) => LABELS.has(value)],
  };

  describe.each(Object.entries(cases))('%s', (_, [make, tell]) => {
    test('in a context, also over a crash', async () => {
      const a = createMachine({
        context: ({ input }) => ({ value: undefined, wasBad: input?.wasBad }),
        initial: 'open',
        states: {
          open: {
            on: {
              MAKE: { actions: assign({ value: () => make(choose([false, true])) }) },
              ASK: { guard: ({ context }) => context.value && tell(context.value), target: 'bad' },
            },
          },
          bad: {},
        },
      });
      expect(await verdictOf(without({ a }, isBad, { workload: inTurn('MAKE', 'ASK') }))).toBe('violated');
      const restart = ({ context: { value } }) => ({ wasBad: value && tell(value) });
      const rest = { workload: inTurn('MAKE'), faults: { crash: { max: 1, nodes: ['a'], downFor: 1 } } };
      const scenario = without({ a: { machine: a, restart } }, ({ nodes }) => nodes.a.context.wasBad, rest);
      expect((await search(scenario)).verdict).toBe('violated');
    });

    test('in a result', async () => {
      const src = fromPromise(async () => ({ value: make(choose([false, true])) }));
      const onDone = { guard: ({ event }) => tell(event.output.value), target: 'bad' };
      const a = createMachine({ initial: 'busy', states: { busy: { invoke: { src, onDone } }, bad: {} } });
      expect((await search(without({ a }, isBad))).verdict).toBe('violated');
    });
  });

  test('a private field, in what a property is shown of a step', async () => {
    const a = createMachine({
      on: { GO: { actions: emit(() => ({ type: 'FAILED', error: new HttpError(choose([false, true])) })) } },
    });
    const scenario = without({ a }, ({ step }) => step?.emitted[0]?.error.isBad, { workload: inTurn('GO') });
    expect(await verdictOf(scenario)).toBe('violated');
  });

  test('a variable of their prototype, in a message', async () => {
    const make = (bad) => ({ type: 'X', value: Object.create({ is: () => bad }) });
    const b = createMachine({ entry: sendToNode('a', () => make(choose([false, true]))) });
    const X = { guard: ({ event }) => event.value.is(), target: 'bad' };
    const a = createMachine({ initial: 'open', states: { open: { on: { X } }, bad: {} } });
    expect(await verdictOf(without({ a, b }, isBad))).toBe('violated');
  });

  test('a private field, in what an observer has kept', async () => {
    const failed = () => ({ type: 'FAILED', error: new HttpError(choose([false, true])) });
    const a = createMachine({
      context: {},
      on: { GO: { actions: emit(failed) }, END: { actions: assign({ isOver: true }) } },
    });
    const first = observer(
      () => ({}),
      (state, { step }) => void (state.error ??= step?.emitted[0]?.error),
    );
    const wasBad = ({ nodes, read }) => nodes.a.context.isOver && read(first).error.isBad;
    expect(await verdictOf(without({ a }, wasBad, { observers: [first], workload: inTurn('GO', 'END') }))).toBe(
      'violated',
    );
  });

  test('a WeakMap, which in an observer it refuses', async () => {
    const counts = new WeakMap();
    const counter = observer(
      () => ({ key: {} }),
      ({ key }) => void counts.set(key, (counts.get(key) ?? 0) + 1),
    );
    const scenario = scenarioOf({ a: createMachine({}) }, [fine], { observers: [counter] });
    await expect(search(scenario)).rejects.toThrow(/holds an object with hidden state at state.key/);
  });

  test("which constant of a node's own module they are", async () => {
    const a = fromModule('./modes.machine.ts', 'modes');
    expect(await verdictOf(without({ a }, isBad, { workload: inTurn('PICK', 'ASK') }))).toBe('violated');
    const isWrong = ({ nodes }) => nodes.a.matches('wrong');
    const result = await search(without({ a }, isWrong, { workload: inTurn('PICK', 'ASK') }));
    expect([result.verdict, result.report]).toEqual(['holds', expect.not.stringContaining('cannot be seen')]);
  });
});

describe('it tells apart states that differ only in', () => {
  const crashOnce = { crash: { max: 1, nodes: ['a'], downFor: [1, 20] } };
  const collector = createMachine({
    context: { got: [] },
    on: { X: { actions: assign({ got: ({ context, event }) => [...context.got, event.value] }) } },
  });
  const distinct = (count: number) => (world) => new Set(world.nodes.b.context.got).size >= count;

  test('the input that a callback gets again after a crash', async () => {
    const socket = fromCallback(({ input, system }) => system.get('b').send({ type: 'X', value: input }));
    const machine = setup({ actors: { socket } }).createMachine({
      invoke: { src: 'socket', input: () => choose(['lobby', 'paid']) },
    });
    const twice = ({ nodes }) => nodes.b.context.got.join() === 'paid,paid';
    const nodes = { a: { machine, restart: 'snapshot' }, b: collector };
    expect(await verdictOf(without(nodes, twice, { faults: crashOnce }))).toBe('violated');
  });

  test.each([
    ['a session id', ({ sessionId }) => sessionId],
    ['the number in the id of a child that was given none', ({ id }) => Number(id.split(':')[1])],
  ])('%s', async (_, idOf) => {
    const kid = createMachine({ entry: sendToNode('b', ({ self }) => ({ type: 'X', value: idOf(self) })) });
    const a = createMachine({
      context: {},
      initial: 'on',
      states: {
        on: {
          entry: assign({ kid: ({ spawn }) => spawn(kid) }),
          exit: [stopChild(({ context }) => context.kid), assign({ kid: undefined })],
          after: { 10: 'off' },
        },
        off: { after: { 10: 'on' } },
      },
    });
    expect(await verdictOf(without({ a, b: collector }, distinct(3)), options)).toBe('violated');
  });

  test('the id of their process', async () => {
    const a = createMachine({ entry: sendToNode('b', () => ({ type: 'X', value: process.pid })) });
    const faults = { crash: { ...crashOnce.crash, max: 2 } };
    expect(await verdictOf(without({ a, b: collector }, distinct(3), { faults }))).toBe('violated');
  });

  test.each([
    ['a subscriber', (self, count) => self.subscribe(count)],
    ['an inspector', (self, count) => self.system.inspect(({ type }) => type === '@xstate.snapshot' && count())],
  ])('what %s has seen of events that were ignored', async (_, listen) => {
    const entry = ({ self }) => {
      let seen = 0;
      listen(self, () => ++seen === 4 && self.send({ type: 'OVER' }));
    };
    const b = createMachine({ entry, initial: 'open', states: { open: { on: { OVER: 'bad' } }, bad: {} } });
    const nodes = { a: sender('X', 'X', 'X'), b };
    expect(await verdictOf(without(nodes, (world) => world.nodes.b.matches('bad')))).toBe('violated');
  });

  test('what a guard has done to a function in the context', async () => {
    const a = createMachine({
      context: () => {
        let calls = 0;
        return { isOver: () => ++calls > 2 };
      },
      initial: 'open',
      states: { open: { on: { X: { guard: ({ context }) => context.isOver(), target: 'bad' } } }, bad: {} },
    });
    expect(await verdictOf(without({ a }, isBad, { workload: inTurn('X', 'X', 'X') }))).toBe('violated');
  });

  test('a listener to the signal of a promise whose result is on its way', async () => {
    const src = fromPromise(async ({ signal, system }) => {
      const value = choose([1, 2]);
      signal.addEventListener('abort', () => system.get('b').send({ type: 'X', value }));
    });
    const a = createMachine({ initial: 'busy', states: { busy: { invoke: { src }, on: { STOP: 'off' } }, off: {} } });
    const hasTwo = ({ nodes }) => nodes.b.context.got.includes(2);
    expect(await verdictOf(without({ a, b: collector }, hasTwo, { workload: inTurn('STOP') }))).toBe('violated');
  });

  test('whether a timer can still be cancelled', async () => {
    const open = {
      EDIT: { actions: raise({ type: 'SAVE' }, { delay: 15, id: 'save' }) },
      SAVE: { actions: assign({ isSaved: true }) },
      CLOSE: { guard: ({ context }) => context.isSaved, target: 'closed', actions: cancel('save') },
    };
    const states = { open: { on: open }, closed: { on: { SAVE: 'bad' } }, bad: {} };
    const a = createMachine({ context: {}, initial: 'open', states });
    expect(await verdictOf(without({ a }, isBad, { workload: inTurn('EDIT', 'EDIT', 'CLOSE') }))).toBe('violated');
  });

  test('which of two children with one id a delayed event is for', async () => {
    const kid = createMachine({ on: { PING: { actions: sendParent({ type: 'PONG' }) } } });
    const ping = { actions: sendTo('kid', { type: 'PING' }, { delay: 100 }) };
    const a = createMachine({
      context: {},
      initial: 'open',
      states: {
        open: {
          invoke: { id: 'kid', src: kid },
          on: {
            PING: ping,
            RENEW: { target: 'open', reenter: true, actions: assign({ isRenewed: true }) },
            PONG: { guard: ({ context }) => context.isRenewed, target: 'bad' },
          },
        },
        bad: {},
      },
    });
    const workload = ['PING', 'RENEW'].map((type) => ({ at: [0, 10], to: 'a', event: { type } }));
    expect(await verdictOf(without({ a }, isBad, { workload }))).toBe('violated');
  });

  test('whether a result is the very object in the context', async () => {
    const src = fromPromise(async ({ input }) => (choose([false, true]) ? input : { ...input }));
    const invoke = {
      src,
      input: ({ context }) => context.item,
      onDone: { guard: ({ context, event }) => event.output === context.item, target: 'bad' },
    };
    const a = createMachine({ context: () => ({ item: {} }), initial: 'busy', states: { busy: { invoke }, bad: {} } });
    expect(await verdictOf(without({ a }, isBad))).toBe('violated');
  });

  test('whether a crash has lost a message to the node itself', async () => {
    const machine = createMachine({
      context: ({ input, self }) => ({ me: input.me ?? self, life: input.life + 1 }),
      entry: enqueueActions(({ context: { me, life }, enqueue }) => {
        if (life > 1) enqueue.sendTo(me, { type: 'KICK', life });
      }),
    });
    const first = observer(
      () => ({}),
      (state, { step }) => void (state.life ??= step?.event.life),
    );
    const a = { machine, input: { life: 0 }, restart: ({ context }) => context };
    const rest = { observers: [first], faults: { crash: { ...crashOnce.crash, max: 2 } } };
    expect(await verdictOf(without({ a }, ({ read }) => read(first).life === 3, rest))).toBe('violated');
  });
});

describe('a loop comes back to its first state with', () => {
  class Point {
    x = 1;
  }
  class NotFound extends Error {
    status = 404;
  }
  const kid = createMachine({});
  const keeps = (make) => ({ entry: assign({ kept: make }) });

  test.each([
    ['a promise', { invoke: { src: fromPromise(async () => 1) } }, 3],
    ['an invoked machine', { invoke: { src: kid } }, 2],
    [
      'a spawned machine that has no id',
      {
        entry: assign({ kid: ({ spawn }) => spawn(kid) }),
        exit: [stopChild(({ context }) => context.kid), assign({ kid: undefined })],
      },
      2,
    ],
    ['an instance of a class', keeps(() => new Point()), 2],
    ['errors', keeps(() => [new NotFound('no'), new TypeError('no'), new DOMException('no', 'AbortError')]), 2],
    ['collections', keeps(() => [new Map([[1, new Set([2])]]), new Date(5), Buffer.from('a'), new URL('a:b')]), 2],
    ['a function that was there before', keeps(() => inTurn), 2],
  ])('%s', async (_, busy, states) => {
    const a = createMachine({
      context: { kid: undefined },
      initial: 'busy',
      states: { busy: { ...busy, after: { 10: 'waiting' } }, waiting: { after: { 10: 'busy' } } },
    });
    expect(await search(scenarioOf({ a }, [fine]))).toMatchObject({ verdict: 'holds', states });
  });
});
