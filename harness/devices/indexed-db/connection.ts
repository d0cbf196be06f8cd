import { addHandlers } from '../events.ts';
import type { Connection, Database } from './database.ts';
import { nameClass, Target } from './events.ts';
import { library, listOf, type StoreHandle } from './library.ts';
import type { Tab } from './tab.ts';
import { IDBTransaction } from './transaction.ts';

/** A page's connection to a database. The library's methods check the arguments, and change the schema. */
export class IDBDatabase extends Target implements Connection {
  readonly name: string;
  version: number;
  objectStoreNames: DOMStringList;
  _closePending = false;
  _runningVersionchangeTransaction = false;
  readonly #tab: Tab;
  readonly #database: Database;

  constructor(tab: Tab, database: Database) {
    super();
    this.#tab = tab;
    this.#database = database;
    this.name = database.name;
    this.version = database.version;
    this.objectStoreNames = listOf(database.rawObjectStores.keys());
    database.connections.add(this);
  }

  createObjectStore(...args: unknown[]): StoreHandle {
    const store = library().IDBDatabase.prototype.createObjectStore.apply(this, args) as StoreHandle;
    this.#database.follow(store._rawObjectStore);
    return store;
  }

  deleteObjectStore(...args: unknown[]): void {
    library().IDBDatabase.prototype.deleteObjectStore.apply(this, args);
  }

  transaction(...args: unknown[]): unknown {
    this.#tab.requireNode();
    if (this._runningVersionchangeTransaction)
      throw new DOMException('A version change transaction is running.', 'InvalidStateError');
    if (this._closePending) throw new DOMException('The database connection is closing.', 'InvalidStateError');
    return library().IDBDatabase.prototype.transaction.apply(this, args);
  }

  close(): void {
    this._closePending = true;
    this.#database.proceed();
  }

  get _tab(): Tab {
    return this.#tab;
  }

  get _rawDatabase(): Database {
    return this.#database;
  }

  _createTransaction(names: string[], mode: IDBTransactionMode, durability: IDBTransactionDurability): IDBTransaction {
    const transaction = new IDBTransaction(this, names, mode, durability);
    // An object that has outlived a crash may still call the old page's code.
    if (this.#tab.life.alive) this.#database.transactions.push(transaction);
    this.#database.proceed();
    return transaction;
  }
}

addHandlers(IDBDatabase.prototype, ['abort', 'close', 'error', 'versionchange']);
nameClass(IDBDatabase);
