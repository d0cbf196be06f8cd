// One evaluation of each of some modules: those of one life of a node, or those of the test bench.

import nodeModule, { createRequire } from 'node:module';
import { dirname, isAbsolute, resolve as resolvePath } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { InputError, suggestion } from '../../base/errors.ts';
import { isInPackage } from '../../base/packages.ts';
import { shownPath } from '../../base/text.ts';
import type { Host } from '../../model/host.ts';
import { globalObject } from '../../platform/global-object.ts';
import { giveProcess } from '../../platform/own-process.ts';
import { running } from '../../platform/scope.ts';
import { afterPoolWork, QUICK_MS } from '../../platform/thread-pool.ts';
import { declareClasses, isInstance } from './classes.ts';
import type { Graph, Import, Module, Native } from './graph.ts';
import { NAMESPACE, type Namespace, namespaceOf } from './namespace.ts';

/** Marks the functions that load more code when they are called. */
export const LOADER = Symbol('loader');

export const ownFiles = {
  /** The text of a file, if a node has another on its disk than the real one. A node may save what it has `require`d. */
  read: (_host: Host, _file: string): string | undefined => undefined,
  /** Code is compiled from the real file, so this ends the run if a node has written over that. */
  requireReal(_host: Host, _file: string): void {},
};

/** The files that a specifier may mean, if it is a path. */
function filesMeant({ specifier, importer }: Import): string[] {
  const path = specifier.startsWith('file:') ? fileURLToPath(specifier) : specifier;
  if (!path.startsWith('.') && !isAbsolute(path)) return [];
  return ['', '.js', '.json', '/index.js'].map((ending) => resolvePath(dirname(importer), path) + ending);
}

/** The imports whose names are known to exist. */
const checked = new WeakSet<Import>();

/** For each `export *`: the names that it passes on. */
const namesByImport = new WeakMap<Import, string[]>();

const nativeNamespaces = new WeakMap<Native, Namespace>();

const isModuleApi = (specifier: string): boolean => specifier === 'node:module' || specifier === 'module';

/** One evaluation of one module. Its code calls the public methods. */
export class Instance {
  /** What `require` gives. */
  exports: unknown = {};
  /** While a top-level `await` holds it, or a module that it imports. */
  pending: Promise<unknown> | undefined = undefined;
  hasBegun = false;
  failure: { readonly error: unknown } | undefined = undefined;
  private namespaces: Namespace[] | undefined = undefined;
  private ownMeta: object | undefined = undefined;

  constructor(
    private readonly realm: Realm,
    readonly module: Module,
  ) {}

  namespace(forNode: boolean): Namespace {
    if (this.module.compiled.isModule) return this.exports as Namespace;
    return ((this.namespaces ??= [])[Number(forNode)] ??= namespaceOf(this.exports, forNode));
  }

  evaluate(own: unknown, recorded: unknown): unknown {
    const { file, compiled } = this.module;
    const host = running.scope?.host;
    const saved = host && !compiled.isModule && file.endsWith('.json') ? ownFiles.read(host, file) : undefined;
    if (saved !== undefined) return (this.exports = JSON.parse(saved));
    if (host) ownFiles.requireReal(host, file);
    if (host && compiled.changesProcess) giveProcess(host);
    const evaluate = compiled.evaluator(this.realm.isFirstBench);
    const common = [this, isInstance, own, recorded, globalObject, globalObject];
    if (compiled.isModule && isInPackage(file)) return evaluate.apply(undefined, common);
    const require = this.requireFrom(file);
    const self = compiled.isModule ? undefined : this.exports;
    const module = Object.defineProperty({ id: file, filename: file, path: dirname(file), require }, 'exports', {
      get: () => this.exports,
      set: (exports) => {
        this.exports = exports;
      },
      configurable: true,
    }) as { exports?: unknown };
    if (this.module === this.realm.main) require.main = this.realm.mainModule = module;
    const result = evaluate.call(self, ...common, require, file, dirname(file), module, self);
    // It may have defined that property anew.
    this.exports = module.exports;
    return result;
  }

  private requireFrom(importer: string): { main: unknown } {
    const require = (specifier: string): unknown => {
      if (isModuleApi(specifier)) return this.moduleApi();
      const wanted = this.realm.graph.required(specifier, importer);
      try {
        this.realm.graph.moduleOf(wanted);
      } catch (error) {
        return this.realm.savedAt(wanted, error);
      }
      return this.realm.require(wanted, this.module);
    };
    require[LOADER] = true;
    require.cache = {};
    require.main = this.realm.mainModule;
    require.resolve = (name: string): string => createRequire(importer).resolve(name);
    return require;
  }

  /** `node:module`, with a `createRequire` that stays in this realm. */
  private moduleApi(): object {
    const requireAt = (place: string | URL): unknown =>
      this.requireFrom(String(place).startsWith('file:') ? fileURLToPath(place) : String(place));
    return Object.assign({}, nodeModule, { createRequire: requireAt });
  }

  get namespaceKind(): object {
    return NAMESPACE;
  }

  export(getters: object): void {
    this.exports = getters;
  }

  exportAll(index: number, other: () => Namespace): void {
    const wanted = this.module.imports[index];
    if (!namesByImport.has(wanted)) namesByImport.set(wanted, Object.keys(other()));
    for (const name of namesByImport.get(wanted)!) {
      if (name !== 'default' && !(name in (this.exports as Namespace)))
        Object.defineProperty(this.exports, name, { get: () => other()[name], enumerable: true });
    }
  }

  declare(classes: readonly unknown[]): void {
    declareClasses(this.module.file, classes);
  }

  request(index: number): Namespace {
    const wanted = this.module.imports[index];
    if (isModuleApi(wanted.specifier)) return namespaceOf(this.moduleApi(), true);
    return this.realm.import(wanted, this.module, this.module.compiled.requests[index].names);
  }

  /** In a node, `import()` always takes the same time, since two of one module have to end in order. */
  import(specifier: unknown): Promise<Namespace> {
    const wanted: Import = { specifier: String(specifier), importer: this.module.file, how: 'import' };
    const host = running.scope?.host;
    const realm =
      (this.module.compiled.isBench && (host?.modules as { realm?: Realm } | undefined)?.realm) || this.realm;
    return new Promise<void>((resolve) => (host ? afterPoolWork(host, 'import()', resolve, QUICK_MS) : resolve()))
      .then(() => {
        try {
          return realm.prepare(wanted);
        } catch (error) {
          return void realm.savedAt(wanted, error);
        }
      })
      .then(() => realm.import(wanted, this.module));
  }

  get meta(): object {
    const { file } = this.module;
    const { project, platform } = this.realm.graph;
    const url = pathToFileURL(file).href;
    const resolve = (specifier: string): string => {
      const id = specifier.startsWith('.') ? undefined : project.find(specifier, file, platform, 'import')?.id;
      return id ? pathToFileURL(id).href : new URL(specifier, url).href;
    };
    const main = this.module === this.realm.main;
    const glob = (): never => {
      throw new InputError(
        `${shownPath(file)} uses import.meta.glob, which only Vite has. Import those files by name.`,
      );
    };
    return (this.ownMeta ??= { url, filename: file, dirname: dirname(file), env: this.realm.env, main, resolve, glob });
  }
}

export class Realm {
  readonly instances = new Map<string, Instance>();
  isFirstBench = false;
  /** For a program: the module that it is started with, and that module's `module`. */
  main: Module | undefined = undefined;
  mainModule: object | undefined = undefined;
  private ownEnv: object | undefined = undefined;
  private saved: Map<string, unknown> | undefined = undefined;

  constructor(
    readonly graph: Graph,
    /** The realm whose bench files this one shares. */
    private readonly bench?: Realm,
    /** Has the modules that it need not load. */
    private readonly inert?: {
      sharedOf(module: Module): Instance | undefined;
      noteImport(module: Module, wanted: Import): void;
    },
  ) {}

  get env(): object {
    return (this.ownEnv ??= { ...this.graph.project.settings.env });
  }

  private instanceOf(module: Module): Instance {
    let instance = (module.compiled.isBench && this.bench?.instances.get(module.id)) || this.instances.get(module.id);
    if (!instance)
      this.instances.set(module.id, (instance = this.inert?.sharedOf(module) ?? new Instance(this, module)));
    return instance;
  }

  protected evaluate(instance: Instance): unknown {
    const same = (value: unknown): unknown => value;
    return instance.evaluate(same, same);
  }

  protected begun(module: Module): Instance {
    const instance = this.instanceOf(module);
    if (instance.failure) throw instance.failure.error;
    if (instance.hasBegun) return instance;
    instance.hasBegun = true;
    const fail = (error: unknown): never => {
      instance.failure = { error };
      throw error;
    };
    try {
      const result = this.evaluate(instance);
      if (module.compiled.hasAwait)
        instance.pending = (result as Promise<unknown>).then(() => (instance.pending = undefined), fail);
    } catch (error) {
      fail(error);
    }
    return instance;
  }

  private asked(module: Module, wanted: Import): Instance {
    const instance = this.begun(module);
    this.inert?.noteImport(module, wanted);
    return instance;
  }

  private async awaited(module: Module | Native, above: readonly Module[]): Promise<void> {
    if (!('file' in module) || above.includes(module)) return;
    if (this.graph.isAsync(module) && !this.instanceOf(module).hasBegun)
      for (const wanted of module.imports) await this.awaited(this.graph.moduleOf(wanted), [...above, module]);
    // A module of a cycle waits for the one that was asked for first.
    await this.begun(module).pending;
  }

  /** Whether no top-level `await` stands in the way of an import. */
  isReady(wanted: Import): boolean {
    const module = this.graph.moduleOf(wanted);
    const { hasBegun, pending } = this.instances.get(module.id) ?? {};
    return !this.graph.isAsync(module) || (hasBegun === true && !pending);
  }

  /** If one does, a promise that it no longer does. */
  prepare(wanted: Import): Promise<void> | undefined {
    return this.isReady(wanted) ? undefined : this.awaited(this.graph.moduleOf(wanted), []);
  }

  has(wanted: Import): boolean {
    return this.instances.has(this.graph.moduleOf(wanted).id);
  }

  require(wanted: Import, _by?: Module): unknown {
    const module = this.graph.moduleOf(wanted);
    return 'file' in module ? this.asked(module, wanted).exports : module.exports;
  }

  /** What the real disk lacks, a node may have on its own. If it has not, `error` stands. */
  savedAt(wanted: Import, error: unknown): unknown {
    const host = running.scope?.host;
    for (const file of host ? filesMeant(wanted) : []) {
      if (this.saved?.has(file)) return this.saved.get(file);
      const text = ownFiles.read(host!, file);
      if (text === undefined) continue;
      if (wanted.how === 'import' || !file.endsWith('.json')) ownFiles.requireReal(host!, file);
      else return (this.saved ??= new Map()).set(file, JSON.parse(text)).get(file);
    }
    throw error;
  }

  import(wanted: Import, by?: Module, names?: readonly string[]): Namespace {
    const module = this.graph.moduleOf(wanted);
    if (!('file' in module)) {
      if (!nativeNamespaces.has(module)) nativeNamespaces.set(module, namespaceOf(module.exports, false));
      return nativeNamespaces.get(module)!;
    }
    const isInCycle = this.instances.has(module.id);
    const namespace = this.asked(module, wanted).namespace(
      wanted.importer.endsWith('.mjs') && isInPackage(wanted.importer),
    );
    if (by && names && !isInCycle && module.compiled.isModule && !checked.has(wanted)) {
      const missing = names.find((name) => !(name in namespace));
      if (missing !== undefined && !isInPackage(by.file)) {
        const problem = `${shownPath(by.file)} imports "${missing}", which ${shownPath(module.file)} does not export.`;
        throw new InputError(`${problem} ${suggestion(missing, Object.keys(namespace))}`);
      }
      checked.add(wanted);
    }
    return namespace;
  }
}
