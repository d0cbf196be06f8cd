import type { Command } from 'commander';
import { count } from '../harness/base/index.ts';
import { prove, type ProveProgress } from '../harness/index.ts';
import { DEFAULT_OUT } from '../harness/search/index.ts';
import {
  duration,
  type ParamFlags,
  paramOption,
  paramsFileOption,
  positiveInteger,
  readParams,
  wholeNumber,
} from './arguments.ts';
import { reserveStdout, statusLine } from './output.ts';
import { interruptSignal } from './signals.ts';
import { fullOption, printFitted, type StoryFlags, terminalWidth } from './story.ts';
import { resolveTarget } from './target.ts';

interface Flags extends ParamFlags, StoryFlags {
  readonly timeouts?: number;
  readonly time?: number;
  readonly anyTiming?: boolean;
  readonly only?: string[];
  readonly memory?: number;
  readonly reduce: boolean;
  readonly out: string;
}

function progressText({ states, elapsedMs, timeouts, faults }: ProveProgress): string {
  const orders = `orders with ${count(timeouts, 'time-out')} and ${count(faults, 'fault')}`;
  return `${count(states, 'state')}, ${(elapsedMs / 1000).toFixed(0)} s, now at ${orders}`;
}

async function proveCommand(argument: string, flags: Flags): Promise<void> {
  const { timeouts, time, anyTiming, only, memory, reduce, out, full, json } = flags;
  reserveStdout(json);
  const { scenario, source } = await resolveTarget(argument);
  const width = terminalWidth(json);
  const status = statusLine();
  const result = await prove(scenario, {
    timeouts,
    timeMs: time,
    anyTiming,
    only,
    memoryMb: memory,
    reductions: reduce ? undefined : [],
    params: readParams(flags, scenario.params),
    out,
    source,
    full,
    width,
    signal: interruptSignal(),
    onProgress: (progress) => status.show(() => progressText(progress)),
  }).finally(() => status.clear());
  printFitted(result, width, json);
}

export function addProve(program: Command): void {
  program
    .command('prove')
    .description('visit every state, in any order of messages and timers, and save a short path to a violation')
    .argument('<scenario>', 'a .ts, .js or .mjs file with a default export, or a name in the catalogue')
    .option('--timeouts <n>', 'go up to this many time-outs in one run, however long it takes', wholeNumber)
    .option('--time <duration>', 'go as deep as this allows (default: 30s, or until it is past the horizon)', duration)
    .option('--any-timing', 'demand that it holds however long messages, timers and results take')
    .option('--only <property>', 'judge just this property (repeatable)', (name, names?: string[]) => [
      ...(names ?? []),
      name,
    ])
    .option('--memory <megabytes>', "stop at this much (default: 4000, or half the machine's)", positiveInteger)
    .option('--no-reduce', 'leave out no state, so that the count can be compared with that of another tool')
    .addOption(paramOption())
    .addOption(paramsFileOption())
    .option('--out <dir>', 'where to save a failing schedule', DEFAULT_OUT)
    .addOption(fullOption())
    .option('--json', 'print the result as one JSON object')
    .action(proveCommand);
}
