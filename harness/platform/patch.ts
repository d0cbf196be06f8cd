// A wrapper gives a scope its own version of a function, and passes all other code through to Node's.

import type { Host, Scope } from '../model/host.ts';
import { running } from './scope.ts';

export type Native = (this: unknown, ...args: unknown[]) => unknown;
type Constructor = new (...args: unknown[]) => object;

/** What a scope gets when it calls `native` with `args` and with `self` as `this`. */
type Virtual<S, Self = never> = (scope: S, args: unknown[], native: Native, self: Self) => unknown;

const WRAPPERS = Symbol.for('statequake.wrappers');

/** Maps a function to its wrapper, and a wrapper to itself. Aliases stay equal, and nothing is wrapped twice. */
const wrappers = ((running as { [WRAPPERS]?: object })[WRAPPERS] ??= new WeakMap()) as WeakMap<object, object>;

function once<T extends object>(native: T, wrap: (native: T) => T): T {
  if (!wrappers.has(native)) {
    const wrapper = wrap(native);
    wrappers.set(native, wrapper).set(wrapper, wrapper);
  }
  return wrappers.get(native) as T;
}

/** Whether a function is Node's own, which some code has stored before it was wrapped. */
export const isUnwrapped = (code: object): boolean => (wrappers.get(code) ?? code) !== code;

/** Gives a wrapper the name, the length and the other members of what it wraps. */
export function disguise<T extends object>(wrapper: T, native: object): T {
  for (const key of Reflect.ownKeys(native)) {
    if (key !== 'arguments' && key !== 'caller')
      Reflect.defineProperty(wrapper, key, Object.getOwnPropertyDescriptor(native, key)!);
  }
  return wrapper;
}

/** Replaces a function, if this version of Node has it. */
export function replace<T extends object = Native>(owner: object, name: string, wrap: (native: T) => T): void {
  const native: unknown = Reflect.get(owner, name);
  if (typeof native !== 'function') return;
  const enumerable = Object.getOwnPropertyDescriptor(owner, name)?.enumerable ?? false;
  Reflect.defineProperty(owner, name, {
    value: once(native as T, wrap),
    enumerable,
    writable: true,
    configurable: true,
  });
}

function wrap<S, Self>(native: Native, nodesOnly: boolean, virtual: Virtual<S, Self>): Native {
  // As a method it cannot be called with `new`.
  const { wrapper } = {
    wrapper(this: unknown, ...args: unknown[]): unknown {
      const scope = nodesOnly ? running.scope?.host : running.scope;
      return scope ? virtual(scope as S, args, native, this as Self) : native.apply(this, args);
    },
  };
  return disguise(wrapper, native);
}

/** Wraps a function for every scope. */
export function patch<Self>(owner: object, name: string, virtual: Virtual<Scope, Self>): void {
  replace(owner, name, (native) => wrap(native, false, virtual));
}

/** Wraps a function for node code alone. */
export function patchForNodes<Self>(owner: object, name: string, virtual: Virtual<Host, Self>): void {
  replace(owner, name, (native) => wrap(native, true, virtual));
}

export function replaceAccessor(
  owner: object,
  name: string,
  half: 'get' | 'set',
  by: (native: Native) => Native,
): void {
  const native = Object.getOwnPropertyDescriptor(owner, name)?.[half];
  if (native) Reflect.defineProperty(owner, name, { [half]: once(native as Native, by) });
}

/** Wraps a getter or a setter for every scope. */
export function patchAccessor<Self>(
  owner: object,
  name: string,
  half: 'get' | 'set',
  virtual: Virtual<Scope, Self>,
): void {
  replaceAccessor(owner, name, half, (native) => wrap(native, false, virtual));
}

/** Wraps a class. Whoever makes an instance of it or of a subclass does so through `construct`. */
export function patchClass(
  owner: object,
  name: string,
  construct: (args: unknown[], create: (args: unknown[]) => object) => object,
  callable = false,
): void {
  replace<Constructor>(owner, name, (native) => {
    const wrapper: Constructor = new Proxy(native, {
      construct: (_, args, target) =>
        construct(args, (given) => Reflect.construct(native, given, target === wrapper ? native : target) as object),
      ...(callable && { apply: (_, __, args: unknown[]) => construct(args, (given) => new native(...given)) }),
    });
    Reflect.defineProperty(native.prototype as object, 'constructor', { value: wrapper });
    return wrapper;
  });
}
