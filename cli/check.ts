import type { Command } from 'commander';
import { check, type Engine, type Progress } from '../harness/index.ts';
import { DEFAULT_OUT } from '../harness/search/assert.ts';
import { DEFAULT_RUNS, DEFAULT_SEED } from '../harness/search/options.ts';
import { count } from '../harness/trace/text.ts';
import {
  engineOption,
  integer,
  type ParamFlags,
  paramOption,
  paramsFileOption,
  positiveInteger,
  readParams,
} from './arguments.ts';
import { EXIT, print, printJson, reserveStdout, statusLine } from './output.ts';
import { resolveTarget } from './target.ts';

interface Flags extends ParamFlags {
  readonly runs?: number;
  readonly seed?: number;
  readonly engine?: Engine;
  readonly out: string;
  readonly json?: boolean;
}

function progressText({ runs, steps, elapsedMs, shrinking }: Progress): string {
  if (shrinking !== undefined)
    return `Found a violation in run ${runs}. Shrinking it: ${count(shrinking, 'fault')} so far.`;
  return `${count(runs, 'run')}, ${count(steps, 'step')}, ${(elapsedMs / 1000).toFixed(0)} s`;
}

async function checkCommand(argument: string, flags: Flags): Promise<void> {
  const { runs, seed, engine, out, json } = flags;
  reserveStdout(json);
  const { scenario, source } = await resolveTarget(argument);
  const params = await readParams(flags, scenario.params);
  const status = statusLine();
  const interrupt = new AbortController();
  process.once('SIGINT', () => interrupt.abort());
  const result = await check(scenario, {
    runs,
    seed,
    params,
    engine,
    out,
    source,
    signal: interrupt.signal,
    onProgress: (progress) => status.show(() => progressText(progress)),
  }).finally(() => status.clear());
  const { report, ...facts } = result;
  if (json) printJson(facts);
  else print(report);
  process.exitCode = EXIT[result.verdict];
}

export function addCheck(program: Command): void {
  program
    .command('check')
    .description('search for a schedule that violates a property, shrink it and save it')
    .argument('<scenario>', 'a name in the catalogue, or a .ts, .js or .mjs file with a default export')
    .option('--runs <n>', `how many schedules to run (default: ${DEFAULT_RUNS})`, positiveInteger)
    .option('--seed <n>', `the same seed gives the same result (default: ${DEFAULT_SEED})`, integer)
    .addOption(paramOption())
    .addOption(paramsFileOption())
    .addOption(engineOption())
    .option('--out <dir>', 'where to save a failing schedule', DEFAULT_OUT)
    .option('--json', 'print the result as one JSON object')
    .action(checkCommand);
}
