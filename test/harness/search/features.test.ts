import { expect, test } from 'vitest';
import { createMachine } from 'xstate';
import { Runner } from '../../../harness/run/runner.ts';
import { DataTrack } from '../../../harness/search/trials/data-signature.ts';
import { newKnowledge } from '../../../harness/search/trials/features.ts';
import { Trials } from '../../../harness/search/trials/trials.ts';
import { withVirtualGlobals } from '../../../harness/platform/globals.ts';
import { plain, waiter } from '../verdicts/kit.ts';

/** The features that a run shows. */
const shown = (scenario) =>
  withVirtualGlobals(async () => {
    const trials = new Trials(new Runner(scenario), 'tables');
    trials.features.beginBatch(newKnowledge());
    const candidate = { schedule: { seed: 1, params: {}, faults: [] }, paramSeed: undefined };
    await trials.runner.watchdog.perform(() => trials.run(candidate, 5, trials.logs[0]));
    return trials.features.slotsOfRun;
  });

test('a message that no state takes is of one kind, whichever state it finds', async () => {
  const kindsWith = async (...times) => {
    const a = createMachine({ on: { GO: { actions: ({ system }) => system.get('b').send({ type: 'LATE' }) } } });
    const workload = times.map((at) => ({ at, to: 'a', event: { type: 'GO' } }));
    return (await shown(plain({ a, b: waiter(100) }, { workload, horizon: 500 }))).length;
  };
  expect(await kindsWith(10, 200)).toBe(await kindsWith(10));
});

test('to go back to other contents is another change than just to go back', () => {
  const changeTo = (accepted) => {
    const track = new DataTrack();
    track.change({ accepted: { ballot: 5, value: 'x' } }, false);
    return track.change({ accepted }, false);
  };
  expect(changeTo({ ballot: 3, value: 'y' })).not.toBe(changeTo({ ballot: 3, value: 'x' }));
  expect(changeTo({ ballot: 7, value: 'y' })).toBe(changeTo({ ballot: 7, value: 'x' }));
});
