// Opening, upgrading and deleting a database. Each generator runs when its turn has come, and yields while it waits.

import { IDBDatabase } from './connection.ts';
import type { Database } from './database.ts';
import { type DatabaseEvent, IDBVersionChangeEvent } from './events.ts';
import type { IDBRequest } from './request.ts';
import type { Tab } from './tab.ts';

export interface Asking {
  readonly tab: Tab;
  readonly database: Database;
  readonly request: IDBRequest;
}

/** Asks all connections to close, and waits until they have. */
function* closingOthers({ tab, database, request }: Asking, newVersion: number | null): Generator<void> {
  const { connections, name, version: oldVersion } = database;
  const eventOf = (type: string): DatabaseEvent => new IDBVersionChangeEvent(type, { oldVersion, newVersion });
  const unasked = new Set([...connections].filter((connection) => !connection._closePending));
  for (const connection of unasked) {
    const ask = (): void => {
      connection._fire(eventOf('versionchange'), connection._tab);
      unasked.delete(connection);
      database.proceed();
    };
    connection._tab.tell('start', `is asked to close the database "${name}"`, ask, {
      isWanted: () => !connection._closePending,
    });
  }
  const open = (): string[] => [...connections].flatMap((one) => (one._closePending ? [] : one._tab.life.id));
  while ([...unasked].some((connection) => connections.has(connection) && !connection._closePending)) yield;
  if (open().length > 0) {
    const text = `is blocked by ${[...new Set(open())].join(' and ')}, where the database "${name}" is still open`;
    tab.tell('start', text, () => request._fire(eventOf('blocked'), tab));
  }
  while (connections.size > 0) yield;
}

/** Returns whether it has committed. */
function* upgrading(asking: Asking, connection: IDBDatabase, newVersion: number): Generator<void, boolean> {
  const { tab, database, request } = asking;
  const { name, version: oldVersion } = database;
  let isCommitted: boolean | undefined;
  tab.tell('open', `upgrades the database "${name}" to version ${newVersion}`, () => {
    database.version = connection.version = newVersion;
    connection._runningVersionchangeTransaction = true;
    const transaction = connection._createTransaction([...database.rawObjectStores.keys()], 'versionchange', 'default');
    transaction._rollbackLog.push(() => (database.version = connection.version = oldVersion));
    transaction._onFinished = (outcome) => {
      isCommitted = outcome;
      connection._runningVersionchangeTransaction = false;
      connection._closePending ||= !outcome;
    };
    request._settle(connection);
    request.transaction = transaction;
    transaction._answer(request, new IDBVersionChangeEvent('upgradeneeded', { oldVersion, newVersion }));
  });
  // oxlint-disable-next-line no-unmodified-loop-condition -- it is set while this waits
  while (isCommitted === undefined) yield;
  return isCommitted;
}

export function* opening(asking: Asking, wanted: number | undefined): Generator<void> {
  const { tab, database, request } = asking;
  const { name, version: stored } = database;
  const version = wanted ?? (stored || 1);
  const answer = (result: IDBDatabase | undefined, error?: DOMException): void => {
    request.transaction = null;
    request._fire(request._settle(result, error), tab);
  };
  const refuse = (message: string, kind: string): void => answer(undefined, new DOMException(message, kind));
  if (version < stored) {
    const message = `The requested version (${version}) is less than the existing version (${stored}).`;
    const text = `cannot open version ${version} of the database "${name}", which has version ${stored}`;
    return tab.tell('open', text, () => refuse(message, 'VersionError'));
  }
  if (version > stored) yield* closingOthers(asking, version);
  const connection = new IDBDatabase(tab, database);
  const isUpgraded = version === stored || (yield* upgrading(asking, connection, version));
  tab.tell(
    version === stored ? 'open' : 'none',
    `${isUpgraded ? 'opens' : 'cannot open'} the database "${name}"`,
    () => {
      if (!connection._closePending) answer(connection);
      else if (isUpgraded) refuse('The connection was closed.', 'AbortError');
      else refuse('Version change transaction was aborted in upgradeneeded event handler.', 'AbortError');
    },
  );
}

export function* deleting(asking: Asking): Generator<void> {
  const { tab, database, request } = asking;
  const { name, version: oldVersion } = database;
  yield* closingOthers(asking, null);
  database.version = 0;
  database.rawObjectStores.clear();
  database.commitSchema();
  tab.tell('open', `has deleted the database "${name}"`, () => {
    request._settle(undefined);
    request._fire(new IDBVersionChangeEvent('success', { oldVersion }), tab);
  });
}
