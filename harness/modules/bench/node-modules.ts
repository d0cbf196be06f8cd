// The modules of one life of a node, and its own versions of what the bench has made from its imports.

import { InputError } from '../../base/errors.ts';
import type { OwnModules } from '../../model/host.ts';
import type { Import } from '../loader/graph.ts';
import { isObject, type Namespace } from '../loader/namespace.ts';
import type { Realm } from '../loader/realm.ts';
import { blankOf, ownLiteral } from '../state/literals.ts';
import { type Call, holders, recipes, type SetUp } from './recipes.ts';
import { perform } from './recording.ts';

/** A module cannot be had before a promise has settled. */
class NotYet extends InputError {
  constructor(
    { specifier }: Import,
    readonly ready: Promise<void>,
  ) {
    super(`A node needs "${specifier}" at once, but that module has a top-level await. Load it with fromModule().`);
  }
}

export class NodeModules implements OwnModules {
  private readonly made = new Map<object, unknown>();
  private readonly namespaces = new Map<Import, Namespace>();

  constructor(
    readonly realm: Realm,
    private readonly setUps: readonly SetUp[],
  ) {}

  import(wanted: Import): Namespace {
    let namespace = this.namespaces.get(wanted);
    if (namespace) return namespace;
    const ready = this.realm.prepare(wanted);
    if (ready) throw new NotYet(wanted, ready);
    namespace = wanted.how === 'import' ? this.realm.import(wanted) : (this.realm.require(wanted) as Namespace);
    this.namespaces.set(wanted, namespace);
    return namespace;
  }

  own<T>(value: T): T {
    if (!isObject(value)) return value;
    const recipe = recipes.get(value);
    if (!recipe && !holders.has(value)) return value;
    if (this.made.has(value)) return this.made.get(value) as T;
    if (!recipe) {
      const [copy, fill] = blankOf(value, this.made, (part) => ownLiteral(this.own(part)));
      try {
        fill();
      } catch (error) {
        this.made.delete(value);
        throw error;
      }
      return copy as T;
    }
    const { source, partOf } = recipe;
    const mine = partOf
      ? (this.own(partOf[0]) as Namespace | undefined)?.[partOf[1]]
      : 'specifier' in source
        ? this.import(source)
        : this.repeat(source);
    this.made.set(value, mine);
    return mine as T;
  }

  /** Whether it has loaded the module, or made the call, that a value of the bench comes from. */
  has(value: object): boolean {
    const source = recipes.get(value)?.source;
    return source !== undefined && ('specifier' in source ? this.realm.has(source) : this.made.has(source));
  }

  private repeat(call: Call): unknown {
    if (this.made.has(call)) return this.made.get(call);
    const [callee, self, ...args] = [call.callee, call.self, ...call.args].map((part) => this.own(part));
    this.catchUp(call.order);
    this.made.set(call, perform({ callee, self, args, isNew: call.isNew }));
    return this.made.get(call);
  }

  /** Sets up whatever this node has as the bench had set up its own, by the time of a call. */
  catchUp(order = Infinity): void {
    for (const setUp of this.setUps) {
      if (setUp.order >= order) return;
      if (this.has(setUp.subject)) this.repeat(setUp);
    }
  }

  /** Does something that loads modules. It is begun again after each top-level `await` that stands in its way. */
  whenLoaded<T>(body: () => T): T | Promise<T> {
    try {
      return body();
    } catch (error) {
      if (error instanceof NotYet) return error.ready.then(() => this.whenLoaded(body));
      throw error;
    }
  }
}
