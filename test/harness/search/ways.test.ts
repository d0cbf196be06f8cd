import { defineScenario, safety } from 'statequake';
import { expect, test } from 'vitest';
import { createMachine } from 'xstate';
import { RandomSource } from '../../../harness/base/random-source.ts';
import { withVirtualGlobals } from '../../../harness/platform/globals.ts';
import { Runner } from '../../../harness/run/runner.ts';
import { Ways } from '../../../harness/search/shrink/ways.ts';
import { newKnowledge } from '../../../harness/search/trials/features.ts';

const idle = { machine: createMachine({}) };
const scenario = defineScenario({
  name: 'quorum',
  nodes: { a: idle, b: idle, c: idle, d: idle, hub: idle },
  faults: { crash: { max: 5 } },
  horizon: 100,
  properties: [safety('up', ({ nodes: { a, b, c, hub } }) => hub.up && [a, b, c].filter(({ up }) => up).length > 1)],
});

const crashing = (...nodes) => ({
  seed: 1,
  params: {},
  faults: nodes.map((node, index) => ({ kind: 'crash', node, at: 10 + index })),
});

/** Looks for a way with one fault, knowing one with two, and tries a schedule. */
function tried(schedule) {
  return withVirtualGlobals(async () => {
    const ways = new Ways(new Runner(scenario), 'tables', 'up');
    ways.features.beginBatch(newKnowledge());
    ways.lookFor(1, crashing('a', 'b'));
    await ways.runner.perform(() => ways.run({ schedule, paramSeed: undefined }, 0, ways.desks[0].log));
    return ways;
  });
}

test('a violation with faults to spare ends the search, without them', async () => {
  const { stop } = await tried(crashing('d', 'a', 'hub'));
  expect(stop.candidate.schedule.faults.map(({ node }) => node)).toEqual(['hub']);
});

test('another way of the known size does not end it, and is built on', async () => {
  const ways = await tried(crashing('d', 'a', 'c'));
  expect(ways.stop).toBeUndefined();
  const random = RandomSource.seeded(1);
  const starts = Array.from({ length: 100 }, () => ways.someStart(random).schedule.faults);
  const victims = new Set(starts.map((faults) => faults.map(({ node }) => node).join('')));
  expect(victims).toEqual(new Set(['ab', 'ac', 'a', 'b', 'c']));
});
