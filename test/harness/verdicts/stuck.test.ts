// `neverStuck` finds a machine that waits in vain, and accuses none that is idle, finished or only slow.

import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { check, prove, replay, script } from 'statequake';
import { describe, expect, test } from 'vitest';
import { createMachine } from 'xstate';
import {
  beat,
  handled,
  never,
  NOT_STUCK,
  payer,
  region,
  regions,
  reject,
  scenarioOf,
  sleep,
  STUCK,
  succeeds,
  type Case,
} from './stuck-cases.ts';

const QUICK = { runs: 12, workers: 1 } as const;

describe('it finds', () => {
  test.each(STUCK)('%s: %s', async (detail, _, nodes, rest) => {
    const { violation, report } = await check(scenarioOf(nodes, rest), { ...QUICK, runs: 200 });
    expect(violation?.property, report).toBe('no machine is stuck');
    expect(violation!.detail).toMatch(detail);
  });
});

test.each(NOT_STUCK)('it does not accuse %s', async (_, nodes, rest) => {
  const { verdict, report } = await check(scenarioOf(nodes, rest), QUICK);
  expect(verdict, report).toBe('holds');
  expect(report).not.toMatch(/disagree/);
});

test('a violation shrinks, and replays', async () => {
  const scenario = scenarioOf(payer(succeeds), { faults: { reject: { max: 2 }, stall: { max: 2, by: [1, 500] } } });
  const { violation } = await check(scenario, { ...QUICK, out: mkdtempSync(join(tmpdir(), 'stuck-')) });
  expect(violation!.schedule.faults).toMatchObject([{ kind: 'reject', actor: 'charge' }]);
  expect((await replay(violation!.file!, { scenario })).violation).toMatchObject({ kind: 'neverStuck', node: 'a' });
});

test('nothing is held against a node that a script leaves paused', async () => {
  const { verdict } = await script(scenarioOf(payer(() => sleep(100))), async (s) => {
    await s.runFor(10);
    s.pause('a');
  });
  expect(verdict).toBe('holds');
});

test.each<[...Case, string]>([
  ['an onError without a target', payer(succeeds), reject, 'violated'],
  ['a promise that never settles', payer(never), {}, 'violated'],
  ['a region beside a heartbeat', regions({ pay: region(succeeds), beat }), reject, 'violated'],
  ['a child', createMachine({ invoke: { src: payer(succeeds) } }), reject, 'violated'],
  ['a handled failure', payer(succeeds, handled), reject, 'holds'],
  ['a slow promise', payer(() => sleep(60_000)), {}, 'holds'],
  ['a way out', payer(succeeds, { state: { on: { CANCEL: 'paid' } } }), reject, 'holds'],
  ['a poll', payer(succeeds, { invoke: { onDone: { target: 'paying', reenter: true } } }), {}, 'holds'],
])('prove agrees on %s', async (_, nodes, rest, verdict) => {
  const { report, ...result } = await prove(scenarioOf(nodes, rest), { timeouts: 3 });
  expect(result.verdict, report).toBe(verdict);
  expect(report).not.toMatch(/A short check has found/);
});
