import type { AnyEventObject } from 'xstate';
import { shorten } from '../../base/shorten.ts';
import { entriesOf, hasParts, literalOf, pairsOf, shapeOf } from '../../base/stand-ins.ts';
import { h } from './dom.ts';
import type { Run } from './run.ts';

function some(items: readonly string[], most: number): string {
  return items.length > most ? `${items.slice(0, most).join(', ')} +${items.length - most}` : items.join(', ');
}

/** The first of the states of parallel regions, and how many more there are. */
export const stateText = (leaves: readonly string[]): string => some(leaves, 1);

/** In single quotes, as a story has it. */
const quote = (text: string): string =>
  `'${JSON.stringify(text)
    .slice(1, -1)
    .replace(/\\.|'/g, (mark) => (mark === '\\"' ? '"' : mark === "'" ? "\\'" : mark))}'`;

/** As many of some parts as fit in `width`. Each is given the room that is left. */
function listed<T>(parts: Iterable<T>, width: number, textOf: (part: T, room: number) => string): string {
  let text = '';
  for (const part of parts) {
    if (text.length > width) return ` ${text}, … `;
    text += (text && ', ') + textOf(part, Math.max(width - text.length, 8));
  }
  return text && ` ${text} `;
}

/** A value on one line of about `width` characters. It looks no further into a large one than that takes. */
export function brief(value: unknown, width: number): string {
  if (typeof value === 'string') return quote(shorten(value, width));
  if (!hasParts(value)) return shorten(literalOf(value) ?? String(value as number), Math.max(width, 24));
  const [pairs, entries] = [pairsOf(value), entriesOf(value)];
  if (pairs)
    return `Map(${pairs.length}) {${listed(pairs, width, (pair, room) => pair.map((part) => brief(part, room)).join(' => '))}}`;
  if (shapeOf(value) === 'set') return `Set(${entries!.length}) {${listed(entries!, width, brief)}}`;
  if (entries) return `[${listed(entries, width, brief)}]`;
  const fieldText = (key: string, room: number): string =>
    `${shorten(key, width)}: ${brief(Reflect.get(value, key), room)}`;
  return `{${listed(Object.keys(value), width, fieldText)}}`;
}

export function payloadOf({ type: _type, ...payload }: AnyEventObject): object | undefined {
  return Object.keys(payload).length > 0 ? payload : undefined;
}

/** The number of a fault, in the colour of its kind. */
export function badge(index: number, run: Run): HTMLElement {
  const { fault, text } = run.data.faults[index];
  return h('span', { class: `badge ${fault.kind}`, title: text }, String(index + 1));
}
