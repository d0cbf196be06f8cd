import { isActorRef } from './actor-ref.ts';
import { isConstant } from './copy.ts';

const MAX_DEPTH = 32;

type Fields = Record<string, unknown>;

/** The JSON form of something that JSON has no form for. It may still hold parts that need converting. */
export function standIn(value: object): unknown {
  if (isActorRef(value)) return `@${value.id}`;
  if (value instanceof Map) return { '(Map)': [...value] };
  if (value instanceof Set) return { '(Set)': [...value] };
  if (value instanceof Error) return `${value.name}: ${value.message}`;
  if (ArrayBuffer.isView(value))
    return `0x${Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString('hex')}`;
  return 'toJSON' in value && typeof value.toJSON === 'function' ? (value.toJSON() as unknown) : { ...value };
}

export function isPlainData(value: object): boolean {
  return Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype;
}

/**
 * A JSON copy of a context or an event, for a trace. References become `@id`. Parts that equal those of `previous`,
 * an earlier result, are shared with it: that saves memory, and what a step changed can be told by identity.
 */
export function plain(value: unknown, previous?: unknown, ancestors: object[] = []): unknown {
  if (typeof value === 'number') return Number.isFinite(value) ? value : String(value);
  if (typeof value === 'function') return '(function)';
  if (typeof value === 'bigint' || typeof value === 'symbol') return String(value);
  if (typeof value !== 'object' || value === null || isConstant(value)) return value;
  if (ancestors.length > MAX_DEPTH || ancestors.includes(value)) return '(circular)';
  ancestors.push(value);
  const result = isPlainData(value)
    ? plainParts(value as Fields, previous, ancestors)
    : plain(standIn(value), previous, ancestors);
  ancestors.pop();
  return result;
}

function plainParts(value: Fields, previous: unknown, ancestors: object[]): unknown {
  const isList = Array.isArray(value);
  const comparable = typeof previous === 'object' && previous !== null && Array.isArray(previous) === isList;
  const old = (comparable ? previous : {}) as Fields;
  const keys = Object.keys(value);
  const parts = keys.map((key) => plain(value[key], old[key], ancestors));
  const same =
    comparable &&
    keys.length === Object.keys(old).length &&
    keys.every((key, i) => key in old && old[key] === parts[i]);
  if (same) return previous;
  return isList ? parts : Object.fromEntries(keys.map((key, i) => [key, parts[i]]));
}

export function isRecord(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}
