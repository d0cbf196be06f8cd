import { inspect } from 'node:util';
import { isConstantTree } from './copy.ts';
import { kindOf, RECORD, REF } from './parts.ts';
import { entriesOf, literalOf, pairsOf, TAGS } from './stand-ins.ts';

const MAX_DEPTH = 32;
/** Objects that refer to each other can be reached along a vast number of paths. */
const MAX_REPEATS = 300;
/** A list with more holes than this is written as a record of the entries that it has. */
const MAX_HOLES = 10_000;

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
  /** Whether a value such as `NaN` is kept apart from the string that spells it. */
  readonly isExact: boolean;
  /** Whether numbers stay as they are, though JSON may have no form for them. */
  readonly keepsNumbers?: boolean;
  readonly ancestors: object[];
  readonly seen: Set<object>;
  /** How many more times an object may be gone into that has been seen before. */
  repeats: number;
}

/** A JSON copy of some data. References become `@id`, and values such as `NaN`, errors and dates become strings. */
export function plain(value: unknown, { keepsNumbers = false } = {}): unknown {
  return convert(value, undefined, {
    isExact: false,
    keepsNumbers,
    ancestors: [],
    seen: new Set(),
    repeats: MAX_REPEATS,
  });
}

/**
 * A JSON copy of a context or an event for a trace, in which such values have stand-ins. Parts that equal those of
 * `previous`, an earlier result, are shared with it: that saves memory, and what a step changed can be told by identity.
 */
export function traced(value: unknown, previous?: unknown): unknown {
  return convert(value, previous, { isExact: true, ancestors: [], seen: new Set(), repeats: MAX_REPEATS });
}

/** The text of a value that has no parts to show, and that JSON would turn into something else. */
function textOf(value: unknown): string | undefined {
  if (typeof value === 'number') return Number.isFinite(value) ? undefined : String(value);
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'symbol') return String(value);
  if (typeof value !== 'object' || value === null || isPlainData(value)) return undefined;
  return kindOf(value).text?.(value);
}

/** Has `inspect`, and so `brief`, write a stand-in as the value that it stands for. */
const AS_ORIGINAL: PropertyDescriptorMap = {
  [inspect.custom]: {
    value(this: object): unknown {
      const pairs = pairsOf(this);
      return literalOf(this) ?? (pairs ? new Map(pairs) : new Set(entriesOf(this)));
    },
  },
};

function convert(value: unknown, previous: unknown, walk: Walk): unknown {
  try {
    const text = walk.isExact ? textOf(value) : undefined;
    if (text !== undefined)
      return literalOf(previous) === text ? previous : Object.defineProperties({ [TAGS.literal]: text }, AS_ORIGINAL);
    if (walk.keepsNumbers && (typeof value === 'number' || typeof value === 'bigint')) return value;
    if (typeof value === 'number') return Number.isFinite(value) ? value : String(value);
    if (typeof value === 'function') return '(function)';
    if (typeof value === 'bigint' || typeof value === 'symbol') return String(value);
    return typeof value === 'object' && value !== null ? convertObject(value, previous, walk) : value;
  } catch {
    return UNREADABLE;
  }
}

function convertObject(value: object, previous: unknown, walk: Walk): unknown {
  const { ancestors, seen } = walk;
  if (isConstantTree(value)) return walk.isExact ? convertConstant(value, walk) : value;
  if (ancestors.includes(value)) return '(circular)';
  if (ancestors.length > MAX_DEPTH) return '(nested too deeply)';
  if (seen.size === seen.add(value).size && walk.repeats-- <= 0) return '(shown elsewhere)';
  ancestors.push(value);
  try {
    if (isPlainData(value)) return convertParts(value as Fields, previous, walk);
    const copy = convert(standIn(value), previous, walk);
    const isCollection = typeof copy === 'object' && copy !== previous && kindOf(value).fill;
    return isCollection && walk.isExact ? Object.defineProperties(copy, AS_ORIGINAL) : copy;
  } finally {
    ancestors.pop();
  }
}

const convertedConstants = new WeakMap<object, unknown>();

/** A constant is gone through once, and stands for itself unless it holds something like `Infinity`. */
function convertConstant(value: object, walk: Walk): unknown {
  if (!convertedConstants.has(value)) convertedConstants.set(value, convertParts(value as Fields, value, walk));
  return convertedConstants.get(value);
}

function convertParts(value: Fields, previous: unknown, walk: Walk): unknown {
  const own = Object.keys(value);
  const isList = Array.isArray(value) && value.length - own.length <= MAX_HOLES;
  const comparable = typeof previous === 'object' && previous !== null && Array.isArray(previous) === isList;
  const old = (comparable ? previous : {}) as Fields;
  const keys = isList && value.length !== own.length ? Array.from(value.keys(), String) : own;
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
