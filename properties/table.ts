// The one reader of the CSV and TSV files that users bring.

import { parse } from 'csv-parse/sync';
import { InputError } from '../harness/index.ts';

export interface TableRow {
  readonly line: number;
  readonly cells: readonly string[];
}

/** In order of preference. A comma comes last, since it may also be a decimal mark. */
const DELIMITERS = ['\t', ';', ','];
/** A line that starts with `#`. `#N/A` and `#DIV/0!` are a spreadsheet's values. */
const COMMENTS = /^\uFEFF? *#(?!N\/A|[A-Z/0]+[!?]).*/gm;
const SAMPLED_LINES = 200;

/** The delimiter of the longest stretch of lines, so that titles, notes and a stray mark in a cell do not decide. */
function delimiterOf(text: string, delimiters: readonly string[]): string {
  const others = delimiters.filter((mark) => mark !== ',');
  const lines = text
    .replaceAll(/"[^"]*"/g, '""')
    .split(/[\r\n]+/, SAMPLED_LINES)
    .filter((line) => line.trim() !== '')
    // Beside another delimiter, a comma between digits may be part of a number.
    .map((line) => (others.some((mark) => line.includes(mark)) ? line.replaceAll(/\d,\d/g, '') : line));
  const stretches = delimiters.map((mark) => {
    let stretch = 0;
    return Math.max(0, ...lines.map((line) => (stretch = line.includes(mark) ? stretch + 1 : 0)));
  });
  const longest = Math.max(...stretches);
  return longest > 0 ? delimiters[stretches.indexOf(longest)] : ',';
}

/** A spreadsheet puts a comment in quotes if it holds a delimiter. */
function isQuotedComment([first, ...rest]: readonly string[]): boolean {
  return first.search(COMMENTS) === 0 && !rest.some(Boolean);
}

/** A spreadsheet's row of sums would pass for one more time or site. */
function refuseTotals(last: TableRow | undefined, file: string): void {
  const [label = '', ...sums] = last?.cells.filter(Boolean) ?? [];
  if (/^(grand )?(totals?|sum):?$/i.test(label) && sums.length > 0 && sums.every((cell) => /^[\d.,\s]+$/.test(cell)))
    throw new InputError(`${file} ends with a row of totals, "${label}" on line ${last!.line}. Remove it.`);
}

/** The rows of a table, without comments and empty rows. `file` names it in errors. */
export function parseTable(text: string, file: string, delimiters: readonly string[] = DELIMITERS): TableRow[] {
  const uncommented = text.replace(COMMENTS, '');
  const rows: TableRow[] = [];
  try {
    parse(uncommented, {
      delimiter: delimiterOf(uncommented, delimiters),
      record_delimiter: ['\r\n', '\n', '\r'],
      bom: true,
      ltrim: true,
      relax_column_count: true,
      relax_quotes: true,
      on_record: (record: string[], { lines }) => {
        const cells = record.map((cell) => cell.trim().replace(/^"(.*)"$/, '$1'));
        if (cells.some(Boolean) && !isQuotedComment(cells)) rows.push({ line: lines, cells });
        return undefined;
      },
    });
  } catch (error) {
    throw new InputError(`${file} is not a table: ${(error as Error).message}.`);
  }
  refuseTotals(rows.at(-1), file);
  return rows;
}
