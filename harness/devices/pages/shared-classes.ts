// A class serves all pages of a thread. What a page puts on one, as polyfills and monitors do, is there only in its own steps.

import { InputError } from '../../base/errors.ts';
import type { Host } from '../../model/host.ts';
import { perScope } from '../../platform/scope.ts';

type Member = PropertyDescriptor | undefined;

const isSame = (a: Member, b: Member): boolean =>
  a && b ? Object.is(a.value, b.value) && a.get === b.get && a.set === b.set : a === b;

const put = (owner: object, key: PropertyKey, member: Member): boolean =>
  member ? Reflect.defineProperty(owner, key, member) : Reflect.deleteProperty(owner, key);

/** The classes and prototypes that one page has reached. */
class Loans {
  private readonly originals = new Map<object, Map<PropertyKey, Member>>();
  private changes: [owner: object, key: PropertyKey, member: Member][] = [];
  private isInStep = true;

  constructor(private readonly host: Host) {
    const { afterStep } = host;
    host.beforeStep = () => this.putChanges();
    host.afterStep = () => (afterStep?.(), this.takeChanges());
    // The watchdog may stop a step.
    host.atRunEnd(() => this.takeChanges());
  }

  add(owner: object): void {
    if (this.originals.has(owner)) return;
    const keys = Reflect.ownKeys(owner);
    this.originals.set(owner, new Map(keys.map((key) => [key, Reflect.getOwnPropertyDescriptor(owner, key)])));
  }

  private putChanges(): void {
    this.isInStep = true;
    for (const change of this.changes.splice(0)) put(...change);
  }

  private takeChanges(): void {
    if (!this.isInStep) return;
    for (const [owner, original] of this.originals) {
      for (const key of Reflect.ownKeys(owner)) if (!original.has(key)) original.set(key, undefined);
      for (const [key, before] of original) {
        const now = Reflect.getOwnPropertyDescriptor(owner, key);
        if (isSame(now, before)) continue;
        this.changes.push([owner, key, now]);
        if (!put(owner, key, before)) this.host.fail(this.cannotUndo(key));
      }
    }
    this.isInStep = false;
  }

  private cannotUndo(key: PropertyKey): InputError {
    return new InputError(
      `Node "${this.host.id}" has defined \`${String(key)}\` for good on a class that all pages and runs share. ` +
        'Define it with `configurable: true`.',
    );
  }
}

const loansOf = perScope((host) => new Loans(host));

/** Call it before a page is given a class. */
export function lend(host: Host, type: { readonly prototype?: object }): void {
  const loans = loansOf(host);
  loans.add(type);
  for (let at = type.prototype; at && at !== Object.prototype; at = Object.getPrototypeOf(at) as object) loans.add(at);
}
