import { type Command, InvalidArgumentError } from 'commander';
import { count, InputError } from '../harness/base/index.ts';
import { DEFAULT_SEED } from '../harness/search/index.ts';
import type { BackOffMode } from '../machines/repair/index.ts';
import { keepInfinity } from '../claims/kit/format.ts';
import { planRepair, type PlanRequest, type RepairPlan } from '../claims/repair/plan.ts';
import { readModes } from '../properties/repair/setting.ts';
import { integer, positiveInteger, wholeNumber } from './arguments.ts';
import { EXIT, print, printJson, statusLine } from './output.ts';

interface Flags {
  readonly fast: number;
  readonly fastTime?: number;
  readonly fastRate?: number;
  readonly slow: number;
  readonly slowTime?: number;
  readonly slowRate?: number;
  readonly servers: number;
  readonly load: number;
  readonly confidence: number;
  readonly threshold: number;
  readonly mode?: string;
  readonly runs?: number;
  readonly seed: number;
  readonly json?: boolean;
}

/** NaN unless it is a plain decimal, with or without its unit. */
function decimal(text: string, unit: string): number {
  return Number(new RegExp(`^(\\d+\\.?\\d*|\\.\\d+) ?${unit}?$`).exec(text)?.[1]);
}

function seconds(text: string): number {
  const value = decimal(text, 's');
  if (value >= 0.001 && value <= 86_400) return value;
  throw new InvalidArgumentError('Expected seconds, from 0.001 to 86400.');
}

function perSecond(text: string): number {
  const value = decimal(text, '(?:/s)');
  if (value >= 0.000_001 && value <= 1e9) return value;
  throw new InvalidArgumentError('Expected repairs a second, from 0.000001 to 1000000000.');
}

function percent(text: string): number {
  const value = decimal(text, '%');
  if (value <= 100) return value;
  throw new InvalidArgumentError('Expected a percentage, from 0 to 100.');
}

function chance(text: string): number {
  const value = decimal(text, '%') / (text.endsWith('%') ? 100 : 1);
  if (value > 0 && value < 1) return value;
  throw new InvalidArgumentError('Expected a chance above 0 and below 1, such as 0.99 or 99%.');
}

function classOf(name: string, clients: number, time?: number, rate?: number): PlanRequest['fast'] {
  if (clients > 0 && time === undefined) throw new InputError(`--${name} needs --${name}-time, in seconds.`);
  return { clients, seconds: time ?? 0, rate };
}

function givenMode({ mode, runs }: Flags): BackOffMode | undefined {
  if (mode === undefined) return undefined;
  if (runs === 0) throw new InputError('--mode is judged by simulation alone, so --runs cannot be 0.');
  const modes = readModes('--mode', mode);
  if (modes.length > 1) throw new InputError(`--mode takes one mode, not ${modes.length}.`);
  return modes[0];
}

/** Rounded down, so that a chance is never overstated. */
const percentage = (share: number): string => `${Math.floor(share * 1e6 + 1e-6) / 1e4}%`;
const rough = (share: number): string => `${(share * 100).toFixed(1)}%`;

function trafficText({ rates, overRate, mode }: RepairPlan): string {
  const parts = Object.entries(rates).flatMap(([name, rate]) => {
    if (rate === 0) return [];
    return rate === Infinity
      ? `all ${name} repairs at once`
      : `${Number(rate.toPrecision(3))} ${name} repairs a second`;
  });
  const overlap = parts.length > 1 && mode.slowOffset < mode.fastWindow;
  const text = `The uplink and the downlink must carry ${parts.join(' and ')}`;
  return overRate ? `✗ ${text}, which ${overlap ? 'together ' : ''}is more than they may.` : `  ${text}.`;
}

function report(plan: RepairPlan, { load, confidence }: Flags): string {
  const { line, doneBy, guarantee, publishedLine, simulated } = plan;
  const lines = [line, `  The last repair is over ${doneBy} s after the end of delivery.`, trafficText(plan)];
  if (guarantee !== undefined) {
    lines.push(`  The chance that no server's load passes ${load} is at least ${percentage(guarantee)}.`);
  }
  if (simulated) {
    const { held, meanPeak, highestPeak, fallsShort, isUndecided } = simulated;
    const passed = isUndecided ? ['?', 'takes more --runs to compare with'] : ['✓', 'is not significantly below'];
    const [mark, judgement] = fallsShort ? ['✗', 'falls short of'] : passed;
    lines.push(
      `${mark} Simulated: the load stayed within ${load} in ${Math.round(held.value * held.samples)} ` +
        `of ${count(held.samples, 'run')}, which ${judgement} ${percentage(confidence)}.`,
      `  95% interval: ${held.interval!.map(rough).join(' to ')}. Mean peak ${meanPeak.value.toFixed(1)}, highest ${highestPeak}.`,
    );
  }
  return [...lines, `  The paper's rule gives ${publishedLine}, for which ${load} is only the mean.`].join('\n');
}

async function sizeRepairCommand(flags: Flags): Promise<void> {
  const status = statusLine();
  const plan = await planRepair({
    ...flags,
    fast: classOf('fast', flags.fast, flags.fastTime, flags.fastRate),
    slow: classOf('slow', flags.slow, flags.slowTime, flags.slowRate),
    mode: givenMode(flags),
    progress: (share) => status.show(() => `Simulating: ${Math.floor(share * 100)}%`),
  }).finally(() => status.clear());
  if (flags.json) printJson(plan, keepInfinity);
  else print(report(plan, flags));
  process.exitCode = EXIT[plan.verdict];
}

const NOTES = `
The guarantee assumes that no repair takes longer than stated, and that no
server fails. To survive the loss of a server, size for one fewer.

As a rate, give about half of what the slower channel can carry. No window is
made shorter than its rate allows, but the simulation has no channels.

The exit code is 1 if a --mode exceeds a rate, or if significantly too few runs
stay within the load. It is 3 if a --mode needs more runs to be judged.`;

export function addSizeRepair(program: Command): void {
  program
    .command('size-repair')
    .description('choose the back-off mode that keeps file repair within a load, and verify it by simulation')
    .option('--fast <clients>', 'how many clients lose little', wholeNumber, 0)
    .option('--fast-time <seconds>', 'the longest that one of their repairs takes', seconds)
    .option('--fast-rate <repairs>', 'how many of their repairs the shared channels may carry a second', perSecond)
    .option('--slow <clients>', 'how many clients lose more', wholeNumber, 0)
    .option('--slow-time <seconds>', 'the longest that one of their repairs takes', seconds)
    .option('--slow-rate <repairs>', 'how many of their repairs the shared channels may carry a second', perSecond)
    .requiredOption('--load <repairs>', 'the most repairs that one server may have in progress', positiveInteger)
    .option('--servers <n>', 'how many repair servers there are', positiveInteger, 1)
    .option('--confidence <chance>', 'the least chance that no server ever passes the load', chance, 0.99)
    .option('--threshold <percent>', 'the error rate that divides the classes', percent, 1)
    .option('--mode <line>', 'verify this backoff-mode:(W, X, Y, Z) instead of choosing one')
    .option('--runs <n>', 'how many deliveries to simulate (default: 200,000 clients in all, up to 2,000)', wholeNumber)
    .option('--seed <n>', 'the same seed gives the same result', integer, DEFAULT_SEED)
    .option('--json', 'print the result as one JSON object')
    .addHelpText('after', NOTES)
    .action(sizeRepairCommand);
}
