// `indexedDB`, and the classes that come with it.

import type { Host } from '../../model/host.ts';
import { installReaders } from './bodies.ts';
import { IDBDatabase } from './connection.ts';
import { IDBVersionChangeEvent, nameClass } from './events.ts';
import { IndexedDb } from './indexed-db.ts';
import { library } from './library.ts';
import { type Asking, deleting, opening } from './opening.ts';
import { IDBOpenDBRequest, IDBRequest } from './request.ts';
import type { Tab } from './tab.ts';
import { IDBTransaction } from './transaction.ts';

class IDBFactory {
  readonly #host: Host;

  constructor(host: Host) {
    this.#host = host;
  }

  open(...args: [name: string, version?: number]): IDBRequest {
    const version = args[1] === undefined ? undefined : Math.trunc(args[1]);
    if (version !== undefined && !(Number.isSafeInteger(version) && version > 0))
      throw new TypeError(`The version of a database must be a positive integer, not ${args[1]}.`);
    const asking = this.#asking(args);
    asking.database.await({ tab: asking.tab, progress: opening(asking, version) });
    return asking.request;
  }

  /** It goes ahead even if the page has ended by then. */
  deleteDatabase(...args: [name: string]): IDBRequest {
    const asking = this.#asking(args);
    asking.database.await({ tab: undefined, progress: deleting(asking) });
    return asking.request;
  }

  databases(): Promise<IDBDatabaseInfo[]> {
    const host = this.#host;
    const device = IndexedDb.of(host);
    const list = (): IDBDatabaseInfo[] =>
      [...device.databasesOf(host.siteOf(host.id)).values()]
        .map(({ name, committed }) => ({ name, version: committed.version }))
        .filter(({ version }) => version > 0)
        .toSorted((a, b) => this.cmp(a.name, b.name));
    return new Promise((resolve) => this.#tab.tell('open', 'lists its databases', () => resolve(list())));
  }

  cmp(...keys: [unknown, unknown]): number {
    return library().IDBFactory.prototype.cmp(...keys);
  }

  get #tab(): Tab {
    installReaders();
    return IndexedDb.of(this.#host).tabOf(this.#host).requireNode();
  }

  #asking(args: readonly unknown[]): Asking {
    if (args.length === 0) throw new TypeError('A database needs a name.');
    const tab = this.#tab;
    return {
      tab,
      database: IndexedDb.of(this.#host).databaseOf(tab, String(args[0])),
      request: new IDBOpenDBRequest(),
    };
  }
}

nameClass(IDBFactory);

const OURS = { IDBDatabase, IDBFactory, IDBOpenDBRequest, IDBRequest, IDBTransaction, IDBVersionChangeEvent };
const THEIRS = ['IDBCursor', 'IDBCursorWithValue', 'IDBIndex', 'IDBKeyRange', 'IDBObjectStore', 'IDBRecord'] as const;

/** What makes each of a page's globals. */
export const indexedDbGlobals: Record<string, (host: Host) => unknown> = {
  indexedDB: (host) => new IDBFactory(host),
  ...Object.fromEntries(Object.entries(OURS).map(([name, value]) => [name, () => value])),
  ...Object.fromEntries(THEIRS.map((name) => [name, () => library()[name]])),
};
