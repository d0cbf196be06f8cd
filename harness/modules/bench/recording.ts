// Notes what the bench does with its imports, while it loads or builds a system.

import { types } from 'node:util';
import { running } from '../../platform/scope.ts';
import { isObject } from '../loader/namespace.ts';
import { fileOf } from '../state/closures.ts';
import { addRecipes, type Call, findHolders, given, isLogic, recipes, type SetUp } from './recipes.ts';

let calls = 0;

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
  ) {}

  /** A recording that goes on from this one, and leaves it as it is. */
  branch(): Recording {
    return new Recording(this.isBenchFile, [...this.setUps]);
  }

  /** A callback of the bench has read one of its variables. */
  read(value: unknown): void {
    if (this.handed) findHolders(value, this.handed);
  }

  /** Something that stands in for a value, to be called, or to have one member called or set. */
  standIn(value: unknown): unknown {
    if (!isObject(value) || (!recipes.has(value) && Symbol.iterator in value)) return value;
    return new Proxy(function () {}, {
      apply: (_, __, args) => this.call(value, undefined, args),
      construct: (_, args) => this.call(value, undefined, args, true) as object,
      get: (_, key) => {
        const member: unknown = Reflect.get(value, key);
        return typeof member === 'function' ? (...args: unknown[]) => this.call(member, value, args) : member;
      },
      set: (_, key, part) => {
        const args = [value, key, part];
        if (recipes.has(value) && !this.handed) {
          findHolders(part, new Set());
          this.setUps.push({
            callee: Reflect.set,
            self: undefined,
            args,
            isNew: false,
            order: ++calls,
            subject: value,
          });
        }
        return Reflect.set(value, key, part);
      },
    });
  }

  call(callee: object, self: object | undefined, args: unknown[], isNew = false): unknown {
    const outer = this.handed;
    const handed = new Set<object>();
    const isMethod = self !== undefined && recipes.has(self);
    const subject = isMethod ? self : recipes.has(callee) ? callee : undefined;
    const isGivenImports = args.filter((arg) => findHolders(arg, handed)).length > 0;
    // What a function of the bench does is recorded call by call.
    if (!subject && (!isGivenImports || this.isBenchFile(fileOf(callee))))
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
    const call: Call = { callee, self, args, isNew, order: ++calls };
    const made = isObject(result) && !types.isPromise(result) && !recipes.has(result) ? result : undefined;
    const isListWork = Array.isArray(self) && Array.isArray(made);
    if (made && !isListWork && !isScenario(made)) addRecipes([[made, { source: call }]]);
    if (subject && !outer && !isListWork && (!made || (isMethod && !isLogic(made))))
      this.setUps.push(Object.assign(call, { subject }));
    return result;
  }
}

/** What the bench calls in place of a value, or of one of its members. */
export function recorded<T>(value: T): T {
  const recording = running.scope?.recording as Recording | undefined;
  return recording ? (recording.standIn(value) as T) : value;
}
