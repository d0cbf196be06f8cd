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

/** In the order of `TIME_UNITS`. */
const SHORT_NAMES = ['ns|nanos', '[uµμ]s|micros', 'ms|msecs?|millis', 's|secs?', 'mins?', 'h|hrs?', 'd', 'wks?'];

/** The unit in a heading such as `days`, `time_ms` or `Elapsed (s)`. `day` alone may head any way of writing a date. */
export function unitOfHeading(heading: string): TimeUnit | undefined {
  const words = heading.replaceAll(/(?<=[a-z])(?=[A-Z])/g, ' ').replace('(', ' (');
  const lead = String.raw`((time\w*|elapsed|unix|epoch|ts?)[ _/]+(in[ _])?)*[([]?`;
  return TIME_UNITS.find((unit, i) =>
    new RegExp(`^${lead}(${unit}s|${SHORT_NAMES[i]})[)\\]]?([ _](since|elapsed).*)?$`, 'i').test(words),
  );
}

/** How to read numbers from `least` to `most`: in the `given` unit, or as their size and their heading agree. */
export function unitOfNumbers(least: number, most: number, heading = '', given?: TimeUnit): Reading {
  const dated = CALENDARS.find(
    ({ unit, origin }) => (least - origin) * SECONDS[unit] >= EARLIEST && (most - origin) * SECONDS[unit] < LATEST,
  );
  const headed = unitOfHeading(heading);
  const unit = given ?? headed;
  if (dated && (!unit || unit === dated.unit)) return dated;
  if (unit && (given || !dated)) {
    const other = dated?.readAs ?? (headed && headed !== unit && `${headed}s`);
    return { unit, readAs: `${unit}s${other ? `, though they look like ${other}` : ''}` };
  }
  const doubt = dated
    ? `look like ${dated.readAs}, but their heading says ${headed}s`
    : 'could count seconds, days or any other unit';
  throw new InputError(
    `Its numbers, from ${least} to ${most}, ${doubt}. Add their unit, as in --time-unit second or the parameter timeUnit=second.`,
  );
}
