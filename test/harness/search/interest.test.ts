import { expect, test } from 'vitest';
import { interestOf } from '../../../harness/search/guided/interest.ts';
import { Features, newKnowledge, Tier } from '../../../harness/search/trials/features.ts';
import { Log } from '../../../harness/search/trials/log.ts';

const [COMMON, RARE, OTHER] = [1, 2, 3];

/** The interest of some steps that send nothing, after 100 runs of which one had a step of the rare kind. */
function interestIn(stepKind: number[], stepChanged = stepKind.map(() => true)) {
  const features = new Features();
  features.beginBatch(newKnowledge());
  for (let run = 0; run < 100; run++) {
    features.beginRun();
    for (const kind of run === 0 ? [COMMON, OTHER, RARE] : [COMMON, OTHER]) features.note(Tier.step, kind, 0);
    features.endRun(() => 0);
  }
  const columns = { steps: stepKind.length, stepKind, stepChanged, stepMessage: stepKind.map(() => -1) };
  return interestOf(Object.assign(new Log(), columns), features).steps;
}

test('a step of a kind that few runs have had is the more interesting', () => {
  const [common, rare] = interestIn([COMMON, RARE]);
  expect(rare).toBeGreaterThan(2 * common);
});

test('a step that changes nothing is hardly interesting', () => {
  const [idle, changing] = interestIn([COMMON, OTHER], [false, true]);
  expect(idle).toBeLessThan(changing / 10);
});

test('a kind gains little by having many steps in the run', () => {
  const [single, ...many] = interestIn([OTHER, ...Array<number>(20).fill(COMMON)]);
  const together = many.reduce((sum, interest) => sum + interest);
  expect(together).toBeGreaterThan(single);
  expect(together).toBeLessThan(4 * single);
});
