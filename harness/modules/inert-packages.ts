// Loading a server's packages is most of a run. So a CommonJS file of a package is loaded once for all nodes if it is
// inert: it names nothing outside the language, its functions write nothing that it has made, and it requires only such
// files. Other code could still change what it exports. That shows after the run, which is then made again without this.
// What the user's own code imports is looked at after each step too, since that may change it and change it back.

import { isInPackage } from '../base/packages.ts';
import { areSame, partsOf } from '../base/parts.ts';
import { outside } from '../platform/in-scope.ts';
import type { Import, Module } from './loader/graph.ts';
import { isObject } from './loader/namespace.ts';
import { type Instance, Realm } from './loader/realm.ts';
import { Reach } from './state/reach.ts';

/** The globals that are the same in every node at every time. */
const TIMELESS =
  /^(require|module|exports|undefined|NaN|Infinity|is(NaN|Finite)|parse(Int|Float)|(en|de)codeURI(Component)?|Object|Array|String|Number|Boolean|RegExp|JSON|Map|Set|\w*Error|Math\.(?!random)\w+)$/;

/** Gives a function that says whether an object is still as it is now. */
function watch(object: object): () => boolean {
  if (Array.isArray(object) || object instanceof Map || object instanceof Set) {
    const parts = partsOf(object);
    return () => areSame(parts, Array.isArray(object) ? object : partsOf(object));
  }
  const keys = Object.getOwnPropertyNames(object).filter(
    (key) => Object.getOwnPropertyDescriptor(object, key)!.writable,
  );
  const fields = object as Record<string, unknown>;
  const values = keys.map((key) => fields[key]);
  // Methods are not enumerable.
  const keysOf = Object.hasOwn(object, 'constructor') ? Reflect.ownKeys : Object.keys;
  const size = keysOf(object).length;
  return () => {
    for (let i = 0; i < keys.length; i++) if (!Object.is(fields[keys[i]], values[i])) return false;
    return keysOf(object).length === size;
  };
}

export class InertPackages extends Realm {
  private readonly verdicts = new Map<Module, boolean>();
  private readonly watched = new Map<object, () => boolean>();
  /** For each inert file, and for those that the user's code imports: the watches on all that it reaches. */
  private readonly watches = new Map<Module, (() => boolean)[]>();
  private readonly imported = new Set<(() => boolean)[]>();
  private isBroken = false;
  private isUsed = false;
  /** Whether the file that is loading has required one that is not inert. */
  private isTainted = false;

  /** The instance of a module that all nodes may have, if there is one. */
  sharedOf(module: Module): Instance | undefined {
    if (this.isBroken || !(this.verdicts.get(module) ?? outside(() => this.judge(module)))) return undefined;
    this.isUsed = true;
    return this.instances.get(module.id);
  }

  /** Whether a node has changed one since this was last asked. From then on, none is shared. */
  hasChanged(): boolean {
    if (!this.isUsed) return false;
    this.isUsed = false;
    for (const isUnchanged of this.watched.values()) this.isBroken ||= !isUnchanged();
    return this.isBroken;
  }

  noteImport(module: Module, { importer }: Import): void {
    const watches = isInPackage(importer) ? undefined : this.watches.get(module);
    if (watches) this.imported.add(watches);
  }

  /** Whether the step that has just ended has changed one. */
  stepHasChanged(): boolean {
    if (this.isBroken) return false;
    for (const watches of this.imported) this.isBroken ||= !watches.every((isUnchanged) => isUnchanged());
    return this.isBroken;
  }

  override require(wanted: Import): unknown {
    const module = this.graph.moduleOf(wanted);
    if (!('file' in module) && module.id === 'path') return module.exports;
    const instance = 'file' in module ? this.sharedOf(module) : undefined;
    if (instance) return instance.exports;
    this.isTainted = true;
    throw new Error('It is not inert.');
  }

  private judge(module: Module): boolean {
    const { file, compiled } = module;
    this.verdicts.set(module, false);
    if (!isInPackage(file) || compiled.isModule || !compiled.globals.every((name) => TIMELESS.test(name))) return false;
    const { isTainted } = this;
    this.isTainted = false;
    try {
      const { writes, opaque, loads, reads } = new Reach(() => false).addImported(this.begun(module).exports);
      if (this.isTainted || writes.size + opaque.size + loads.length > 0) return false;
      const objects = [...reads.keys()]
        .flatMap((key) => [key, (key as { prototype?: unknown }).prototype])
        .filter(isObject);
      for (const object of objects) if (!this.watched.has(object)) this.watched.set(object, watch(object));
      this.watches.set(
        module,
        objects.map((object) => this.watched.get(object)!),
      );
      this.verdicts.set(module, true);
      return true;
    } catch {
      return false;
    } finally {
      this.isTainted = isTainted;
    }
  }
}
