// With its default settings, the search reaches every kind of fault, tie, random number and choice, on any seed.

import { writeFile } from 'node:fs/promises';
import fc from 'fast-check';
import { check, choose, defineScenario, safety, service } from 'statequake';
import { describe, expect, test } from 'vitest';
import { assign, createMachine, fromPromise } from 'xstate';
import { FAULT_KINDS } from '../../../harness/faults/kinds.ts';
import { events, forwarder, to } from '../../support/toys.ts';
import { idle, listener, plain, waiter } from '../verdicts/kit.ts';

const SEEDS = [1, 2, 3, 4, 5];

/** The seeds on which a check finds a violation. */
async function seedsThatFind(scenario) {
  const found = [];
  for (const seed of SEEDS) if ((await check(scenario, { seed, shrink: false })).violation) found.push(seed);
  return found;
}

/** A scenario whose only property is that `isBug` is never true. */
const bug = (nodes, isBug, rest = {}) =>
  plain(nodes, {
    horizon: 2000,
    network: { latency: 1 },
    properties: [safety('no bug', (world) => !isBug(world.nodes, world))],
    ...rest,
  });

/** `a` passes the workload on to the other nodes, and the bug is that each of them has heard just this. */
const hearing = (heard, byTime, faults, rest = {}) =>
  bug(
    { a: forwarder, ...Object.fromEntries(Object.keys(heard).map((id) => [id, listener])) },
    (nodes) => Object.entries(heard).every(([id, text]) => nodes[id].context.heard === text),
    { workload: events(byTime, { to: Object.keys(heard) }), faults, ...rest },
  );

const ABC = { 100: 'A', 500: 'B', 503: 'C' };
const LENGTHS = [1, 900];
const delay = { max: 1, by: LENGTHS };
const crash = { max: 1, downFor: LENGTHS };

const loader = createMachine({
  initial: 'loading',
  states: {
    loading: { invoke: { src: fromPromise(async () => 1), onDone: 'done', onError: 'failed' }, after: { 800: 'late' } },
    done: {},
    failed: {},
    late: {},
  },
});

const timed = createMachine({
  context: { took: 0 },
  entry: assign({ began: () => Date.now() }),
  after: { 1000: { actions: assign({ took: ({ context }) => Date.now() - context.began }) } },
});

const watcher = createMachine({
  entry: to('detector', { type: 'WATCH', node: 'b' }),
  initial: 'trusting',
  states: { trusting: { on: { '*': 'alarmed' } }, alarmed: {} },
});

const socketClient = createMachine({
  entry: ({ self }) => {
    new WebSocket('ws://server/').onclose = () => self.send({ type: 'CLOSED' });
  },
  initial: 'open',
  states: { open: { on: { CLOSED: 'closed' } }, closed: {} },
});

describe('faults', () => {
  const saver = createMachine({
    initial: 'saving',
    states: {
      saving: { invoke: { src: fromPromise(() => writeFile('/saved', 'all')), onDone: 'saved', onError: 'failed' } },
      saved: {},
      failed: {},
    },
  });
  const NEEDS = {
    crash: hearing({ b: 'BC' }, ABC, { crash }),
    delay: hearing({ b: 'BCA' }, ABC, { delay }),
    drop: hearing({ b: 'AC' }, ABC, { drop: { max: 1 } }),
    duplicate: hearing({ b: 'AABC' }, ABC, { duplicate: { max: 1 } }),
    partition: hearing({ b: 'AC' }, ABC, { partition: { max: 1, for: LENGTHS } }),
    pause: bug({ a: timed }, ({ a }) => a.context.took > 1500, { faults: { pause: { max: 1, for: LENGTHS } } }),
    jump: bug({ a: timed }, ({ a }) => a.context.took < 0, { faults: { jump: { max: 1, by: [-1100, 1100] } } }),
    drift: bug({ a: waiter(1000), b: waiter(1150) }, ({ a, b }) => b.matches('done') && !a.matches('done'), {
      faults: { drift: { rate: 0.1 } },
    }),
    reject: bug({ a: loader }, ({ a }) => a.matches('failed'), { faults: { reject: { max: 1 } } }),
    stall: bug({ a: loader }, ({ a }) => a.matches('late'), { faults: { stall: { max: 1, by: LENGTHS } } }),
    suspect: bug({ a: watcher, b: idle }, ({ a }) => a.matches('alarmed'), {
      detector: { delay: 10 },
      faults: { suspect: { max: 1, for: LENGTHS } },
    }),
    disconnect: bug(
      { a: socketClient, server: service({ state: {}, start: () => ({ socket() {} }) }) },
      ({ a }) => a.matches('closed'),
      { faults: { disconnect: { max: 1 } } },
    ),
    powerLoss: bug({ a: saver }, ({ a }) => a.matches('saved') && a.disk.read('/saved') !== 'all', {
      faults: { powerLoss: { max: 1 } },
    }),
    diskError: bug({ a: saver }, ({ a }) => a.matches('failed'), { faults: { diskError: { max: 1 } } }),
    reload: bug({ a: { machine: idle, origin: 'https://a.test' } }, ({ a }) => a.incarnation > 1, {
      faults: { reload: { max: 1 } },
    }),
  };

  test.each(FAULT_KINDS)('a bug that needs a %s is found, and is not there without one', async (kind) => {
    expect(await seedsThatFind(NEEDS[kind])).toEqual(SEEDS);
    expect((await check(NEEDS[kind], { exhaustive: 0 })).violation).toBeUndefined();
  });

  /** Takes any answer for that to its latest question. */
  const asker = createMachine({
    context: { answered: 0 },
    initial: 'idle',
    states: {
      idle: { on: { ASK: 'waiting' } },
      waiting: {
        entry: to('b', { type: 'QUESTION' }),
        on: { ANSWER: { target: 'idle', actions: assign({ answered: ({ context }) => context.answered + 1 }) } },
      },
    },
  });
  const answerer = createMachine({
    context: { asked: 0 },
    on: { QUESTION: { actions: [assign({ asked: ({ context }) => context.asked + 1 }), to('a', { type: 'ANSWER' })] } },
  });
  const everyTenMs = Object.fromEntries(Array.from({ length: 12 }, (_, i) => [10 * i, i < 11 ? 'A' : 'Z']));

  test.each([
    ['a delay that ends in a gap of 3 ms', hearing({ b: 'BAC' }, ABC, { delay })],
    ['a restart in a gap of 3 ms', hearing({ b: 'C' }, ABC, { crash: { ...crash, nodes: ['b'] } })],
    [
      'a crash after the first of three sends, with a restart at once',
      hearing({ b: 'AB', c: 'B', d: 'B' }, { 100: 'A', 103: 'B' }, { crash }),
    ],
    [
      'a broadcast that arrives, is late and is lost',
      hearing({ b: 'AB', c: 'BA', d: 'B' }, { 100: 'A', 200: 'B' }, { delay, drop: { max: 1 } }),
    ],
    [
      'an old answer that passes for a new one',
      bug({ a: asker, b: answerer }, ({ a, b }) => a.context.answered > b.context.asked, {
        workload: events({ 100: 'ASK', 500: 'ASK' }),
        faults: { delay, duplicate: { max: 1 }, drop: { max: 1 } },
      }),
    ],
    ['ten drops', hearing({ b: 'AZ' }, everyTenMs, { drop: { max: 10 } })],
  ])('a bug that needs %s is found', async (_, scenario) => {
    expect(await seedsThatFind(scenario)).toEqual(SEEDS);
  });
});

// Faults that a bug does not need must not take up the whole search.
describe.each([
  ['without faults', undefined],
  ['among faults that it does not need', { pause: { max: 3, for: LENGTHS, nodes: ['other'] } }],
])('%s, a bug is found that needs', (_, faults) => {
  /** Each letter has a sender of its own, and all send at one instant. */
  const race = (order, latency) =>
    bug(
      {
        ...Object.fromEntries(['A', 'B', 'C', 'D'].map((id) => [id, createMachine({ entry: to('b', { type: id }) })])),
        b: listener,
        other: waiter(100),
      },
      ({ b }) => b.context.heard === order,
      { network: { latency }, faults },
    );
  const drawing = (draw) =>
    bug(
      { a: createMachine({ context: {}, after: { 50: { actions: assign({ isHit: draw }) } } }), other: waiter(100) },
      ({ a }) => a.context.isHit,
      { faults },
    );
  const upTo = (count) => Array.from({ length: count }, (_, i) => i);

  test.each([
    ['one of the 24 orders of a tie', race('CADB', 1)],
    ['one of the 24 orders that latencies give', race('CADB', [1, 1000])],
    ['a random number below 0.0001', drawing(() => Math.random() < 1e-4)],
    ['a random number between 0.62 and 0.63', drawing(() => Math.floor(100 * Math.random()) === 62)],
    ['16 random numbers above 0.5 in one step', drawing(() => upTo(16).every(() => Math.random() > 0.5))],
    ['the 37th of 100 choices', drawing(() => choose(upTo(100)) === 36)],
    [
      'a workload event in a gap of 2 ms',
      hearing({ b: 'ACB' }, {}, faults && { pause: { ...faults.pause, nodes: ['b'] } }, {
        workload: [50_000, 50_002, [0, 100_000]].map((at, i) => ({ at, to: 'a', event: { type: 'ABC'[i] } })),
        horizon: 100_000,
      }),
    ],
    [
      'one of 40 values of a parameter',
      defineScenario({
        name: 'parameter',
        params: { n: fc.noBias(fc.integer({ min: 1, max: 40 })) },
        build: ({ n }) => bug({ other: waiter(100) }, () => n === 27, { faults }).build({}),
      }),
    ],
  ])('%s', async (_, scenario) => {
    expect(await seedsThatFind(scenario)).toEqual(SEEDS);
  });
});
