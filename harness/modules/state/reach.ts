// Finds the variables and objects that some code can reach, and what it may do to them, without running it.
//
// It follows each function to the variables that its text names, and on through their values. All of that was made
// before any run, so whatever in it can change is state that nodes and runs would share.

import { types } from 'node:util';
import { hashData } from '../../base/hash-data.ts';
import { isInPackage, isOwnCode } from '../../base/packages.ts';
import { isOpaque, itemsOf } from '../../base/parts.ts';
import { shownPath } from '../../base/text.ts';
import { isPlatformGlobal } from '../../platform/global-object.ts';
import { isUnwrapped } from '../../platform/patch.ts';
import { dispatchers, fieldsOf, findHolders, isLogic, recipes } from '../bench/recipes.ts';
import type { Import } from '../loader/graph.ts';
import { isLoadedOnce, SHARED_GLOBALS } from '../loader/loaded-once.ts';
import { isNamespace, isObject } from '../loader/namespace.ts';
import { Instance, LOADER } from '../loader/realm.ts';
import { IS_INSTANCE, MODULE, OWN, RECORDED } from '../loader/rewrite.ts';
import { type Closure, closureOf, fileOf, fileOfScript, withOneListing } from './closures.ts';
import { held } from './literals.ts';
import { ITSELF, type Use, usesOf } from './uses.ts';

/** A variable or an object, as some code comes to it. */
export interface Place {
  /** The variable that leads to it, if one does, and the file of the code. */
  readonly name: string | undefined;
  readonly file: string | undefined;
  /** Whether it comes from an import, so that a node can have its own. Otherwise it is the bench's. */
  readonly isImported: boolean;
}

/** A use, from some point of its path on. */
type RestOfUse = Partial<Use> & Pick<Use, 'path'>;

/** A use of something that is loaded once for the whole thread. */
export interface BuiltInUse extends RestOfUse {
  readonly root: object;
  readonly place: Place;
}

/** An object, or the name of a variable. */
type Key = object | string;

/**
 * Why an object is there. It is `held` in a variable, or else it is part of a machine: of its `chart`, of its `actions`,
 * of its literal `context`, or of other `data` that it is given.
 */
type Role = 'held' | 'chart' | 'actions' | 'context' | 'data';

const ROLES: Partial<Record<string, Role>> = {
  context: 'context',
  ...Object.fromEntries(['actions', 'entry', 'exit'].map((key) => [key, 'actions'])),
  ...Object.fromEntries(['assignment', 'params', 'input', 'output', 'event', 'meta'].map((key) => [key, 'data'])),
};

/** Past this many, the rest is taken to keep state. */
const MAX_FUNCTIONS = 2000;
const TOO_MUCH = 'the rest';

/** Code that is loaded once, and keeps nothing that a node could tell. */
const TRUSTED =
  /^node:|[\\/]node_modules[\\/](xstate[^\\/]*|statequake[\\/]dist|fast-check|vitest|@vitest|chai|expect)[\\/]/;
const TIMELESS = /^(RegExp|URL|Symbol|Text(En|De)coder|Intl\..*|CryptoKey|KeyObject)$/;

const isTrusted = (file = ''): boolean => TRUSTED.test(file) || isOwnCode(file);

export const placeText = ({ name, file }: Place): string =>
  (name ? `\`${name}\`` : 'an object in its chart or its input') + (file ? ` in ${shownPath(file)}` : '');

function fieldIn(object: object, key: string): PropertyDescriptor | undefined {
  const above = Object.getPrototypeOf(object) as object | null;
  return Object.getOwnPropertyDescriptor(object, key) ?? (above ? fieldIn(above, key) : undefined);
}

const isProxy = (value: object): boolean => types.isProxy(value) && !isNamespace(value);

/** Whether an object is one of the language's own containers, whose contents can be seen. */
const isContainer = (value: object): boolean =>
  Array.isArray(value) || types.isMap(value) || types.isSet(value) || types.isDate(value) || ArrayBuffer.isView(value);

export class Reach {
  readonly reads = new Map<Key, Place>();
  readonly writes = new Map<Key, Place>();
  /** The objects whose state cannot be seen. */
  readonly opaque = new Map<Key, Place>();
  /** Those that are compared by identity. */
  readonly compared = new Map<Key, Place>();
  /** Those that code could change through a parameter, with no sign of it in its text. */
  readonly data = new Map<object, Place>();
  /** The parts of literal contexts. */
  readonly literals: object[] = [];
  /** What the bench has imported, or made from its imports. */
  readonly imports = new Set<Import>();
  readonly values = new Set<object>();
  /** By its file and name: a hash of what each variable that is read holds. */
  readonly constants = new Map<string, unknown>();
  readonly files = new Set<string>();
  /** Where code loads more code as it runs. */
  readonly loads: Place[] = [];
  changesInPlace = false;
  /** The mock functions of a test runner. */
  readonly mocks = new Set<object>();
  readonly builtIns: BuiltInUse[] = [];

  private readonly functions = new Set<object>();
  private readonly seen = new Map<object, Set<unknown>>();
  private readonly searched = new Set<object>();
  /** Whose each object is. The bench's own are visited first, so they stay its own wherever else they turn up. */
  private readonly isImported = new Map<object, boolean>();
  private readonly ofBench: (() => void)[] = [];
  private readonly ofImports: (() => void)[] = [];

  constructor(private readonly isBenchFile: (file: string | undefined) => boolean) {}

  get mayChange(): boolean {
    return this.writes.size + this.opaque.size > 0 || (this.changesInPlace && this.data.size > 0);
  }

  /** Adds all that can be reached from some parts of a scenario. */
  add(roots: Iterable<unknown>): this {
    for (const root of roots) {
      findHolders(root, this.searched);
      this.visit(root, { name: undefined, file: undefined, isImported: false }, 'chart');
    }
    return this.finish();
  }

  /** The same for something that comes from a module. */
  addImported(value: unknown): this {
    this.visit(value, { name: undefined, file: undefined, isImported: true }, 'held');
    return this.finish();
  }

  private finish(): this {
    withOneListing(() => {
      for (let [bench, imports] = [0, 0]; bench < this.ofBench.length || imports < this.ofImports.length;)
        (bench < this.ofBench.length ? this.ofBench[bench++] : this.ofImports[imports++])();
    });
    this.ofBench.length = this.ofImports.length = 0;
    return this;
  }

  private later(place: Place, work: () => void): void {
    (place.isImported ? this.ofImports : this.ofBench).push(work);
  }

  private isFirst(object: object, how: unknown): boolean {
    if (!this.seen.has(object)) this.seen.set(object, new Set());
    const ways = this.seen.get(object)!;
    return ways.size < ways.add(how).size;
  }

  private note(places: Map<Key, Place>, key: Key, place: Place): void {
    if (!places.has(key)) places.set(key, place);
  }

  /** The place of an object that code has come to from another. */
  private arrive(value: object, from: Place): Place {
    const recipe = recipes.get(value);
    if (recipe && !from.isImported && this.values.size < this.values.add(value).size && 'args' in recipe.source) {
      const { callee, self, args } = recipe.source;
      for (const part of [callee, self, ...args]) this.visit(part, from, 'chart');
    }
    if (!this.isImported.has(value)) this.isImported.set(value, from.isImported || recipe !== undefined);
    const isImported = this.isImported.get(value)!;
    return isImported === from.isImported ? from : { ...from, isImported };
  }

  private hasHiddenState(value: object): boolean {
    if (types.isProxy(value)) return false;
    if (typeof value === 'function')
      return isUnwrapped(value) || /^class\b[^]*\bstatic\s+#\w+\s*[=;]/.test(String(value as () => void));
    if (isContainer(value) || types.isNativeError(value) || isLogic(value)) return false;
    if (TIMELESS.test(Object.prototype.toString.call(value).slice(8, -1))) return false;
    const prototype = Object.getPrototypeOf(value) as { constructor?: object } | null;
    if (!prototype || !Object.getPrototypeOf(prototype) || isNamespace(value)) return false;
    if (typeof prototype.constructor !== 'function') return true;
    const file = fileOf(prototype.constructor);
    return !isOwnCode(file ?? '') && (isOpaque(value) || isTrusted(file));
  }

  /** Notes that code reads an object. */
  private read(value: object, place: Place, role: Role): void {
    if (role === 'held') held.add(value);
    this.note(this.reads, value, place);
    if (this.hasHiddenState(value)) this.note(this.opaque, value, place);
    else if (typeof value === 'function' || isNamespace(value) || isLogic(value)) return;
    else if (role === 'context') this.literals.push(value);
    else if (role === 'held' || role === 'data') this.note(this.data, value, place);
  }

  /** Takes in the whole of a value. A function is a method of `owner`, if it has one. */
  private visit(value: unknown, from: Place, role: Role, owner?: object): void {
    if (!isObject(value) || isLoadedOnce(value)) return;
    const dispatcher = dispatchers.get(value);
    if (dispatcher) {
      for (const key of Object.keys(value)) this.follow(value, { path: [key] }, from);
      return;
    }
    const place = this.arrive(value, from);
    const isMethod = typeof value === 'function' && usesOf(value)?.uses.some(({ name }) => name === 'this');
    if (!this.isFirst(value, (isMethod && owner) || role)) return;
    this.later(place, () => {
      if (isProxy(value)) return closureOf(value).bound.forEach((part) => this.visit(part, place, 'held'));
      this.read(value, place, role);
      if (isNamespace(value)) for (const key of Object.keys(value)) this.follow(value, { path: [key] }, place);
      else this.visitParts(value, place, typeof value === 'function' ? this.enter(value, place, role, owner) : role);
    });
  }

  private visitParts(value: object, place: Place, given: Role | undefined): void {
    if (!given) return;
    const role = isLogic(value) ? 'chart' : given;
    const isInChart = role === 'chart' || role === 'actions';
    for (const [key, part] of fieldsOf(value)) {
      const getter = part === undefined ? Object.getOwnPropertyDescriptor(value, key)?.get : undefined;
      const inner = isInChart && Object.hasOwn(ROLES, key) ? ROLES[key]! : role;
      this.visit(getter ?? part, place, inner, isLogic(value) ? undefined : value);
    }
    for (const part of itemsOf(value)) this.visit(part, place, role);
    if (isLogic(value) && 'implementations' in value) return;
    const isClass = typeof value === 'function';
    if (isClass) this.visitMethods(value, place, value);
    // The methods of the platform's own classes do nothing but what their names say.
    const isUsers = (made: unknown): boolean => typeof made === 'function' && !isLoadedOnce(made) && !!usesOf(made);
    let above = (isClass ? Reflect.get(value, 'prototype') : Object.getPrototypeOf(value)) as object | null;
    for (; above && isUsers(above.constructor); above = Object.getPrototypeOf(above) as object | null)
      this.visitMethods(above, place, isClass ? undefined : value);
  }

  private visitMethods(holder: object, place: Place, owner: object | undefined): void {
    for (const [key, { value, get, set }] of Object.entries(Object.getOwnPropertyDescriptors(holder))) {
      for (const method of [value, get, set])
        if (typeof method === 'function') this.visit(method, place, 'held', key === 'constructor' ? undefined : owner);
    }
  }

  /** Takes in what a function uses. Returns the role of its own members, if they count. */
  private enter(code: object, from: Place, role: Role, owner: object | undefined): Role | undefined {
    if ('_isMockFunction' in code) return void this.mocks.add(code);
    if (LOADER in code) return void this.loads.push(from);
    if (this.functions.add(code).size > MAX_FUNCTIONS && (from.isImported || !this.isBenchFile(fileOf(code))))
      return void this.opaque.set(TOO_MUCH, from);
    const found = usesOf(code);
    if (found?.uses.length === 0 && !found.imports && !found.changesInPlace) return role === 'held' ? role : 'chart';
    const { script, scopes, bound } = closureOf(code);
    if (!found) {
      const [target, self, args] = bound;
      this.visit(target, from, 'held', isObject(self) ? self : undefined);
      if (isObject(self) && isObject(target) && !usesOf(target)) this.visit(self, from, 'held');
      for (const arg of (args ?? []) as unknown[]) this.visit(arg, from, 'held');
      return undefined;
    }
    const file = fileOfScript(script);
    const scopeOf = (name: string): Closure['scopes'][number] | undefined =>
      scopes.find(({ variables }) => name in variables);
    if (isTrusted(file)) {
      // Such code may have been given the user's, as `fromPromise` is.
      for (const { name } of found.uses) {
        const value = scopeOf(name)?.isLocal && scopeOf(name)!.variables[name];
        if (isObject(value) && !this.hasHiddenState(value)) this.visit(value, from, 'context');
      }
      return Reflect.has(code, 'resolve') || Reflect.has(code, 'check') ? 'chart' : undefined;
    }
    if (file) this.files.add(file);
    this.changesInPlace ||= found.changesInPlace;
    const isImported = from.isImported && !this.isBenchFile(file);
    if (found.imports) this.loads.push({ name: 'import()', file, isImported });
    for (const given of found.uses) {
      const result = given.result === 'returned' && role === 'actions' ? 'unused' : given.result;
      // A package compares its own objects.
      const use = {
        ...given,
        result,
        isCompared: given.isCompared && !isInPackage(file ?? ''),
      };
      const { name, path } = use;
      const place = { name, file, isImported };
      const value = scopeOf(name)?.variables[name];
      if (name === 'globalThis' || name === 'global') this.useGlobal(use, file);
      else if (name === 'this') this.later(from, () => this.follow(owner, use, from));
      else if (name === ITSELF) this.later(from, () => this.follow(code, use, from));
      else if (value instanceof Instance || name === '__vite_ssr_dynamic_import__') {
        if (path[0] !== 'meta') this.loads.push({ ...place, name: 'import()' });
        else if (use.write) this.note(this.writes, value as Instance, { ...place, name: 'import.meta' });
      } else if (!scopeOf(name)) this.follow(SHARED_GLOBALS.get(name), use, place);
      else if (![OWN, RECORDED, IS_INSTANCE].includes(name))
        this.later(place, () => this.useVariable(`${script} ${name}`, value, use, place));
    }
    return 'held';
  }

  /** What a node sets on the global object is its own, like what it sets in a module. */
  private useGlobal({ path: [name], write, assigned }: Use, file: string | undefined): void {
    const key = name ?? assigned;
    if (key === undefined ? !write : isPlatformGlobal(key) && name !== undefined) return;
    this.note(write ? this.writes : this.reads, `globalThis.${key}`, {
      name: key ? `globalThis.${key}` : 'globalThis',
      file,
      isImported: true,
    });
  }

  private useVariable(key: string, value: unknown, use: RestOfUse, place: Place): void {
    if (use.write === 'variable') this.note(this.writes, key, place);
    if (use.write === 'variable' && use.result === 'unused') return;
    this.note(this.reads, key, place);
    if (!place.isImported) findHolders(value, this.searched);
    if (
      !this.constants.has(`${place.file} ${place.name}`) &&
      typeof value !== 'function' &&
      !(isObject(value) && isNamespace(value))
    )
      this.constants.set(`${place.file} ${place.name}`, hashData(value, 200));
    this.follow(value, use, place);
  }

  /** Goes along a path of members, and takes in what is at its end. */
  private follow(value: unknown, use: RestOfUse, from: Place, owner?: object): void {
    if (typeof value === 'symbol' && use.isCompared) this.note(this.compared, String(value), from);
    if (!isObject(value)) return;
    if (isLoadedOnce(value)) {
      // What a package sets there is taken for a patch or a setting, which every process would make alike.
      if (!isInPackage(from.file ?? '')) this.builtIns.push({ ...use, root: value, place: from });
      return;
    }
    const [key, ...path] = use.path;
    const dispatcher = dispatchers.get(value);
    if (dispatcher && key !== undefined) {
      this.imports.add(dispatcher.wanted);
      const place = { name: key, file: from.file, isImported: true };
      return this.later(place, () => this.follow(dispatcher.real, use, place));
    }
    const place = this.arrive(value, from);
    if (isProxy(value)) {
      const [target, handler] = closureOf(value).bound;
      this.visit(handler, place, 'held');
      return this.follow(target, use, place, owner);
    }
    const isModule = isNamespace(value);
    const field = key === undefined ? undefined : fieldIn(value, key);
    const isBuiltIn =
      typeof field?.value === 'function' &&
      (types.isDate(value) || ArrayBuffer.isView(value) || !usesOf(field.value)) &&
      !Object.hasOwn(value, key);
    // What is behind a getter, such as the parameters of a URL, is taken for a part of its owner.
    const isChanged =
      key === undefined
        ? use.write === 'object'
        : (use.write === 'method' && isBuiltIn) ||
          (use.write && field?.get && !isModule && !('__esModule' in value)) ||
          (types.isRegExp(value) && (value.global || value.sticky) && /^(test|exec)$/.test(key));
    if (isChanged) {
      held.add(value);
      this.note(this.writes, value, place);
      if (use.result === 'unused' && !field?.get) return;
    }
    if (key === undefined && use.isCompared) this.note(this.compared, value, place);
    // The keys of a weak collection are a node's own objects, unless it is handed on whole.
    if (isBuiltIn && (types.isWeakMap(value) || types.isWeakSet(value))) return this.note(this.reads, value, place);
    if (key === undefined || isBuiltIn) return this.visit(value, place, 'held', owner);
    this.read(value, place, 'held');
    const rest = { ...use, path };
    const next = isModule ? { ...place, name: key } : place;
    const [alias, ...others] = (field?.get && usesOf(field.get)?.uses) || [];
    if (alias && alias.name !== MODULE && others.length === 0 && (isModule || '__esModule' in value)) {
      // The getter of an export stands for a variable of its module.
      const { script, scopes } = closureOf(field!.get!);
      const variable = scopes.find(({ variables }) => alias.name in variables)?.variables[alias.name];
      const file = fileOfScript(script);
      if (file && !isTrusted(file)) this.files.add(file);
      this.useVariable(
        `${script} ${alias.name}`,
        variable,
        { ...rest, path: [...alias.path, ...path] },
        { ...next, file },
      );
    } else if (isModule) this.follow(Reflect.get(value, key), rest, next);
    else if (field?.get) this.visit(field.get, place, 'held', value);
    else this.follow(field?.value, rest, place, value);
  }
}
