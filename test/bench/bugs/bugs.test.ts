import { run } from 'statequake';
import { describe, expect, test } from 'vitest';
import { bugs, twoPhaseCommit } from './index.ts';

describe.each(bugs)('$name', ({ buggy, correct, params = {}, witness }) => {
  test('the witness violates it, and every fault strikes', async () => {
    const { verdict, skipped } = await run(buggy, witness);
    expect({ verdict, skipped }).toEqual({ verdict: 'violated', skipped: [] });
  });

  test('the witness needs each of its faults', async () => {
    for (const fault of witness.faults) {
      const faults = witness.faults.filter((other) => other !== fault);
      expect((await run(buggy, { ...witness, faults })).verdict, JSON.stringify(fault)).toBe('holds');
    }
  });

  test('the twin holds under the witness', async () => {
    const shared = Object.entries(witness.params).filter(([name]) => !(name in params));
    expect((await run(correct, { ...witness, params: Object.fromEntries(shared) })).verdict).toBe('holds');
  });
});

test('plain two-phase commit takes four starts, a BEGIN and three messages for each participant', async () => {
  const { steps, world } = await run(twoPhaseCommit);
  expect(steps).toBe(4 + 1 + 3 * 3);
  expect(Object.values(world.nodes).map(({ value }) => value)).toEqual(Array(4).fill('committed'));
});
