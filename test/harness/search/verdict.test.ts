// How the facts of a check's batches, threads and shards become one verdict.

import { check, type CheckResult, safety } from 'statequake';
import { describe, expect, test } from 'vitest';
import { assign, createMachine } from 'xstate';
import { mergeShards } from '../../../harness/search/parallel/merge.ts';
import { beginShard } from '../../../harness/search/parallel/shard-file.ts';
import { conclude } from '../../../harness/search/report/result.ts';
import { addTally, emptyTally } from '../../../harness/search/trials/tally.ts';
import { scratch } from '../../support/cli.ts';
import { plain } from '../verdicts/kit.ts';

const FACTS = { scenario: 'toy', seed: 1, elapsedMs: 0, interrupted: false };

/** The result of a check whose parts had these tallies, in this order. */
function ofParts(...parts): CheckResult {
  const tally = emptyTally();
  for (const part of parts) addTally(tally, { ...emptyTally(), ...part });
  return conclude({ ...FACTS, ...tally });
}

/** The result of merging shards that had these findings, in this order. */
async function ofShards(...parts): Promise<CheckResult> {
  const folder = scratch();
  for (const [index, part] of parts.entries()) {
    const findings = { ...FACTS, ...emptyTally(), shard: [index + 1, parts.length], ...part };
    if (part) await beginShard(folder, undefined, part.settings ?? {})(conclude(findings));
  }
  return mergeShards([folder], scratch());
}

describe.each([
  ['batches', ofParts],
  ['shards', ofShards],
])('of several %s', (_, resultOf) => {
  test.each([
    [{ cuts: ['A run was cut short.'] }, 'A run was cut short.'],
    [{ unearned: ['State may be shared.'] }, 'State may be shared.'],
    [{ faults: { drop: 0 } }, 'faults.drop is declared, but never struck'],
    [{ exercised: { commits: false } }, 'No run reached or triggered "commits"'],
  ])('one with %j is enough for a doubt', async (part, doubt) => {
    const expected = { verdict: 'inconclusive', doubts: [expect.stringContaining(doubt)] };
    expect(await resultOf(part, {})).toMatchObject(expected);
    expect(await resultOf({}, part)).toMatchObject(expected);
  });

  test.each([
    [{ faults: { drop: 0 } }, { faults: { drop: 1 } }],
    [{ exercised: { commits: false } }, { exercised: { commits: true } }],
  ])('one with %j is made up for by another', async (lacking, having) => {
    expect((await resultOf(lacking, having)).verdict).toBe('holds');
    expect((await resultOf(having, lacking)).verdict).toBe('holds');
  });
});

describe('merged shards', () => {
  const exhaustive = (complete) => ({ exhaustive: { faults: 1, complete, scope: ['Covered: all.'] } });
  const violated = (faults) => ({
    violation: { property: 'p', story: `${faults} faults`, faults: Array(faults).fill({}) },
  });

  test.each([
    ['is missing', {}, undefined, 'Missing shards: 2.'],
    ['was interrupted', {}, { interrupted: true }, 'The check was interrupted.'],
    [
      'did not get to the end',
      exhaustive(true),
      exhaustive(false),
      'The exhaustive search was stopped before its end.',
    ],
  ])('are inconclusive if one %s', async (_, first, second, doubt) => {
    const { verdict, doubts, report } = await ofShards(first, second);
    expect([verdict, doubts]).toEqual(['inconclusive', [doubt]]);
    expect(report).not.toContain('Covered');
  });

  test('are each judged without what only another may have exercised', () => {
    const findings = { ...FACTS, ...emptyTally(), faults: { drop: 0 } };
    expect(conclude({ ...findings, shard: [1, 2] }).verdict).toBe('holds');
    expect(conclude(findings).verdict).toBe('inconclusive');
  });

  test('give the violation with the fewest faults, whatever the others found', async () => {
    const { verdict, violation } = await ofShards({}, violated(3), violated(1), undefined, violated(2));
    expect([verdict, violation?.story]).toEqual(['violated', '1 faults']);
  });

  test.each([
    [{ seed: 2 }, 'seed'],
    [{ scenario: 'other' }, 'scenario'],
    [{ shard: [2, 3] }, 'shards'],
    [{ settings: { runs: 7 } }, 'runs'],
  ])('are refused if one has %j', async (other, difference) => {
    await expect(ofShards({}, other)).rejects.toThrow(`they differ in ${difference}.`);
  });
});

test('the runs of shards add up to those that were asked for, and each has a seed of its own', async () => {
  const machine = createMachine({ entry: assign({ drawn: () => Math.random() }) });
  const drawn = [new Set(), new Set(), new Set()];
  const runs = [];
  for (const [index, own] of drawn.entries()) {
    const properties = [safety('notes it', ({ nodes }) => own.add(nodes.a.context.drawn).size > 0)];
    runs.push((await check(plain({ a: machine }, { properties }), { runs: 11, shard: [index + 1, 3] })).runs);
  }
  expect(runs).toEqual([4, 4, 3]);
  expect([...drawn[0]].filter((value) => drawn[1].has(value))).toEqual([]);
});

test('an interrupted check is inconclusive', async () => {
  const interrupt = new AbortController();
  const options = { signal: interrupt.signal, onProgress: () => interrupt.abort() };
  expect(await check(plain({ a: createMachine({}) }), options)).toMatchObject({
    verdict: 'inconclusive',
    doubts: ['The check was interrupted.'],
  });
});

describe('a violation that does not show again is a mistake, and accuses no machine', () => {
  /** A property that is false only in the nth run that it sees. */
  const falseIn = (nth) => {
    let runs = 0;
    const a = createMachine({ entry: () => runs++ });
    return plain({ a }, { properties: [safety('fickle', () => runs !== nth)] });
  };

  test.each([
    ['in a run of the search', 1, 'is not deterministic'],
    ['in the run that repeats one on stock actors', 2, 'depends on what earlier runs have left'],
  ])('%s', async (_, nth, message) => {
    await expect(check(falseIn(nth), { runs: 20 })).rejects.toThrow(message);
  });
});
