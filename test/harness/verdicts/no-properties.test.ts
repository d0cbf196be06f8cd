// A scenario needs no property, since a machine that throws is a violation in any.

import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { check, defineScenario, prove, replay, run, script } from 'statequake';
import { describe, expect, test } from 'vitest';
import { createMachine, fromPromise } from 'xstate';

const payer = createMachine({
  initial: 'paying',
  states: { paying: { invoke: { src: fromPromise(async () => 1), onDone: 'paid' } }, paid: {} },
});
const reject = { faults: { reject: { max: 1 } } };

describe.each([{}, { properties: [] }])('with %j for properties', (properties) => {
  const scenario = (rest = {}) =>
    defineScenario({
      name: 'bare',
      nodes: { a: { machine: payer } },
      horizon: 100,
      ...properties,
      ...rest,
    });

  test('a machine that does not throw holds', async () => {
    const results = [
      await check(scenario(), { runs: 20 }),
      await run(scenario()),
      await script(scenario(), () => {}),
      await prove(scenario()),
    ];
    expect(results.map(({ verdict }) => verdict)).toEqual(['holds', 'holds', 'holds', 'holds']);
  });

  test('one that throws is a violation', async () => {
    const { violation } = await check(scenario(reject), { out: mkdtempSync(join(tmpdir(), 'bare-')) });
    const others = [await replay(violation!.file!, { scenario: scenario(reject) }), await prove(scenario(reject))];
    for (const found of [violation, ...others.map((one) => one.violation)])
      expect(found?.property).toBe('no machine throws');
  });
});
