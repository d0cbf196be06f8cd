// The one rule for what a key can say of an object. Code that was there before any step has been read, and whatever it
// could change is refused or makes its node's state unseen. So such a function, class or object is told by its identity.
// Anything else is told by its contents if those are all that it has, and otherwise cannot be seen into.

import { types } from 'node:util';
import { isOpaque, isOpaqueClass, kindOf, REF, RECORD } from '../../base/parts.ts';
import type { Plan } from '../../model/plan.ts';
import { isLogic } from '../../modules/bench/recipes.ts';
import type { Isolation } from '../../modules/isolation.ts';
import { isLoadedOnce } from '../../modules/loader/loaded-once.ts';
import { isObject } from '../../modules/loader/namespace.ts';
import { reachIn } from '../../modules/needs.ts';
import { blankOf } from '../../modules/state/literals.ts';
import type { Reach } from '../../modules/state/reach.ts';
import { CONSTANT, identityOf, UNSEEN, Writer } from './key.ts';

const isGlobal = (made: unknown): boolean => typeof made === 'function' && Reflect.get(globalThis, made.name) === made;

export class Constants {
  private readonly objects = new WeakSet<object>();
  /** Compilers keep private fields in these. */
  private readonly weak = new Set<WeakSet<object> | WeakMap<object, unknown>>();
  /** What cannot be seen into, but belongs to actors that will never run again. */
  private readonly settled = new WeakSet<object>();
  /** By prototype: whether its instances have nothing but their fields and contents. */
  private readonly classes = new WeakMap<object, boolean>();

  constructor({ nodes, system, faults, workload, generated }: Plan, isolation: Isolation | undefined) {
    const chosen = generated.flatMap(({ sources }) => [...sources.values()].flatMap((source) => source.few().events));
    const others = [[...workload, ...chosen].map(({ event }) => event), system.observers, faults.reject];
    const own = isolation ? [] : nodes.flatMap(({ spec }) => [spec.machine, spec.input]);
    this.add(reachIn(isolation?.provenance ?? { bench: undefined, files: [], setUps: [] }).add([...own, ...others]));
    for (const node of isolation ? nodes : []) this.add(isolation!.needsOf(node).reach, node.spec.machine);
  }

  /** Nothing leads back to the literal context of a root, so it is like any copy unless code has it in a variable. */
  add({ reads, writes, opaque, data }: Reach, root?: object): void {
    const first = new Set<object>();
    const context: unknown = (root as { config?: { context?: unknown } } | undefined)?.config?.context;
    const note = (part: object): unknown => (data.has(part) || !this.isSeen(part) ? UNSEEN : void first.add(part));
    new Writer(note).keyOf(context);
    for (const value of [...reads.keys(), ...writes.keys()]) {
      if (!isObject(value) || first.has(value)) continue;
      if (!opaque.has(value)) this.objects.add(value);
      if (types.isWeakMap(value) || types.isWeakSet(value)) this.weak.add(value);
    }
  }

  has(value: object): boolean {
    return this.objects.has(value);
  }

  standIn(value: object): unknown {
    const isConstant = this.objects.has(value) || (typeof value === 'function' && isLoadedOnce(value));
    if (!isConstant) return this.isSeen(value) ? undefined : UNSEEN;
    return this.isSeen(value) && !isLogic(value) ? CONSTANT : identityOf(value);
  }

  /** Notes that no step will change some data any more. Returns whether it has parts that cannot be seen into. */
  settle(data: unknown): boolean {
    const writer = new Writer((part) => {
      const other = types.isProxy(part) || kindOf(part) !== REF ? this.standIn(part) : 0;
      if (other === UNSEEN) this.settled.add(part);
      return other;
    });
    writer.keyOf(data);
    return writer.unseen !== undefined;
  }

  isSettled(value: object): boolean {
    return this.settled.has(value);
  }

  /** A copy that a later step cannot change. It shares all that could be told from a copy. */
  copy<T>(data: T): T {
    const copies = new Map<object, unknown>();
    const fills: (() => void)[] = [];
    const copyOf = (part: unknown): unknown => {
      if (!isObject(part) || this.standIn(part) !== undefined || kindOf(part) === REF) return part;
      if (!copies.has(part)) fills.push(blankOf(part, copies, copyOf)[1]);
      return copies.get(part);
    };
    const copy = copyOf(data);
    for (const fill of fills) fill();
    return copy as T;
  }

  private isSeen(value: object): boolean {
    if (typeof value === 'function' || types.isProxy(value)) return false;
    for (const weak of this.weak) if (weak.has(value)) return false;
    if (RECORD.is(value)) return true;
    const prototype = Object.getPrototypeOf(value) as object | null;
    if (!prototype || this.classes.get(prototype)) return true;
    this.classes.set(prototype, !isOpaque(value) && this.hasConstantClass(value));
    return this.classes.get(prototype)!;
  }

  /** The methods of a class that a step has made may hold that step's variables. */
  private hasConstantClass(value: object): boolean {
    const kind = kindOf(value);
    const above = (object: object): object | null => Object.getPrototypeOf(object) as object | null;
    for (let prototype = above(value); prototype && kind.is(prototype); prototype = above(prototype)) {
      const made = Object.getOwnPropertyDescriptor(prototype, 'constructor')?.value as { prototype?: object };
      if (made?.prototype !== prototype) {
        if (!this.objects.has(prototype)) return false;
      } else if (this.objects.has(made)) {
        if (isOpaqueClass(made)) return false;
      } else if (!(value instanceof Error && (isGlobal(made) || isLoadedOnce(made)))) return false;
    }
    return true;
  }
}
