import { check } from 'statequake';
import { afterEach, expect, test, vi } from 'vitest';
import { createActor, fromPromise } from 'xstate';
import autosave, { mended } from '../../examples/autosave.ts';
import { autosave as machine, mendedAutosave } from '../../examples/autosave.machine.ts';
import sanity from '../../examples/sanity-document.ts';

afterEach(() => void vi.useRealTimers());

test.each([1, 2, 3])('the lost edit of autosave is found, shrunk and told (seed %i)', async (seed) => {
  const { violation } = await check(autosave, { seed });
  expect(violation.property).toBe('no edit is lost');
  expect(violation.faults).toEqual([]);
  // The second edit cannot come before 1,000 ms, and need not come later.
  expect(violation.schedule.workloadTimes[1]).toBe(1000);
  expect(violation.story).toMatch(
    /starts save\n.*gets EDIT { text: 'Dear Ada' }.*\n.*save resolves with 'Dear' → saved/,
  );
});

test('the mended autosave holds, in all its states', async () => {
  const { verdict, report } = await check(mended, { runs: 1000 });
  expect([verdict, report]).toEqual(['holds', expect.stringContaining('Exercised: 4 of 4 states and 9 of 9')]);
});

test.each([
  [machine, 'Dear'],
  [mendedAutosave, 'Dear Ada'],
])('plain createActor agrees about what autosave saves', async (logic, saved) => {
  vi.useFakeTimers();
  const save = fromPromise(({ input }) => new Promise((resolve) => setTimeout(resolve, 10, input)));
  const actor = createActor(logic.provide({ actors: { save } })).start();
  actor.send({ type: 'EDIT', text: 'Dear' });
  await vi.advanceTimersByTimeAsync(305);
  actor.send({ type: 'EDIT', text: 'Dear Ada' });
  await vi.advanceTimersByTimeAsync(5000);
  expect(actor.getSnapshot()).toMatchObject({ value: 'saved', context: { saved } });
});

test('the published document machine holds under rejects, stalls and a reload', async () => {
  const { verdict, report, faults, coverage } = await check(sanity, { runs: 150 });
  expect(verdict, report).toBe('holds');
  expect(Math.min(faults.reject, faults.stall, faults.crash)).toBeGreaterThan(30);
  expect(Object.values(coverage)[0].states).toMatchObject({
    'connected.loadFailure': true,
    'connected.loaded.submitFailure': true,
  });
});

test('its properties fail for a version that never tries again', async () => {
  const system = sanity.build({});
  const never = () => 1e9;
  const delays = { fetchRemoteSnapshotTimeout: never, submitTransactionsTimeout: never };
  for (const [index, property] of [
    [1, 'the document loads'],
    [2, 'a submit ends'],
  ]) {
    const tab = { ...system.nodes.tab, machine: system.nodes.tab.machine.provide({ delays }) };
    const mutant = { ...sanity, build: () => ({ ...system, nodes: { tab }, properties: [system.properties[index]] }) };
    expect((await check(mutant)).violation).toMatchObject({ property, faults: [{ kind: 'reject' }] });
  }
});
