// Finds and compiles the modules of one scenario, as its test runner would.

import { createRequire, isBuiltin } from 'node:module';
import { dirname, isAbsolute, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createPathsMatcher, type TsConfigResult } from 'get-tsconfig';
import type { ResolverFactory } from 'oxc-resolver';
import { InputError, isInputError, messageOf } from '../../base/errors.ts';
import { isInPackage, isOwnCode } from '../../base/packages.ts';
import { shownPath } from '../../base/text.ts';
import { compile, type Compiled } from './compile.ts';
import { tsconfigOf } from './tsconfig.ts';
import type { ViteSettings } from './vite-config.ts';

/** Which builds of its packages some code gets. */
export type Platform = 'node' | 'browser';

/** Where an import leads: to a file to compile, or to something that is loaded once for the whole thread. */
export type Target =
  | { readonly id: string; readonly file: string; readonly query: string; readonly once?: undefined }
  | { readonly id: string; readonly once: () => unknown };

const LOADED_ONCE = /^(statequake|fast-check|vitest|@vitest\/[^/]+|@jest\/globals)(\/|$)/;

const nativeRequire = createRequire(import.meta.url);

function resolverFor(platform: Platform, how: 'import' | 'require'): ResolverFactory {
  const { ResolverFactory: Resolver } = nativeRequire('oxc-resolver') as typeof import('oxc-resolver');
  const isBrowser = platform === 'browser';
  return new Resolver({
    conditionNames: [platform, how],
    mainFields: isBrowser ? ['browser', ...(how === 'import' ? ['module'] : []), 'main'] : ['main', 'module'],
    aliasFields: isBrowser ? ['browser'] : [],
    extensions: ['.mjs', '.js', '.mts', '.ts', '.jsx', '.tsx', '.json', '.cjs', '.node'],
    extensionAlias: {
      '.js': ['.js', '.ts', '.tsx'],
      '.jsx': ['.jsx', '.tsx'],
      '.mjs': ['.mjs', '.mts'],
      '.cjs': ['.cjs', '.cts'],
    },
  });
}

/** Every file that has had a say in what this thread has loaded. */
export const loadedFiles = new Set<string>();

export class Project {
  private readonly compiledById = new Map<string, Compiled>();
  private readonly resolvers = new Map<string, ResolverFactory>();
  private readonly tsconfigs = new Map<string, TsConfigResult | undefined>();

  constructor(
    readonly entry: string,
    readonly settings: ViteSettings,
    /** What `statequake` exports. Code gets the copy that is running, whichever it has installed. */
    private readonly statequake: object,
    /** The packages of a Vite config are Node's to load. */
    private readonly isConfig = false,
    /** The text of its entry, if that is not on the disk. */
    private readonly draft?: string,
  ) {
    for (const file of settings.files) loadedFiles.add(file);
  }

  /** The same project with a text for its entry, and with further exports of `statequake`. Nothing else is compiled again. */
  withDraft(text: string, exports: object): Project {
    const { entry, settings, statequake, compiledById, resolvers, tsconfigs } = this;
    compiledById.delete(entry);
    const project = new Project(entry, settings, { ...statequake, ...exports }, false, text);
    return Object.assign(project, { compiledById, resolvers, tsconfigs });
  }

  /** The files of its own that it has compiled so far, other than its entry. */
  get ownFiles(): Map<string, Compiled> {
    return new Map([...this.compiledById].filter(([file]) => file !== this.entry && !isInPackage(file)));
  }

  private tsconfigFor(file: string): TsConfigResult | undefined {
    if (!this.tsconfigs.has(file)) {
      const own = isInPackage(file) ? undefined : tsconfigOf(file);
      if (own) loadedFiles.add(own.path);
      this.tsconfigs.set(file, own);
    }
    return this.tsconfigs.get(file);
  }

  /** The paths that a specifier may stand for, by the aliases of Vite and then by those of TypeScript. */
  private candidates(specifier: string, importer: string): string[] {
    const { aliases, root } = this.settings;
    const alias = aliases.find(({ find }) =>
      typeof find === 'string' ? specifier === find || specifier.startsWith(`${find}/`) : find.test(specifier),
    );
    const request = alias ? specifier.replace(alias.find, alias.replacement) : specifier;
    if (isAbsolute(request)) return [request, join(root, request)];
    if (request.startsWith('.') || isInPackage(importer)) return [request];
    const tsconfigs = [this.tsconfigFor(importer), this.tsconfigFor(this.entry)];
    return [...tsconfigs.flatMap((tsconfig) => (tsconfig && createPathsMatcher(tsconfig)?.(request)) ?? []), request];
  }

  /** Undefined if there is no such module. */
  find(specifier: string, importer: string, platform: Platform, how: 'import' | 'require'): Target | undefined {
    if (specifier === 'statequake') return { id: specifier, once: () => this.statequake };
    if (specifier === this.entry && this.draft) return { id: specifier, file: specifier, query: '' };
    const byNode = { id: specifier.replace(/^node:/, ''), once: (): unknown => createRequire(importer)(specifier) };
    if (/^xstate(\/|$)/.test(specifier)) return byNode;
    const isShared = LOADED_ONCE.test(specifier);
    const [, name, query = ''] = /^(.*?)(\?[^/\\]*)?$/s.exec(specifier)!;
    const request = name.startsWith('file:') ? fileURLToPath(name) : name;
    const key = `${isShared ? 'node' : platform} ${how}`;
    if (!this.resolvers.has(key)) this.resolvers.set(key, resolverFor(isShared ? 'node' : platform, how));
    for (const candidate of isShared || isBuiltin(request) ? [request] : this.candidates(request, importer)) {
      // The resolver would take these characters of a path for the start of a query or a fragment.
      const asked = isAbsolute(candidate) ? candidate.replace(/[?#]/g, '\0$&') : candidate;
      const { path, error, packageJsonPath } = this.resolvers.get(key)!.sync(dirname(importer), asked);
      // A package's `browser` field may put nothing in the place of a module.
      if (error?.startsWith('Path is ignored')) return { id: '', once: () => ({}) };
      if (isBuiltin(request)) return byNode;
      if (path === undefined) continue;
      const isNative = isShared || isOwnCode(path) || path.endsWith('.node') || (this.isConfig && isInPackage(path));
      if (packageJsonPath && !isNative) loadedFiles.add(packageJsonPath);
      return isNative ? { id: path, once: () => nativeRequire(path) } : { id: path + query, file: path, query };
    }
    return undefined;
  }

  compiled(file: string, query: string): Compiled {
    let compiled = this.compiledById.get(file + query);
    if (compiled) return compiled;
    loadedFiles.add(file);
    try {
      compiled = compile(file, query, {
        ...this.settings,
        isEntry: file === this.entry && !this.isConfig,
        text: file === this.entry ? this.draft : undefined,
        compilerOptions: () => this.tsconfigFor(file)?.config.compilerOptions ?? {},
      });
    } catch (error) {
      if (isInputError(error)) throw error;
      throw new InputError(`Cannot load ${shownPath(file)}: ${messageOf(error)}`, { cause: error });
    }
    this.compiledById.set(file + query, compiled);
    return compiled;
  }
}
