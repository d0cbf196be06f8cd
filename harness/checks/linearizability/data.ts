// The states, inputs and outputs of a model are plain data, which can be copied and told apart by a text.

import { InputError } from '../../base/errors.ts';
import { brief } from '../../base/text.ts';

const MAX_DEPTH = 1000;

/** Its message says what was found, and follows "holds". */
export class NotData extends Error {}

function isFields(value: object): value is Record<string, unknown> {
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

/** Equal only for equal data. The order of keys counts, since a model may keep a queue in a `Map`. */
export function textOf(value: unknown, depth = 0): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'function' || typeof value === 'symbol') throw new NotData(`a ${typeof value}`);
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value !== 'object' || value === null) return Object.is(value, -0) ? '-0' : String(value as number);
  if (depth > MAX_DEPTH) throw new NotData('a cycle, or data that is nested too deeply');
  const list = (parts: Iterable<unknown>): string => {
    let text = '';
    for (const part of parts) text += `${textOf(part, depth + 1)},`;
    return text;
  };
  if (Array.isArray(value)) return `[${list(value)}]`;
  if (isFields(value)) return `{${list(Object.keys(value))}:${list(Object.values(value))}}`;
  if (value instanceof Map) return `Map(${list(value.keys())}:${list(value.values())})`;
  if (value instanceof Set) return `Set(${list(value)})`;
  if (value instanceof Date) return `Date(${value.getTime()})`;
  if (value instanceof Uint8Array) return `Bytes(${value.join()})`;
  throw new NotData(`an instance of ${value.constructor?.name || 'a class'}`);
}

/** As `textOf`, with a mistake that names the value. */
export function requireData(value: unknown, what: string): string {
  try {
    return textOf(value);
  } catch (error) {
    if (!(error instanceof NotData)) throw error;
    throw new InputError(`${what} must be plain data, but holds ${error.message}: ${brief(value, 80)}.`);
  }
}

/** For data that `textOf` has taken. */
export function copyOf<T>(value: T): T {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(copyOf) as T;
  if (isFields(value)) {
    const copy = Object.fromEntries(Object.entries(value).map(([key, part]) => [key, copyOf(part)]));
    return (Object.getPrototypeOf(value) ? copy : Object.setPrototypeOf(copy, null)) as T;
  }
  if (value instanceof Map) return new Map(Array.from(value, copyOf)) as T;
  if (value instanceof Set) return new Set(Array.from(value, copyOf)) as T;
  return (value instanceof Date ? new Date(value.getTime()) : Uint8Array.prototype.slice.call(value)) as T;
}

export function compareTexts(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
