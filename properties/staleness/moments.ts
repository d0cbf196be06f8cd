import { z } from 'zod';

export const SECONDS = {
  nanosecond: 1e-9,
  microsecond: 1e-6,
  millisecond: 0.001,
  second: 1,
  minute: 60,
  hour: 3600,
  day: 86_400,
  week: 604_800,
};
export type TimeUnit = keyof typeof SECONDS;
export const TIME_UNITS = Object.keys(SECONDS) as TimeUnit[];

/** With the year first, the order of month and day is not in doubt. */
export const DATE = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ]+(.+))?$/i;
export const CLOCK = /^(\d\d?):(\d\d)(:\d\d(?:[.,]\d+)?)?\s*(?:Z|UTC|GMT)?\s*(?:([+-]\d\d):?(\d\d)?)?$/i;
export const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

const timestamp = z.iso.datetime({ offset: true });
const two = (digits: string): string => digits.padStart(2, '0');

/** A time without a zone is read as UTC, so that a file means the same on every machine. */
function dateSeconds([, year, month, day, time = '0:00']: RegExpExecArray): number {
  const clock = CLOCK.exec(time);
  if (!clock) return NaN;
  const [, hour, minute, second = ':00', zoneHours = '+00', zoneMinutes = '00'] = clock;
  const iso = `${year}-${two(month)}-${two(day)}T${two(hour)}:${minute}${second.replace(',', '.')}${zoneHours}:${zoneMinutes}`;
  return timestamp.safeParse(iso).success ? Date.parse(iso) / 1000 : NaN;
}

/** Writes out a date such as 20240131 or 20240131120000. */
export function expandDate(text: string): string | undefined {
  const [, year, month, day, hour = '00', minute = '00', second = '00'] =
    /^(199\d|20[0-3]\d)(\d\d)(\d\d)(\d\d)?(\d\d)?(\d\d)?$/.exec(text) ?? [];
  const iso = `${year}-${month}-${day}T${hour}:${minute}:${second}Z`;
  return timestamp.safeParse(iso).success ? iso : undefined;
}

/** A date as seconds since 1970, or a plain number as it is. */
export function readMoment(text: string, refuse: (why: string) => never): number {
  if (/^[+-]?[1-9]\d{0,2},\d{3}$/.test(text))
    refuse(`the comma in "${text}" could mark thousands or decimals. Write numbers like 1234.5.`);
  const date = DATE.exec(text);
  const grouped = /^[1-9]\d{0,2}([,.' \u00A0\u202F])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?$/.exec(text);
  const number = (grouped && !NUMBER.test(text) ? text.replaceAll(grouped[1], '') : text).replace(',', '.');
  const moment = date ? dateSeconds(date) : NUMBER.test(number) ? Number(number) : NaN;
  if (Number.isFinite(moment)) return moment;
  return refuse(`"${text}" is not a time. Write a number like 1234.5, or a date like 2024-01-31T12:00:00Z.`);
}
