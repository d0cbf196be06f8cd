// The states, inputs and outputs of a model are plain data, which is told apart by a text.

import { InputError } from '../../base/errors.ts';
import { DATE, isOpaque, kindOf, MAP, RECORD, SET } from '../../base/parts.ts';
import { brief } from '../../base/text.ts';

const MAX_DEPTH = 1000;
const BUILT_INS = [MAP, SET, DATE];

/** Its message says what was found, and follows "holds". */
export class NotData extends Error {}

/**
 * Equal only for equal data. The order of keys counts, since a model may keep a queue in a `Map`. Unlike in the keys of
 * `prove`, it makes no difference which parts are one and the same object.
 */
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
  const kind = kindOf(value);
  const fields = (): string => `{${list(Object.keys(value))}:${list(Object.values(value))}}`;
  if (kind === RECORD || !Object.getPrototypeOf(value)) return fields();
  if (value instanceof Uint8Array) return `Bytes(${value.join()})`;
  const name = value.constructor?.name || 'a class';
  if (!BUILT_INS.includes(kind) || isOpaque(value)) throw new NotData(`an instance of ${name}`);
  return `${name}(${list(kind.contents!(value))})${Object.keys(value).length > 0 ? fields() : ''}`;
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

export function compareTexts(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
