// What the plain numbers in a file of update times count. A wrong guess would scale every result, so there is no default.

import { InputError } from '../../harness/index.ts';
import { SECONDS, TIME_UNITS, type TimeUnit } from './moments.ts';

interface Reading {
  readonly unit: TimeUnit;
  readonly readAs: string;
}

/** The ways to write a date as a number, each with its number for 1 January 1970. */
const CALENDARS: readonly (Reading & { readonly origin: number })[] = [
  { unit: 'day', readAs: "a spreadsheet's serial dates", origin: 25_569 },
  ...TIME_UNITS.slice(0, 4).map((unit) => ({ unit, readAs: `Unix ${unit}s`, origin: 0 })),
];

/** In these years no two calendars share a number, and none can be taken for the ticks of .NET or Windows. */
const [EARLIEST, LATEST] = [Date.UTC(1995, 0) / 1000, Date.UTC(2040, 0) / 1000];

const SHORT_NAMES: Record<TimeUnit, string> = {
  nanosecond: 'ns|nanos',
  microsecond: '[uµμ]s|micros',
  millisecond: 'ms|msecs?|millis',
  second: 's|secs?',
  minute: 'mins?',
  hour: 'h|hrs?',
  day: 'd',
  week: 'wks?',
};
const NO_DATE = /elapsed|uptime|offset|relative|monotonic|\bticks\b|since (start|boot)/i;

/** `timeMs`, `time_ms` and `time (ms)` all give the same two words. */
function wordsOf(heading: string): string {
  return heading
    .replaceAll(/(?<=[a-z])(?=[A-Z])/g, ' ')
    .replaceAll(/[ _/()[\]]+/g, ' ')
    .trim();
}

function unitBetween(before: string, after: string, heading: string): TimeUnit | undefined {
  const words = wordsOf(heading);
  return TIME_UNITS.find((unit) => new RegExp(`${before}(${unit}s|${SHORT_NAMES[unit]})${after}`, 'i').test(words));
}

/** The unit in a heading such as `days`, `time_ms` or `Elapsed (s)`. `day` alone may head any way of writing a date. */
export function unitOfHeading(heading: string): TimeUnit | undefined {
  return unitBetween(String.raw`^((time\w*|elapsed|unix|epoch|ts?) (in )?)*`, '( (since|elapsed).*)?$', heading);
}

/** Why numbers that have the size of dates may be none. Seconds since midnight or since a start can have that size too. */
function doubtAbout({ unit }: Reading, numbers: readonly number[], heading: string): string | undefined {
  const mentioned = unitBetween('(^| )', '( |$)', heading);
  if (mentioned) return mentioned === unit ? undefined : `their heading says ${mentioned}s`;
  if (NO_DATE.test(wordsOf(heading))) return `"${heading}" is no heading for dates`;
  const mayBeCounts = unit === 'day' && numbers.every(Number.isInteger) && !/dat[aeu]|day/i.test(heading);
  return mayBeCounts ? 'whole numbers of this size may as well count seconds' : undefined;
}

/** How to read numbers that are in ascending order: in the `given` unit, or as their size and their heading agree. */
export function unitOfNumbers(numbers: readonly number[], heading = '', given?: TimeUnit): Reading {
  const [least, most] = [numbers[0], numbers.at(-1)!];
  const dated = CALENDARS.find(
    ({ unit, origin }) => (least - origin) * SECONDS[unit] >= EARLIEST && (most - origin) * SECONDS[unit] < LATEST,
  );
  const headed = unitOfHeading(heading);
  const refuse = (why: string): never => {
    throw new InputError(
      `Its numbers, from ${least} to ${most}, ${why}. Add their unit, as in --time-unit second or the parameter timeUnit=second.`,
    );
  };
  if (given) {
    if (given === dated?.unit) return dated;
    const other = dated?.readAs ?? (headed && headed !== given && `${headed}s`);
    return { unit: given, readAs: `${given}s${other ? `, though they look like ${other}` : ''}` };
  }
  if (!dated)
    return headed ? { unit: headed, readAs: `${headed}s` } : refuse('could count seconds, days or any other unit');
  const doubt = doubtAbout(dated, numbers, heading);
  return doubt ? refuse(`look like ${dated.readAs}, but ${doubt}`) : dated;
}
