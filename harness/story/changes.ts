// How two values of a trace differ.

import { isDeepStrictEqual } from 'node:util';
import { entriesOf, fieldsOf, shapeOf } from '../base/stand-ins.ts';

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

/** Of two lists, or two sets. */
function listChanges(before: unknown, after: unknown, path: Change['path']): Change[] {
  const [was, is] = [entriesOf(before)!, entriesOf(after)!];
  const [old, now] = [was.filter((x, i) => x !== is[i]), is.filter((x, i) => x !== was[i])];
  const [added, removed] = [lacking(now, old), lacking(old, now)];
  if (was.length !== is.length || (shapeOf(after) === 'set' && added.length > 0))
    return [{ path, before, after, added, removed }];
  const inPlace = is.flatMap((entry, index) => changesOf(was[index], entry, [...path, index]));
  const moved = new Set(inPlace.map((change) => change.path[path.length])).size > added.length;
  // Entries that have only moved up, as in a queue, have not changed.
  return moved &&
    (shapeOf(after) === 'set' || is.some((entry) => typeof entry !== 'number' && typeof entry !== 'boolean'))
    ? [{ path, before, after, added, removed }]
    : inPlace;
}

/** The smallest parts in which two results of `traced` differ. */
export function changesOf(before: unknown, after: unknown, path: Change['path'] = []): Change[] {
  if (before === after || (before === ABSENT && after === undefined) || (after === ABSENT && before === undefined))
    return [];
  if (shapeOf(before) !== shapeOf(after)) return [{ path, before, after }];
  if (entriesOf(after)) return listChanges(before, after, path);
  const [old, now] = [fieldsOf(before), fieldsOf(after)];
  if (!old || !now) return isDeepStrictEqual(before, after) ? [] : [{ path, before, after }];
  const at = (fields: Map<string, unknown>, key: string): unknown => (fields.has(key) ? fields.get(key) : ABSENT);
  const changes = [...new Set([...now.keys(), ...old.keys()])].flatMap((key) =>
    at(old, key) === at(now, key) ? [] : changesOf(at(old, key), at(now, key), [...path, key]),
  );
  // The order of a map is part of its state, as in a cache that drops its oldest entry.
  const isReordered =
    changes.length === 0 && shapeOf(after) === 'map' && !isDeepStrictEqual([...old.keys()], [...now.keys()]);
  return isReordered ? [{ path, before, after, added: [], removed: [] }] : changes;
}

/** Which way a change goes. A log that shrinks is news, even where it grows all the time. */
export function directionOf({ before, after, added, removed }: Change): string {
  if (added && removed) return `${added.length > 0 ? '+' : ''}${removed.length > 0 ? '-' : ''}`;
  if (before === ABSENT || before === undefined || before === null) return '+';
  if (after === ABSENT || after === undefined || after === null) return '-';
  if (typeof before === 'number' && typeof after === 'number') return after > before ? 'up' : 'down';
  return typeof after === 'boolean' ? String(after) : 'other';
}
