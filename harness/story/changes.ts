// How two values of a trace differ.

import { isRecord } from '../base/plain.ts';

/** Stands for a key that is not there. */
export const ABSENT = Symbol('absent');

export interface Change {
  /** The keys and indexes that lead to it. */
  readonly path: readonly (string | number)[];
  readonly before: unknown;
  readonly after: unknown;
  /** For a list or a set: the entries that it gained and lost. Both are empty if only their order changed. */
  readonly added?: readonly unknown[];
  readonly removed?: readonly unknown[];
}

/** The entries of a list, or of what stands for a set in a trace. */
export function entriesOf(value: unknown): readonly unknown[] | undefined {
  const entries = isRecord(value) ? value['(Set)'] : value;
  return Array.isArray(entries) ? entries : undefined;
}

/** The fields of a record, or of what stands for a map in a trace. */
function fieldsOf(value: unknown): Map<string, unknown> | undefined {
  if (!isRecord(value) || entriesOf(value)) return undefined;
  const pairs = value['(Map)'];
  if (!Array.isArray(pairs) || !pairs.every(Array.isArray)) return new Map(Object.entries(value));
  return new Map(pairs.map(([key, part]) => [typeof key === 'string' ? key : JSON.stringify(key), part]));
}

/** The entries of one list that the other lacks, counting repeats. */
function lacking(entries: readonly unknown[], others: readonly unknown[]): unknown[] {
  const counts = new Map<string, number>();
  for (const key of others.map((entry) => JSON.stringify(entry))) counts.set(key, (counts.get(key) ?? 0) + 1);
  return entries.filter((entry) => {
    const key = JSON.stringify(entry);
    const left = counts.get(key) ?? 0;
    counts.set(key, left - 1);
    return left <= 0;
  });
}

function listChanges(before: readonly unknown[], after: readonly unknown[], path: Change['path']): Change[] {
  const [old, now] = [before.filter((x, i) => x !== after[i]), after.filter((x, i) => x !== before[i])];
  const [added, removed] = [lacking(now, old), lacking(old, now)];
  if (before.length !== after.length) return [{ path, before, after, added, removed }];
  const inPlace = after.flatMap((entry, index) => changesOf(before[index], entry, [...path, index]));
  const moved = new Set(inPlace.map((change) => change.path[path.length])).size > added.length;
  // Entries that have only moved up, as in a queue, have not changed.
  return moved && after.some((entry) => typeof entry !== 'number' && typeof entry !== 'boolean')
    ? [{ path, before, after, added, removed }]
    : inPlace;
}

/** The smallest parts in which two results of `plain` differ. */
export function changesOf(before: unknown, after: unknown, path: Change['path'] = []): Change[] {
  if (before === after || (before === ABSENT && after === undefined) || (after === ABSENT && before === undefined))
    return [];
  const [was, is] = [entriesOf(before), entriesOf(after)];
  if (was && is) return listChanges(was, is, path);
  const [old, now] = [fieldsOf(before), fieldsOf(after)];
  if (!old || !now) return [{ path, before, after }];
  const at = (fields: Map<string, unknown>, key: string): unknown => (fields.has(key) ? fields.get(key) : ABSENT);
  return [...new Set([...now.keys(), ...old.keys()])].flatMap((key) =>
    at(old, key) === at(now, key) ? [] : changesOf(at(old, key), at(now, key), [...path, key]),
  );
}

/** Which way a change goes. A log that shrinks is news, even where it grows all the time. */
export function directionOf({ before, after, added, removed }: Change): string {
  if (added && removed) return `${added.length > 0 ? '+' : ''}${removed.length > 0 ? '-' : ''}`;
  if (before === ABSENT || before === undefined || before === null) return '+';
  if (after === ABSENT || after === undefined || after === null) return '-';
  if (typeof before === 'number' && typeof after === 'number') return after > before ? 'up' : 'down';
  return typeof after === 'boolean' ? String(after) : 'other';
}
