// The operations that show a history not to be linearizable, as a small timeline.

import { columns, pad } from '../base/columns.ts';
import { count, ms, printable } from '../base/text.ts';
import type { HistoryRecorder, ToldOperation } from '../model/history.ts';
import type { PropertyData } from '../model/properties.ts';
import type { Trace } from '../model/trace.ts';
import type { World } from '../model/world.ts';
import type { Style } from './style.ts';
import { table } from './table.ts';

const MAX_OPERATIONS = 20;

/** The histories of a run's properties, by name. */
export class Histories {
  private readonly recorders = new Map<string, HistoryRecorder>();

  constructor(properties: readonly PropertyData[]) {
    for (const { name, history } of properties) if (history) this.recorders.set(name, history.record());
  }

  note(world: World, step: number): void {
    for (const [name, recorder] of this.recorders) {
      try {
        recorder.note(world, step);
      } catch {
        // The property's own observer is about to throw the same.
        this.recorders.delete(name);
      }
    }
  }

  of(property: string): HistoryRecorder | undefined {
    return this.recorders.get(property);
  }
}

function spanText({ calledIn, endedIn, isFailed }: ToldOperation, { steps }: Trace): string {
  const from = ms(steps[calledIn].at);
  if (endedIn === undefined) return `from ${from}, with no answer`;
  return `${from.replace(' ms', '')} to ${ms(steps[endedIn].at)}${isFailed ? ', and said to have failed' : ''}`;
}

export function historyTitle(history: readonly ToldOperation[]): string {
  const witnesses = history.filter(({ isWitness }) => isWitness).length;
  const all = count(history.length, 'operation');
  return witnesses > 0 ? `What cannot be put in order (${witnesses} of ${all}):` : `The history (${all}):`;
}

/** Bars are to the scale of the order of calls and returns, so that two which touch in time are seen not to overlap. */
export function historyLines(history: readonly ToldOperation[], trace: Trace, style: Style): string[] {
  const witnesses = history.filter(({ isWitness }) => isWitness);
  const all = witnesses.length > 0 ? witnesses : history;
  const shown = all.slice(-style.most(MAX_OPERATIONS));
  const places = shown.flatMap(({ from, to }) => (to === undefined ? [from] : [from, to])).toSorted((a, b) => a - b);
  const scale = places.length <= 12 ? 3 : 1;
  const width = scale * places.length;
  const longest = Math.max(...shown.map(({ text }) => columns(printable(text))));
  const rows = shown.map((operation) => {
    const { client, text, from, to } = operation;
    const [start, end] = [from, to].map((place) => (place === undefined ? width - 1 : scale * places.indexOf(place)));
    const bar = `${'·'.repeat(start)}[${'='.repeat(Math.max(0, end - start - 1))}${to === undefined ? '>' : ']'}`;
    const words = [`${pad(printable(text), Math.min(longest, 40))} `, spanText(operation, trace)];
    return { name: client, phrases: width <= style.width / 2 ? [`${bar.padEnd(width, '·')} `, ...words] : words };
  });
  const more = all.length - shown.length;
  return table([...(more > 0 ? [{ name: '…', phrases: [`${more} more`] }] : []), ...rows], style);
}
