import { types } from 'node:util';
import { isObject } from './namespace.ts';

/** By their names: the global objects of which no node has its own. */
export const SHARED_GLOBALS = new Map<string, object>(Object.entries({ process, console, performance, Math, JSON }));

const known = new WeakSet<object>([globalThis, process.env, ...SHARED_GLOBALS.values()]);

/** Notes the exports of a module that is loaded once for the whole thread. */
export function noteLoadedOnce(exports: unknown): void {
  if (!isObject(exports) || known.has(exports)) return;
  known.add(exports);
  for (const { value } of Object.values(Object.getOwnPropertyDescriptors(exports)))
    if (isObject(value)) known.add(value);
}

/** Whether a value is the platform's, or an export of such a module. All nodes have the same one. */
export function isLoadedOnce(value: object): boolean {
  if (known.has(value) || value === globalThis.crypto) return true;
  if (typeof value !== 'function' || (types.isProxy(value) && !('prototype' in value))) return false;
  return Object.getOwnPropertyDescriptor(globalThis, String(value.name))?.value === value;
}
