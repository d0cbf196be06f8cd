import { stringify } from 'csv-stringify/sync';
import { claimsOf, figuresOf, type Results } from './results.ts';

export const CLAIMS_CSV = 'claims.csv';
export const TERMS_CSV = 'terms.csv';
const CLAIM_COLUMNS =
  'protocol id quantity paper unit exact measured low high samples verdict note section class'.split(' ');

/** A spreadsheet runs text that starts like a formula, so such text gets an apostrophe. Numbers stay numbers. */
function defuse(text: string): string {
  return /^(\s*[=+\-@＝＋－＠]|[\t\r])/.test(text) ? `'${text}` : text;
}

/** The byte-order mark makes spreadsheets read the Greek letters as UTF-8. */
function csv(rows: readonly object[], columns: readonly string[]): string {
  const records = rows.map((row) => columns.map((column) => (row as Record<string, unknown>)[column]));
  return stringify([columns, ...records], { bom: true, cast: { string: defuse } });
}

export function figureFile(protocol: string, figure: string): string {
  return `${protocol}-${figure.replace(/[^\w.]+/g, '-')}.csv`;
}

/** The text of each CSV file, by name: one for the claims, one for their terms, and one for each figure. */
export function csvFiles({ protocols }: Results): Record<string, string> {
  const claims = protocols.flatMap((result) =>
    claimsOf(result).map(({ measured, ...claim }) => ({
      ...claim,
      protocol: result.protocol,
      measured: measured?.value,
      low: measured?.interval?.[0],
      high: measured?.interval?.[1],
      samples: measured?.samples,
    })),
  );
  const figures = protocols.flatMap((result) =>
    figuresOf(result).map(({ id, rows }): [string, string] => [
      figureFile(result.protocol, id),
      csv(rows, [...new Set(rows.flatMap((row) => Object.keys(row)))]),
    ]),
  );
  const terms = protocols.flatMap(({ protocol, terms: own }) =>
    Object.entries(own).map(([term, meaning]) => ({ protocol, term, meaning })),
  );
  return {
    [CLAIMS_CSV]: csv(claims, CLAIM_COLUMNS),
    [TERMS_CSV]: csv(terms, ['protocol', 'term', 'meaning']),
    ...Object.fromEntries(figures),
  };
}
