import { isAbsolute, relative } from 'node:path';
import { inspect } from 'node:util';
import type { AnyEventObject } from 'xstate';
import { clip } from './columns.ts';
import { eventLabel } from './event-label.ts';

export function count(amount: number, noun: string): string {
  return `${amount < 1000 && Number.isInteger(amount) ? amount : amount.toLocaleString('en-US')} ${noun}${amount === 1 ? '' : 's'}`;
}

const WHOLE = { depth: null, maxArrayLength: null, maxStringLength: null };

/** A value on one line, of at most `width` columns. With `Infinity`, nothing of it is left out. */
export function brief(value: unknown, width: number): string {
  const limits = width === Infinity ? WHOLE : { depth: 4, maxArrayLength: 12 };
  return clip(inspect(value, { ...limits, breakLength: Infinity, compact: true }), width);
}

/** `VOTE { from: 'p1' }`. */
export function eventText({ type, ...payload }: AnyEventObject, width = 90): string {
  const shown = Object.keys(payload).length > 0 && !type.startsWith('xstate.after');
  return shown ? `${eventLabel(type)} ${brief(payload, width)}` : eventLabel(type);
}

/** The first few of a list, and how many more there are. */
export function some(items: readonly string[], most: number): string {
  return items.length > most ? `${items.slice(0, most).join(', ')} and ${items.length - most} more` : items.join(', ');
}

/** Shows control characters as escapes, so that names and payloads cannot steer a terminal. */
export function printable(line: string): string {
  return line.replace(/\p{Cc}/gu, (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`);
}

/** A time or duration, without the noise of floating point. */
export function ms(time: number): string {
  return time === Infinity ? 'the rest of the run' : `${Number(time.toFixed(3))} ms`;
}

export function ordinal(n: number): string {
  const suffix = Math.floor(n / 10) % 10 === 1 ? 'th' : (['th', 'st', 'nd', 'rd'][n % 10] ?? 'th');
  return `${n}${suffix}`;
}

/** A path from the working directory, if it is below that. */
export function shownPath(path: string): string {
  const near = relative(process.cwd(), path);
  return near.startsWith('..') || isAbsolute(near) ? path : near;
}
