import { isDeepStrictEqual } from 'node:util';
import { Inconclusive, linearize, lockModel, mapModel, queueModel, registerModel } from 'statequake';
import { describe, expect, test } from 'vitest';
import { bruteForce, dice, randomHistory, STORES } from './histories.ts';

const ROUNDS = Number(process.env.STATEQUAKE_HISTORIES ?? 400);

/** Operations one after another, each an input and its output. */
const inTurn = (...pairs) => pairs.map(([input, output], i) => ({ call: 2 * i, return: 2 * i + 1, input, output }));

describe.each(Object.entries(STORES))('random histories of a %s', (_, kind) => {
  const roll = dice(1);
  const histories = Array.from({ length: ROUNDS }, () => randomHistory(kind, roll, 2 + roll.below(7)));

  test('get the verdict of brute force', () => {
    const verdicts = histories.map((history) => bruteForce(kind, history));
    expect(histories.map((history) => linearize(kind.model, history.toReversed()).linearizable)).toEqual(verdicts);
    expect(Math.min(...[true, false].map((one) => verdicts.filter((other) => other === one).length))).toBeGreaterThan(
      15,
    );
  });

  test('get a witness that has no order whichever of the others took effect', () => {
    const failing = histories.filter((history) => !bruteForce(kind, history));
    expect(failing.filter((history) => bruteForce(kind, history, linearize(kind.model, history).witness))).toEqual([]);
  });

  test('or else an order that gives their outputs', () => {
    for (const history of histories.filter((one) => bruteForce(kind, one))) {
      const { order } = linearize(kind.model, history);
      const store = {};
      expect(order.filter((op) => kind.apply(store, op.input) !== op.output && 'return' in op)).toEqual([]);
      expect(history.filter((op) => 'return' in op && !order.includes(op))).toEqual([]);
      const key = (op) => kind.model.key?.(op.input);
      expect(
        order.some((op, i) => order.slice(i).some((later) => key(later) === key(op) && later.return < op.call)),
      ).toBe(false);
    }
  });
});

test('a witness is the stale read, the write that it saw and the one that it missed', () => {
  const writes = Array.from({ length: 30 }, (_, i) => [[['write', i]], [['read'], i]]).flat();
  const history = inTurn(...writes, [['read'], 28], [['write', 99]]);
  const { witness } = linearize(registerModel(), history);
  expect(witness.map(({ input, output }) => [...input, output])).toEqual([
    ['write', 28, undefined],
    ['write', 29, undefined],
    ['read', 28],
  ]);
});

test('operations that touch at one instant overlap', () => {
  const staleAt = (call) => [
    { call: 0, return: 5, input: ['write', 1] },
    { call, return: 9, input: ['read'], output: null },
  ];
  expect([5, 5.001].map((call) => linearize(registerModel(), staleAt(call)).linearizable)).toEqual([true, false]);
});

test.each([undefined, null, Infinity])('an operation that returns at %s takes effect once, late or never', (end) => {
  const reads = (...values) => [
    { call: -1, return: end, input: ['write', 1] },
    ...inTurn([['write', 2]], ...values.map((value) => [['read'], value])),
  ];
  const verdicts = [reads(2, 2), reads(2, 1), reads(1, 2)].map((ops) => linearize(registerModel(), ops).verdict);
  expect(verdicts).toEqual(['holds', 'holds', 'violated']);
});

test('a read that returns undefined has seen nothing, and is not taken for unknown', () => {
  expect(linearize(registerModel(), inTurn([['write', 1]], [['read']])).linearizable).toBe(false);
  expect(linearize(queueModel(), inTurn([['enqueue', 1]], [['dequeue']])).linearizable).toBe(false);
  expect(
    linearize(mapModel(), inTurn([['put', 1, { a: 1, b: 2 }]], [['get', '1']], [['get', 1], { b: 2, a: 1 }]))
      .linearizable,
  ).toBe(true);
});

const bare = (fields) => Object.assign(Object.create(null), fields);

describe.each([
  ['bytes', Buffer.from([1, 2]), Uint8Array.of(1, 2), Uint8Array.of(2, 1)],
  ['objects', bare({ a: 1, b: [bare({})] }), { b: [{}], a: 1 }, { a: [{}], b: 1 }],
  ['maps', new Map(Object.entries({ a: 1, b: 2 })), new Map(Object.entries({ b: 2, a: 1 })), { a: 1, b: 2 }],
  ['sets', new Set([1, 2]), new Set([2, 1]), new Set([1, '2'])],
])('of %s', (_, value, same, other) => {
  test.each([
    ['a read', registerModel(), (seen) => inTurn([['write', value]], [['read'], seen])],
    ['a cas', registerModel(value), (seen) => inTurn([['cas', seen, 1], true])],
    ['a key', mapModel(), (seen) => inTurn([['put', value, 1]], [['get', seen], 1])],
    ['a dequeue', queueModel(), (seen) => inTurn([['enqueue', value]], [['dequeue'], seen])],
    ['a release', lockModel(), (seen) => inTurn([['acquire', value], true], [['release', seen], true])],
  ])('%s goes by the contents', (_what, model, historyWith) => {
    expect([same, other].map((seen) => linearize(model, historyWith(seen)).linearizable)).toEqual([true, false]);
  });
});

test.each([0, null, false, '', NaN, new Map([[1, [0]]])])('%s is a state like any other', (init) => {
  const model = { init, step: (state, _, output) => (output === 'ok' ? state : undefined) };
  expect(
    [
      ['ok', 'ok'],
      ['ok', 'no'],
    ].map((outputs) => linearize(model, inTurn(...outputs.map((output) => [0, output]))).verdict),
  ).toEqual(['holds', 'violated']);
});

test('states that JSON would write alike are told apart', () => {
  for (const pair of [
    [1, '1'],
    [[null], [NaN]],
    [{}, new Map()],
    [{}, bare({})],
    [bare({}), {}],
    [Buffer.of(1), Uint8Array.of(1)],
    [Uint8Array.of(1), Buffer.of(1)],
    [['a,b'], ['a', 'b']],
    [new Set([1]), new Set([2])],
  ]) {
    const look = (state) => (isDeepStrictEqual(state, pair[0]) ? state : undefined);
    const model = { init: 'start', step: (state, input) => (input === 'look' ? look(state) : pair[input]) };
    const sets = [0, 1].map((input) => ({ call: 0, return: 1, input }));
    expect(linearize(model, [...sets, { call: 2, return: 3, input: 'look' }]).linearizable).toBe(true);
  }
});

describe('a history that is too hard', () => {
  const hard = (key) => [
    ...Array.from({ length: 40 }, (_, i) => ({ call: 0, return: 1, input: ['put', key, i] })),
    { call: 2, return: 3, input: ['get', key], output: -1 },
  ];

  test('is inconclusive, and cannot be read as yes or no', () => {
    const result = linearize(mapModel(), hard('a'), { budget: 10_000 });
    expect(JSON.stringify(result)).toBe('{"verdict":"inconclusive"}');
    expect(() => result.linearizable).toThrow(Inconclusive);
  });

  test('does not hide a violation at another key', () => {
    const history = [...hard('a'), { call: 9, return: 9, input: ['get', 'b'], output: 1 }];
    expect(linearize(mapModel(), history, { budget: 10_000 }).witness).toEqual([history.at(-1)]);
  });

  test('is not one with many unanswered writes, nor a long one', () => {
    const unanswered = hard('a').map((op, i) => (i < 40 ? { ...op, return: undefined } : op));
    expect(linearize(mapModel(), unanswered, { budget: 10_000 }).verdict).toBe('violated');
    const long = Array.from({ length: 20_000 }, (_, i) => ({ call: i, return: i + 3, input: ['write', i] }));
    expect(linearize(registerModel(), long).order).toHaveLength(20_000);
  });
});

const read = { call: 0, return: 1, input: ['read'], output: null };

test.each([
  [registerModel, [read], /function for its model. Call it/],
  [{ init: 0 }, [read], /needs a model/],
  [{ step() {} }, [read], /no `init`/],
  [{ init: new (class Store {})(), step() {} }, [read], /plain data, but holds an instance of Store/],
  [
    { init: 0, step: (): unknown => Promise.resolve(0) },
    [read],
    /state must be plain data, but holds an instance of Promise/,
  ],
  [{ init: 0, step: (state) => state.a.b }, [read], /The model threw at the input \[ 'read' \]/],
  [registerModel(), read, /a list of operations/],
  [registerModel(), [read, null], /operations\[1\]: Expected/],
  [registerModel(), [{ ...read, call: '0' }], /`call` must be a time/],
  [registerModel(), [{ ...read, return: NaN }], /`return` must be a time/],
  [registerModel(), [{ ...read, call: 2 }], /returns at 1, before its call at 2/],
  [registerModel(), [{ call: 0, end: 1, input: ['read'] }], /has `end` and no `return`/],
  [registerModel(), [{ call: 0, retrun: 1, input: ['read'] }], /has `retrun` and no `return`/],
  [registerModel(), [{ call: 0, return: 1 }], /no `input`/],
  [registerModel(), [{ ...read, input: ['get'] }], /takes the inputs \['read'\], \['write', value\]/],
  [mapModel(), [{ ...read, input: ['put', 'a'] }], /\['put', key, value\]/],
  [lockModel(), [{ ...read, input: ['acquire', 'a'], output: 'ok' }], /must be true or false, not 'ok'/],
])('a bad model or history is a mistake (%#)', (model, operations, message) => {
  expect(() => linearize(model, operations)).toThrow(expect.objectContaining({ name: 'InputError' }));
  expect(() => linearize(model, operations)).toThrow(message);
});
