// Notes what the bench does with its imports, while it loads or builds a system.

import { types } from 'node:util';
import { running } from '../../platform/scope.ts';
import { isObject } from '../loader/namespace.ts';
import { fileOf, forgetClosures } from '../state/closures.ts';
import { Reach } from '../state/reach.ts';
import { addRecipes, type Call, findHolders, given, isData, isLogic, recipes, type SetUp } from './recipes.ts';

let calls = 0;
/** How many recordings are being made. */
let open = 0;

export const isRecording = (): boolean => open > 0;

const givers = new WeakMap<object, boolean>();

export function perform({ callee, self, args, isNew }: Omit<Call, 'order'>): unknown {
  const code = callee as () => unknown;
  return isNew ? Reflect.construct(code, args) : Reflect.apply(code, self, args);
}

const isScenario = (value: object): boolean => 'definedIn' in value && 'build' in value;

export class Recording {
  /** What the bench has handed to the call in progress. */
  private handed: Set<object> | undefined = undefined;

  constructor(
    private readonly isBenchFile: (file: string | undefined) => boolean,
    readonly setUps: SetUp[] = [],
  ) {
    open++;
  }

  close(): void {
    open--;
  }

  /** A recording that goes on from this one, and leaves it as it is. */
  branch(): Recording {
    return new Recording(this.isBenchFile, [...this.setUps]);
  }

  /** A callback of the bench has read one of its variables. */
  read(value: unknown): void {
    if (this.handed) findHolders(value, this.handed);
  }

  /** Something that stands in for a value, to be called, or to have one member called, set or deleted. */
  standIn(value: unknown): unknown {
    if (!isObject(value)) return value;
    const change = (how: (...args: never[]) => boolean, ...args: unknown[]): boolean =>
      (recipes.has(value) ? this.call(how, undefined, args) : Reflect.apply(how, undefined, args)) as boolean;
    return new Proxy(function () {}, {
      apply: (_, __, args) => this.call(value, undefined, args),
      construct: (_, args) => this.call(value, undefined, args, true) as object,
      get: (_, key) => {
        const member: unknown = Reflect.get(value, key);
        return typeof member === 'function' ? (...args: unknown[]) => this.method(member, value, key, args) : member;
      },
      set: (_, key, part) => change(Reflect.set, value, key, part),
      deleteProperty: (_, key) => change(Reflect.deleteProperty, value, key),
    });
  }

  private method(callee: object, self: object, key: PropertyKey, args: unknown[]): unknown {
    const [first] = args;
    const isOfList = Array.isArray(self) || types.isMap(self) || types.isSet(self);
    // With `map` and its kin, what counts is each call of the function that they are given.
    const isLoop = isOfList && typeof first === 'function' && !/^(push|unshift|add|set)$/.test(String(key));
    if (isLoop && recipes.has(first))
      return perform({ callee, self, args: args.with(0, this.standIn(first)), isNew: false });
    if (isLoop || (isOfList && !recipes.has(self))) return perform({ callee, self, args, isNew: false });
    return this.call(callee, self, args, false, key);
  }

  /** Whether a function returns what its module keeps, and not something new. Its first call decides. */
  private givesItsOwn(callee: object, self: object | undefined, result: object): boolean {
    if (!givers.has(callee)) {
      forgetClosures();
      const reach = new Reach(this.isBenchFile).addImported(callee).addImported(self);
      givers.set(callee, reach.reads.has(result) || reach.opaque.has(self!));
      forgetClosures();
    }
    return givers.get(callee)!;
  }

  private call(callee: object, self: object | undefined, args: unknown[], isNew = false, key?: PropertyKey): unknown {
    const outer = this.handed;
    const handed = new Set<object>();
    const subject = [self, callee, args[0]].find((part) => recipes.has(part as object)) as object | undefined;
    const isGivenImports = args.filter((arg) => findHolders(arg, handed)).length > 0;
    // What a function of the bench does is recorded call by call.
    if (!recipes.has(self!) && !recipes.has(callee) && (!isGivenImports || this.isBenchFile(fileOf(callee))))
      return perform({ callee, self, args, isNew });

    let result: unknown;
    this.handed = handed;
    try {
      result = perform({ callee, self, args, isNew });
    } finally {
      this.handed = outer;
    }
    findHolders(self, handed);
    for (const part of handed) given.add(part);
    const call: Call = { callee, self, key, args, isNew, order: ++calls };
    if (types.isPromise(result)) {
      // Other things that are waited for, such as a compiled library, are better shared.
      const noteLogic = (value: unknown): unknown =>
        isObject(value) && isLogic(value) && addRecipes([[value, { source: call }]]);
      result.then(noteLogic, () => {});
    } else if (isObject(result)) {
      if (isScenario(result)) return result;
      // Data, such as a fixture with an id, is the same for all nodes.
      if (!isData(result) || this.givesItsOwn(callee, self, result)) addRecipes([[result, { source: call }]]);
      if (isLogic(result)) return result;
    }
    if (subject && !outer) this.setUps.push(Object.assign(call, { subject }));
    return result;
  }
}

/** What the bench calls in place of a value, or of one of its members. */
export function recorded<T>(value: T): T {
  if (open === 0) return value;
  const recording = running.scope?.recording as Recording | undefined;
  return recording ? (recording.standIn(value) as T) : value;
}
