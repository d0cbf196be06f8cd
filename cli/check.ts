import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { Command } from 'commander';
import { count } from '../harness/base/index.ts';
import { check, type Engine, type Progress } from '../harness/index.ts';
import {
  DEFAULT_OUT,
  DEFAULT_RUNS,
  DEFAULT_SEED,
  forgetShard,
  saveShard,
  type Shard,
} from '../harness/search/index.ts';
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
import { printCheck, reserveStdout, statusLine } from './output.ts';
import { resolveTarget } from './target.ts';

interface Flags extends ParamFlags {
  readonly runs?: number;
  readonly seed?: number;
  readonly time?: number;
  readonly exhaustive?: number;
  readonly workers?: number;
  readonly shard?: Shard;
  readonly engine?: Engine;
  readonly out: string;
  readonly json?: boolean;
}

function progressText({ runs, steps, elapsedMs, shrinking }: Progress): string {
  if (shrinking !== undefined)
    return `Found a violation in run ${runs}. Shrinking it: ${count(shrinking, 'fault')} so far.`;
  return `${count(runs, 'run')}, ${count(steps, 'step')}, ${(elapsedMs / 1000).toFixed(0)} s`;
}

function digestOf(file: string): string {
  return createHash('sha256').update(readFileSync(file, 'utf8').replaceAll('\r', '')).digest('hex');
}

async function checkCommand(argument: string, flags: Flags): Promise<void> {
  const { runs, seed, time, exhaustive, workers, engine, out, json } = flags;
  reserveStdout(json);
  const { scenario, source } = await resolveTarget(argument);
  const params = readParams(flags, scenario.params);
  const settings = flags.shard && {
    params,
    budget: { runs, time, exhaustive },
    "the scenario's file": digestOf(source.module),
  };
  if (flags.shard) forgetShard(out, scenario.name, flags.shard);
  const status = statusLine();
  const interrupt = new AbortController();
  // A terminal and a launcher such as npx may each pass on one Ctrl-C, so only a later one ends the process.
  process.on('SIGINT', () => {
    if (process.uptime() - (interrupt.signal.reason ?? Infinity) > 1) process.exit(130);
    interrupt.abort(process.uptime());
  });
  const result = await check(scenario, {
    runs,
    seed,
    timeMs: time,
    exhaustive,
    workers,
    shard: flags.shard,
    params,
    engine,
    out,
    source,
    signal: interrupt.signal,
    onProgress: (progress) => status.show(() => progressText(progress)),
  }).finally(() => status.clear());
  printCheck(result, json);
  if (settings) console.log(`Result for merge: ${await saveShard(out, result, settings)}`);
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
    .option('--workers <n>', 'how many threads to use (default: all cores once a check proves long)', positiveInteger)
    .option('--shard <i/n>', 'do one of n shares of the runs, and save the result for merge', shard)
    .addOption(paramOption())
    .addOption(paramsFileOption())
    .addOption(engineOption())
    .option('--out <dir>', 'where to save a failing schedule', DEFAULT_OUT)
    .option('--json', 'print the result as one JSON object')
    .action(checkCommand);
}
