// `Date` shows the scope's wall clock, and its local time is UTC.

import { types } from 'node:util';
import type { Scope } from '../model/host.ts';
import { outside } from './in-scope.ts';
import { disguise, type Native, patch, replace } from './patch.ts';
import { real } from './real.ts';
import { running } from './scope.ts';
import { inUtc, utcMethods, withUtcZone } from './time-zone.ts';

let NativeDate: DateConstructor;
let VirtualDate: DateConstructor;
let turnBeganAt = 0;

/** Each adopted subclass, with the span of real time in which node code may have made instances of it before. */
const adoptedIn = new WeakMap<object, [from: number, to: number]>();

export function noteTurnBegins(): void {
  turnBeganAt = real.dateNow();
}

/** What the constructor makes of a single argument, before it looks whether that is a string. */
function primitiveOf(value: unknown): unknown {
  if (Object(value) !== value || types.isDate(value)) return value;
  const object = value as { [Symbol.toPrimitive]?(hint: string): unknown; valueOf(): unknown; toString(): string };
  const primitive = object[Symbol.toPrimitive]?.('default') ?? object.valueOf();
  return Object(primitive) === primitive ? object.toString() : primitive;
}

function timeOf(scope: Scope, args: unknown[]): unknown {
  if (args.length === 0) return scope.wallNow();
  if (args.length > 1) return NativeDate.UTC(...(args as [number, number]));
  const value = primitiveOf(args[0]);
  return typeof value === 'string' ? NativeDate.parse(value) : value;
}

function wrapDate(native: DateConstructor): DateConstructor {
  NativeDate = native;
  function wrapper(...args: unknown[]): unknown {
    const { scope } = running;
    if (!new.target) return scope ? new native(scope.wallNow()).toString() : native();
    const given = (scope ? [timeOf(scope, args)] : args) as [number];
    return new.target === wrapper ? new native(...given) : Reflect.construct(native, given, new.target);
  }
  Reflect.defineProperty(native.prototype, 'constructor', { value: wrapper });
  return (VirtualDate = disguise(wrapper, native) as unknown as DateConstructor);
}

/**
 * A class that extended `Date` before it was wrapped reads the real clock, and can be found only through an instance.
 * The first to be read puts the class under the wrapper, and is itself set right if it has just read the real clock.
 */
function adoptSubclass(scope: Scope, date: Date): void {
  if (!(date instanceof NativeDate) || date.constructor === VirtualDate) return;
  let subclass: object | null = date.constructor;
  while (subclass && Object.getPrototypeOf(subclass) !== NativeDate) subclass = Reflect.getPrototypeOf(subclass);
  if (subclass) {
    Reflect.setPrototypeOf(subclass, VirtualDate);
    adoptedIn.set(date.constructor, [turnBeganAt, outside(real.dateNow)]);
  }
  const span = adoptedIn.get(date.constructor);
  if (!span) return;
  const time = outside(() => NativeDate.prototype.getTime.call(date));
  if (time >= span[0] && time <= span[1]) NativeDate.prototype.setTime.call(date, scope.wallNow());
}

export function installDate(): void {
  patch(Date, 'now', (scope) => scope.wallNow());
  patch(Date, 'parse', (_, [text], native) => {
    const local = native(text) as number;
    return Number.isNaN(local) ? local : native(inUtc(String(text)));
  });
  replace<DateConstructor>(globalThis, 'Date', wrapDate);

  const readers: Record<string, (date: Date, args: unknown[], native: Native) => unknown> = {};
  for (const name of Object.getOwnPropertyNames(Date.prototype)) {
    if (/^(getTime$|valueOf|toISOString|toUTCString|getUTC)/.test(name))
      readers[name] = (date, _, native) => native.call(date);
    else if (name.startsWith('toLocale'))
      readers[name] = (date, [locales, options], native) => native.call(date, locales, withUtcZone(options));
  }
  for (const [name, read] of Object.entries({ ...readers, ...utcMethods() })) {
    patch<Date>(Date.prototype, name, (scope, args, native, date) => {
      adoptSubclass(scope, date);
      return read(date, args, native);
    });
  }
}
