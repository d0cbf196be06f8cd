import { run, safety } from 'statequake';
import { expect, test } from 'vitest';
import { createMachine, sendParent, sendTo, setup } from 'xstate';
import { plain, waiter } from './kit.ts';

const over = (kid, more = {}) =>
  setup({ actors: { kid } }).createMachine({ invoke: { id: 'kid', src: 'kid' }, ...more });
const awaiting = { initial: 'waiting', states: { waiting: { on: { M: 'done' } }, done: {} } };
const later = [{ type: 'M' }, { delay: 50 }];

/** When the first actor on the way down gets to `done`, if the node is down from 10 to 20. */
async function doneAt(machine, rearmTimers) {
  const isDone = (actor) => actor !== undefined && (actor.value === 'done' || isDone(actor.child('kid')));
  const scenario = plain(
    { a: { machine, restart: 'snapshot', rearmTimers } },
    { faults: { crash: { max: 1, downFor: 10 } }, properties: [safety('waits', ({ nodes }) => !isDone(nodes.a))] },
  );
  return (await run(scenario, { faults: [{ kind: 'crash', node: 'a', at: 10, downFor: 10 }] })).violation?.at;
}

test.each([
  ['a grandchild’s `after`', over(over(waiter(50)))],
  ['a delayed event for a parent', over(createMachine({ entry: sendParent(...later) }), awaiting)],
  ['a delayed event for a child', over(createMachine(awaiting), { entry: sendTo('kid', ...later) })],
])('%s outlives a crash with rearmTimers, and only so', async (_, machine) => {
  expect([await doneAt(machine, true), await doneAt(machine, false)]).toEqual([50, undefined]);
});

test('a child that leaves its state cancels the timer that was set again', async () => {
  const kid = createMachine({
    initial: 'waiting',
    states: { waiting: { after: { 30: 'again', 50: 'done' } }, again: { always: 'waiting' }, done: {} },
  });
  expect(await doneAt(over(kid), true)).toBeUndefined();
});
