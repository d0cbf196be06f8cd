import { z } from 'zod';
import { strict } from '../../base/schema.ts';
import type { Engine } from '../../model/process.ts';
import type { Params, Schedule } from '../../model/schedule.ts';
import { engineSchema } from '../../run/run.ts';
import type { ScenarioSource } from '../../run/scenario/load.ts';
import { type StoryOptions, storyOptions } from '../../story/style.ts';
import { type Weights, WEIGHTS } from '../guided/weights.ts';
import type { Shard } from '../trials/tally.ts';

/**
 * How far a check has got.
 *
 * @example await check(scenario, { onProgress: ({ runs }: Progress) => console.error(runs) });
 */
export interface Progress {
  readonly runs: number;
  readonly steps: number;
  readonly elapsedMs: number;
  /** While a violation is being shrunk: how many faults it has at present. */
  readonly shrinking?: number;
}

/**
 * The options of `check` and `assertScenario`.
 *
 * @example const options: CheckOptions = { timeMs: 60_000, seed: 2, out: '.statequake' };
 */
export interface CheckOptions extends StoryOptions {
  /** How many schedules to run. Default 5,000, or as many as fit if `timeMs` is given. */
  readonly runs?: number;
  /** Stops searching after this much real time. */
  readonly timeMs?: number;
  /** Default 1. The same seed gives the same runs and the same result. */
  readonly seed?: number;
  /** Fixes some of the scenario's parameters. */
  readonly params?: Params;
  /** Default `tables`. `xstate` runs every node on stock actors. */
  readonly engine?: Engine;
  /** Instead of searching, runs every placement of up to this many faults. It uses one thread. */
  readonly exhaustive?: number;
  /** Starts the search from this schedule, or schedule file, and builds on it. Its first run is the schedule itself. */
  readonly from?: string | Partial<Schedule>;
  /** False reports a violation as it was found. Default true. */
  readonly shrink?: boolean;
  /** Changes how the search divides its runs. It is for measuring the search, and its names may change in any release. */
  readonly weights?: Partial<Weights>;
  /** How many threads to use. Default: one, or the machine's cores if `source` is given and the check is long. */
  readonly workers?: number;
  /** Does one share of the runs, with a seed of its own. */
  readonly shard?: Shard;
  /** The folder to save a violation's schedule in. Without it nothing is written. */
  readonly out?: string;
  /** Where the scenario can be loaded from. Default: the file that defined it. */
  readonly source?: ScenarioSource & { readonly catalogue?: boolean };
  /** Interrupts the check. A violation that has been found is kept, shrunk as far as it has been. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
}

export const DEFAULT_RUNS = 5000;
export const DEFAULT_SEED = 1;
export { DEFAULT_OUT } from '../../base/files.ts';

export const checkOptions = strict({
  runs: z.int().positive().optional(),
  timeMs: z.number().positive().optional(),
  seed: z.int().optional(),
  params: z.record(z.string(), z.unknown()).optional(),
  engine: engineSchema,
  exhaustive: z.int().nonnegative().optional(),
  from: z.union([z.string(), z.looseObject({})]).optional(),
  shrink: z.boolean().optional(),
  weights: z.partialRecord(z.enum(Object.keys(WEIGHTS)), z.number().nonnegative()).optional(),
  workers: z.int().positive().max(256).optional(),
  shard: z
    .tuple([z.int().positive(), z.int().positive()])
    .refine(([index, count]) => index <= count, 'Expected [index, count], with the index from 1 to the count.')
    .optional(),
  out: z.string().optional(),
  source: strict({ module: z.string(), name: z.string().optional(), catalogue: z.boolean().optional() }).optional(),
  signal: z.unknown().optional(),
  onProgress: z.function().optional(),
  ...storyOptions,
});
