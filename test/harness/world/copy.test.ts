import { run } from 'statequake';
import { expect, test } from 'vitest';
import { assign, createMachine, sendTo } from 'xstate';
import { copyInput, copyMessage } from '../../../harness/base/copy.ts';
import { contextOf, ENGINES, got, sink, to, toy } from '../../support/toys.ts';

const how = { addressOf: (ref: unknown) => ref };

class Point {
  constructor(public parts: number[]) {}
}
class Tally extends Map {}
class Secret {
  #value = 1;
  read() {
    return this.#value;
  }
}

test('a message is copied deeply, prototypes included', () => {
  const message = {
    at: new Date(5),
    bytes: Buffer.from('ab'),
    set: new Set([[1]]),
    tally: new Tally([['k', new Point([1])]]),
    error: new TypeError('no'),
  };
  const copy = copyMessage(message, how);
  expect(copy).toStrictEqual(message);
  copy.bytes[0] = copy.tally.get('k').parts[0] = [...copy.set][0][0] = 9;
  expect([message.bytes[0], message.tally.get('k').parts, [...message.set]]).toEqual([97, [1], [[1]]]);
});

test.each([new Secret(), new WeakMap(), Promise.resolve(), new AbortController()])(
  '%o cannot be sent, and is shared as an input',
  (handle) => {
    expect(() => copyMessage({ handle }, how)).toThrow('whose state is private');
    expect(copyInput({ handle }).handle).toBe(handle);
  },
);

test('an input keeps its aliases and cycles', () => {
  const job: { next?: object } = {};
  job.next = job;
  const { all, current } = copyInput({ all: [job], current: job });
  expect([all[0] === current, current.next === current, current === job]).toEqual([true, true, false]);
});

test.each(ENGINES)('on %s, a node’s own reference comes back as self', async (engine) => {
  const candidate = createMachine({
    context: {},
    entry: to('b', ({ self }) => ({ type: 'ELECT', who: self })),
    on: { LEADER: { actions: assign({ isMe: ({ event, self }) => event.who === self }) } },
  });
  const voter = createMachine({
    on: {
      ELECT: {
        actions: sendTo(
          ({ event }) => event.who,
          ({ event }) => ({ type: 'LEADER', who: event.who }),
        ),
      },
    },
  });
  expect(contextOf(await run(toy({ a: candidate, b: voter }), {}, { engine }), 'a')).toEqual({ isMe: true });
});

test('child machines do not share a literal context', async () => {
  const child = createMachine({
    context: { list: [] as number[] },
    entry: ({ context, system }) => system.get('b').send({ type: `LENGTH${context.list.push(1)}` }),
  });
  const parent = createMachine({ invoke: { src: child } });
  expect(got(await run(toy({ a: parent, c: parent, b: sink })))).toEqual(['LENGTH1@5', 'LENGTH1@5']);
});

test('an instance with a function in a field is shared as an input', () => {
  const counter = Object.assign(new Point([]), { add: () => counter.parts.push(1) });
  expect(copyInput({ counter }).counter).toBe(counter);
});

test('an input may be too deep for the stack', () => {
  const wraps = [(inner) => [inner], (inner) => new Point(inner), (inner) => new Set([inner])];
  let original = {};
  for (let depth = 0; depth < 30_000; depth++) original = wraps[depth % 3](original);
  const innerOf = (outer) => (outer instanceof Point ? outer.parts : Array.from(outer)[0]);
  let copies = 0;
  for (let copy = copyInput(original); copy && copy !== original; copies++)
    [copy, original] = [innerOf(copy), innerOf(original)];
  expect(copies).toBe(30_001);
});
