import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { assertScenario, check, defineScenario, run, safety, scheduleArbitrary } from 'statequake';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { assign, createMachine } from 'xstate';
import { MachineActor } from '../../../harness/actors/tables/machine-actor.ts';
import { scratch } from '../../support/cli.ts';
import { commit } from '../../support/commit.ts';
import { ALL_FAULTS, forwarder, sink, toy } from '../../support/toys.ts';

test('a pass says what was exercised and what was not', async () => {
  const result = await check(commit({ duplicate: { max: 2 } }), { runs: 100 });
  expect(result).toMatchObject({ verdict: 'holds', runs: 100 });
  expect(Object.keys(result.faults)).toEqual(['duplicate']);
  expect(result.report).toContain('States never reached in coordinator: unused.');
  expect(result.report).toContain('States never reached in participant: aborted.');
});

test.each([
  [{ drop: { max: 3 } }, 'drop the 1st COMMIT from coordinator to p2'],
  [{ delay: { max: 3, by: [1, 400] } }, 'delay the 1st COMMIT from coordinator to p2 by'],
  [{ crash: { max: 1, nodes: ['coordinator'] } }, 'crash coordinator as it enters "committed", after 1 of its 2 sends'],
])('%j shrinks to one fault, told in words', async (faults, words) => {
  const { violation } = await check(commit(faults));
  expect(violation).toMatchObject({
    property: 'all decide alike',
    faults: [expect.anything()],
    story: expect.stringContaining(words),
  });
});

test('the same seed gives the same result on either engine', async () => {
  const outcome = async (seed: number, engine?: 'xstate') => {
    const { runs, steps, violation } = await check(commit(ALL_FAULTS), { seed, engine });
    return { runs, steps, schedule: violation?.schedule };
  };
  expect(await outcome(5)).toEqual(await outcome(5, 'xstate'));
  expect(await outcome(5)).not.toEqual(await outcome(6));
});

describe('shrinking', () => {
  const crowd = defineScenario({
    name: 'crowd',
    params: {
      size: fc.integer({ min: 1, max: 12 }),
      times: fc.array(fc.nat(400), { minLength: 3, maxLength: 6, size: 'max' }).map((t) => t.toSorted((a, b) => a - b)),
    },
    build: ({ size, times }) =>
      toy(
        { a: forwarder, b: sink, ...Object.fromEntries(Array.from({ length: size }, (_, i) => [`n${i}`, sink])) },
        {
          workload: times.map((at) => ({ at, to: 'a', event: { type: 'M' } })),
          properties: [safety('at most two extra', (w) => size < 4 || w.nodes.b.context.got.length < times.length + 3)],
        },
      ).build({}),
  });

  test.each([1, 2, 3])('reaches the least parameters, and every fault left is needed (seed %i)', async (seed) => {
    const { schedule } = (await check(crowd, { seed })).violation!;
    expect(schedule.params.size).toBe(4);
    expect(schedule.faults.map(({ kind }) => kind)).toEqual(['duplicate', 'duplicate', 'duplicate']);
    for (const index of schedule.faults.keys()) {
      expect((await run(crowd, { ...schedule, faults: schedule.faults.toSpliced(index, 1) })).verdict).toBe('holds');
    }
  });

  test('scheduleArbitrary and run make an fc.assert of one’s own, which shrinks', async () => {
    const scenario = commit({ drop: { max: 3 }, duplicate: { max: 3 } });
    const property = fc.asyncProperty(
      scheduleArbitrary(scenario),
      async (s) => (await run(scenario, s)).verdict === 'holds',
    );
    const { counterexample } = await fc.check(property, { seed: 1, numRuns: 500 });
    expect(counterexample?.[0].faults).toMatchObject([{ kind: 'drop' }]);
  });

  test('an interrupt keeps the best counterexample so far', async () => {
    const interrupt = new AbortController();
    const onProgress = ({ shrinking }) => shrinking !== undefined && interrupt.abort();
    const { verdict, violation } = await check(crowd, { signal: interrupt.signal, onProgress, out: scratch() });
    expect([verdict, violation?.file]).toEqual(['violated', expect.stringContaining('crowd-')]);
    expect((await run(crowd, violation!.schedule)).verdict).toBe('violated');
  });
});

test('a story leaves out the steps that have nothing to do with it', async () => {
  const base = commit({ drop: { max: 1 } }).build({});
  const noise = createMachine({ initial: 'x', states: { x: { after: { 3: 'y' } }, y: { after: { 3: 'x' } } } });
  const { violation } = await check(
    defineScenario({ name: 'noisy', ...base, nodes: { ...base.nodes, noise: { machine: noise } } } as never),
  );
  expect(violation!.story).not.toContain('noise');
  expect(violation!.story).toMatch(/0 ms +coordinator +gets BEGIN.*\s+sends COMMIT to p1, p2 \(dropped: fault 1\)/);
  expect(violation!.story).toMatch(
    /100 ms +p2 +timer after 100 → aborted\n\nThe state that broke it:\n +p2 +aborted\n +p1 +committed/,
  );
});

test('if the engines disagree, the check says so and starts again on stock actors', async () => {
  const broken = vi.spyOn(MachineActor.prototype, 'assign');
  onTestFinished(() => broken.mockRestore());
  broken.mockImplementation(() => {});
  const machine = createMachine({ context: { set: false }, entry: assign({ set: true }) });
  for (const holds of [() => true, (w) => w.nodes.a.context.set]) {
    const { verdict, report } = await check(
      toy({ a: machine }, { faults: {}, properties: [safety('is set', holds)] }),
      {
        runs: 20,
      },
    );
    expect([verdict, report]).toEqual(['holds', expect.stringContaining('The engines disagreed at step 1')]);
  }
});

describe('an exhaustive search', () => {
  const two = { workload: [0, 10, 20].map((at) => ({ at, to: 'a', event: { type: 'M' } })) };

  test.each([
    // Subsets of three messages: 1 + 3, 1 + 3 + 3, and all 8.
    [{ drop: { max: 3 } }, 1, 4],
    [{ drop: { max: 3 } }, 2, 7],
    [{ drop: { max: 3 } }, 3, 8],
    [{ drop: { max: 1 } }, 3, 4],
    // A start, and three steps that send one message each: before or after the send.
    [{ crash: { max: 1, nodes: ['a'] } }, 1, 1 + 1 + 3 * 2],
    // Each of three messages delayed by either end of the range.
    [{ delay: { max: 2, by: [1, 2] } }, 2, 1 + 6 + 3 * 4],
  ])('of %j up to %i runs %i placements', async (faults, exhaustive, runs) => {
    const result = await check(toy({ a: forwarder, b: sink }, { ...two, faults }), { exhaustive });
    expect(result).toMatchObject({
      verdict: 'holds',
      runs,
      report: expect.stringMatching(/Covered: .*\n.*Not covered: /),
    });
  });

  test('finds what needs that many faults, and is inconclusive if it is cut short', async () => {
    const scenario = commit({ drop: { max: 1 } });
    expect((await check(scenario, { exhaustive: 0 })).verdict).toBe('holds');
    expect((await check(scenario, { exhaustive: 1 })).verdict).toBe('violated');
    expect((await check(scenario, { exhaustive: 1, runs: 1 })).verdict).toBe('inconclusive');
  });
});

test('a time budget ends a check', async () => {
  const { verdict, runs, elapsedMs } = await check(commit({ duplicate: { max: 1 } }), { timeMs: 300 });
  expect([verdict, runs > 1, elapsedMs >= 300]).toEqual(['holds', true, true]);
});

test('assertScenario fails with the story, and replays what it saved before it searches again', async () => {
  const out = scratch();
  const buggy = commit({ drop: { max: 1 } });
  await expect(assertScenario(buggy, { out })).rejects.toThrow(/drop the 1st COMMIT[^]*Replay it: npx /);
  await expect(assertScenario(buggy, { out, runs: 1 })).rejects.toThrow(
    /saved schedule .* still fails[^]*drop the 1st COMMIT/,
  );
  expect(readdirSync(out)).toHaveLength(1);
  expect(await assertScenario(commit({}), { out, runs: 10 })).toMatchObject({
    verdict: 'holds',
    notes: [expect.stringContaining('Not applied: drop')],
  });
});

test('a machine that leaves the tables in one check is back on them in the next', async () => {
  const machine = createMachine({ on: { LOOK: { actions: ({ system }) => void system.getAll() } } });
  const workload = [{ at: 1, to: 'a', event: { type: 'LOOK' } }];
  const stock = async (rest) => (await check(toy({ a: machine }, { faults: {}, ...rest }), { runs: 5 })).onStockActors;
  expect(Object.values(await stock({ workload }))).toEqual(['it uses system.getAll']);
  expect(await stock({})).toEqual({});
});
