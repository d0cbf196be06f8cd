import {
  check,
  emittedHistory,
  fromInstance,
  messageHistory,
  observer,
  progress,
  prove,
  reachable,
  run,
  safety,
  termination,
} from 'statequake';
import { describe, expect, test } from 'vitest';
import { createActor, createMachine, sendTo, waitFor } from 'xstate';
import * as other from 'xstate-oldest';
import { plain } from '../verdicts/kit.ts';

class Kettle {
  #actor = createActor(
    createMachine({
      id: 'kettle',
      initial: 'cold',
      states: { cold: { on: { HEAT: 'heating' } }, heating: { after: { 50: 'hot' } }, hot: {} },
    }),
  ).start();

  async boil(cups) {
    if (cups > 4) throw new RangeError('Too many.');
    this.#actor.send({ type: 'HEAT' });
    await waitFor(this.#actor, (snapshot) => snapshot.matches('hot'));
    return `${cups} cups`;
  }
}

const kitchen = (...events) =>
  plain(
    { a: { machine: fromInstance(() => new Kettle()) } },
    { workload: events.map((event) => ({ at: 10, to: 'a', event })), observers: [emittedHistory] },
  );

test('events call the methods of an instance, and what comes of them is emitted', async () => {
  const { world } = await run(kitchen({ type: 'boil', args: [2] }, { type: 'boil', args: [9] }));
  expect(world.read(emittedHistory)).toEqual([
    { at: 10, node: 'a', event: { type: 'boil', args: [9], error: 'RangeError: Too many.' } },
    { at: 60, node: 'a', event: { type: 'boil', args: [2], output: '2 cups' } },
  ]);
  expect(world.nodes.a.child('kettle').value).toBe('hot');
});

test('an event that names no method is a mistake', async () => {
  await expect(run(kitchen({ type: 'biol' }))).rejects.toThrow('Unknown method "biol". Did you mean "boil"?');
});

test('an actor that another copy of XState makes is a child too', async () => {
  const machine = fromInstance(() =>
    other.createActor(other.createMachine({ id: 'inner', initial: 'on', states: { on: {} } })).start(),
  );
  expect((await run(plain({ a: { machine } }))).world.nodes.a.child('inner').value).toBe('on');
});

describe('the error of a method', () => {
  class Cart {
    items;
    add(item) {
      this.items.push(item);
    }
    async pay() {
      throw new Error('Declined.');
    }
    count() {
      return 0;
    }
  }
  const shop = (rest = {}, options = {}, calls = ['count', 'pay', 'pay']) =>
    plain(
      { a: { machine: fromInstance(() => new Cart(), options) } },
      { workload: calls.map((type, index) => ({ at: 10 + index, to: 'a', event: { type } })), ...rest },
    );
  /** On both engines, and in a proof. */
  const verdictsOf = async (scenario) => [
    (await check(scenario, { runs: 40 })).verdict,
    (await check(scenario, { runs: 5, engine: 'xstate' })).verdict,
    (await prove(scenario)).verdict,
  ];
  const fine = safety('fine', () => true);
  const emits = (question) => (world) => world.step?.emitted.some(question) === true;
  const noting = (start, note) =>
    observer(start, (state, { step }) => step?.emitted.forEach((event) => note(state, event)));
  const kept = noting(Array, (list, event) => list.push(event));

  test('is a violation if nothing reads it, and the story says how to allow it', async () => {
    const { violation } = await check(shop({}, {}, ['add']));
    expect(violation).toMatchObject({ kind: 'error', property: 'no machine throws', node: 'a', at: 10 });
    expect(violation.detail).toMatch(/^a threw: TypeError: .*'push'.* mayFail: \['add'\]/);
    expect((await run(shop({}, {}, ['add']), violation.schedule)).violation.detail).toBe(violation.detail);
  });

  test.each<[string, object, object?]>([
    ['nothing looks', {}],
    ['only outputs are read', { properties: [safety('s', (world) => !emits(({ output }) => output < 0)(world))] }],
    ['only types are observed', { observers: [messageHistory, noting(Array, (list, { type }) => list.push(type))] }],
    [
      "only another method's is read",
      { properties: [safety('s', (w) => !emits((e) => e.type === 'add' && e.error)(w))] },
    ],
    ['only another method may fail', {}, { mayFail: ['add'] }],
    ['a property reads the time', { properties: [fine, safety('s', ({ now }) => now >= 0)] }],
  ])('is a violation if %s', async (_, rest, options) => {
    expect(await verdictsOf(shop(rest, options))).toEqual(['violated', 'violated', 'violated']);
  });

  test.each<[string, object, object?]>([
    ['its method may fail', {}, { mayFail: ['pay'] }],
    ['any method may fail', {}, { mayFail: true }],
    [
      'a `reachable` reads it, which later runs do not judge',
      {
        properties: [
          reachable(
            'r',
            emits((e) => e.error),
          ),
        ],
      },
    ],
    [
      'a trigger asks with `in`',
      { properties: [fine, progress('p', { when: emits((e) => 'error' in e), eventually: () => true })] },
    ],
    [
      'a property of each node reads it',
      { properties: [safety('s', (w) => !emits((e) => e.error === 0)(w), { each: ['a'] })] },
    ],
    ['the history has it', { observers: [emittedHistory] }],
    ['an observer clones it', { observers: [noting(Array, (_list, event) => structuredClone(event))] }],
    [
      'an observer keeps it for the end',
      { observers: [kept], properties: [termination('t', ({ read }) => read(kept).length === 3)] },
    ],
    [
      'an observer reads it only in the state that it was in before',
      {
        observers: [
          noting(
            () => ({ left: 0 }),
            (state, event) => (event.type === 'count' ? (state.left = 2) : state.left-- > 0 && event.error),
          ),
        ],
      },
    ],
  ])('is none if %s', async (_, rest, options) => {
    expect(await verdictsOf(shop(rest, options))).toEqual(['holds', 'holds', 'holds']);
  });

  test('of a child is for its listeners to read', async () => {
    const parent = (listener) =>
      plain({
        a: {
          machine: createMachine({
            invoke: { id: 'cart', src: fromInstance(() => new Cart()) },
            after: {
              5: {
                actions: [
                  ({ self }) => self.getSnapshot().children.cart.on('pay', listener),
                  sendTo('cart', { type: 'pay' }),
                ],
              },
            },
          }),
        },
      });
    expect(await verdictsOf(parent(({ error }) => error))).toEqual(['holds', 'holds', 'holds']);
    expect(await verdictsOf(parent(() => {}))).toEqual(['violated', 'violated', 'violated']);
  });

  test('cannot be allowed for a method that there is not', async () => {
    await expect(run(shop({}, { mayFail: ['pai'] }))).rejects.toThrow('Unknown method "pai". Did you mean "pay"?');
    expect(() => shop({}, { mayFail: 'pay' })).toThrow('Expected a list of methods, or true.');
  });
});
