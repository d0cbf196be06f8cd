import { check, run } from 'statequake';
import { describe, expect, test } from 'vitest';
import { search } from './kit.ts';
import { timedSystem } from './timed-system.ts';

// STATEQUAKE_SYSTEMS=500 STATEQUAKE_SEED=2 npx vitest run timed-systems
const SYSTEMS = Number(process.env.STATEQUAKE_SYSTEMS ?? 9);
const FIRST = Number(process.env.STATEQUAKE_SEED ?? 0) * 100_000;
/** These have hundreds of thousands of states. */
const LARGE = [1, 4];
const seeds = Array.from({ length: SYSTEMS }, (_, index) => FIRST + index).filter((seed) => !LARGE.includes(seed));
const systems = [
  ...seeds.map((seed) => [seed, 'fixed']),
  ...seeds.slice(0, SYSTEMS / 3).map((seed) => [seed, 'generated']),
];

/** Some systems are too large to finish, and those with drift may be left open. */
const options = { timeouts: 12, timeMs: 5000 };
const unreached = ({ doubts }) => doubts.flatMap((doubt) => /"(fact \d+)"/.exec(doubt)?.[1] ?? []);

describe('the timed search against check, on random systems', { timeout: 900_000 }, () => {
  const verdicts = new Set();

  test.each(systems)('system %i, with a %s workload', async (seed, workload) => {
    const { withFacts, without, withGoals, system } = timedSystem(seed, workload === 'generated');
    const proof = await search(withFacts, options);
    const isWhole = ({ bounds }) => bounds.at(-1)?.timeouts === 'any';
    const { exercised } = await check(withFacts, { runs: 100, seed });
    expect(unreached(proof).filter((fact) => exercised[fact] && isWhole(proof))).toEqual([]);
    const unreduced = await search(withFacts, { ...options, reductions: [] });
    expect(unreduced.stoppedBy || proof.stoppedBy ? unreached(proof) : unreached(unreduced)).toEqual(unreached(proof));

    for (const scenario of [without(0), without(1), ...Object.values(withGoals)]) {
      const result = await search(scenario, options);
      const { verdict, violation, doubts, report } = result;
      verdicts.add(`${scenario.build({}).properties[0].kind} ${verdict}`);
      // Each path to a violation is a run within the declared timing.
      expect(doubts.filter((doubt) => doubt.includes('found a path') && !system.faults.drift)).toEqual([]);
      expect(violation?.story ?? '').not.toContain('does not declare');
      const again = violation && (await run(scenario, JSON.parse(JSON.stringify(violation.schedule))));
      expect(again?.violation.property).toBe(violation?.property);
      const checked = verdict === 'holds' && isWhole(result) && (await check(scenario, { runs: 60, seed }));
      expect(checked?.violation?.story, report).toBeUndefined();
    }
  });

  test('each kind of property has had each verdict', () => {
    const kinds = ['safety', 'progress', 'tolerance', 'termination'];
    expect([...verdicts]).toEqual(
      expect.arrayContaining(kinds.flatMap((kind) => [`${kind} holds`, `${kind} violated`])),
    );
  });
});
