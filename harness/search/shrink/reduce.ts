// Shrinking can only take things away, and gets stuck where faults prop each other up or name nodes that a smaller
// cluster lacks. So once it has, a short search looks for another way to the same violation that is smaller still.

import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { mix } from '../../base/hash.ts';
import type { Params, Schedule } from '../../model/schedule.ts';
import type { Runner } from '../../run/runner.ts';
import { type BatchResult, type BatchSource, runBatches } from '../guided/batch.ts';
import { type Executor, search } from '../guided/search.ts';
import { emptyTally } from '../trials/tally.ts';
import { Trials } from '../trials/trials.ts';
import { type Failing, shrink, type ShrinkOptions } from './shrink.ts';
import { withoutOneFault } from './variants.ts';

/** The runs spent on one attempt: at fewer faults, at the least parameters, and at any other smaller ones. */
const FEWER_RUNS = 1024;
const LEAST_RUNS = 512;
const SMALLER_RUNS = 64;
const MAX_SMALLER = 8;
/** What all attempts together may cost. */
const MAX_RUNS = 6000;
const MAX_STEPS = 3_000_000;

interface Attempt {
  readonly params: fc.Value<Params>;
  readonly maxFaults: number;
  readonly runs: number;
  readonly starts: readonly Schedule[];
}

function leastOf(arbitrary: fc.Arbitrary<Params>, start: fc.Value<Params>): fc.Value<Params> {
  let least = start;
  for (let i = 0; i < 100; i++) {
    const [smaller] = arbitrary.shrink(least.value, least.context);
    if (!smaller) break;
    least = smaller;
  }
  return least;
}

function* attempts(
  { schedule, params }: Failing,
  arbitrary: fc.Arbitrary<Params>,
  least: fc.Value<Params>,
): Generator<Attempt> {
  const maxFaults = schedule.faults.length;
  const under = (smaller: fc.Value<Params>, runs: number): Attempt => ({
    params: smaller,
    maxFaults,
    runs,
    starts: [{ ...schedule, params: smaller.value }],
  });
  if (!isDeepStrictEqual(least.value, params.value)) yield under(least, LEAST_RUNS);
  // Shrinking has tried the run without faults, but not with its workload at other times.
  if (maxFaults > (schedule.workloadTimes ? 0 : 1))
    yield { params, maxFaults: maxFaults - 1, runs: FEWER_RUNS, starts: [...withoutOneFault(schedule)] };
  // The context remembers which values passed, but they did so under other faults.
  const context = arbitrary.canShrinkWithoutContext(params.value) ? undefined : params.context;
  for (const smaller of arbitrary.shrink(params.value, context).take(MAX_SMALLER)) yield under(smaller, SMALLER_RUNS);
}

/** Makes a failing schedule as small as it can. */
export async function reduce(
  runner: Runner,
  failing: Failing,
  property: string,
  options: ShrinkOptions,
): Promise<Schedule> {
  const trials = new Trials(runner, options.engine, property);
  let runsSpent = 0;
  let stepsSpent = 0;
  const isOver = (): boolean => options.isOver() || runsSpent > MAX_RUNS || stepsSpent + trials.tally.steps > MAX_STEPS;

  const lookFor = async ({ params, maxFaults, runs, starts }: Attempt): Promise<Failing | undefined> => {
    const execute: Executor = async (batches, knowledge) => {
      const results: BatchResult[] = [];
      const source: BatchSource = {
        knowledge,
        next: () =>
          trials.stop || isOver() || results.length === batches.length
            ? undefined
            : { ...batches[results.length], maxFaults },
        finish(result) {
          results.push(result);
          runsSpent += result.tally.runs;
          stepsSpent += result.tally.steps;
        },
      };
      trials.stop = undefined;
      await runBatches(trials, fc.constant(params.value), source, isOver);
      return results;
    };
    const candidates = starts.map((schedule) => ({ schedule, paramSeed: 0 }));
    const stop = await search(
      mix(failing.schedule.seed, runsSpent),
      { runs, isOver },
      execute,
      emptyTally(),
      candidates,
    );
    return stop?.kind === 'violation' ? { schedule: stop.candidate.schedule, params } : undefined;
  };

  const least = leastOf(options.params, failing.params);
  let best = await shrink(runner, failing, property, options);
  for (let improved = true; improved;) {
    improved = false;
    for (const attempt of attempts(best, options.params, least)) {
      const found = isOver() ? undefined : await lookFor(attempt);
      if (!found) continue;
      best = await shrink(runner, found, property, options);
      improved = true;
      break;
    }
  }
  return best.schedule;
}
