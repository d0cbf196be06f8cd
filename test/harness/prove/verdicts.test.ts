// A proof holds only if it has judged and exercised all that was asked, and knows of no violation.

import { emittedHistory, messageHistory, observer, progress, prove, reachable, replay, safety } from 'statequake';
import { describe, expect, test } from 'vitest';
import { assign, createMachine, emit } from 'xstate';
import { scratch } from '../../support/cli.ts';
import { listener, neverIn, scenarioOf, search, sends, verdictOf } from './kit.ts';

const fine = safety('fine', () => true);
const nodes = { a: createMachine({ entry: [emit({ type: 'UP' }), ...sends('b', 'X')] }), b: listener };
const observers = [messageHistory, emittedHistory];

describe('a property that it cannot judge', () => {
  const stamps = observer(
    () => ({ at: undefined }),
    (state, { now }) => void (state.at = now),
  );
  const rest = { observers: [...observers, stamps] };

  test.each([
    [({ now }) => now >= 0, 'it reads the time'],
    [() => Date.now() >= 0, 'it reads the time'],
    [({ faults }) => faults.length === 0, 'it reads `faults`'],
    [({ read }) => read(messageHistory).every(({ at }) => at === 0), 'it reads the time'],
    [({ read }) => read(stamps).at !== -1, 'it reads the time'],
  ])('leaves it inconclusive, unless only the others are asked for: %#', async (predicate, why) => {
    const scenario = scenarioOf(nodes, [safety('p', predicate), fine], rest);
    expect(await prove(scenario)).toMatchObject({
      verdict: 'inconclusive',
      unjudged: { p: why },
      doubts: [expect.stringContaining(`Not judged: "p", because ${why}.`)],
    });
    expect(await prove(scenario, { only: ['fine'] })).toMatchObject({
      verdict: 'holds',
      report: expect.stringContaining('Left out, as you asked: "p".'),
    });
  });

  const never = safety('p', ({ now }) => now < 0);

  test('does not keep it from finding a violation of another', async () => {
    const heard = safety('heard nothing', (world) => world.nodes.b.context.heard === '');
    expect((await prove(scenarioOf(nodes, [never, heard]))).violation.property).toBe('heard nothing');
  });

  test('is violated if the closing check says so, and that replays', async () => {
    const scenario = scenarioOf(nodes, [never, fine]);
    const { violation } = await prove(scenario, { out: scratch() });
    expect(violation).toMatchObject({ property: 'p', needsOtherTiming: false });
    expect((await replay(violation.file, { scenario })).violation.property).toBe('p');
    expect(await prove(scenario, { only: ['fine'] })).toMatchObject({
      verdict: 'holds',
      notes: ['check finds a violation of "p", which was left out.'],
    });
  });

  test('is any with a deadline, under `anyTiming`', async () => {
    const quick = progress('p', { eventually: (world) => world.nodes.b.context.heard === 'X', within: 10 });
    expect((await prove(scenarioOf(nodes, [quick]))).verdict).toBe('holds');
    expect(await prove(scenarioOf(nodes, [quick]), { anyTiming: true })).toMatchObject({
      verdict: 'inconclusive',
      unjudged: { p: 'it counts on the declared timing' },
    });
  });
});

test('an observer that is not run might throw, and so leaves it inconclusive', async () => {
  const clocked = observer(
    () => ({}),
    (_, { now }) => void JSON.parse(now > 20 ? '{' : '{}'),
  );
  const scenario = scenarioOf(nodes, [fine], { observers: [clocked] });
  expect((await prove(scenario)).doubts).toEqual([expect.stringContaining('Not run: observers[0]')]);
  expect((await prove(scenario, { only: ['fine'] })).verdict).toBe('holds');
});

test('a name under `only` has to be that of a property', async () => {
  await expect(prove(scenarioOf(nodes, [fine]), { only: ['fin'] })).rejects.toThrow('Did you mean "fine"?');
});

test('a violation that the closing check finds past the bounds is the verdict', async () => {
  const a = createMachine({ initial: 'x', states: { x: { after: { 10: 'y' } }, y: { after: { 10: 'z' } }, z: {} } });
  const scenario = scenarioOf({ a }, [neverIn('z')]);
  expect((await search(scenario, { timeouts: 1 })).verdict).toBe('holds');
  expect((await prove(scenario, { timeouts: 1 })).verdict).toBe('violated');
});

test('by default it goes on to the horizon', async () => {
  const a = createMachine({
    context: { n: 0 },
    initial: 'on',
    states: {
      on: { after: { 5: { target: 'on', reenter: true, actions: assign({ n: ({ context }) => context.n + 1 }) } } },
    },
  });
  expect(
    (await search(scenarioOf({ a }, [safety('few', (world) => world.nodes.a.context.n < 1000 / 5)]))).verdict,
  ).toBe('violated');
});

test('a history serves if its times are not read', async () => {
  const has = (history, type) => safety('p', ({ read }) => read(history).every(({ event }) => event.type !== type));
  expect(await verdictOf(scenarioOf(nodes, [has(messageHistory, 'X')], { observers }))).toBe('violated');
  expect(await verdictOf(scenarioOf(nodes, [has(emittedHistory, 'UP')], { observers }))).toBe('violated');
  expect(await verdictOf(scenarioOf(nodes, [has(messageHistory, 'Y')], { observers }))).toBe('holds');
});

const prompt = progress('prompt', { eventually: () => true, within: 5 });

test.each([
  [[reachable('r', () => false)], {}, 'No state that it visited makes "r" true.'],
  [[progress('p', { when: () => false, eventually: () => false })], {}, 'No state that it visited triggers "p".'],
  [[fine], { faults: { reject: { max: 1 } } }, 'faults.reject is declared, but never struck'],
  [[prompt], { faults: { drop: { max: 1 }, from: 50 } }, 'faults.drop is declared, but never struck: nothing'],
  [[fine], { faults: { drop: { max: 1 }, from: 50 } }, 'let none strike in a short check'],
  [[fine], { faults: { duplicate: { max: 1, types: ['Z'] } } }, 'faults.duplicate.types names the message type "Z"'],
  [[fine], { detector: { delay: 1 }, faults: { suspect: { max: 1, for: 5 } } }, 'prove does not try false suspicions'],
])('what it never exercised leaves it inconclusive: %#', async (properties, rest, doubt) => {
  const { verdict, doubts } = await prove(scenarioOf(nodes, properties, rest));
  expect([verdict, doubts[0]]).toEqual(['inconclusive', expect.stringContaining(doubt)]);
});
