// The databases of a run. The pages of an origin in one browser share them. A page that ends closes its connections, and
// aborts the transactions that it has not told the browser to commit.

import type { Host } from '../../model/host.ts';
import type { Site } from '../../model/site.ts';
import type { StoredDatabases } from '../../model/world.ts';
import type { Life } from '../../world/node.ts';
import { BaseDevice } from '../device.ts';
import { storageKeyOf } from '../page-links/browsers.ts';
import { Database } from './database.ts';
import { Tab } from './tab.ts';

export class IndexedDb extends BaseDevice {
  static readonly id = 'IndexedDB';

  /** The incarnations that have used it. */
  readonly tabs = new Map<Host, Tab>();
  private readonly byKey = new Map<string | undefined, Map<string, Database>>();

  tabOf(host: Host): Tab {
    const { tabs, run } = this;
    const last = [...tabs.values()].findLast(({ life }) => life.id === host.id);
    if (!tabs.has(host)) tabs.set(host, new Tab(host as Life, run, this, last?.untold ?? []));
    return tabs.get(host)!;
  }

  databasesOf(site: Site | undefined): Map<string, Database> {
    const key = storageKeyOf(site);
    if (!this.byKey.has(key)) this.byKey.set(key, new Map());
    return this.byKey.get(key)!;
  }

  databaseOf({ life }: Tab, name: string): Database {
    const databases = this.databasesOf(life.siteOf(life.id));
    if (!databases.has(name)) databases.set(name, new Database(name));
    return databases.get(name)!;
  }

  /** What has been committed, as properties see it. */
  show(site: Site | undefined): StoredDatabases {
    const existing = [...this.databasesOf(site).values()].filter(({ committed }) => committed.version > 0);
    return Object.fromEntries(
      existing.map(({ name, committed }) => [
        name,
        Object.fromEntries([...committed.stores].map(([storeName, store]) => [storeName, store.show()])),
      ]),
    );
  }

  override crashed(life: Life): void {
    const tab = this.tabs.get(life);
    if (tab) for (const database of this.databasesOf(life.siteOf(life.id)).values()) database.pageEnded(tab);
  }
}
