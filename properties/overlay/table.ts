import { parse } from 'csv-parse/sync';
import { InputError } from '../../harness/index.ts';

export interface TableRow {
  readonly line: number;
  readonly cells: readonly string[];
}

/** `#N/A` and `#DIV/0!` are a spreadsheet's values. */
const COMMENT = /^#(?!N\/A$|[A-Z/0]+[!?]$)/;
const DELIMITERS = ['\t', ';', ','];

/** The first delimiter that most lines have. A comma comes last, since it may also be a decimal mark. */
function delimiterOf(text: string): string {
  const lines = text.split(/[\r\n]+/, 200).filter((line) => line.trim() !== '' && !COMMENT.test(line));
  const isCommon = (mark: string): boolean =>
    2 * lines.filter((line) => line.replaceAll(/"[^"]*"/g, '').includes(mark)).length > lines.length;
  const header = lines[0] ?? '';
  return (
    DELIMITERS.find((mark) => isCommon(mark) && (mark === ',' || header.includes(mark) || !header.includes(','))) ?? ','
  );
}

/** The rows of a CSV or TSV file, without comments and empty rows. */
export function parseTable(text: string, file: string): TableRow[] {
  const rows: TableRow[] = [];
  try {
    parse(text, {
      delimiter: delimiterOf(text),
      record_delimiter: ['\r\n', '\n', '\r'],
      bom: true,
      relax_column_count: true,
      relax_quotes: true,
      on_record: (record: string[], { lines }) => {
        const cells = record.map((cell) => cell.trim().replace(/^"(.*)"$/, '$1'));
        if (cells.some(Boolean) && !COMMENT.test(cells[0])) rows.push({ line: lines, cells });
        return undefined;
      },
    });
  } catch (error) {
    throw new InputError(`${file} is not a table: ${(error as Error).message}.`);
  }
  return rows;
}
