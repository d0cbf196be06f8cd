// Globals that differ from node to node, or that only node code has. They stand on the global object only while runs
// are being made or a scenario is loading, so other code finds it as it was.

import type { Host } from '../model/host.ts';
import { running } from './scope.ts';
import { noteLack } from './missing-globals.ts';

type Name = string | symbol;
type Globals = Record<Name, unknown>;

/** What all node code has, whether or not Node does. */
let forEveryNode: Globals = {};
/** How many nodes that are up have a global of each name. */
const wanted = new Map<Name, number>();
/** What was there before each name was covered. */
const covered = new Map<Name, PropertyDescriptor | undefined>();
let depth = 0;

function ownWith(name: Name): Globals | undefined {
  const own = running.scope?.host?.globals;
  return own && Object.hasOwn(own, name) ? own : undefined;
}

/** What code sees that has no global of that name for itself. */
export function commonGlobal(name: Name): unknown {
  if (running.scope && Object.hasOwn(forEveryNode, name)) return forEveryNode[name];
  if (!covered.has(name)) return Reflect.get(globalThis, name);
  const before = covered.get(name);
  return before?.get ? before.get.call(globalThis) : before?.value;
}

/** The same, for code that reads it. */
export function readCommon(name: Name): unknown {
  const value = commonGlobal(name);
  if (value === undefined && running.scope?.host) noteLack(running.scope.host, String(name));
  return value;
}

function cover(name: Name): void {
  if (covered.has(name)) return;
  covered.set(name, Object.getOwnPropertyDescriptor(globalThis, name));
  Reflect.defineProperty(globalThis, name, {
    configurable: true,
    get() {
      const own = ownWith(name);
      return own ? own[name] : readCommon(name);
    },
    set(value) {
      const own = ownWith(name);
      if (own) own[name] = value;
      else covered.set(name, { value, writable: true, configurable: true, enumerable: true });
    },
  });
}

export function giveEveryNode(globals: Globals): void {
  forEveryNode = globals;
}

/** Puts the nodes' globals in place, until the function that it returns is called. */
export function coverGlobals(): () => void {
  depth++;
  for (const name in forEveryNode) cover(name);
  for (const [name, nodes] of wanted) if (nodes > 0) cover(name);
  return () => {
    if (--depth > 0) return;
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

export function addGlobals(host: Host, globals: Globals): void {
  const own = (host.globals ??= {});
  const names = Reflect.ownKeys(globals);
  for (const name of names)
    Reflect.defineProperty(own, name, { value: globals[name], writable: true, configurable: true, enumerable: true });
  expose(host, names);
}
