// A check repeats runs to confirm its verdict, and so has to see where two of them part.

import { expect, test } from 'vitest';
import { assign, createMachine } from 'xstate';
import { culpritOf, END, firstDeparture } from '../../../harness/checks/fingerprint.ts';
import { checked } from './kit.ts';

test('runs that differ only on the way to the same end do not hold', async () => {
  let count = 0;
  const a = createMachine({ context: () => ({ n: count++ }), after: { 10: { actions: assign({ n: -1 }) } } });
  const outcome = await checked({ a }, {}, { runs: 5 }).then(
    ({ verdict }) => verdict,
    ({ message }) => message,
  );
  expect(outcome).toMatch(/earlier runs|not deterministic/);
});

const print = (at, node, event = 'E') => [at, node, event, '', 0];
const first = print(1, 'a');

test.each([
  [[first, print(2, 'b')], [first], 'b'],
  [[first, print(2, 'b')], [first, print(3, 'c')], 'b'],
  [[first, print(9, 'b')], [first, print(1, 'a', END)], 'b'],
])('%j and %j part at their second step, because of %s', (one, other, culprit) => {
  for (const departure of [firstDeparture(one, other), firstDeparture(other, one)])
    expect([departure?.step, culpritOf(departure)]).toEqual([2, culprit]);
  expect(firstDeparture(one, one)).toBeUndefined();
});
