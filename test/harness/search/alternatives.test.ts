import { defineScenario, safety } from 'statequake';
import { expect, test } from 'vitest';
import { createMachine } from 'xstate';
import { RandomSource } from '../../../harness/base/random-source.ts';
import { withVirtualGlobals } from '../../../harness/platform/globals.ts';
import { Runner } from '../../../harness/run/runner.ts';
import { AlternativeTrials } from '../../../harness/search/shrink/alternatives.ts';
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
    const trials = new AlternativeTrials(new Runner(scenario), 'tables', 'up');
    trials.features.beginBatch(newKnowledge());
    trials.lookFor(1, crashing('a', 'b'));
    await trials.runner.watchdog.perform(() => trials.run({ schedule, paramSeed: undefined }, 0, trials.logs[0]));
    return trials;
  });
}

test('a violation with faults to spare ends the search, without them', async () => {
  const { stop } = await tried(crashing('d', 'a', 'hub'));
  expect(stop.candidate.schedule.faults.map(({ node }) => node)).toEqual(['hub']);
});

test('another way of the known size does not end it, and is built on', async () => {
  const trials = await tried(crashing('d', 'a', 'c'));
  expect(trials.stop).toBeUndefined();
  const random = RandomSource.seeded(1);
  const starts = Array.from({ length: 100 }, () => trials.someStart(random).schedule.faults);
  const victims = new Set(starts.map((faults) => faults.map(({ node }) => node).join('')));
  expect(victims).toEqual(new Set(['ab', 'ac', 'a', 'b', 'c']));
});
