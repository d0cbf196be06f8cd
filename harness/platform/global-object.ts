// What the modules that Statequake loads know as `globalThis`. Whatever a node sets on it is the node's own.

import { running } from './scope.ts';
import { addGlobals } from './own-globals.ts';

const OF_NODE = /^(global|fetch|atob|btoa|structuredClone|queueMicrotask|(set|clear)(Timeout|Interval|Immediate))$/;

/** But for those few, the platform's own globals are getters or are hidden. Those that code has set are neither. */
export function isPlatformGlobal(key: string | symbol): boolean {
  const field = Object.getOwnPropertyDescriptor(globalThis, key);
  return field !== undefined && (!field.enumerable || !('value' in field) || OF_NODE.test(String(key)));
}

/** Returns whether a node has set it. */
function setForNode(key: string | symbol, value: () => unknown): boolean {
  const { host, loading } = running.scope ?? {};
  if (host) addGlobals(host, { [key]: value() });
  else loading?.usesGlobal(key, true);
  return host !== undefined;
}

export const globalObject: object = new Proxy(globalThis, {
  get(real, key): unknown {
    const value: unknown = Reflect.get(real, key);
    const loading = running.scope?.loading;
    if (loading && value !== undefined && !isPlatformGlobal(key)) loading.usesGlobal(key, false);
    return value === real ? globalObject : value;
  },
  // A global that only other nodes have is still a member of the real object.
  has(real, key) {
    const host = running.scope?.host;
    return (
      key === 'undefined' || (host?.page && host.globals ? key in host.globals : Reflect.get(real, key) !== undefined)
    );
  },
  set(real, key, value) {
    const host = running.scope?.host;
    // A window has setters, such as `location` and `onerror`.
    if (host?.page && host.globals) return Reflect.set(host.globals, key, value);
    return setForNode(key, () => value) || Reflect.set(real, key, value);
  },
  deleteProperty: (real, key) => setForNode(key, () => undefined) || Reflect.deleteProperty(real, key),
  defineProperty: (real, key, field) =>
    (field.configurable !== false && setForNode(key, () => (field.get ? field.get() : field.value))) ||
    Reflect.defineProperty(real, key, field),
});
