// State that code keeps on what is loaded once for the whole thread, such as `http.globalAgent`. No crash can clear it.

import { isObject } from '../loader/namespace.ts';
import type { BuiltInUse, Place } from './reach.ts';

const at = (root: object, path: readonly string[]): unknown =>
  path.reduce<unknown>((owner, key) => (isObject(owner) ? Reflect.get(owner, key) : undefined), root);

/** A member that is both assigned and read, if there is one. */
export function keptOnBuiltIn(uses: readonly BuiltInUse[]): Place | undefined {
  for (const { root, path, assigned, result, place } of uses) {
    const owner = assigned && at(root, path);
    const isNodesOwn =
      owner === globalThis || owner === process.env || (owner === process && /^(env|exitCode)$/.test(assigned!));
    if (!isObject(owner) || isNodesOwn) continue;
    const reads = (other: BuiltInUse): boolean =>
      other.path.some((key, index) => key === assigned && at(other.root, other.path.slice(0, index)) === owner);
    if (result === 'used' || uses.some(reads)) return { ...place, name: [...path, assigned].join('.') };
  }
  return undefined;
}
