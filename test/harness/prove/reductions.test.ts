import { check, run } from 'statequake';
import { describe, expect, test } from 'vitest';
import { REDUCTIONS } from '../../../harness/prove/model.ts';
import { search } from './kit.ts';
import { randomSystem } from './random-system.ts';

// STATEQUAKE_SYSTEMS=2000 STATEQUAKE_SEED=2 npx vitest run reductions
const SYSTEMS = Number(process.env.STATEQUAKE_SYSTEMS ?? 16);
const FIRST = Number(process.env.STATEQUAKE_SEED ?? 0) * 100_000;
const seeds = Array.from({ length: SYSTEMS }, (_, index) => FIRST + index);

const prove = (scenario, options) => search(scenario, { ...options, anyTiming: true });
const variants = [...REDUCTIONS.map((reduction) => [reduction]), REDUCTIONS];
const unreached = ({ doubts }) => doubts.flatMap((doubt) => /"(fact \d+)"/.exec(doubt)?.[1] ?? []);

// Other seeds give some large systems.
describe('on random systems', { timeout: 900_000 }, () => {
  const shrunk = new Set();
  const verdicts = new Set();

  test.each(seeds)('system %i', async (seed) => {
    const { withFacts, without, sort } = randomSystem(seed);
    // This one has half a million states with two.
    const timeouts = seed === 9 ? 1 : 2;
    const plain = await prove(withFacts, { timeouts, reductions: [] });
    for (const reductions of variants) {
      const reduced = await prove(withFacts, { timeouts, reductions });
      expect(unreached(reduced), `with ${reductions.join()}`).toEqual(unreached(plain));
      expect(reduced.states).toBeLessThanOrEqual(plain.states);
      if (reduced.states < plain.states) shrunk.add(reductions.join());
    }

    for (const scenario of [without(0), without(1)]) {
      const whole = await prove(scenario, { timeouts, reductions: [] });
      const reduced = await prove(scenario, { timeouts });
      // With fewer states it may come to their end, and so be able to tell that nothing stays owed.
      expect(whole.verdict === 'inconclusive' ? ['holds', 'inconclusive'] : [whole.verdict]).toContain(reduced.verdict);
      verdicts.add(`${sort === 'end' ? 'termination' : 'safety'} ${whole.verdict}`);
      for (const { violation } of [whole, reduced].filter((result) => result.violation)) {
        const again = await run(scenario, JSON.parse(JSON.stringify(violation.schedule)));
        expect([again.violation?.property, again.skipped]).toEqual(['never', []]);
      }
      if (whole.violation) continue;

      // A timed run is one of the orders, so whatever check finds within the bounds, prove must have found.
      const { violation } = await check(scenario, { runs: 60, seed });
      const { trace } = violation ? await run(scenario, violation.schedule, { trace: true }) : { trace: undefined };
      const isBeyond =
        trace?.steps.filter(({ kind }) => kind === 'timer').length > timeouts ||
        (sort === 'end' && trace?.endedAt > 100);
      expect(isBeyond ? undefined : violation?.story).toBeUndefined();
    }
  });

  test('each reduction has left out states, and each verdict has come up', () => {
    expect(shrunk).toEqual(new Set(variants.map((variant) => variant.join())));
    expect([...verdicts]).toEqual(
      expect.arrayContaining(['safety holds', 'safety violated', 'termination holds', 'termination violated']),
    );
  });
});
