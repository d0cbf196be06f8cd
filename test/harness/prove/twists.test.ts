import { check, run } from 'statequake';
import { expect, test } from 'vitest';
import { search } from './kit.ts';
import { randomSystem } from './random-system.ts';
import { ADDITIONS, DISGUISES } from './twists.ts';

// STATEQUAKE_SYSTEMS=100 STATEQUAKE_SEED=2 npx vitest run twists
const SYSTEMS = Number(process.env.STATEQUAKE_SYSTEMS ?? 1);
const FIRST = Number(process.env.STATEQUAKE_SEED ?? 0) * 100_000;
/** In smaller systems too little happens, and in larger ones histories multiply the states. */
const [MIN_STATES, MAX_STATES] = [60, 400];

const options = { timeouts: 2, anyTiming: true };
const unreached = ({ doubts }) => doubts.flatMap((doubt) => /"fact (\d+)"/.exec(doubt)?.[1] ?? []).map(Number);

/** Small systems of which something can be shown, each with the facts that are never true of it. */
async function* smallSystems(has) {
  for (let [seed, count] = [FIRST, 0]; count < SYSTEMS; seed++) {
    const stop = new AbortController();
    const onProgress = ({ states }) => states > MAX_STATES && stop.abort();
    const result = await search(randomSystem(seed, { has }).withFacts, { ...options, signal: stop.signal, onProgress });
    if (result.interrupted || result.states < MIN_STATES || result.states > MAX_STATES || unreached(result).length > 9)
      continue;
    count++;
    yield [seed, unreached(result)] as const;
  }
}

test.each(Object.entries(DISGUISES))(
  'a random system reaches the same with %s',
  { timeout: 900_000 },
  async (_, twist) => {
    for await (const [seed, never] of smallSystems(twist.has))
      expect(unreached(await search(randomSystem(seed, twist).withFacts, options)), `seed ${seed}`).toEqual(never);
  },
);

test.each(Object.entries(ADDITIONS))(
  'with %s, it reaches all that check does',
  { timeout: 900_000 },
  async (_, twist) => {
    for await (const [seed] of smallSystems(twist.has)) {
      const { withFacts, without, sort } = randomSystem(seed, twist);
      for (const fact of sort === 'end' ? [] : unreached(await search(withFacts, options))) {
        const { violation } = await check(without(fact), { runs: 30, seed });
        const steps = violation ? (await run(without(fact), violation.schedule, { trace: true })).trace.steps : [];
        const isBeyond = steps.filter(({ kind }) => kind === 'timer').length > options.timeouts;
        expect(isBeyond ? undefined : violation?.story, `seed ${seed}`).toBeUndefined();
      }
    }
  },
);
