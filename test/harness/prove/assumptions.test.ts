// Each reduction assumes something, and has to take it back when it turns out false.

import { prove, safety } from 'statequake';
import { describe, expect, test } from 'vitest';
import { createMachine } from 'xstate';
import { listener, neverIn, scenarioOf, sender, sends, verdictOf } from './kit.ts';

const fine = safety('fine', () => true);

describe('interchangeable nodes', () => {
  const hub = createMachine({ entry: [...sends('b', 'X'), ...sends('c', 'X')] });
  const rest = { interchangeable: [['b', 'c']] };
  const isFirst = (id, other) =>
    safety('not first', ({ nodes }) => nodes[id].context.heard <= nodes[other].context.heard);

  test('count once, and a property need not treat them alike', async () => {
    const nodes = { hub, b: listener, c: listener };
    expect(
      (await prove(scenarioOf(nodes, [safety('reads both', (world) => world.nodes.b.up && world.nodes.c.up)], rest)))
        .states,
    ).toBe(3);
    for (const property of [isFirst('b', 'c'), isFirst('c', 'b')])
      expect(await verdictOf(scenarioOf(nodes, [property], rest))).toBe('violated');
  });

  test('are searched one by one if they turn out to differ', async () => {
    const echo = createMachine({ ...listener.config, on: { X: { actions: sends('hub', 'BAD') } } });
    const nodes = {
      hub: createMachine({ ...hub.config, initial: 'ok', states: { ok: { on: { BAD: 'bad' } }, bad: {} } }),
      b: listener,
      c: echo,
    };
    const { verdict, notes } = await prove(scenarioOf(nodes, [neverIn('bad', 'hub')], rest));
    expect([verdict, notes[0]]).toEqual([
      'violated',
      expect.stringContaining('one by one, because b handles X differently'),
    ]);
  });
});

test('a message that is ignored now, but not after a later time-out, still counts', async () => {
  const b = createMachine({
    initial: 'deaf',
    states: {
      deaf: { after: { 5: 'stirring' } },
      stirring: { after: { 5: 'awake' } },
      awake: { on: { X: 'bad' } },
      bad: {},
    },
  });
  expect(await verdictOf(scenarioOf({ a: sender('X'), b }, [neverIn('bad', 'b')]))).toBe('violated');
});

describe('steps that seem independent at first are tried in both orders', () => {
  const workload = [
    { at: [0, 100], to: 'b', event: { type: 'GO' } },
    ...[10, 20, 30].map((at) => ({ at, to: 'a', event: { type: 'GO' } })),
  ];
  const counter = (last = []) =>
    createMachine({
      initial: 'one',
      states: {
        one: { on: { GO: 'two' } },
        two: { on: { GO: 'three' } },
        three: { on: { GO: 'four' } },
        four: { entry: last },
      },
    });

  test('if one node turns out to send to the other', async () => {
    const early = safety('GO is first', ({ nodes }) => !nodes.b.context.heard.startsWith('X'));
    expect(await verdictOf(scenarioOf({ b: listener, a: counter(sends('b', 'X')) }, [early], { workload }))).toBe(
      'violated',
    );
  });

  test('if a property turns out to read both', async () => {
    const early = safety('GO is first', ({ nodes }) => !nodes.a.matches('four') || nodes.b.context.heard === 'GO');
    expect(await verdictOf(scenarioOf({ b: listener, a: counter() }, [early], { workload }))).toBe('violated');
  });

  test('and otherwise in one', async () => {
    const scenario = scenarioOf({ b: listener, a: counter() }, [fine], { workload });
    expect([(await prove(scenario)).states, (await prove(scenario, { reductions: [] })).states]).toEqual([
      1 + 1 + 3,
      2 * 4,
    ]);
  });
});
