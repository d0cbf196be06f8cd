// Shrinking can only take things away, and gets stuck where faults prop each other up or name nodes that a smaller
// cluster lacks. So once it has, a short search looks for another way to the same violation that is smaller still.

import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { mix } from '../../base/hash.ts';
import { RandomSource } from '../../base/random-source.ts';
import { clamp } from '../../base/range.ts';
import type { Params, Schedule } from '../../model/schedule.ts';
import type { Runner } from '../../run/runner.ts';
import { unlessInterrupted } from '../../run/watchdog.ts';
import { isArbitrary } from '../../base/arbitraries.ts';
import { type Batch, type BatchResult, type BatchSource, drawParams, runBatches } from '../guided/batch.ts';
import { type Executor, search, type SearchOptions } from '../guided/search.ts';
import type { Weights } from '../guided/weights.ts';
import { smallerParams } from '../schedules/shrinkable.ts';
import { withoutOneFault } from '../schedules/variants.ts';
import { newKnowledge } from '../trials/features.ts';
import { emptyTally } from '../trials/tally.ts';
import { type Failing, failingOf, shrink, type ShrinkOptions } from './shrink.ts';
import { AlternativeTrials } from './alternatives.ts';

/** The runs spent on one attempt: at the least parameters, and at any other smaller ones. */
const LEAST_RUNS = 512;
const SMALLER_RUNS = 64;
const MAX_SMALLER = 8;
/** And at no faults, if only the seed can vary, or the parameters too. */
const SEED_RUNS = 400;
const PARAMS_RUNS = 1500;
/** An attempt at fewer faults gets this many runs for each that it took to find the violation, within a range. */
const FEWER_FACTOR = 16;
const FEWER_RUNS = [1500, 8000] as const;
/**
 * An attempt at no faults or smaller parameters, and any with a generated workload, ends once the later half of its runs,
 * and this many, show nothing new.
 */
const PLATEAU_RUNS = 128;
/**
 * A given schedule that has nothing to spare has most likely been shrunk before. Until it gets smaller, an attempt at n
 * faults ends after n² times so many alternatives, which come the sooner the easier the violation is. An attempt at
 * none, or at smaller parameters, ends after so many runs.
 */
const AGAIN_ALTERNATIVES = 24;
const AGAIN_RUNS = 256;
/** What all attempts together may cost. */
const MAX_RUNS = 16_000;
const MAX_STEPS = 5_000_000;
/** The share of its batches that start from a known counterexample, and their length. Few such starts lead anywhere. */
const NEAR = 0.85;
const NEAR_RUNS = 4;
/** Its schedules may have this many faults too many, since one run then tries several. */
const SPARE_FAULTS = 3;
const NO_FAULTS: Partial<Weights> = { addFault: 0, crashAmidSends: 0, deliverLate: 0, staleReply: 0 };

interface Attempt {
  /** Without them, it may draw any. */
  readonly params?: fc.Value<Params>;
  readonly maxFaults: number;
  readonly maxEvents?: number;
  readonly runs: number;
  readonly starts: readonly Schedule[];
}

interface ReduceOptions extends ShrinkOptions {
  readonly weights: Weights;
  /** Infinite for a schedule that was given. */
  readonly runsToFind: number;
}

function leastOf(arbitrary: fc.Arbitrary<Params>, start: fc.Value<Params>): fc.Value<Params> {
  let least = start;
  for (let i = 0; i < 100; i++) {
    const [smaller] = smallerParams(arbitrary, least);
    if (!smaller) break;
    least = smaller;
  }
  return least;
}

/** A saved schedule may differ from the check in parameters that are not generated. Those stay as it has them. */
function keepingFixed(
  { scenario }: Runner,
  arbitrary: fc.Arbitrary<Params>,
  { params }: Failing,
): fc.Arbitrary<Params> {
  if (params.context !== undefined) return arbitrary;
  const fixedOf = (all: Params): Params =>
    Object.fromEntries(Object.entries(all).filter(([name]) => !isArbitrary(scenario.params[name])));
  const [saved, usual] = [fixedOf(params.value), fixedOf(drawParams(arbitrary, 0).value)];
  return arbitrary.map(
    (drawn) => ({ ...drawn, ...saved }),
    (value) => ({ ...(value as Params), ...usual }),
  );
}

const hasInputs = ({ workloadTimes, workloadEvents }: Schedule): boolean => !!(workloadTimes ?? workloadEvents);

function* attempts(
  { schedule, params }: Failing,
  arbitrary: fc.Arbitrary<Params>,
  least: fc.Value<Params>,
  runsToFind: number,
): Generator<Attempt> {
  const maxFaults = schedule.faults.length;
  const under = (smaller: fc.Value<Params>, runs: number): Attempt => ({
    params: smaller,
    maxFaults,
    runs,
    starts: [{ ...schedule, params: smaller.value }],
  });
  if (maxFaults > 0) {
    const hasChoices = [1, 2, 3].some((seed) => !isDeepStrictEqual(drawParams(arbitrary, seed).value, least.value));
    const byChance = hasChoices ? PARAMS_RUNS : SEED_RUNS;
    const runs = maxFaults > 1 || hasInputs(schedule) ? clamp(FEWER_RUNS, FEWER_FACTOR * runsToFind) : byChance;
    yield { maxFaults: maxFaults - 1, runs, starts: [...withoutOneFault(schedule)] };
  }
  if (!isDeepStrictEqual(least.value, params.value)) yield under(least, LEAST_RUNS);
  // The context remembers which values passed, but they did so under other faults.
  const context = arbitrary.canShrinkWithoutContext(params.value) ? undefined : params.context;
  for (const smaller of smallerParams(arbitrary, new fc.Value(params.value, context)).take(MAX_SMALLER))
    yield under(smaller, SMALLER_RUNS);
  const maxEvents = (schedule.workloadEvents?.length ?? 0) - 1;
  if (maxEvents > 0) yield { ...under(params, clamp(FEWER_RUNS, FEWER_FACTOR * runsToFind)), maxEvents };
}

/** Makes a failing schedule as small as it can. */
export async function reduce(
  runner: Runner,
  failing: Failing,
  property: string,
  given: ReduceOptions,
): Promise<Schedule> {
  const options = { ...given, params: keepingFixed(runner, given.params, failing) };
  const trials = new AlternativeTrials(runner, options.engine, property);
  let runsSpent = 0;
  let stepsSpent = 0;
  const isOver = (): boolean => options.isOver() || runsSpent > MAX_RUNS || stepsSpent + trials.tally.steps > MAX_STEPS;

  const lookFor = async ({ params, maxFaults, maxEvents, runs, starts }: Attempt): Promise<Failing | undefined> => {
    // Then other parameters and seeds are all that is left to try.
    const isOnlyChance = maxFaults === 0 && !hasInputs(best.schedule);
    const wantsFewer = !params && maxFaults > 0;
    const adapted = (batch: Batch): Batch => {
      if (!wantsFewer) return { ...batch, maxFaults, maxEvents };
      const random = RandomSource.seeded(batch.seed + 1);
      const near = random.chance(NEAR) && { start: trials.someStart(random), slot: undefined, runs: NEAR_RUNS };
      return { ...batch, ...near, maxFaults: maxFaults + SPARE_FAULTS };
    };
    const shown = new Set<number>();
    const began = runsSpent;
    let lastNews = began;
    // A race between single workload events may need times that no run has hinted at.
    const mayStopEarly = params !== undefined || isOnlyChance || best.schedule.workloadEvents !== undefined;
    const hasPlateaued = (): boolean => mayStopEarly && runsSpent - lastNews > Math.max(PLATEAU_RUNS, lastNews - began);
    const isEnough = (): boolean =>
      seemsLeast &&
      (wantsFewer ? trials.alternatives >= AGAIN_ALTERNATIVES * maxFaults ** 2 : runsSpent - began >= AGAIN_RUNS);
    trials.lookFor(maxFaults, best.schedule);
    const execute: Executor = async (batches, knowledge) => {
      const results: BatchResult[] = [];
      const source: BatchSource = {
        knowledge,
        next: () =>
          trials.stop || isOver() || results.length === batches.length ? undefined : adapted(batches[results.length]),
        finish(result) {
          results.push(result);
          runsSpent += result.tally.runs;
          stepsSpent += result.tally.steps;
          const { size } = shown;
          for (let i = 0; i < result.learnt.length; i += 2) shown.add(result.learnt[i]);
          if (shown.size > size) lastNews = runsSpent;
        },
      };
      trials.stop = undefined;
      await runBatches(trials, params ? fc.constant(params.value) : options.params, source, isOver);
      return results;
    };
    const { weights } = options;
    const settings: SearchOptions = {
      seed: mix(failing.schedule.seed, runsSpent),
      weights: { ...weights, ...(maxFaults === 0 && NO_FAULTS), ...(isOnlyChance && { fresh: 8 * weights.kept }) },
      starts: starts.map((schedule) => ({ schedule, paramSeed: undefined })),
      favourites: await featuresOf(best.schedule),
    };
    const stop = await search(
      settings,
      { runs, isOver: () => isOver() || hasPlateaued() || isEnough() },
      execute,
      emptyTally(),
    );
    if (stop?.kind !== 'violation') return undefined;
    const { candidate } = stop;
    if (params || candidate.paramSeed === undefined)
      return { schedule: candidate.schedule, params: params ?? best.params };
    return failingOf(candidate, options.params);
  };

  /** What the known counterexample shows, others are likely to show too. */
  const featuresOf = async (schedule: Schedule): Promise<Set<number>> => {
    trials.features.beginBatch(newKnowledge());
    await runner.watchdog
      .perform(() => trials.run({ schedule, paramSeed: undefined }, 0, trials.logs[0]))
      .catch(unlessInterrupted(undefined));
    return new Set(trials.features.slotsOfRun);
  };

  const least = leastOf(options.params, failing.params);
  let best = await shrink(runner, failing, property, options);
  let seemsLeast =
    options.runsToFind === Infinity &&
    best.schedule.faults.length === failing.schedule.faults.length &&
    isDeepStrictEqual(best.schedule.params, failing.schedule.params);
  for (let improved = true; improved;) {
    improved = false;
    for (const attempt of attempts(best, options.params, least, options.runsToFind)) {
      const found = isOver() ? undefined : await lookFor(attempt);
      if (!found) continue;
      best = await shrink(runner, found, property, options);
      improved = true;
      seemsLeast = false;
      break;
    }
  }
  return best.schedule;
}
