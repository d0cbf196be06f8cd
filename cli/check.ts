import type { Command } from 'commander';
import { count } from '../harness/base/index.ts';
import { check, type Engine, type Progress } from '../harness/index.ts';
import { beginShard, DEFAULT_OUT, DEFAULT_RUNS, DEFAULT_SEED, type Shard } from '../harness/search/index.ts';
import {
  duration,
  engineOption,
  integer,
  type ParamFlags,
  paramOption,
  paramsFileOption,
  positiveInteger,
  readParams,
  shard,
  wholeNumber,
} from './arguments.ts';
import { reserveStdout, statusLine } from './output.ts';
import { interruptSignal } from './signals.ts';
import { fullOption, printFitted, type StoryFlags, terminalWidth } from './story.ts';
import { resolveTarget } from './target.ts';

interface Flags extends ParamFlags, StoryFlags {
  readonly runs?: number;
  readonly seed?: number;
  readonly time?: number;
  readonly exhaustive?: number;
  readonly from?: string;
  readonly workers?: number;
  readonly shard?: Shard;
  readonly engine?: Engine;
  readonly out: string;
}

function progressText({ runs, steps, elapsedMs, shrinking }: Progress): string {
  if (shrinking !== undefined)
    return `Found a violation in run ${runs}. Shrinking it: ${count(shrinking, 'fault')} so far.`;
  return `${count(runs, 'run')}, ${count(steps, 'step')}, ${(elapsedMs / 1000).toFixed(0)} s`;
}

async function checkCommand(argument: string, flags: Flags): Promise<void> {
  const { runs, seed, time, exhaustive, workers, engine, out, full, json } = flags;
  reserveStdout(json);
  const { scenario, source } = await resolveTarget(argument);
  const params = readParams(flags, scenario.params);
  const settings = { params, budget: { runs, time, exhaustive } };
  const saveShard = flags.shard && beginShard(out, source.catalogue ? undefined : source.module, settings);
  const width = terminalWidth(json);
  const status = statusLine();
  const result = await check(scenario, {
    runs,
    seed,
    timeMs: time,
    exhaustive,
    from: flags.from,
    workers,
    shard: flags.shard,
    params,
    engine,
    out,
    source,
    full,
    width,
    signal: interruptSignal(),
    onProgress: (progress) => status.show(() => progressText(progress)),
  }).finally(() => status.clear());
  printFitted(result, width, json);
  if (saveShard) console.log(`Result for merge: ${await saveShard(result)}`);
}

export function addCheck(program: Command): void {
  program
    .command('check')
    .description('search for a schedule that violates a property, shrink it and save it')
    .argument('<scenario>', 'a name in the catalogue, or a .ts, .js or .mjs file with a default export')
    .option('--runs <n>', `how many schedules to run (default: ${DEFAULT_RUNS})`, positiveInteger)
    .option('--seed <n>', `the same seed gives the same result (default: ${DEFAULT_SEED})`, integer)
    .option('--time <duration>', 'search for this long, such as 30s or 10m', duration)
    .option('--exhaustive <k>', 'run every placement of up to k faults instead of searching', wholeNumber)
    .option('--from <file>', 'start from a saved schedule, and build on it')
    .option('--workers <n>', 'how many threads to use (default: all cores once a check proves long)', positiveInteger)
    .option('--shard <i/n>', 'do one of n shares of the runs, and save the result for merge', shard)
    .addOption(paramOption())
    .addOption(paramsFileOption())
    .addOption(engineOption())
    .option('--out <dir>', 'where to save a failing schedule', DEFAULT_OUT)
    .addOption(fullOption())
    .option('--json', 'print the result as one JSON object')
    .action(checkCommand);
}
