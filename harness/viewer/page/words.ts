import type { AnyEventObject } from 'xstate';
import { shorten } from '../../base/shorten.ts';
import { isContainer } from '../patch.ts';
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

/** A value on one line of about `width` characters. It looks no further into a large one than that takes. */
export function brief(value: unknown, width: number): string {
  if (typeof value === 'string') return quote(shorten(value, width));
  if (!isContainer(value)) return String(value as number);
  // A trace writes a Map or a Set as an object with one such field.
  for (const kind of ['Map', 'Set']) if (`(${kind})` in value) return `${kind} ${brief(value[`(${kind})`], width)}`;
  const isList = Array.isArray(value);
  let text = '';
  for (const key in value) {
    if (text) text += ', ';
    if (text.length > width) {
      text += '…';
      break;
    }
    text += (isList ? '' : `${shorten(key, width)}: `) + brief(value[key], Math.max(width - text.length, 8));
  }
  if (text) text = ` ${text} `;
  return isList ? `[${text}]` : `{${text}}`;
}

export function payloadOf({ type: _type, ...payload }: AnyEventObject): object | undefined {
  return Object.keys(payload).length > 0 ? payload : undefined;
}

/** The number of a fault, in the colour of its kind. */
export function badge(index: number, run: Run): HTMLElement {
  const { fault, text } = run.data.faults[index];
  return h('span', { class: `badge ${fault.kind}`, title: text }, String(index + 1));
}
