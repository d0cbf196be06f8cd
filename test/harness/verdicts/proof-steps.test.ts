// What a proof has to keep apart, because a property or an observer could tell the difference.

import { broadcast, choose, emittedHistory, observer, prove, reachable, safety } from 'statequake';
import { expect, test } from 'vitest';
import { createMachine, emit, fromPromise } from 'xstate';
import { Memo } from '../../../harness/prove/judge/memo.ts';
import { idle, listener, plain, waiter } from './kit.ts';

const sender = createMachine({ after: { 10: { actions: broadcast(['b', 'c'], { type: 'HI' }) } } });
const doubtsOf = async (nodes, rest) => (await prove(plain(nodes, rest))).doubts;

test('first steps that differ only in what they emit', async () => {
  const chooser = createMachine({ entry: emit(() => ({ type: choose(['X', 'Y']) })) });
  const emits = (type) => reachable(type, ({ read }) => read(emittedHistory).some(({ event }) => event.type === type));
  const rest = { observers: [emittedHistory], properties: [emits('X'), emits('Y')] };
  expect(await doubtsOf({ a: chooser, b: idle }, rest)).toEqual([]);
});

test('steps that differ only in what they send', async () => {
  const a = createMachine({ after: { 10: { actions: broadcast(['b'], () => ({ type: choose(['X', 'Y']) })) } } });
  const properties = ['X', 'Y'].map((type) => reachable(type, ({ step }) => step?.sent[0]?.event.type === type));
  expect(await doubtsOf({ a, b: listener }, { properties })).toEqual([]);
});

test('a broadcast that a crash cuts short, from one that is whole', async () => {
  const properties = [0, 1, 2].map((n) =>
    reachable(`${n}`, ({ step }) => step?.kind === 'timer' && step.sent.length === n),
  );
  const faults = { crash: { max: 1, nodes: ['a'] } };
  expect(await doubtsOf({ a: sender, b: listener, c: listener }, { faults, properties })).toEqual([]);
});

test('an ignored message on which an observer throws, from one that never comes', async () => {
  const strict = observer(
    () => ({}),
    (_, { step }) => expect(step?.event.type).not.toBe('HI'),
  );
  const { violation } = await prove(plain({ a: sender, b: idle, c: idle }, { observers: [strict] }));
  expect(violation?.property).toBe('no observer throws');
});

test('interchangeable nodes that emit different events', async () => {
  const machine = createMachine({
    after: { 10: { actions: emit(({ self }) => ({ type: self.id === 'c' ? 'BAD' : 'GOOD' })) } },
  });
  const properties = [safety('p', ({ step }) => step?.emitted[0]?.type !== 'BAD')];
  const { verdict } = await prove(plain({ b: machine, c: machine }, { interchangeable: [['b', 'c']], properties }));
  expect(verdict).toBe('violated');
});

test('a type of message that is sent, from one that is not', async () => {
  const doubtsAbout = (type) =>
    doubtsOf({ a: sender, b: listener, c: listener }, { faults: { duplicate: { max: 1, types: [type] } } });
  expect(await doubtsAbout('HI')).toEqual([]);
  expect((await doubtsAbout('BYE'))[0]).toContain('"BYE", which no node ever sent');
});

test('an ignored message that an observer heeds only in some of its states', async () => {
  const armed = observer(
    () => ({ isArmed: true, isHit: false }),
    (state, { step }) => {
      if (step?.event.type === 'HI' && state.isArmed) state.isHit = true;
    },
  );
  const properties = [reachable('hit', ({ read }) => read(armed).isHit)];
  expect(await doubtsOf({ a: sender, b: idle, c: idle }, { observers: [armed], properties })).toEqual([]);
});

test('a message that only makes a node emit, under an observer of the nodes', async () => {
  const b = createMachine({ on: { HI: { actions: emit({ type: 'HEARD' }) } } });
  const heard = observer(
    () => ({ isHeard: false }),
    (state, { nodes, step }) => {
      if (nodes.b.up && step?.emitted.length) state.isHeard = true;
    },
  );
  const properties = [reachable('heard', ({ read }) => read(heard).isHeard)];
  expect(await doubtsOf({ a: sender, b, c: idle }, { observers: [heard], properties })).toEqual([]);
});

test('each of two interchangeable nodes being the first, in a state and in a step', async () => {
  const machine = waiter(10);
  const properties = ['bc', 'cb'].flatMap(([first, second]) => [
    reachable(first, ({ nodes }) => nodes[first].matches('done') && nodes[second].matches('waiting')),
    reachable(
      `${first} steps`,
      ({ step, nodes }) => step?.kind === 'timer' && step.node === first && nodes[second].matches('waiting'),
    ),
  ]);
  expect(await doubtsOf({ b: machine, c: machine }, { interchangeable: [['b', 'c']], properties })).toEqual([]);
});

test('a promise actor that is started, from one that is not', async () => {
  const invoke = (id) => ({ id, src: fromPromise(async () => {}), onError: {} });
  const a = createMachine({ initial: 'x', states: { x: { invoke: invoke('load') }, y: { invoke: invoke('save') } } });
  const doubtsAbout = (name) => doubtsOf({ a }, { faults: { reject: { max: 1, actors: [name] } } });
  expect(await doubtsAbout('load')).toEqual([]);
  expect((await doubtsAbout('save'))[0]).toContain('"save", which no run had');
});

test('the memo of answers may forget one, but never gives that of another key', () => {
  const memo = new Memo(2);
  const answerFor = (n) => (memo.key.set([n % 600, Math.floor(n / 600)], 1), memo.get());
  const keys = Array.from({ length: 200_000 }, (_, n) => n);
  expect(keys.filter((n) => answerFor(n) !== -1 || (memo.set(n), answerFor(n) !== n))).toEqual([]);
  expect(keys.filter((n) => answerFor(n) !== n && answerFor(n) !== -1)).toEqual([]);
  memo.clear();
  expect(answerFor(keys.at(-1))).toBe(-1);
});
