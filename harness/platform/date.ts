// `Date` shows the scope's wall clock, and its local time is UTC.

import type { Scope } from '../model/host.ts';
import { disguise, type Native, patch, replace } from './patch.ts';
import { real } from './real.ts';
import { outside, running } from './scope.ts';
import { inUtc, utcMethods, withUtcZone } from './time-zone.ts';

let NativeDate: DateConstructor;
let VirtualDate: DateConstructor;
let turnBeganAt = 0;

export function noteTurnBegins(): void {
  turnBeganAt = real.dateNow();
}

function timeOf(scope: Scope, args: unknown[]): unknown {
  if (args.length === 0) return scope.wallNow();
  if (args.length > 1) return NativeDate.UTC(...(args as [number, number]));
  const [value] = args;
  return typeof value === 'string' || value instanceof String ? NativeDate.parse(value as string) : value;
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
    adopted.set(date.constructor, turnBeganAt).set(subclass, turnBeganAt);
    adoptedAt = outside(real.dateNow);
  }
  const since = adopted.get(date.constructor);
  if (since === undefined) return;
  const time = outside(() => NativeDate.prototype.getTime.call(date));
  if (time >= since && time <= adoptedAt) NativeDate.prototype.setTime.call(date, scope.wallNow());
}

/** Each adopted class, with the earliest real time that an instance made by node code can show. */
const adopted = new WeakMap<object, number>();
let adoptedAt = 0;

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
