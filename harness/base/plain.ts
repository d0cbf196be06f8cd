import { isConstantTree } from './copy.ts';
import { kindOf, RECORD, REF } from './parts.ts';

const MAX_DEPTH = 32;
/** Objects that refer to each other can be reached along a vast number of paths. */
const MAX_REPEATS = 300;

/** Stands for a value that throws when it is looked at, as a revoked proxy or a `toJSON` may. */
const UNREADABLE = '(unreadable)';

type Fields = Record<string, unknown>;

/** The objects in the state of services that stand for something else, as a database's does. Their fields mean nothing. */
export const handles = new WeakSet<object>();

/** The JSON form of something that JSON has no form for. It may still hold parts that need converting. */
export function standIn(value: object): unknown {
  const kind = kindOf(value);
  if (kind !== REF && handles.has(value)) return `(${value.constructor.name})`;
  if (kind.json) return kind.json(value);
  return 'toJSON' in value && typeof value.toJSON === 'function'
    ? (value.toJSON() as unknown)
    : Object.fromEntries(Object.keys(value).map((key) => [key, fieldOf(value, key)]));
}

export function isPlainData(value: object): boolean {
  return Array.isArray(value) || RECORD.is(value);
}

/** One conversion in progress. */
interface Walk {
  readonly ancestors: object[];
  readonly seen: Set<object>;
  /** How many more times an object may be gone into that has been seen before. */
  repeats: number;
}

/**
 * A JSON copy of a context or an event, for a trace. References become `@id`. Parts that equal those of `previous`,
 * an earlier result, are shared with it: that saves memory, and what a step changed can be told by identity.
 */
export function plain(value: unknown, previous?: unknown): unknown {
  return convert(value, previous, { ancestors: [], seen: new Set(), repeats: MAX_REPEATS });
}

function convert(value: unknown, previous: unknown, walk: Walk): unknown {
  if (typeof value === 'number') return Number.isFinite(value) ? value : String(value);
  if (typeof value === 'function') return '(function)';
  if (typeof value === 'bigint' || typeof value === 'symbol') return String(value);
  if (typeof value !== 'object' || value === null) return value;
  const { ancestors, seen } = walk;
  if (isConstantTree(value)) return value;
  if (ancestors.includes(value)) return '(circular)';
  if (ancestors.length > MAX_DEPTH) return '(nested too deeply)';
  if (seen.size === seen.add(value).size && walk.repeats-- <= 0) return '(shown elsewhere)';
  ancestors.push(value);
  try {
    return isPlainData(value) ? convertParts(value as Fields, previous, walk) : convert(standIn(value), previous, walk);
  } catch {
    return UNREADABLE;
  } finally {
    ancestors.pop();
  }
}

function convertParts(value: Fields, previous: unknown, walk: Walk): unknown {
  const isList = Array.isArray(value);
  const comparable = typeof previous === 'object' && previous !== null && Array.isArray(previous) === isList;
  const old = (comparable ? previous : {}) as Fields;
  const keys = Object.keys(value);
  const parts = keys.map((key) => convert(fieldOf(value, key), old[key], walk));
  const same =
    comparable &&
    keys.length === Object.keys(old).length &&
    keys.every((key, i) => key in old && old[key] === parts[i]);
  if (same) return previous;
  return isList ? parts : Object.fromEntries(keys.map((key, i) => [key, parts[i]]));
}

/** A getter is the user's code, and may throw, count its calls or read the real clock. So it is never run for a record. */
export function fieldOf(object: object, key: string): unknown {
  const field = Object.getOwnPropertyDescriptor(object, key);
  return field?.get ? '(getter)' : field?.value;
}

export function isRecord(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && RECORD.is(value);
}
