// A scope's time zone is UTC. Setting `TZ` would change it for the whole process, and does nothing in a worker thread.

import type { Native } from './patch.ts';

const ISO_DATE = /^([+-]\d{6}|\d{4})(-\d\d){0,2}$/;
const ISO_LOCAL_TIME = /^[+-]?[\d-]+T[\d:.]+$/i;
const ZONE = /(?<![a-z])(UTC?|GMT|Z|[ECMP][SD]T)(?![a-z])|:\d*(\.\d+)?\s*([AP]M\s*)?[+-]\d/i;
const COMMENT = /\([^)]*\)?/g;

/** A valid date's text, with UTC as its zone if it names none. */
export function inUtc(text: string): string {
  if (ISO_DATE.test(text)) return text;
  if (ISO_LOCAL_TIME.test(text)) return `${text}Z`;
  const bare = text.replace(COMMENT, ' ');
  return ZONE.test(bare) ? text : `${bare} UTC`;
}

export function namesZone(options: unknown): boolean {
  return (options as Intl.DateTimeFormatOptions | undefined)?.timeZone !== undefined;
}

/** The options of a formatter, with UTC as their zone if they name none. */
export function withUtcZone(options: unknown): unknown {
  if (options === null || namesZone(options)) return options;
  return Object.create(Object(options) as object, { timeZone: { value: 'UTC' } });
}

const FIELDS = ['FullYear', 'Month', 'Date', 'Day', 'Hours', 'Minutes', 'Seconds', 'Milliseconds'];

type Method = (date: Date, args: unknown[]) => unknown;

/** What each method of `Date` that goes by local time does in UTC. */
export function utcMethods(): Record<string, Method> {
  const { getTime, getUTCFullYear, setUTCFullYear, toUTCString } = Date.prototype;
  const told =
    (tell: (day: string, time: string) => string): Method =>
    (date) => {
      if (Number.isNaN(getTime.call(date))) return 'Invalid Date';
      const [weekday, day, month, year, time] = toUTCString.call(date).split(/,? /);
      const longYear = year.startsWith('-') ? `-${year.slice(1).padStart(6, '0')}` : year;
      return tell(`${weekday} ${month} ${day} ${longYear}`, `${time} GMT+0000 (Coordinated Universal Time)`);
    };
  const methods: Record<string, Method> = {
    getTimezoneOffset: (date) => (Number.isNaN(getTime.call(date)) ? NaN : 0),
    getYear: (date) => getUTCFullYear.call(date) - 1900,
    setYear: (date, [given]) => {
      const year = Math.trunc(Number(given));
      return setUTCFullYear.call(date, year >= 0 && year <= 99 ? 1900 + year : year);
    },
    toString: told((day, time) => `${day} ${time}`),
    toDateString: told((day) => day),
    toTimeString: told((_, time) => time),
  };
  for (const verb of ['get', 'set']) {
    for (const field of FIELDS) {
      const utc = Reflect.get(Date.prototype, `${verb}UTC${field}`) as Native | undefined;
      if (utc) methods[verb + field] = (date, args) => utc.apply(date, args);
    }
  }
  return methods;
}
