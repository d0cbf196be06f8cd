// One database of an origin: its stores, and whose turn it is. It follows the standard "Indexed Database API 3.0".

import { type Change, Committed } from './committed.ts';
import type { Target } from './events.ts';
import type { RawStore } from './library.ts';
import type { Tab } from './tab.ts';

export interface Connection extends Target {
  readonly _tab: Tab;
  readonly _rawDatabase: Database;
  readonly _closePending: boolean;
}

export interface Transaction {
  readonly db: Connection;
  readonly mode: IDBTransactionMode;
  readonly _scope: ReadonlySet<string>;
  /** No other is in its way. It may be told so more than once. */
  _mayStart(): void;
  _pageEnded(): void;
}

/** A request to open or delete a database. It yields while it has to wait. One with a `tab` ends with that. */
interface Turn {
  readonly tab: Tab | undefined;
  readonly progress: Iterator<void>;
}

export class Database {
  /** These two are as an upgrade that is under way has left them. The version is 0 while there is no database. */
  version = 0;
  readonly rawObjectStores = new Map<string, RawStore>();
  /** Those that have not finished, oldest first. */
  transactions: Transaction[] = [];
  readonly connections = new Set<Connection>();
  #committed = { version: 0, stores: new Map<string, Committed>() };
  readonly #followed = new WeakMap<RawStore, Committed>();
  #turns: Turn[] = [];

  constructor(readonly name: string) {}

  get committed(): { readonly version: number; readonly stores: ReadonlyMap<string, Committed> } {
    return this.#committed;
  }

  follow(store: RawStore): Committed {
    if (!this.#followed.has(store)) this.#followed.set(store, new Committed(store));
    return this.#followed.get(store)!;
  }

  /** Call it once an upgrade has committed, or the database has been deleted. */
  commitSchema(): void {
    const stores = new Map([...this.rawObjectStores].map(([name, store]) => [name, this.follow(store)]));
    this.#committed = { version: this.version, stores };
  }

  /** Takes a transaction that has committed or been undone out of the way. Returns what it has changed. */
  finish(transaction: Transaction, isCommitted: boolean, hasStarted: boolean): Change[] {
    const { mode, _scope: scope } = transaction;
    this.transactions = this.transactions.filter((other) => other !== transaction);
    if (mode === 'readonly' || !hasStarted) return [];
    if (mode === 'versionchange' && isCommitted) this.commitSchema();
    const stores = [...scope].flatMap((name) => this.#committed.stores.get(name) ?? []);
    if (isCommitted) return stores.flatMap((store) => store.commit());
    for (const store of stores) store.rolledBack();
    return [];
  }

  await(turn: Turn): void {
    this.#turns.push(turn);
    this.proceed();
  }

  /** Does all that no longer has to wait. */
  proceed(): void {
    const [used, written] = [new Set<string>(), new Set<string>()];
    for (const transaction of this.transactions) {
      const [names, writes] = [[...transaction._scope], transaction.mode !== 'readonly'];
      if (!names.some((name) => (writes ? used : written).has(name))) transaction._mayStart();
      for (const name of names) used.add(name);
      for (const name of writes ? names : []) written.add(name);
    }
    for (const connection of this.connections)
      if (connection._closePending && !this.transactions.some(({ db }) => db === connection))
        this.connections.delete(connection);
    while (this.#turns[0]?.progress.next().done) this.#turns.shift();
  }

  pageEnded(tab: Tab): void {
    for (const transaction of this.transactions) if (transaction.db._tab === tab) transaction._pageEnded();
    for (const connection of this.connections) if (connection._tab === tab) this.connections.delete(connection);
    this.#turns = this.#turns.filter((turn) => turn.tab !== tab);
    this.proceed();
  }
}
