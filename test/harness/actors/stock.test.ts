import { defineScenario, run, safety } from 'statequake';
import { expect, test } from 'vitest';
import { createMachine } from 'xstate';

test('a machine that inspects its own system hears its events', async () => {
  const heard = new Set();
  const machine = createMachine({
    entry: ({ system }) => system.inspect((e) => e.type === '@xstate.event' && heard.add(e.event.type)),
    initial: 'off',
    states: { off: { on: { FLIP: 'on' } }, on: {} },
  });
  const scenario = defineScenario({
    name: 'switch',
    nodes: { a: { machine } },
    workload: [{ at: 5, to: 'a', event: { type: 'FLIP' } }],
    horizon: 10,
    properties: [safety('it stays off', (w) => w.nodes.a.matches('off'))],
  });
  expect(await run(scenario)).toMatchObject({ verdict: 'violated', steps: 2 });
  expect(heard).toContain('FLIP');
});
