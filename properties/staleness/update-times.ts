import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { InputError, readText, unknownName } from '../../harness/index.ts';
import { parseTable, type TableRow } from '../table.ts';
import { CLOCK, DATE, expandDate, readMoment, SECONDS, type TimeUnit } from './moments.ts';
import { unitOfHeading, unitOfNumbers } from './time-unit.ts';

export interface TimesFormat {
  /** The column of the times, by its heading or its position from 1. Needed only if several could be meant. */
  readonly column?: string;
  /** What plain numbers count. Needed only if neither they nor their heading show it. */
  readonly unit?: TimeUnit;
}

interface UpdateTimes {
  /** The seconds from each update to the next. */
  readonly gaps: readonly number[];
  /** What the times were taken for, such as "Unix milliseconds". */
  readonly readAs: string;
}

/** Logs and database clients also separate values with bars. */
const DELIMITERS = ['\t', ';', '|', ','];
const TIME_HEADING = /^(\S*(time|date)\S*|\w+[_ ]at|ts?|when)$/i;

const looksLikeData = (cell: string): boolean => /^[+-]?[.,]?\d/.test(cell);
const isTimeHeading = (cell = ''): boolean => TIME_HEADING.test(cell) || unitOfHeading(cell) !== undefined;

/** A spreadsheet saves a single column with no delimiter and no quotes, so a decimal comma seems to make two. */
function hasDecimalCommas(rows: readonly TableRow[], headings: readonly string[], column = ''): boolean {
  const numbers = rows.map(({ cells }) => cells.join(','));
  if (headings.length > 1 || column === '2' || !numbers.every((text) => /^\d+(,\d+)?$/.test(text))) return false;
  // One word is a heading, where several may be a title. A real second column is never left out, and has no 05.
  const isOneColumn = /^\S+$/.test(headings[0] ?? '') || numbers.some((text) => /^\d+$|,0\d/.test(text));
  return isTimeHeading(headings[0]) || (isOneColumn && numbers.every((text) => /^\d{5}/.test(text)));
}

/** Refuses what shows only in a whole column of numbers. */
function refuseDoubtful(numbers: readonly string[]): void {
  if (numbers.every((text) => /^\d([.,]\d{1,5})?E\+(09|1\d)$/.test(text)))
    throw new InputError(`A spreadsheet has rounded its times, as in ${numbers[0]}. Save them with all their digits.`);
  const dotted = numbers.find((text) => /^[1-9]\d{0,2}\.\d{3}$/.test(text));
  if (dotted && numbers.some((text) => /,\d+$|\..*\./.test(text)))
    throw new InputError(`The point in "${dotted}" could mark thousands or decimals. Write numbers like 1234.5.`);
}

function columnOf({ line, cells }: TableRow, headings: readonly string[], given: string | undefined): number {
  if (given) {
    const named = headings.findIndex((heading) => heading.toLowerCase() === given.toLowerCase());
    if (named >= 0) return named;
    const positions = cells.map((_, index) => String(index + 1));
    if (positions.includes(given)) return Number(given) - 1;
    throw new InputError(unknownName('column', given, headings.length > 0 ? headings : positions));
  }
  const filled = [...cells.keys()].filter((index) => looksLikeData(cells[index]));
  const timed = [...cells.keys()].filter((index) => TIME_HEADING.test(headings[index] ?? ''));
  const dated = filled.filter((index) => DATE.test(cells[index]));
  const isSplitNumber = headings.length > 0 && filled.at(-1)! >= headings.length;
  const only = [dated, timed, filled].find((columns) => columns.length === 1);
  if (only && !isSplitNumber) return only[0];
  throw new InputError(
    `Line ${line} has several values that could be the time: ${filled.map((index) => `"${cells[index]}"`).join(', ')}. ` +
      'Name the column (--column, or the parameter column). If these are parts of one number, write it like 1234.5, ' +
      'or put the heading "time" above a single column.',
  );
}

/** The column with the time of day, if dates lack it: the one that is headed so, or else the next. */
function clockColumnOf({ cells }: TableRow, headings: readonly string[], dateColumn: number): number {
  const headed = headings.findIndex(
    (heading, index) => /^(time|clock)$/i.test(heading) && CLOCK.test(cells[index] ?? ''),
  );
  return headed >= 0 ? headed : dateColumn + 1;
}

interface Body {
  readonly headings: readonly string[];
  readonly rows: readonly TableRow[];
  /** The first row that looks like data. */
  readonly first: TableRow;
  /** How many values a row may have. */
  readonly width: number;
}

/** The table without its titles. */
function bodyOf(text: string, column: string | undefined): Body {
  const all = parseTable(text, 'It', DELIMITERS);
  const start = all.findIndex(({ cells }) => cells.some(looksLikeData));
  if (start < 0) throw new InputError('It has no times. Give one a line, as a number or like 2024-01-31T12:00:00Z.');
  // Whatever follows a clear heading is data, so a faulty first time is refused and not taken for a title.
  const clear = all.slice(0, start).findLastIndex(({ cells }) => cells.some(isTimeHeading));
  const hasClearHeading = clear >= 0 && (clear === start - 1 || all[clear].cells.length >= all[start].cells.length);
  const head = hasClearHeading ? clear : start - 1;
  const headings = all[head]?.cells ?? [];
  const split = all.slice(head + 1);
  const rows = hasDecimalCommas(split, headings, column)
    ? split.map(({ line, cells }) => ({ line, cells: [cells.join(',')] }))
    : split;
  const first = rows[start - head - 1];
  return { headings, rows, first, width: Math.max(headings.length, hasClearHeading ? 0 : first.cells.length) };
}

export function parseUpdateTimes(text: string, { column, unit }: TimesFormat = {}): UpdateTimes {
  const { headings, rows, first, width } = bodyOf(text, column);
  const index = columnOf(first, headings, column);
  const clockIndex = clockColumnOf(first, headings, index);
  const isCompact = rows.every(({ cells }) => expandDate(cells[index] ?? ''));
  const isDated = isCompact || DATE.test(first.cells[index]);
  const times = rows.map(({ line, cells }) => {
    const refuse = (why: string): never => {
      throw new InputError(`Line ${line}: ${why}`);
    };
    if (cells.slice(width).some(Boolean))
      refuse(`"${cells.join(',')}" has more values than the lines before it. Write numbers like 1234.5.`);
    const [cell, clock] = [cells[index] ?? '', cells[clockIndex] ?? ''];
    const day = isCompact ? expandDate(cell)! : cell;
    const value = isDated && !cell.includes(':') && CLOCK.test(clock) ? `${day.split('T')[0]} ${clock}` : day;
    const moment = readMoment(value, refuse);
    if (DATE.test(value) !== isDated) refuse(`"${value}" mixes dates with plain numbers. Use one or the other.`);
    const isSerialDay = /^\d{5}$/.test(value) && (unit ?? 'day') === 'day' && CLOCK.test(clock);
    return isSerialDay ? moment + readMoment(`1970-01-01 ${clock}`, refuse) / SECONDS.day : moment;
  });
  refuseDoubtful(rows.map(({ cells }) => cells[index]));
  times.sort((a, b) => a - b);
  if (times[0] === times.at(-1)) throw new InputError('It needs at least two different times.');
  const reading = isDated
    ? ({ unit: 'second', readAs: 'dates' } as const)
    : unitOfNumbers(times, headings[index], unit);
  return { gaps: times.slice(1).map((time, i) => (time - times[i]) * SECONDS[reading.unit]), readAs: reading.readAs };
}

let last: { readonly key: string; readonly times: UpdateTimes } | undefined;

/** A search builds many systems, so the last file is kept. */
export function readUpdateTimes(file: string, format: TimesFormat = {}): UpdateTimes {
  const stats = existsSync(file) ? statSync(file) : undefined;
  const key = JSON.stringify([resolve(file), stats?.mtimeMs, stats?.size, format]);
  if (last?.key === key) return last.times;
  const text = readText(file, 'file of update times');
  try {
    last = { key, times: parseUpdateTimes(text, format) };
    return last.times;
  } catch (error) {
    throw new InputError(`Cannot read the update times in ${file}. ${(error as Error).message}`);
  }
}
