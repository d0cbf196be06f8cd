import { z } from 'zod';
import { wrapLine } from '../base/columns.ts';
import { printable } from '../base/text.ts';

export const DEFAULT_WIDTH = 100;
export const MIN_WIDTH = 40;

/** How a story is told. */
export interface StoryOptions {
  /** Tells every step, with no value or list cut short. */
  readonly full?: boolean;
  /** How many columns a line may take. Default 100, and at least 40. With `Infinity` no line is wrapped. */
  readonly width?: number;
}

export const storyOptions = {
  full: z.boolean().optional(),
  width: z
    .custom<number>(
      (width) => width === Infinity || (Number.isInteger(width) && (width as number) >= MIN_WIDTH),
      `Expected a whole number of columns from ${MIN_WIDTH}, or Infinity.`,
    )
    .optional(),
};

export interface Style extends Required<StoryOptions> {
  /** A limit on columns or items, which a full story does not have. */
  readonly most: (limit: number) => number;
}

export function styleOf({ full = false, width = DEFAULT_WIDTH }: StoryOptions): Style {
  return { full, width, most: (limit) => (full ? Infinity : limit) };
}

/** Lines of sentences, ready for a terminal. */
export function prose(lines: readonly string[], { width }: Style): string[] {
  return lines.flatMap((line) => wrapLine(printable(line), width));
}
