// A class serves all pages of a thread. What a page puts on one, as polyfills and monitors do, goes when its run ends.

import type { Host } from '../../model/host.ts';

type Members = Map<string | symbol, PropertyDescriptor>;

const originals = new WeakMap<object, Members>();
/** The objects that a page has reached, and that have not been looked over since. */
const reached = new Set<object>();

const membersOf = (owner: object): Members =>
  new Map(Reflect.ownKeys(owner).map((key) => [key, Reflect.getOwnPropertyDescriptor(owner, key)!]));

function restore(owner: object): void {
  const original = originals.get(owner)!;
  for (const key of Reflect.ownKeys(owner)) if (!original.has(key)) Reflect.deleteProperty(owner, key);
  for (const [key, before] of original) {
    const now = Reflect.getOwnPropertyDescriptor(owner, key);
    if (!now || now.value !== before.value || now.get !== before.get || now.set !== before.set)
      Reflect.defineProperty(owner, key, before);
  }
}

/** Call it before a page is given a class. */
export function lend(host: Host, type: { readonly prototype?: object }): void {
  const owners: object[] = [type];
  for (let at = type.prototype; at && at !== Object.prototype; at = Object.getPrototypeOf(at) as object)
    owners.push(at);
  for (const owner of owners.filter((one) => !reached.has(one))) {
    if (!originals.has(owner)) originals.set(owner, membersOf(owner));
    reached.add(owner);
    host.atRunEnd(() => reached.delete(owner) && restore(owner));
  }
}
