// Every kind of fault in the registry needs a case here: a bug that only this kind brings about.

import { writeFileSync } from 'node:fs';
import { check, prove, safety, service, termination } from 'statequake';
import { expect, test } from 'vitest';
import { assign, createMachine, fromCallback, fromPromise, sendTo } from 'xstate';
import { FAULT_KINDS } from '../../../harness/faults/kinds.ts';
import { listener, neverHears, neverIn, scenarioOf, sender } from './kit.ts';

const pair = { a: sender('X'), b: listener };
const heard = termination('heard', ({ nodes }) => nodes.b.context.heard === 'X');
/** Is `late` unless something else happens within 100 ms. */
const impatient = (waiting) =>
  createMachine({
    initial: 'waiting',
    states: { waiting: { after: { 100: 'late' }, ...waiting }, late: {}, fine: {} },
  });
const expecting = impatient({ on: { X: 'fine' } });
const invoking = impatient({ invoke: { src: fromPromise(async () => 1), onDone: 'fine', onError: 'late' } });
const sendingAt50 = createMachine({
  initial: 'idle',
  states: { idle: { after: { 50: 'sent' } }, sent: sender('X').config },
});
const watching = createMachine({
  ...listener.config,
  entry: sendTo(({ system }) => system.get('detector'), { type: 'WATCH', node: 'a' }),
});
const timing = createMachine({
  context: () => ({ start: Date.now(), waited: 0 }),
  after: { 10: { actions: assign({ waited: ({ context }) => Date.now() - context.start }) } },
});
const connected = createMachine({
  invoke: {
    src: fromCallback(({ sendBack }) => {
      new WebSocket('wss://b.test').addEventListener('close', () => sendBack({ type: 'CLOSED' }));
    }),
  },
  initial: 'open',
  states: { open: { on: { CLOSED: 'closed' } }, closed: {} },
});
const saving = createMachine({
  initial: 'saving',
  states: {
    saving: {
      invoke: { src: fromPromise(async () => writeFileSync('/file', 'x')), onDone: 'saved', onError: 'failed' },
    },
    saved: {},
    failed: {},
  },
});
const isSaved = safety('saved', ({ nodes }) => !nodes.a.matches('saved') || nodes.a.disk.read('/file') === 'x');

/** The nodes, the property, the setting of the fault, and the rest of the scenario. */
const BUGS = {
  crash: [pair, heard, { max: 1, nodes: ['a'] }],
  delay: [{ ...pair, b: expecting }, neverIn('late', 'b'), { max: 1, by: 200 }],
  disconnect: [
    { a: connected, b: service({ origin: 'https://b.test', start: () => ({ socket() {} }) }) },
    neverIn('closed'),
    { max: 1 },
  ],
  diskError: [{ a: saving }, neverIn('failed'), { max: 1 }],
  drift: [{ a: sendingAt50, b: expecting }, neverIn('late', 'b'), { rate: 0.9 }],
  drop: [pair, heard, { max: 1 }],
  duplicate: [pair, neverHears('XX'), { max: 1 }],
  jump: [{ a: timing }, safety('forward', ({ nodes }) => nodes.a.context.waited >= 0), { max: 1, by: -500 }],
  partition: [pair, heard, { max: 1, for: 50 }],
  pause: [{ a: sendingAt50, b: expecting }, neverIn('late', 'b'), { max: 1, for: 200, nodes: ['a'] }],
  powerLoss: [{ a: saving }, isSaved, { max: 1 }],
  reject: [{ a: invoking }, neverIn('late'), { max: 1 }, { promiseLatency: 0 }],
  reload: [
    { a: { machine: createMachine({ entry: () => (localStorage.starts += '+') }), origin: 'https://a.test' } },
    safety('starts once', ({ nodes }) => !nodes.a.localStorage.starts.endsWith('++')),
    { max: 1 },
  ],
  stall: [{ a: invoking }, neverIn('late'), { max: 1, by: 200 }, { promiseLatency: 0 }],
  suspect: [{ a: listener, b: watching }, neverHears('SUSPECT'), { max: 1, for: 50 }, { detector: { delay: 5 } }],
};

test.each(FAULT_KINDS)('prove does not say that a scenario holds which %s breaks', async (kind) => {
  const [nodes, property, setting, rest] = BUGS[kind];
  const faulty = scenarioOf(nodes, [property], { ...rest, faults: { [kind]: setting } });
  expect((await check(scenarioOf(nodes, [property], rest), { runs: 20 })).verdict).toBe('holds');
  expect((await check(faulty, { shrink: false })).violation.faults).toContainEqual(expect.objectContaining({ kind }));

  const answer = await prove(faulty).then(
    ({ verdict, doubts }) => [verdict, ...doubts].join(': '),
    (error) => error.message,
  );
  expect(answer).toMatch(new RegExp(`^violated$|^inconclusive: faults.${kind} is declared|^prove cannot follow node`));
});
