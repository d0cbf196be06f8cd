// What a proof has to keep apart, because a property or an observer could tell the difference.

import { broadcast, choose, emittedHistory, observer, prove, reachable, safety } from 'statequake';
import { expect, test } from 'vitest';
import { createMachine, emit } from 'xstate';
import { Memo } from '../../../harness/prove/judge/memo.ts';
import { idle, listener, plain } from './kit.ts';

const sender = createMachine({ after: { 10: { actions: broadcast(['b', 'c'], { type: 'HI' }) } } });
const doubtsOf = async (nodes, rest) => (await prove(plain(nodes, rest))).doubts;

test('first steps that differ only in what they emit', async () => {
  const chooser = createMachine({ entry: emit(() => ({ type: choose(['X', 'Y']) })) });
  const emits = (type) => reachable(type, ({ read }) => read(emittedHistory).some(({ event }) => event.type === type));
  const rest = { observers: [emittedHistory], properties: [emits('X'), emits('Y')] };
  expect(await doubtsOf({ a: chooser, b: idle }, rest)).toEqual([]);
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

test('the memo of answers may forget one, but never gives that of another key', () => {
  const memo = new Memo(2);
  const answerFor = (n) => (memo.key.set([n % 600, Math.floor(n / 600)], 1), memo.get());
  const keys = Array.from({ length: 200_000 }, (_, n) => n);
  expect(keys.filter((n) => answerFor(n) !== -1 || (memo.set(n), answerFor(n) !== n))).toEqual([]);
  expect(keys.filter((n) => answerFor(n) !== n && answerFor(n) !== -1)).toEqual([]);
  memo.clear();
  expect(answerFor(keys.at(-1))).toBe(-1);
});
