// The globals that were set while a bench loaded, and what a node with modules of its own sees of them.

import { copyInput } from '../../base/copy.ts';
import { isPlainData } from '../../base/plain.ts';
import type { Host } from '../../model/host.ts';
import { isPlatformGlobal } from '../../platform/global-object.ts';
import { refuse } from '../../platform/caller.ts';
import { addGlobals } from '../../platform/own-globals.ts';
import { Reach } from '../state/reach.ts';
import { isData } from './recipes.ts';

type Name = string | symbol;

export class BenchGlobals {
  /** Those that modules have set, as they were before. A node's own load of those modules sets them again. */
  private readonly hidden: Record<Name, unknown> = {};
  /** Those that the bench's own files have set, or its polyfills. */
  private readonly shared = new Set<Name>();
  /** Those of them that are objects of some library, and can change. */
  private stateful: Name[] = [];

  share(name: Name): void {
    this.shared.add(name);
  }

  isShared(name: Name): boolean {
    return this.shared.has(name);
  }

  /** Call it before the global is set. */
  hide(name: Name): void {
    if (name in this.hidden) return;
    this.hidden[name] = isPlatformGlobal(name) || this.shared.has(name) ? Reflect.get(globalThis, name) : undefined;
  }

  private get sharedObjects(): [Name, object][] {
    return [...this.shared]
      .map((name): [Name, object] => [name, Reflect.get(globalThis, name) as object])
      .filter(([, value]) => typeof value === 'object' && value !== null);
  }

  /** Call it once the bench has loaded. Returns one that keeps state, if any does. */
  findStateful(): Name | undefined {
    // A stub that is written in the bench is a variable of the bench.
    const keepsState = (value: object): boolean =>
      !isPlainData(value) && new Reach(() => false).addImported(value).mayChange;
    this.stateful = this.sharedObjects.filter(([, value]) => keepsState(value)).map(([name]) => name);
    return this.stateful[0];
  }

  /** A node has its own of any plain data, and may not use what keeps state. */
  giveTo(host: Host): void {
    const globals = { ...this.hidden };
    for (const [name, value] of this.sharedObjects) if (isData(value)) globals[name] ??= copyInput(value);
    const isFree = (name: Name): boolean => !Object.hasOwn(host.globals ?? {}, name);
    for (const name of Reflect.ownKeys(globals).filter(isFree)) addGlobals(host, { [name]: globals[name] });
    for (const name of this.stateful.filter(isFree)) {
      const text = String(name);
      const mistake =
        `Node "${host.id}" uses the global \`${text}\`, which the scenario or a polyfill has set. It keeps state, which all ` +
        `nodes and runs would share. Make it in the node's \`globals\` instead, as in (before) => ({ ${text}: before?.${text} ?? new …() }).`;
      addGlobals(host, { [name]: undefined });
      Object.defineProperty(host.globals, name, { get: () => refuse(host, mistake) });
    }
  }
}
