// What the modules that Statequake loads know as `globalThis`. Whatever a node sets on it is the node's own.

import { running } from './scope.ts';
import { addGlobals } from './web/own-globals.ts';

/** Returns whether a node has set it. */
function setForNode(key: string | symbol, value: () => unknown): boolean {
  const { host, loading } = running.scope ?? {};
  if (host) addGlobals(host, { [key]: value() });
  else loading?.setsGlobal(key);
  return host !== undefined;
}

export const globalObject: object = new Proxy(globalThis, {
  get(real, key): unknown {
    const value: unknown = Reflect.get(real, key);
    return value === real ? globalObject : value;
  },
  // A global that only other nodes have is still a member of the real object.
  has: (real, key) => key === 'undefined' || Reflect.get(real, key) !== undefined,
  set: (real, key, value) => setForNode(key, () => value) || Reflect.set(real, key, value),
  deleteProperty: (real, key) => setForNode(key, () => undefined) || Reflect.deleteProperty(real, key),
  defineProperty: (real, key, field) =>
    (field.configurable !== false && setForNode(key, () => (field.get ? field.get() : field.value))) ||
    Reflect.defineProperty(real, key, field),
});
