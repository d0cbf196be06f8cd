// Text that is equal for two values only if no code could tell them apart: the order of keys counts, and so does which
// parts are one and the same object.

import { isOpaque, kindOf } from '../../base/parts.ts';

/** A part of a value cannot be compared. `path` leads to it. */
export class Incomparable extends Error {
  readonly path: string[] = [];
}

/** Gives data to take in the place of an object or a function, or nothing to have it taken as it is. */
export type StandIn = (value: object) => unknown;

const MAX_DEPTH = 1000;

const identities = new WeakMap<object, number>();
let identified = 0;

/** A number for something that is compared by identity. */
export function identityOf(value: object): number {
  if (!identities.has(value)) identities.set(value, ++identified);
  return identities.get(value)!;
}

/** What an instance holds other than in its own fields. */
function contentsOf(value: object): unknown {
  if (isOpaque(value)) throw new Incomparable(`a ${value.constructor.name}`);
  const contents = kindOf(value).contents?.(value) ?? [];
  return contents instanceof Buffer ? contents.toString('base64') : [...contents];
}

/** Whether a list has neither holes nor fields, as the match of a regular expression has. */
function isJustItems(list: readonly unknown[]): boolean {
  const keys = Object.keys(list);
  return keys.length === list.length && (keys.length === 0 || keys.at(-1) === String(list.length - 1));
}

class Writer {
  text = '';
  private depth = 0;
  private readonly seen = new Map<object, number>();

  constructor(private readonly standIn: StandIn) {}

  write(value: unknown): void {
    if (typeof value === 'string') this.text += `${value.length}"${value}`;
    else if (typeof value === 'bigint') this.text += `${value}n,`;
    else if (typeof value === 'symbol') this.writeSymbol(value);
    else if (typeof value === 'function' || (typeof value === 'object' && value !== null)) this.writeObject(value);
    else this.text += Object.is(value, -0) ? '-0,' : `${value as number},`;
  }

  private writeSymbol(symbol: symbol): void {
    if (Symbol.keyFor(symbol) === undefined) throw new Incomparable('a symbol');
    this.text += '$';
    this.write(symbol.description);
  }

  private writeObject(value: object): void {
    if (this.depth > MAX_DEPTH) throw new Incomparable(`data that is nested over ${MAX_DEPTH} deep`);
    const earlier = this.seen.get(value);
    if (earlier !== undefined) return void (this.text += `^${earlier},`);
    this.seen.set(value, this.seen.size);
    const prototype = Object.getPrototypeOf(value) as object | null;
    if (prototype === Array.prototype && isJustItems(value as unknown[])) return this.writeList(value as unknown[]);
    if (prototype === Array.prototype) this.text += '[]';
    else if (prototype !== Object.prototype) {
      const other = this.standIn(value);
      if (other === undefined && typeof value === 'function') throw new Incomparable('a function');
      this.text += other === undefined ? `<${prototype && identityOf(prototype)}>` : '*';
      this.write(other ?? contentsOf(value));
      if (other !== undefined || ArrayBuffer.isView(value)) return;
    }
    this.text += '{';
    for (const key of Reflect.ownKeys(value)) {
      if (key === 'stack' && value instanceof Error) continue;
      this.write(key);
      this.writePart(key, value[key as never]);
    }
    this.text += '}';
  }

  private writeList(list: readonly unknown[]): void {
    this.text += '[';
    for (let index = 0; index < list.length; index++) this.writePart(index, list[index]);
    this.text += ']';
  }

  private writePart(key: PropertyKey, part: unknown): void {
    try {
      this.depth++;
      this.write(part);
      this.depth--;
    } catch (error) {
      if (error instanceof Incomparable) error.path.unshift(String(key));
      throw error;
    }
  }
}

/** Throws `Incomparable` at a function or an object with private state, unless there is a stand-in for it. */
export function keyOf(value: unknown, standIn: StandIn): string {
  const writer = new Writer(standIn);
  writer.write(value);
  return writer.text;
}

/** The key of a value, or undefined if it cannot be compared. */
export function tryKeyOf(value: unknown, standIn: StandIn): string | undefined {
  try {
    return keyOf(value, standIn);
  } catch (error) {
    if (error instanceof Incomparable) return undefined;
    throw error;
  }
}
