// Each reduction assumes something, and has to take it back when it turns out false.

import { prove, safety } from 'statequake';
import { describe, expect, test } from 'vitest';
import { createMachine } from 'xstate';
import { listener, neverIn, scenarioOf, sender, sends, verdictOf } from './kit.ts';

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
