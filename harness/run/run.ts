import { z } from 'zod';
import type { Inspector } from '../actors/stock/stock-process.ts';
import { requireShape, strict } from '../base/schema.ts';
import type { Engine } from '../model/process.ts';
import type { Schedule } from '../model/schedule.ts';
import { withVirtualGlobals } from '../platform/globals.ts';
import { requireNames } from './names.ts';
import { narrate, type RunResult, summarise, type TracedResult } from './result.ts';
import { type Finished, Runner } from './runner.ts';
import type { AnyScenario, Scenario } from './scenario/define.ts';
import { checkParams, completeParams } from './scenario/params.ts';
import { requireScenario } from './scenario/plan.ts';
import { runnable } from './scenario/reload.ts';
import { requireNodes } from './schedule-nodes.ts';
import { scheduleSchema } from './schedule-schema.ts';
import { Recorder } from '../story/recorder.ts';
import { type StoryOptions, storyOptions } from '../story/style.ts';

export const engineSchema = z.enum(['tables', 'xstate']).optional();

/**
 * The options of `run`.
 *
 * @example const options: RunOptions = { engine: 'xstate', trace: true };
 */
export interface RunOptions extends StoryOptions {
  /** Default `tables`. `xstate` runs every node on stock actors. */
  readonly engine?: Engine;
  /** Records the trace and the story even if the run holds. */
  readonly trace?: boolean;
}

const runOptions = strict({ engine: engineSchema, trace: z.boolean().optional(), ...storyOptions });

/** Checks a schedule that came from outside, and fills in what it leaves out. */
export function completeSchedule(scenario: AnyScenario, partial: Partial<Schedule>): Schedule {
  requireScenario(scenario);
  const schedule = requireShape(scheduleSchema, partial, 'The schedule');
  checkParams(scenario, schedule.params);
  return { ...schedule, params: completeParams(scenario, schedule.params, schedule.seed) };
}

/** Runs a complete schedule under a recorder. Call it inside `withVirtualGlobals`. */
export async function record(
  runner: Runner,
  schedule: Schedule,
  engine: Engine,
  inspect?: Inspector,
): Promise<Finished<Recorder>> {
  const { system } = runner.plans.for(schedule.params);
  const sim = await runner.execute(schedule, { engine, inspect, watch: () => new Recorder(system) });
  sim.watcher.close(sim);
  return sim;
}

/**
 * Runs one schedule. What it leaves out is filled in: seed 0, no faults, default parameters, and generated ones drawn
 * from the seed. A violation is confirmed on stock actors, and comes with the trace and the story.
 *
 * @example const { verdict } = await run(scenario, { faults: [{ kind: 'crash', node: 'a', at: 50, downFor: 10 }] });
 */
export async function run<M, P>(
  scenario: Scenario<M, P>,
  schedule: Partial<Schedule>,
  options: RunOptions & ({ trace: true } | { full: true; trace?: true }),
): Promise<TracedResult<M>>;
export async function run<M, P>(
  scenario: Scenario<M, P>,
  schedule?: Partial<Schedule>,
  options?: RunOptions,
): Promise<RunResult<M>>;
export async function run(
  scenario: AnyScenario,
  partial: Partial<Schedule> = {},
  options: RunOptions = {},
): Promise<RunResult> {
  const { engine = 'tables', full, trace = full } = requireShape(runOptions, options, 'The options of run');
  const schedule = completeSchedule(scenario, partial);
  const runner = new Runner(await runnable(scenario, schedule.params));
  requireNodes(runner.plans.for(schedule.params), schedule, 'The schedule');
  return withVirtualGlobals(async () => {
    const first = await (trace ? record(runner, schedule, engine) : runner.execute(schedule, { engine }));
    requireNames(scenario, first);
    if (first.watcher) return narrate(first as Finished<Recorder>, options);
    return first.violation ? narrate(await record(runner, schedule, 'xstate'), options) : summarise(first);
  });
}
