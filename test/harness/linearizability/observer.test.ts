// Drives the property's observer by hand, as a search over states does: on copies, with nothing but the step.

import { linearizable, linearize, queueModel, registerModel } from 'statequake';
import { describe, expect, test } from 'vitest';
import { bruteForce, dice, randomHistory, STORES } from './histories.ts';

const ROUNDS = Number(process.env.STATEQUAKE_HISTORIES ?? 200);

function judgeOf(model) {
  const { goal, observers } = linearizable('it', { model });
  const [{ start, update }] = observers;
  return {
    start,
    after(state, node, type, fields = {}) {
      const copy = structuredClone(state);
      update(copy, { step: { kind: 'timer', node, sent: [], emitted: [{ type: `operation.${type}`, ...fields }] } });
      return copy;
    },
    holds: (state) => goal({ read: () => state }),
  };
}

/** Tells a history event by event, and compares each verdict with that of `expected` on all that has been told. */
function follow(kind, history, roll, expected): boolean {
  const judge = judgeOf(kind.model);
  const events = history
    .flatMap((op, id) => {
      const type = 'return' in op ? 'return' : roll.pick(['unknown', 'unknown', 'failed', undefined]);
      const end = { at: (op.return ?? op.call + roll.below(15)) + 0.5, type, id };
      return [{ at: op.call, type: 'call', id }, ...(type ? [end] : [])];
    })
    .toSorted((a, b) => a.at - b.at);
  const told = new Map();
  let state = judge.start();
  for (const { type, id } of events) {
    const { call, input, output } = history[id];
    state = judge.after(state, `c${id % 3}`, type, { id, input, output });
    if (type === 'failed') told.delete(id);
    else told.set(id, type === 'return' ? history[id] : { call, input });
    // A few long histories of a queue get no verdict.
    if (state.isTooHard) break;
    expect(judge.holds(state)).toBe(expected([...told.values()]));
    if (!judge.holds(state)) return false;
  }
  return true;
}

describe.each(Object.entries(STORES))('as the history of a %s grows', (_, kind) => {
  test('each verdict is that of brute force', () => {
    const roll = dice(2);
    const verdicts = Array.from({ length: ROUNDS }, () =>
      follow(kind, randomHistory(kind, roll, 2 + roll.below(6)), roll, (told) => bruteForce(kind, told)),
    );
    expect(new Set(verdicts).size).toBe(2);
  });

  test('each verdict on a long one is that of linearize', () => {
    const roll = dice(3);
    const verdicts = Array.from({ length: ROUNDS / 10 }, () =>
      follow(kind, randomHistory(kind, roll, 30, 12), roll, (told) => linearize(kind.model, told).linearizable),
    );
    expect(new Set(verdicts).size).toBe(2);
  });
});

test('histories that leave the same possibilities leave equal states', () => {
  const { start, after } = judgeOf(registerModel());
  const told = (...steps) => steps.reduce((state, step) => after(state, ...step), start());
  const write = (node, value) => [node, 'call', { input: ['write', value] }];
  const read = (node, output) => [
    [node, 'call', { input: ['read'] }],
    [node, 'return', { output }],
  ];
  const [a, b] = [
    ['a', 'return'],
    ['b', 'return'],
  ];

  const overlapping = told(write('a', 1), write('b', 2), a, b);
  expect(told(write('b', 2), write('a', 1), b, a)).toStrictEqual(overlapping);
  expect(told(write('b', 2), write('a', 1))).toStrictEqual(told(write('a', 1), write('b', 2)));
  const inTurn = told(write('a', 1), a, write('b', 2), b, ...read('a', 2));
  expect(told(write('a', 1), write('b', 2), a, b, ...read('a', 2))).toStrictEqual(inTurn);
  expect(told(write('a', 1), a, write('b', 2), b)).not.toEqual(overlapping);
  expect(inTurn.windows[0].entries).toEqual([]);
});

/** An operation that overlaps no other. */
const alone = (input, output) => [
  ['z', 'call', { input }],
  ['z', 'return', { output }],
];

function holdsAfter(model, steps): boolean {
  const { start, after, holds } = judgeOf(model);
  return holds(steps.reduce((state, step) => after(state, ...step), start()));
}

test('two orders that use the same unknown write and leave different values are both kept', () => {
  const steps = [
    ['a', 'call', { input: ['write', 1] }],
    ['a', 'unknown'],
    ['b', 'call', { input: ['write', 2] }],
    ...alone(['read'], 1),
    ['b', 'return'],
  ];
  const verdicts = [1, 2, 3].map((value) => holdsAfter(registerModel(), [...steps, ...alone(['read'], value)]));
  expect(verdicts).toEqual([true, true, false]);
});

test('of more orders than a window lists, none is lost', () => {
  const clients = ['a', 'b', 'c', 'd', 'e'];
  const steps = ['call', 'return'].flatMap((type) => clients.map((id) => [id, type, { input: ['enqueue', id] }]));
  const ordersOf = (ids) =>
    ids.length < 2 ? [ids] : ids.flatMap((id, i) => ordersOf(ids.toSpliced(i, 1)).map((rest) => [id, ...rest]));
  const { start, after, holds } = judgeOf(queueModel());
  const told = (first, more) => more.reduce((state, step) => after(state, ...step), first);
  const full = told(start(), steps);
  const dequeues = (order) => order.flatMap((id) => alone(['dequeue'], id));
  const someOrders = ordersOf(clients).filter((_, index) => index % 7 === 0);
  expect(someOrders.filter((order) => !holds(told(full, dequeues(order))))).toEqual([]);
});

test('two clients may use one id at once', () => {
  const steps = (output) => [
    ['a', 'call', { id: 1, input: ['write', 1] }],
    ['b', 'call', { id: 1, input: ['read'] }],
    ['a', 'return', { id: 1 }],
    ['b', 'return', { id: 1, output }],
  ];
  expect([1, 2].map((output) => holdsAfter(registerModel(), steps(output)))).toEqual([true, false]);
});

test('an input or an output that is changed later counts as it was', () => {
  const { goal, observers } = linearizable('it', { model: registerModel() });
  const [{ start, update }] = observers;
  const state = start();
  const [written, seen] = [['x'], ['x']];
  const emit = (node, type, fields) =>
    update(state, { step: { kind: 'timer', node, sent: [], emitted: [{ type: `operation.${type}`, ...fields }] } });
  emit('a', 'call', { input: ['write', written] });
  written.push('later');
  emit('b', 'call', { input: ['read'] });
  emit('b', 'return', { output: seen });
  seen.push('much later');
  emit('a', 'return', {});
  expect(goal({ read: () => state })).toBe(true);
});
