// fake-indexeddb keeps the data: stores, indexes, cursors and keys. It knows nothing of tabs, time or when a transaction
// is active, so connections, transactions and requests are ours. A name that starts with `_` is one that it uses.

import { lazy } from '../../platform/lazy.ts';

export interface StoredRecord {
  readonly key: IDBValidKey;
  readonly value: unknown;
}

/** Records in the order of their keys. */
export interface Records {
  get(key: IDBValidKey): StoredRecord | undefined;
  put(record: StoredRecord, noOverwrite?: boolean): StoredRecord | undefined;
  /** These give the records that they have removed. */
  delete(keys: unknown): StoredRecord[];
  clear(): StoredRecord[];
  values(): Iterable<StoredRecord>;
}

/** An object store, with what a transaction that is under way has done to it. */
export interface RawStore {
  readonly name: string;
  readonly records: Records;
  readonly keyGenerator: { num: number } | null;
}

export interface StoreHandle {
  readonly name: string;
  readonly _rawObjectStore: RawStore;
}

type Class<Instance = object> = new (...args: unknown[]) => Instance;
type Borrowed = 'createObjectStore' | 'deleteObjectStore' | 'transaction';

interface Library {
  readonly IDBCursor: Class<{ _request: object; readonly key: unknown; readonly value?: unknown }>;
  readonly IDBCursorWithValue: Class;
  readonly IDBDatabase: Class<{ readonly objectStoreNames: DOMStringList }> & {
    readonly prototype: Record<Borrowed, (...args: unknown[]) => unknown>;
  };
  readonly IDBFactory: typeof IDBFactory;
  readonly IDBIndex: Class;
  readonly IDBKeyRange: Class;
  readonly IDBObjectStore: Class<StoreHandle>;
  readonly IDBRecord: Class;
}

const load = lazy<Library>('fake-indexeddb');
let loaded: Library | undefined;

export function library(): Library {
  if (loaded) return loaded;
  loaded = load();
  // A trace would show all the records that they lead to.
  for (const name of ['IDBCursor', 'IDBIndex', 'IDBObjectStore'] as const)
    Object.defineProperty(loaded[name].prototype, 'toJSON', { value: () => name, writable: true, configurable: true });
  return loaded;
}

/** Some names in order, in the library's own kind of list, which it does not export. */
export function listOf(names: Iterable<string>): DOMStringList {
  const rawObjectStores = new Map([...names].map((name) => [name, undefined]));
  return new (library().IDBDatabase)({ connections: [], rawObjectStores }).objectStoreNames;
}
