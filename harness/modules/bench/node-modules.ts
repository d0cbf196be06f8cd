// The modules of one life of a node, and its own versions of what the bench has made from its imports.

import { InputError } from '../../base/errors.ts';
import type { OwnModules } from '../../model/host.ts';
import type { Import } from '../loader/graph.ts';
import { isObject, type Namespace } from '../loader/namespace.ts';
import type { Realm } from '../loader/realm.ts';
import { blankOf, ownLiteral } from '../state/literals.ts';
import { type Call, findHolders, holders, recipes, type SetUp } from './recipes.ts';
import { perform } from './recording.ts';

/** A module cannot be had before a promise has settled. */
export class NotYet extends InputError {
  constructor(
    what: string,
    readonly wait: () => Promise<unknown> | undefined,
  ) {
    super(`A node needs ${what} at once, but that takes a top-level await. Load it with fromModule().`);
  }
}

/** The files of which any makes a node repeat a set-up, beside that of its subject. Undefined if none is to. */
export type TriggerFiles = readonly string[] | undefined;

export class NodeModules implements OwnModules {
  private readonly made = new Map<object, unknown>();
  private readonly namespaces = new Map<Import, Namespace>();

  constructor(
    readonly realm: Realm,
    private readonly setUps: readonly SetUp[],
    private readonly triggers: readonly TriggerFiles[],
  ) {}

  import(wanted: Import): Namespace {
    let namespace = this.namespaces.get(wanted);
    if (namespace) return namespace;
    if (!this.realm.isReady(wanted)) throw new NotYet(`"${wanted.specifier}"`, () => this.realm.prepare(wanted));
    namespace = wanted.how === 'import' ? this.realm.import(wanted) : (this.realm.require(wanted) as Namespace);
    this.namespaces.set(wanted, namespace);
    return namespace;
  }

  own<T>(value: T): T {
    if (!isObject(value) && typeof value !== 'symbol') return value;
    return this.version(value as object) as T;
  }

  ownWithin<T>(data: T): T {
    findHolders(data, new Set());
    return this.own(data);
  }

  private version(value: object): unknown {
    const recipe = recipes.get(value);
    if (!recipe && !holders.has(value)) return value;
    if (this.made.has(value)) return this.made.get(value);
    if (!recipe) {
      const [copy, fill] = blankOf(value, this.made, (part) => ownLiteral(this.own(part)));
      try {
        fill();
      } catch (error) {
        this.made.delete(value);
        throw error;
      }
      return copy;
    }
    const { source, partOf } = recipe;
    const mine = partOf
      ? (this.own(partOf[0]) as Namespace | undefined)?.[partOf[1]]
      : 'specifier' in source
        ? this.import(source)
        : this.settled(source);
    this.made.set(value, mine);
    return mine;
  }

  /** Whether it has loaded the module, or made the call, that a value of the bench comes from. */
  has(value: object): boolean {
    const source = recipes.get(value)?.source;
    return source !== undefined && ('specifier' in source ? this.realm.has(source) : this.made.has(source));
  }

  /** The result of a call, or what it resolves to. */
  private settled(call: Call): unknown {
    const result = this.repeat(call);
    if (result instanceof Promise)
      throw new NotYet('its logic', () => result.then((value) => this.made.set(call, value)));
    return result;
  }

  private repeat(call: Call): unknown {
    if (this.made.has(call)) return this.made.get(call);
    const [self, ...args] = [call.self, ...call.args].map((part) => this.own(part));
    const callee: unknown = call.key === undefined ? this.own(call.callee) : Reflect.get(self as object, call.key);
    this.catchUp(call.order);
    this.made.set(call, perform({ callee, self, args, isNew: call.isNew }));
    return this.made.get(call);
  }

  /** Sets up whatever this node has as the bench had set up its own, by the time of a call. */
  catchUp(order = Infinity): void {
    for (const [index, setUp] of this.setUps.entries()) {
      if (setUp.order >= order) return;
      const files = this.triggers[index];
      if (files && (this.has(setUp.subject) || files.some((file) => this.realm.instances.has(file))))
        this.repeat(setUp);
    }
  }

  /** Does something that loads modules. It is begun again after each top-level `await` that stands in its way. */
  whenLoaded<T>(body: () => T): T | Promise<T> {
    try {
      return body();
    } catch (error) {
      if (error instanceof NotYet) return Promise.resolve(error.wait()).then(() => this.whenLoaded(body));
      throw error;
    }
  }
}
