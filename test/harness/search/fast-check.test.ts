import fc from 'fast-check';
import { check, defineScenario, run, safety } from 'statequake';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createMachine } from 'xstate';

const scenarioWith = (list: fc.Arbitrary<number[]>) =>
  defineScenario({
    name: 'lists',
    params: { list },
    build: (params) => ({
      nodes: { a: { machine: createMachine({}) } },
      horizon: 10,
      properties: [safety('short', () => params.list.length < 3)],
    }),
  });

async function outcomes(list: fc.Arbitrary<number[]>) {
  const scenario = scenarioWith(list);
  const { runs, violation } = await check(scenario);
  const fixed = await check(scenario, { params: { list: [1] }, runs: 5 });
  const { schedule } = await run(scenario, { seed: 3 });
  return { runs, shrunk: violation?.schedule.params, fixed: fixed.verdict, drawn: schedule.params };
}

const lazyList = fc.constant(0).chain(() => fc.array(fc.nat()));

test('no global setting of fast-check changes a check or a run, and all of them are kept', async () => {
  const expected = await outcomes(lazyList);
  expect(expected).toMatchObject({ shrunk: { list: [0, 0, 0] }, fixed: 'holds', drawn: { list: expect.any(Array) } });
  const called = vi.fn<() => void>();
  const settings = {
    ...Object.fromEntries(['beforeEach', 'asyncAfterEach', 'reporter', 'logger'].map((name) => [name, called])),
    baseSize: 'xsmall',
    randomType: 'mersenne',
    examples: ['nonsense'],
    seed: 9,
    path: '3:1',
    numRuns: 0,
    timeout: 0,
    skipAllAfterTimeLimit: 0,
    interruptAfterTimeLimit: 0,
    skipEqualValues: true,
    endOnFailure: true,
    unbiased: true,
    verbose: 2,
  } as fc.GlobalParameters;
  fc.configureGlobal(settings);
  onTestFinished(() => fc.resetConfigureGlobal());
  expect(await outcomes(lazyList)).toEqual(expected);
  expect(called).not.toHaveBeenCalled();
  expect(fc.readConfigureGlobal()).toBe(settings);
});

test('a parameter may shrink by a plain iterator, as in fast-check 5', async () => {
  const plain = {
    generate: (random, bias) => lazyList.generate(random, bias),
    canShrinkWithoutContext: () => false,
    *shrink(value, context) {
      for (const smaller of lazyList.shrink(value, context)) yield smaller;
    },
  };
  expect(await outcomes(plain as fc.Arbitrary<number[]>)).toEqual(await outcomes(lazyList));
});
