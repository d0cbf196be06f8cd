// The states, inputs and outputs of a model are plain data, which is told apart by a text.

import { InputError } from '../../base/errors.ts';
import { DATE, isOpaque, kindOf, MAP, RECORD, SET } from '../../base/parts.ts';
import { brief } from '../../base/text.ts';

const MAX_DEPTH = 1000;
const BUILT_INS = [MAP, SET, DATE];

/** Its message says what was found, and follows "holds". */
export class NotData extends Error {}

function write(value: unknown, isExact: boolean, depth: number): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'function' || typeof value === 'symbol') throw new NotData(`a ${typeof value}`);
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value !== 'object' || value === null)
    return isExact && Object.is(value, -0) ? '-0' : String(value as number);
  if (depth > MAX_DEPTH) throw new NotData('a cycle, or data that is nested too deeply');
  const inner = (part: unknown): string => write(part, isExact, depth + 1);
  if (Array.isArray(value)) {
    let text = '';
    for (const part of value) text += text ? `,${inner(part)}` : inner(part);
    return `[${text}]`;
  }
  const unordered = (texts: string[]): string => (isExact ? texts : texts.toSorted(compareTexts)).join();
  const fields = (): string => unordered(Object.entries(value).map(([key, part]) => `${inner(key)}:${inner(part)}`));
  const kind = kindOf(value);
  if (kind === RECORD) return `{${fields()}}`;
  if (!Object.getPrototypeOf(value)) return `${isExact ? 'Bare' : ''}{${fields()}}`;
  const name = value.constructor?.name || 'a class';
  if (value instanceof Uint8Array) return `${isExact ? name : 'Bytes'}(${value.join()})`;
  if (!BUILT_INS.includes(kind) || isOpaque(value)) throw new NotData(`an instance of ${name}`);
  const items = Array.from(value instanceof Map ? value : kind.contents!(value), inner);
  return `${name}(${unordered(items)})${Object.keys(value).length > 0 ? `{${fields()}}` : ''}`;
}

/**
 * Equal only for data that no model can tell apart. The order of keys counts, since a model may keep a queue in a `Map`.
 * Unlike in the keys of `prove`, it makes no difference which parts are one and the same object.
 */
export function textOf(value: unknown): string {
  return write(value, true, 0);
}

/**
 * Equal for data with the same contents, in whatever form a store has passed it on: with the keys of an object or a `Map`
 * or the items of a `Set` in another order, with a `Buffer` for a `Uint8Array`, with no prototype, or with 0 for -0.
 */
export function contentsOf(value: unknown): string {
  return write(value, false, 0);
}

/** What is not data has the same contents as nothing else. */
export function hasSameContents(a: unknown, b: unknown): boolean {
  if (typeof a !== 'object' || typeof b !== 'object' || a === b) return a === b || Object.is(a, b);
  try {
    return contentsOf(a) === contentsOf(b);
  } catch (error) {
    if (error instanceof NotData) return false;
    throw error;
  }
}

/** One of the two texts, with a mistake that names the value. */
export function requireData(value: unknown, what: string, text: (value: unknown) => string): string {
  try {
    return text(value);
  } catch (error) {
    if (!(error instanceof NotData)) throw error;
    throw new InputError(`${what} must be plain data, but holds ${error.message}: ${brief(value, 80)}.`);
  }
}

export function compareTexts(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
