// An inconclusive check says what stood in the way of a property that was never reached or triggered.

import { progress, reachable } from 'statequake';
import { expect, test } from 'vitest';
import { assign, createMachine, fromCallback, fromPromise, setup } from 'xstate';
import { events, to } from '../../support/toys.ts';
import { checked, idle } from '../verdicts/kit.ts';

const paid = reachable('paid', ({ nodes }) => nodes.a.matches('paid'));
const broken = fromCallback(() => {
  throw new Error('no key');
});

/** Its `refunded` is never reached either, and is not on the way. */
const shop = (ready: object, more: object = {}) =>
  setup({
    actors: {
      broken,
      charge: fromPromise(async () => 1),
      early: fromCallback(({ sendBack }) => sendBack({ type: 'PAY' })),
    },
  }).createMachine({
    initial: 'loading',
    states: {
      loading: { after: { 20: 'ready' }, on: { REFUND: 'refunded' } },
      ready,
      paying: { invoke: { src: 'charge', onDone: 'paid', onError: 'failed' } },
      paid: {},
      failed: {},
      refunded: {},
    },
    ...more,
  });
const onPay = { on: { PAY: 'paying' } };
const NEEDS_PAY = 'a needs PAY in ready, to go to paying.';

test.each([
  ['nobody sends an event', { a: shop(onPay) }, {}, [`${NEEDS_PAY} Nothing sent it.`]],
  ['it comes too early', { a: shop(onPay) }, { 5: 'PAY' }, [`${NEEDS_PAY} It came at 5 ms in loading.`]],
  [
    'a child sends it too early',
    { a: shop(onPay, { invoke: { src: 'early' } }) },
    {},
    [`${NEEDS_PAY} It came at 0 ms in loading.`],
  ],
  [
    'a guard refuses it',
    { a: shop({ on: { PAY: { guard: () => false, target: 'paying' } } }) },
    { 30: 'PAY' },
    [`${NEEDS_PAY} It came at 30 ms, but its guard was false.`],
  ],
  [
    'it goes to another node',
    { a: shop(onPay), b: createMachine({ entry: to('c', { type: 'PAY' }) }), c: idle },
    {},
    [`${NEEDS_PAY} It was sent only to c.`],
  ],
  [
    'an actor fails',
    { a: shop({ invoke: { src: 'broken', onDone: 'paying', onError: 'failed' } }) },
    {},
    [
      'a needs broken to finish in ready, to go to paying. At 20 ms, broken failed with Error: no key, and a went to failed.',
    ],
  ],
  [
    'the actor that would send it fails',
    { a: shop({ ...onPay, invoke: { src: 'broken', onError: 'failed' } }) },
    {},
    [`${NEEDS_PAY} Nothing sent it.`, 'At 20 ms, broken failed with Error: no key, and a went to failed.'],
  ],
  [
    'a child that has to finish is stuck',
    {
      a: shop({
        invoke: {
          id: 'form',
          src: createMachine({ initial: 'open', states: { open: { on: { OK: 'sent' } }, sent: { type: 'final' } } }),
          onDone: 'paying',
        },
      }),
    },
    {},
    [
      'a needs form to finish in ready, to go to paying. That never happened.',
      'a/form needs OK in open, to go to sent. Nothing sent it.',
    ],
  ],
  [
    'a timer always loses',
    { a: shop({ after: { 10: 'failed', 50: 'paying' } }) },
    {},
    ['a needs the timer "after 50" in ready, to go to paying. At 30 ms, after 10 came, and a went to failed.'],
  ],
  [
    'the sender fails first',
    {
      a: shop(onPay),
      b: setup({ actors: { broken } }).createMachine({
        initial: 'idle',
        states: {
          idle: { after: { 40: 'busy' } },
          busy: { invoke: { src: 'broken', onDone: { actions: to('a', { type: 'PAY' }) }, onError: 'off' } },
          off: {},
        },
      }),
    },
    {},
    [`${NEEDS_PAY} Nothing sent it.`, 'At 40 ms, broken failed with Error: no key, and b went to off.'],
  ],
])('when %s', async (_, nodes, workload, blockers) => {
  const result = await checked(nodes, { workload: events(workload), properties: [paid] }, { runs: 5 });
  expect(result).toMatchObject({ verdict: 'inconclusive', blockers });
  expect(result.report).toContain(blockers[0]);
});

test('for the trigger of a progress property, in a child that is asked for by a tag', async () => {
  const form = createMachine({
    initial: 'blank',
    states: { blank: { on: { TYPE: 'edited' } }, edited: { tags: 'dirty' } },
  });
  const a = createMachine({ invoke: { id: 'form', src: form } });
  const when = ({ nodes }) => nodes.a.child('form')?.hasTag('dirty');
  const { blockers } = await checked(
    { a },
    { properties: [progress('saved', { when, eventually: () => true })] },
    { runs: 5 },
  );
  expect(blockers).toEqual(['a/form needs TYPE in blank, to go to edited. Nothing sent it.']);
});

test('for a predicate that reads only a context', async () => {
  const a = createMachine({ context: { n: 0 }, on: { ADD: { actions: assign({ n: 1 }) } } });
  const { blockers } = await checked(
    { a },
    { properties: [reachable('one', ({ nodes }) => nodes.a.context.n > 0)] },
    { runs: 5 },
  );
  expect(blockers).toEqual(['a may need ADD. Nothing sent it.']);
});

test('a check that holds has none', async () => {
  const result = await checked(
    { a: shop(onPay) },
    { workload: events({ 30: 'PAY' }), properties: [paid] },
    { runs: 5 },
  );
  expect([result.verdict, result.blockers]).toEqual(['holds', undefined]);
});
