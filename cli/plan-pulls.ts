import { type Command, InvalidArgumentError, Option } from 'commander';
import { count, InputError, printable } from '../harness/base/index.ts';
import { DEFAULT_SEED } from '../harness/search/index.ts';
import { type Metric, type MetricName, METRICS, PENALTIES } from '../machines/staleness/index.ts';
import { certaintyText, keepInfinity, numberText } from '../claims/kit/format.ts';
import { LEAST, MOST, requireWeight, type Updates, updatesFrom } from '../properties/staleness/demand.ts';
import { NUMBER, SECONDS, TIME_UNITS, type TimeUnit } from '../properties/staleness/moments.ts';
import { planPulls, type PullPlan } from '../claims/staleness/plan.ts';
import { integer } from './arguments.ts';
import { print, printJson } from './output.ts';

interface Flags {
  readonly target?: string;
  readonly budget?: number;
  readonly metric: MetricName;
  readonly weight?: string;
  readonly penalty?: Metric['penalty'];
  readonly reads?: number[];
  readonly per: TimeUnit;
  readonly column?: string;
  readonly timeUnit?: TimeUnit;
  readonly seed: number;
  readonly json?: boolean;
}

const MEANINGS: Record<MetricName, string> = {
  stale: 'Stale fraction',
  age: 'Age',
  missing: 'Missing updates',
  'summed-age': 'Summed age',
};

const WEIGHED = { source: 'the oldest missing update', update: 'each missing update' };

const inRange = (text: string): boolean => NUMBER.test(text) && Number(text) >= LEAST && Number(text) <= MOST;

function amount(text: string): number {
  if (!inRange(text)) throw new InvalidArgumentError('Expected a number from 1e-9 to 1e12, such as 2.5.');
  return Number(text);
}

function shares(text: string): number[] {
  const parts = text.split(',').map((part) => part.trim());
  if (!parts.every((part) => inRange(part) || (NUMBER.test(part) && Number(part) === 0)))
    throw new InvalidArgumentError('Expected numbers that are not negative, with commas between them, such as 5,3,1.');
  return parts.map(Number);
}

function targetOf(text: string, mayBeShare: boolean): number {
  const number = mayBeShare ? text.replace(/%$/, '') : text;
  if (inRange(number)) return Number(number) / (number === text ? 1 : 100);
  const example = mayBeShare ? '0.2 or 20%' : '0.5';
  throw new InputError(`--target must be a number from 1e-9 to 1e12, such as ${example}, not "${text}".`);
}

/** A time in the largest unit of which it is at least two. */
function timeText(time: number, per: TimeUnit): string {
  const seconds = time * SECONDS[per];
  const unit = TIME_UNITS.findLast((name) => name !== 'week' && seconds >= 2 * SECONDS[name]) ?? TIME_UNITS[0];
  return time === Infinity ? '∞' : `${numberText(seconds / SECONDS[unit])} ${unit}s`;
}

function table(rows: string[][]): string[] {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  return rows.map((row) =>
    row.map((cell, i) => (i === 0 ? cell.padEnd(widths[i]) : cell.padStart(widths[i]))).join('  '),
  );
}

function planLines(
  plan: PullPlan,
  names: string[],
  sources: Updates[],
  metric: MetricName | Metric,
  per: TimeUnit,
): string[] {
  const { pullRate, penalty, evenSplitPenalty, measured } = plan;
  const isOwn = typeof metric !== 'string';
  const meaning = isOwn ? 'Penalty' : `${MEANINGS[metric]}${METRICS[metric].weight === 'x' ? ` in ${per}s` : ''}`;
  const files = sources.flatMap((updates, i) =>
    'readAs' in updates
      ? `${names[i]}: ${count(updates.gaps.length + 1, 'update')} over ${timeText(updates.mean * updates.gaps.length, per)}, read as ${updates.readAs}.`
      : [],
  );
  const rows = plan.sources.map((source, i) => [
    names[i],
    numberText(source.updateRate),
    `${numberText(100 * source.share)}%`,
    numberText(source.pullRate),
    source.pullRate > 0 ? timeText(1 / source.pullRate, per) : 'never',
    numberText(source.penalty),
  ]);
  const starves = plan.sources.some((source) => source.share > 0 && source.pullRate === 0);
  return [
    ...files,
    ...(isOwn
      ? [`The penalty is ${printable(metric.weight)} for ${WEIGHED[metric.penalty]}, where x is its age in ${per}s.`]
      : []),
    `Make ${numberText(pullRate)} pulls per ${per}, evenly spaced for each source.`,
    '',
    ...table([['Source', `Updates/${per}`, 'Reads', `Pulls/${per}`, 'Pull every', meaning], ...rows]),
    '',
    `${meaning}: ${numberText(penalty)}${rows.length > 1 ? `, against ${numberText(evenSplitPenalty)} for an even split` : ''}.`,
    measured
      ? `On runs of the machines: ${numberText(measured.value)} (${certaintyText(measured)}).`
      : 'Not simulated: the rates are too far apart for a short run.',
    ...(starves
      ? [`A source that is read is never pulled.${isOwn ? '' : ' With --metric age or missing, none is given up.'}`]
      : []),
  ];
}

async function planCommand(names: string[], flags: Flags): Promise<void> {
  const { target, budget, weight, penalty, reads, per, column, timeUnit, seed, json } = flags;
  if (target === undefined && budget === undefined)
    throw new InputError('Give --target, the staleness to hold, or --budget, the pulls to share out.');
  const isOwn = weight !== undefined || penalty !== undefined;
  const weighing: Metric = isOwn ? { penalty: penalty ?? 'source', weight: weight ?? '1' } : METRICS[flags.metric];
  requireWeight(weighing.weight);
  const metric = isOwn ? weighing : flags.metric;
  const goal = budget === undefined ? { target: targetOf(target!, isOwn || metric === 'stale') } : { budget };
  const sources = names.map((name) => updatesFrom(name, per, { column, unit: timeUnit }));
  const plan = await planPulls({ sources, reads, metric: weighing, goal, seed });
  const named = plan.sources.map((source, i) => ({
    source: names[i],
    ...('readAs' in sources[i] && { readAs: sources[i].readAs }),
    ...source,
  }));
  if (json) printJson({ per, metric, ...plan, sources: named }, keepInfinity);
  else print(planLines(plan, names.map(printable), sources, metric, per).join('\n'));
}

const NOTES = `
pareto:12:1.4 is updates in bursts, at a rate of 12 and with the shape 1.4. The
lower the shape, the burstier they are.

A file has one update on each line, in any order, as a list or as a table with
commas, semicolons, tabs or |. A time is a date with the year first, which is
UTC unless it says otherwise, a Unix time or a spreadsheet's serial date. Other
numbers need --time-unit, or a heading such as days or time_ms.

A weight counts x in the unit of --per. It may use numbers, + - * / ^, brackets,
min, max, abs, sqrt, exp, ln, and comparisons, which give 1 or 0.`;

export function addPlanPulls(program: Command): void {
  const metrics =
    'stale: the share of time out of date; age: the time since the first missed update; ' +
    'missing: the number of missed updates; summed-age: the sum of their ages';
  program
    .command('plan-pulls')
    .description('find the pull rate that holds a target staleness, or split a budget of pulls among sources')
    .argument(
      '<sources...>',
      'each a rate of random updates (12), constant:12, pareto:12:1.4, or a file of update times',
    )
    .addOption(new Option('--target <value>', 'the mean of the metric to hold, such as 20%').conflicts('budget'))
    .option('--budget <pulls>', 'the rate of pulls to share out', amount)
    .addOption(new Option('--metric <name>', metrics).choices(Object.keys(METRICS)).default('stale'))
    .addOption(
      new Option(
        '--weight <formula>',
        "in place of --metric: the cost of lacking an update for a time x, such as 'x^2' or 'x > 2'",
      ).conflicts('metric'),
    )
    .addOption(
      new Option('--penalty <name>', `source (default): weigh ${WEIGHED.source}; update: weigh ${WEIGHED.update}`)
        .choices(PENALTIES)
        .conflicts('metric'),
    )
    .option('--reads <shares>', 'how often each source is read, such as 5,3,1 (default: all alike)', shares)
    .addOption(new Option('--per <unit>', 'the unit of time of all rates and ages').choices(TIME_UNITS).default('day'))
    .option('--column <name>', "a file's column of times, by heading or position")
    .addOption(
      new Option('--time-unit <unit>', "what a file's plain numbers count, if they do not show it").choices(TIME_UNITS),
    )
    .option('--seed <n>', 'the seed of the runs that check the plan', integer, DEFAULT_SEED)
    .option('--json', 'print the plan as one JSON object')
    .addHelpText('after', NOTES)
    .action(planCommand);
}
