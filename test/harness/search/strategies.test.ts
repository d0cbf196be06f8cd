// Each strategy has a bug of the kind that it is for. It finds that bug by itself, and a search without it does not.

import { check, safety } from 'statequake';
import { expect, test } from 'vitest';
import { assign, createMachine, enqueueActions, sendTo } from 'xstate';
import * as strategies from '../../../harness/search/guided/strategies/registry.ts';
import { WEIGHTS } from '../../../harness/search/guided/weights.ts';
import { listener, plain } from '../verdicts/kit.ts';

/** Sends each event of the workload on to some nodes. */
const relay = (...ids) =>
  createMachine({
    on: {
      '*': {
        actions: enqueueActions(({ enqueue, system, event }) =>
          ids.forEach((id) => enqueue.sendTo(system.get(id), event)),
        ),
      },
    },
  });

const inputs = (...times) => times.map((at, i) => ({ at, to: 'a', event: { type: 'ABCD'[i] } }));

/** `a` passes the workload on to `b`, `c` and `d`, which must not come to have heard just this. */
const never = (heard, rest, spec = {}) =>
  plain(
    {
      a: relay(...Object.keys(heard)),
      ...Object.fromEntries(Object.keys(heard).map((id) => [id, { machine: listener, ...spec }])),
    },
    {
      horizon: 2000,
      network: { latency: 1 },
      properties: [
        safety('never', ({ nodes }) => Object.entries(heard).some(([id, text]) => nodes[id].context.heard !== text)),
      ],
      ...rest,
    },
  );

/** Takes any answer for that to its latest question. */
const asker = createMachine({
  context: { answered: 0 },
  initial: 'idle',
  states: {
    idle: { on: { ASK: 'waiting' } },
    waiting: {
      entry: sendTo(({ system }) => system.get('b'), { type: 'QUESTION' }),
      on: { ANSWER: { target: 'idle', actions: assign({ answered: ({ context }) => context.answered + 1 }) } },
    },
  },
});

const echo = createMachine({
  context: { asked: 0 },
  on: {
    QUESTION: {
      actions: [
        assign({ asked: ({ context }) => context.asked + 1 }),
        sendTo(({ system }) => system.get('a'), { type: 'ANSWER' }),
      ],
    },
  },
});

const delay = { max: 1, by: [1, 900] };

const BUGS = {
  addFault: never({ b: 'AA' }, { workload: inputs(100), faults: { duplicate: { max: 1 } } }),
  splitSends: never({ b: 'AB', c: 'BA', d: 'B' }, { workload: inputs(100, 200), faults: { delay, drop: { max: 1 } } }),
  restartBefore: never({ b: 'B' }, { workload: inputs(100, 103), faults: { crash: { max: 1, downFor: [1, 900] } } }),
  swapArrivals: never({ b: 'BAC' }, { workload: inputs(100, 500, 503), faults: { delay } }),
  crashAmidSends: never(
    { b: 'AB', c: 'B', d: 'B' },
    { workload: inputs(100, 103), faults: { crash: { max: 1, downFor: [1, 900] } } },
  ),
  deliverLate: never({ b: 'BAC' }, { workload: inputs(100, 500, 503), faults: { delay } }),
  staleReply: plain(
    { a: asker, b: echo },
    {
      workload: inputs(100, 500).map((input) => ({ ...input, event: { type: 'ASK' } })),
      faults: { delay, duplicate: { max: 1 }, drop: { max: 1 } },
      properties: [safety('never', ({ nodes: { a, b } }) => a.context.answered <= b.context.asked)],
    },
  ),
  changeLength: [
    never({ b: 'BAC' }, { workload: inputs(100, 500, 503), faults: { delay } }),
    { faults: [{ kind: 'delay', from: 'a', nth: 1, by: 1 }] },
  ],
  reorderTie: [
    plain(
      { a: relay('c'), b: relay('c'), c: listener },
      {
        workload: Array.from({ length: 14 }, (_, i) => 50 * (i + 1)).flatMap((at) => [
          { at, to: 'a', event: { type: 'A' } },
          { at, to: 'b', event: { type: 'B' } },
        ]),
        network: { latency: 1 },
        properties: [safety('never', ({ nodes }) => nodes.c.context.heard !== `ABABBA${'AB'.repeat(11)}`)],
      },
    ),
    {},
  ],
  moveInput: never({ b: 'ACB' }, { workload: inputs(50_000, 50_002, [0, 100_000]), horizon: 100_000 }),
  redraw: plain(
    { a: createMachine({ context: { isRare: false }, entry: assign({ isRare: () => Math.random() < 3e-4 }) }) },
    { properties: [safety('never', ({ nodes }) => !nodes.a.context.isRare)] },
  ),
};

const NONE = Object.fromEntries(Object.keys(strategies).map((name) => [name, 0]));

test('every strategy has a weight, and a bug here', () => {
  expect(Object.keys(BUGS).toSorted()).toEqual(Object.keys(strategies).toSorted());
  for (const name of Object.keys(BUGS)) expect(WEIGHTS[name]).toBeGreaterThan(0);
});

test.each(Object.entries(BUGS))('%s finds its bug', async (name, bug) => {
  const [scenario, from] = [bug].flat();
  const finds = async (weight) => {
    const weights = { ...NONE, blind: 0, [name]: weight };
    const results = await Promise.all(
      [1, 2, 3].map((seed) => check(scenario, { seed, from, runs: 400, weights, shrink: false })),
    );
    return results.filter(({ violation }) => violation).length;
  };
  expect(await finds(WEIGHTS[name])).toBe(3);
  expect(await finds(0)).toBeLessThan(2);
});
