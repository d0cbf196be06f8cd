import { columns, pad, wrap } from '../base/columns.ts';
import { printable } from '../base/text.ts';
import { shortDates } from './clocks.ts';
import type { Style } from './style.ts';

export interface Row {
  readonly time?: string;
  readonly name: string;
  readonly phrases: readonly string[];
  /** More phrases, which go on its last line if they all fit there, and otherwise start a line. */
  readonly tail?: readonly string[];
}

/** Cutting a text can leave half of a surrogate pair. */
const clean = (text: string): string => printable(text).replace(/\p{Cs}/gu, '');

/** A phrase as a reader gets it. */
export const readable = (text: string, { full }: Pick<Style, 'full'>): string => clean(full ? text : shortDates(text));

/** Lays out rows in columns, with the text wrapped in the last. */
export function table(rows: readonly Row[], { width, full }: Style): string[] {
  const ready = (phrases: readonly string[] = []): string[] => phrases.map((text) => readable(text, { full }));
  const timeWidth = rows.reduce((widest, { time = '' }) => Math.max(widest, time.length), 0);
  // A very long name pushes only its own rows to the right.
  const nameWidth = rows
    .map(({ name }) => columns(clean(name)))
    .reduce((widest, own) => (own <= width / 4 ? Math.max(widest, own) : widest), 0);
  return rows.flatMap(({ time, name, phrases, tail }) => {
    const margin = time === undefined ? '  ' : `  ${time.padStart(timeWidth)}  `;
    const indent = Math.min(margin.length + nameWidth + 4, Math.floor(width * 0.6));
    const lead = `${margin}${pad(clean(name), nameWidth)}  `;
    const lines =
      columns(lead) <= indent
        ? wrap(ready(phrases), { width, lead, indent })
        : wrap([`${clean(name)} `, ...ready(phrases)], { width, lead: margin, indent });
    const rest = ready(tail);
    const joined = [lines.at(-1), ...rest].join(' ');
    if (columns(joined) <= width) return [...lines.slice(0, -1), joined];
    return [...lines, ...wrap(rest, { width, lead: ' '.repeat(indent), indent: indent + 2 })];
  });
}
