// Globals that differ from node to node, or that only node code has. They stand on the global object only while runs
// are being made or a scenario is loading, so other code finds it as it was.

import type { Host } from '../model/host.ts';
import { running } from './scope.ts';

type Name = string | symbol;
type Globals = Record<Name, unknown>;

/** What all node code has, whether or not Node does. */
let forEveryNode: Globals = {};
/** How many nodes that are up have a global of each name. */
const wanted = new Map<Name, number>();
/** What was there before each name was covered. */
const covered = new Map<Name, PropertyDescriptor | undefined>();
let depth = 0;

/**
 * A page has a thousand globals, which would take too long to cover one by one. They are members of one object, from
 * which the global object inherits while a page is up.
 */
const pages = { up: 0, names: [] as readonly string[], layer: undefined as object | undefined, isLaid: false };

/** A function that pages find on one of the language's objects, unless something else is there. */
export type Member = readonly [owner: object, name: string, value: unknown];

let members: readonly Member[] = [];
/** Each takes one of those off again. */
const removals: (() => void)[] = [];

function addForPages([owner, name, value]: Member): void {
  if (name in owner) return;
  const get = (): unknown => (running.scope?.host?.page ? value : undefined);
  function set(this: object, own: unknown): void {
    Reflect.defineProperty(this, name, { value: own, writable: true, configurable: true });
  }
  Reflect.defineProperty(owner, name, { get, set, configurable: true });
  removals.push(() => Object.getOwnPropertyDescriptor(owner, name)?.get === get && Reflect.deleteProperty(owner, name));
}

function ownWith(name: Name): Globals | undefined {
  const own = running.scope?.host?.globals;
  return own && Object.hasOwn(own, name) ? own : undefined;
}

function isOnlyInLayer(name: Name): boolean {
  return pages.isLaid && Object.hasOwn(pages.layer!, name);
}

/** What code sees that has no global of that name for itself. */
export function commonGlobal(name: Name): unknown {
  if (running.scope && Object.hasOwn(forEveryNode, name)) return forEveryNode[name];
  if (!covered.has(name)) return isOnlyInLayer(name) ? undefined : Reflect.get(globalThis, name);
  const before = covered.get(name);
  if (!before?.get) return before?.value;
  const value: unknown = before.get.call(globalThis);
  // When one of Node's globals is first read, it puts its value in the place of whatever stands there.
  if ('value' in Object.getOwnPropertyDescriptor(globalThis, name)! && covered.delete(name)) cover(name);
  return value;
}

function accessorFor(name: Name): PropertyDescriptor {
  return {
    configurable: true,
    get() {
      const own = ownWith(name);
      return own ? own[name] : commonGlobal(name);
    },
    set(value) {
      const own = ownWith(name);
      if (own) return void (own[name] = value);
      cover(name);
      covered.set(name, { value, writable: true, configurable: true, enumerable: true });
    },
  };
}

function cover(name: Name): void {
  if (covered.has(name)) return;
  covered.set(name, Object.getOwnPropertyDescriptor(globalThis, name));
  Reflect.defineProperty(globalThis, name, accessorFor(name));
}

function coverForPages(): void {
  if (pages.isLaid) return;
  pages.layer ??= Object.create(
    Object.getPrototypeOf(globalThis) as object,
    Object.fromEntries(pages.names.map((name) => [name, accessorFor(name)])),
  ) as object;
  for (const name of pages.names) if (Object.hasOwn(globalThis, name)) cover(name);
  members.forEach(addForPages);
  pages.isLaid = Reflect.setPrototypeOf(globalThis, pages.layer);
  if (!pages.isLaid) pages.names.forEach(cover);
}

export function giveEveryNode(globals: Globals): void {
  forEveryNode = globals;
}

export const isForEveryNode = (name: Name): boolean => Object.hasOwn(forEveryNode, name);

/** Puts the nodes' globals in place, until the function that it returns is called. */
export function coverGlobals(): () => void {
  depth++;
  for (const name in forEveryNode) cover(name);
  for (const [name, nodes] of wanted) if (nodes > 0) cover(name);
  if (pages.up > 0) coverForPages();
  return () => {
    if (--depth > 0) return;
    if (pages.isLaid) Reflect.setPrototypeOf(globalThis, Object.getPrototypeOf(pages.layer) as object);
    pages.isLaid = false;
    for (const remove of removals.splice(0)) remove();
    for (const [name, before] of covered) {
      if (before) Reflect.defineProperty(globalThis, name, before);
      else Reflect.deleteProperty(globalThis, name);
    }
    covered.clear();
  };
}

/** Lets a node's code reach these members of its `globals` by their bare names. */
export function expose(host: Host, names: readonly Name[]): void {
  const count = (change: number): void => {
    for (const name of names) wanted.set(name, (wanted.get(name) ?? 0) + change);
  };
  count(1);
  host.atEnd(() => count(-1));
  names.forEach(cover);
}

/** The same for a page, and the names and members that all pages have. */
export function exposePage(host: Host, names: Iterable<string>, added: readonly Member[]): void {
  members = added;
  if (!pages.layer) pages.names = [...names];
  pages.up++;
  host.atEnd(() => pages.up--);
  coverForPages();
}

export function addGlobals(host: Host, globals: Globals): void {
  const own = (host.globals ??= {});
  const names = Reflect.ownKeys(globals);
  for (const name of names)
    Reflect.defineProperty(own, name, { value: globals[name], writable: true, configurable: true, enumerable: true });
  expose(host, names);
}
