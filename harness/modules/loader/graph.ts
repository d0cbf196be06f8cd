// Which module each import leads to, for one platform and one set of mocks.

import { InputError } from '../../base/errors.ts';
import { shownPath } from '../../base/text.ts';
import { outside } from '../../platform/in-scope.ts';
import type { Compiled } from './compile.ts';
import { guardDatabases } from './databases.ts';
import { noteLoadedOnce } from './loaded-once.ts';
import type { Platform, Project, Target } from './project.ts';

/** One place at which code asks for a module. */
export interface Import {
  readonly specifier: string;
  readonly importer: string;
  readonly how: 'import' | 'require';
}

/** Modules that stand in for others. Both are named as `file` would import them. */
export interface Mocks {
  readonly file: string;
  readonly modules: Readonly<Record<string, string>>;
}

export interface Module {
  readonly id: string;
  readonly file: string;
  readonly compiled: Compiled;
  /** One for each of its requests. */
  readonly imports: readonly Import[];
  /** Whether it, or a module that it imports, has a top-level `await`. */
  isAsync?: boolean;
}

/** What is loaded once for the whole thread. */
export interface Native {
  readonly id: string;
  readonly exports: unknown;
}

const graphs = new WeakMap<Project, Map<string, Graph>>();

export class Graph {
  /** The keys of the mocks that some import has led to. */
  readonly mocksUsed = new Set<string>();
  private readonly byId = new Map<string, Module | Native>();
  private readonly byPlace = new Map<string, Module | Native>();
  private readonly byImport = new WeakMap<Import, Module | Native>();
  private readonly requires = new Map<string, Map<string, Import>>();
  /** By the name or the id of what each stands in for. */
  private readonly standIns = new Map<string, [key: string, Target]>();

  private constructor(
    readonly project: Project,
    readonly platform: Platform,
    mocks?: Mocks,
  ) {
    for (const [key, path] of Object.entries(mocks?.modules ?? {})) {
      const [importer, how] = [mocks!.file, 'import' as const];
      const standIn = this.target({ specifier: path, importer, how });
      // A package that is mocked need not be installed.
      const original = key.startsWith('.')
        ? this.target({ specifier: key, importer, how })
        : project.find(key, importer, platform, how);
      if (original) this.standIns.set(original.id, [key, standIn]);
      if (!key.startsWith('.')) this.standIns.set(key, [key, standIn]);
    }
  }

  static of(project: Project, platform: Platform, mocks?: Mocks): Graph {
    if (!graphs.has(project)) graphs.set(project, new Map());
    const [known, key] = [graphs.get(project)!, JSON.stringify([platform, mocks])];
    if (!known.has(key))
      known.set(
        key,
        outside(() => new Graph(project, platform, mocks)),
      );
    return known.get(key)!;
  }

  private target({ specifier, importer, how }: Import): Target {
    const target = this.project.find(specifier, importer, this.platform, how);
    if (target) return target;
    const missing = new InputError(`Cannot find the module "${specifier}", which ${shownPath(importer)} asks for.`);
    throw Object.assign(missing, { code: how === 'import' ? 'ERR_MODULE_NOT_FOUND' : 'MODULE_NOT_FOUND' });
  }

  private mocked(wanted: Import): Target {
    const { standIns } = this;
    const [key, standIn] = standIns.get(wanted.specifier) ?? standIns.get(this.target(wanted).id) ?? [];
    // A mock may import the original.
    if (!standIn || standIn.id === wanted.importer) return this.target(wanted);
    this.mocksUsed.add(key!);
    return standIn;
  }

  private made(target: Target): Module | Native {
    if (target.once) {
      const exports = target.once();
      if (target.id === 'sqlite' || target.id.endsWith('.node')) guardDatabases(Object(exports) as object);
      noteLoadedOnce(exports);
      return { id: target.id, exports };
    }
    const { id, file, query } = target;
    const compiled = this.project.compiled(file, query);
    const imports = compiled.requests.map(({ specifier }): Import => ({ specifier, importer: file, how: 'import' }));
    return { id, file, compiled, imports };
  }

  /** Finding and compiling are real work, and no node's. */
  private link(wanted: Import): Module | Native {
    const target = this.standIns.size > 0 ? this.mocked(wanted) : this.target(wanted);
    // Each copy of XState goes by the same name.
    if (target.once || !this.byId.has(target.id)) this.byId.set(target.id, this.made(target));
    return this.byId.get(target.id)!;
  }

  /** One object for each call of `require`, so that where it leads is found quickly. */
  required(specifier: string, importer: string): Import {
    let known = this.requires.get(importer);
    if (!known) this.requires.set(importer, (known = new Map()));
    if (!known.has(specifier)) known.set(specifier, { specifier, importer, how: 'require' });
    return known.get(specifier)!;
  }

  moduleOf(wanted: Import): Module | Native {
    let module = this.byImport.get(wanted);
    if (module) return module;
    const place = `${wanted.how} ${wanted.importer} ${wanted.specifier}`;
    module = this.byPlace.get(place) ?? outside(() => this.link(wanted));
    this.byPlace.set(place, module);
    this.byImport.set(wanted, module);
    return module;
  }

  isAsync(module: Module | Native): boolean {
    if (!('file' in module)) return false;
    if (module.isAsync !== undefined) return module.isAsync;
    const below = new Set([module]);
    for (const { imports } of below)
      for (const next of imports.map((wanted) => this.moduleOf(wanted))) if ('file' in next) below.add(next);
    const isAsync = [...below].some(({ compiled }) => compiled.hasAwait);
    for (const known of isAsync ? [module] : below) known.isAsync = isAsync;
    return isAsync;
  }
}
