// A class serves all pages of a thread. What a page puts on one, as polyfills and monitors do, goes when its run ends.

import type { Host } from '../../model/host.ts';
import { perScope } from '../../platform/scope.ts';

type Members = Map<string | symbol, PropertyDescriptor>;

const originals = new WeakMap<object, Members>();
/** The classes and prototypes that a page has reached. */
const reachedBy = perScope((host) => {
  const reached = new Set<object>();
  host.atRunEnd(() => reached.forEach(restore));
  return reached;
});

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
  for (const owner of owners) {
    if (!originals.has(owner)) originals.set(owner, membersOf(owner));
    reachedBy(host).add(owner);
  }
}
