import { check, defineScenario, observer } from 'statequake';
import { expect, test } from 'vitest';
import { twoPhaseCommit } from '../../bench/bugs/index.ts';

test('a check does not make again the runs that it builds on', async () => {
  const runs = [];
  const steps = observer(
    () => runs[runs.push([]) - 1],
    (run, { step, now }) => step && run.push(`${now} ${step.node} ${step.event.type}`),
  );
  const system = twoPhaseCommit.build({});
  const scenario = defineScenario({ name: 'commit', ...system, observers: [...(system.observers ?? []), steps] });
  expect((await check(scenario, { runs: 1000, workers: 1 })).runs).toBe(1000);
  // One run in eight starts a batch, and four batches in five build on an earlier run.
  expect(new Set(runs.map(String)).size).toBeGreaterThan(960);
  expect(runs.length).toBeLessThan(1030);
});
