// `performance.mark` and `performance.measure`. Each scope has a timeline of its own.

import perfHooks, { performance } from 'node:perf_hooks';
import type { Scope } from '../model/host.ts';
import { patch } from './patch.ts';
import { perScope } from './scope.ts';

interface Entry {
  readonly name: string;
  readonly entryType: 'mark' | 'measure';
  readonly startTime: number;
  readonly duration: number;
  readonly detail: unknown;
}

const timelineOf = perScope<{ entries: Entry[] }, Scope>(() => ({ entries: [] }));

function add(scope: Scope, given: Entry): Entry {
  const fields = { ...given, detail: structuredClone(given.detail ?? null) };
  const kind = Reflect.get(perfHooks, given.entryType === 'mark' ? 'PerformanceMark' : 'PerformanceMeasure') as {
    prototype: object;
  };
  const members = Object.getOwnPropertyDescriptors(fields);
  const entry = Object.create(kind.prototype, { ...members, toJSON: { value: () => ({ ...fields }) } }) as Entry;
  timelineOf(scope).entries.push(entry);
  return entry;
}

/** The time of a mark, which is given by name or is itself a time. */
function timeOf(scope: Scope, mark: unknown): number | undefined {
  if (mark === undefined || typeof mark === 'number') return mark;
  const name = String(mark as string);
  const found = timelineOf(scope).entries.findLast((entry) => entry.entryType === 'mark' && entry.name === name);
  if (!found) throw new DOMException(`The "${name}" performance mark has not been set`, 'SyntaxError');
  return found.startTime;
}

function measure(scope: Scope, [name, from, to]: unknown[]): Entry {
  const options = (typeof from === 'object' ? (from ?? {}) : { start: from }) as PerformanceMeasureOptions;
  const { duration, detail } = options;
  const start = timeOf(scope, options.start);
  const end =
    timeOf(scope, to ?? options.end) ??
    (start !== undefined && duration !== undefined ? start + duration : scope.monotonicNow());
  const startTime = start ?? (duration !== undefined && options.end !== undefined ? end - duration : 0);
  return add(scope, { name: String(name), entryType: 'measure', startTime, duration: end - startTime, detail });
}

function matches(entry: Entry, name: unknown, type: unknown): boolean {
  return (name === undefined || entry.name === name) && (type === undefined || entry.entryType === type);
}

function find(scope: Scope, name?: unknown, type?: unknown): Entry[] {
  const found = timelineOf(scope).entries.filter((entry) => matches(entry, name, type));
  return found.sort((a, b) => a.startTime - b.startTime);
}

function clear(scope: Scope, name: unknown, type: string): void {
  const timeline = timelineOf(scope);
  timeline.entries = timeline.entries.filter((entry) => !matches(entry, name, type));
}

export function installMarks(): void {
  const prototype = Object.getPrototypeOf(performance) as object;
  patch(prototype, 'mark', (scope, [name, options]) => {
    const { startTime = scope.monotonicNow(), detail } = (options ?? {}) as PerformanceMarkOptions;
    return add(scope, { name: String(name), entryType: 'mark', startTime, duration: 0, detail });
  });
  patch(prototype, 'measure', measure);
  patch(prototype, 'getEntries', (scope) => find(scope));
  patch(prototype, 'getEntriesByName', (scope, [name, type]) => find(scope, String(name), type));
  patch(prototype, 'getEntriesByType', (scope, [type]) => find(scope, undefined, String(type)));
  patch(prototype, 'clearMarks', (scope, [name]) => clear(scope, name, 'mark'));
  patch(prototype, 'clearMeasures', (scope, [name]) => clear(scope, name, 'measure'));
}
