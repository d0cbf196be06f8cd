// Text that is equal for two values only if no code could tell them apart: the order of keys counts, and so do which
// parts are one and the same object, and what can be done to each field.

import { types } from 'node:util';
import { kindOf } from '../../base/parts.ts';

/** A part of a value cannot be compared. `path` leads to it. */
export class Incomparable extends Error {
  constructor(
    what: string,
    readonly path: readonly string[],
  ) {
    super(what);
  }
}

/** An object cannot be seen into. */
export const UNSEEN = Symbol('unseen');
/** An object can be told from its copies. */
export const CONSTANT = Symbol('constant');

/** Gives data to take in the place of an object or a function, one of the two marks above, or nothing to have it taken as it is. */
export type StandIn = (value: object) => unknown;

const MAX_DEPTH = 1000;

const identities = new WeakMap<object, number>();
let identified = 0;

/** A number for something that is compared by identity. */
export function identityOf(value: object): number {
  if (!identities.has(value)) identities.set(value, ++identified);
  return identities.get(value)!;
}

function nameOf(value: object): string {
  if (types.isProxy(value)) return 'a Proxy';
  if (typeof value === 'function') return 'a function';
  const { constructor } = (Object.getPrototypeOf(value) ?? {}) as { constructor?: { name?: string } };
  return constructor?.name && constructor !== Object ? `a ${constructor.name}` : 'an object with hidden state';
}

/** What an instance holds other than in its own fields. */
function contentsOf(value: object): unknown {
  const contents = kindOf(value).contents?.(value) ?? [];
  return contents instanceof Buffer ? contents.toString('base64') : [...contents];
}

/** Whether a list can grow, and has neither holes nor fields, as the match of a regular expression has. */
function isJustItems(list: readonly unknown[]): boolean {
  const keys = Reflect.ownKeys(list);
  return keys.length === list.length + 1 && keys.at(-1) === 'length' && Object.isExtensible(list);
}

export class Writer {
  /** The first part that it has had to leave out. */
  unseen: { readonly what: string; readonly path: readonly string[] } | undefined = undefined;
  private text = '';
  private readonly path: PropertyKey[] = [];
  private depth = 0;
  private readonly seen = new Map<object, number>();

  constructor(private readonly standIn: StandIn) {}

  /** It also says which parts are those of earlier values. */
  keyOf(value: unknown): string {
    this.text = '';
    this.write(value);
    return this.text;
  }

  private write(value: unknown): void {
    if (typeof value === 'string') this.text += `${value.length}"${value}`;
    else if (typeof value === 'bigint') this.text += `${value}n,`;
    else if (typeof value === 'symbol') this.writeSymbol(value);
    else if (typeof value === 'function' || (typeof value === 'object' && value !== null)) this.writeObject(value);
    else this.text += Object.is(value, -0) ? '-0,' : `${value as number},`;
  }

  private leaveOut(what: string): void {
    this.unseen ??= { what, path: this.path.map(String) };
    this.text += '?';
  }

  private writeSymbol(symbol: symbol): void {
    if (Symbol.keyFor(symbol) === undefined) return this.leaveOut('a symbol');
    this.text += '$';
    this.write(symbol.description);
  }

  private writeObject(value: object): void {
    if (this.depth > MAX_DEPTH) return this.leaveOut(`data that is nested over ${MAX_DEPTH} deep`);
    const earlier = this.seen.get(value);
    if (earlier !== undefined) return void (this.text += `^${earlier},`);
    this.seen.set(value, this.seen.size);
    const other = this.standIn(value);
    if (other === UNSEEN) return this.leaveOut(nameOf(value));
    this.depth++;
    if (other === CONSTANT) this.text += `#${identityOf(value)}`;
    if (other === CONSTANT || other === undefined) this.writeWhole(value);
    else {
      this.text += '*';
      this.write(other);
    }
    this.depth--;
  }

  private writeWhole(value: object): void {
    const prototype = Object.getPrototypeOf(value) as object | null;
    if (prototype === Array.prototype && isJustItems(value as unknown[])) return this.writeList(value as unknown[]);
    if (prototype !== Object.prototype) {
      this.text += `<${prototype && identityOf(prototype)}>`;
      this.write(contentsOf(value));
      if (ArrayBuffer.isView(value)) return;
    }
    this.text += Object.isExtensible(value) ? '{' : '!{';
    for (const key of Reflect.ownKeys(value)) {
      if (key === 'stack' && value instanceof Error) continue;
      const field = Object.getOwnPropertyDescriptor(value, key)!;
      const { writable, enumerable, configurable } = field;
      this.write(key);
      if (!(writable && enumerable && configurable)) this.text += `(${writable},${enumerable},${configurable})`;
      if ('value' in field) this.writePart(key, field.value);
      else for (const accessor of ['get', 'set']) this.writePart(key, Reflect.get(field, accessor));
    }
    this.text += '}';
  }

  private writeList(list: readonly unknown[]): void {
    this.text += '[';
    for (let index = 0; index < list.length; index++) this.writePart(index, list[index]);
    this.text += ']';
  }

  private writePart(key: PropertyKey, part: unknown): void {
    this.path.push(key);
    this.write(part);
    this.path.pop();
  }
}

/** Throws `Incomparable` if a part cannot be seen into. */
export function keyOf(value: unknown, standIn: StandIn): string {
  const writer = new Writer(standIn);
  const key = writer.keyOf(value);
  if (writer.unseen) throw new Incomparable(writer.unseen.what, writer.unseen.path);
  return key;
}

/** The key of a value, or undefined if it cannot be compared. */
export function tryKeyOf(value: unknown, standIn: StandIn): string | undefined {
  const writer = new Writer(standIn);
  const key = writer.keyOf(value);
  return writer.unseen ? undefined : key;
}
