import { createTestMachine, createTestModel } from '@xstate/test';
import { describe, expect, test } from 'vitest';
import { encode, roundFrom } from '../../../machines/upload/index.ts';

export const timing = { timeout: 10, window: 500, collection: 200, lastCall: 1000 };
export const first = roundFrom(1, 0, timing, false);
export const second = roundFrom(2, 800, timing, false);
export const file = Uint8Array.of(1, 2, 3, 4, 5);
export const pieces = encode(file, { d: 3, m: 2 });
export const whole = { index: 0, length: 5, bytes: file };

/** The same message to each of several nodes. */
export const toAll = (ids: string[], message: object) => ids.map((to) => ({ to, ...message }));

type Steps = Record<string, () => unknown>;

/** Drives a real machine along every simple path of a model, given as state → event → state. */
export function followModel(
  name: string,
  model: Record<string, Record<string, string>>,
  start: () => { events: Steps; states: Steps },
) {
  const targets = Object.values(model).flatMap((on) => Object.values(on));
  const machine = createTestMachine({
    initial: Object.keys(model)[0],
    states: Object.fromEntries([...Object.keys(model), ...targets].map((state) => [state, { on: model[state] }])),
  });
  describe(`${name} follows its model`, () => {
    test.each(createTestModel(machine).getSimplePaths())('$description', async (path) => {
      const steps = start();
      expect(Object.keys(steps.states).toSorted()).toEqual(Object.keys(machine.states).toSorted());
      await path.test(steps as never);
    });
  });
}
