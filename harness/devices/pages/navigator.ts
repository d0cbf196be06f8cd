// `navigator`, and what `performance` has only in a browser.

import type { Host } from '../../model/host.ts';
import { commonGlobal } from '../../platform/own-globals.ts';
import { fetchOnBus } from '../connections/fetch.ts';
import { LockManager } from '../locks/locks.ts';
import { domOf } from './document.ts';
import { membersOf, standIn, withLacking, withLazyMembers } from './lacking.ts';
import { tabOf } from './tab.ts';
import { bodySize } from './xhr.ts';

const MOST_BEACON_BYTES = 65_536;

export class Navigator {
  onLine = true;
  readonly userAgent = 'Mozilla/5.0 (Statequake)';
  readonly appVersion = '5.0 (Statequake)';
  readonly languages = ['en-US'];
  readonly webdriver = false;
  readonly #host: Host;

  constructor(host: Host) {
    this.#host = host;
    // A proxy stands for it, which has no private fields.
    this.sendBeacon = this.sendBeacon.bind(this);
  }

  sendBeacon(url: string | URL, body?: BodyInit | null): boolean {
    const { href, protocol } = new URL(url, this.#host.page);
    if (!/^https?:$/.test(protocol)) throw new TypeError('Beacons are only supported over HTTP(S).');
    if (bodySize(body ?? '') > MOST_BEACON_BYTES) return false;
    fetchOnBus(this.#host, [href, { method: 'POST', body, keepalive: true, credentials: 'include' }]).catch(() => {});
    return true;
  }

  toJSON(): string {
    return 'navigator';
  }
}

const OF_NAVIGATOR: Record<string, (host: Host) => unknown> = {
  locks: (host) => new LockManager(host),
  clipboard: (host) => domOf(host).navigator.clipboard,
  permissions: (host) => domOf(host).navigator.permissions,
  storage: () =>
    withLacking(
      {
        estimate: () => Promise.resolve({ quota: 10 * 2 ** 30, usage: 0 }),
        persist: () => Promise.resolve(true),
        persisted: () => Promise.resolve(true),
      },
      'StorageManager',
      'navigator.storage',
    ),
};

export function navigatorFor(host: Host): Navigator {
  const members = (): ReadonlyMap<string, string> => membersOf('Navigator')!;
  return withLazyMembers(new Navigator(host), {
    has: (name) => members().has(name),
    make: (name) => OF_NAVIGATOR[name]?.(host) ?? standIn(members().get(name)!, `navigator.${name}`),
  });
}

/** Node's own, with the entry that tells how the page was reached. */
export function performanceFor(host: Host): object {
  const ofNode = commonGlobal('performance') as Performance;
  const members = membersOf('Performance')!;
  const own = {
    getEntriesByType: (entryType: string): object[] =>
      entryType === 'navigation'
        ? [{ entryType, name: host.page!.href, type: tabOf(host).reachedBy, startTime: 0, duration: 0 }]
        : ofNode.getEntriesByType(entryType),
    get navigation(): object {
      const type = ['navigate', 'reload', 'back_forward'].indexOf(tabOf(host).reachedBy);
      return withLacking({ type }, 'PerformanceNavigation', 'performance.navigation');
    },
  };
  return withLazyMembers(own, {
    has: (name) => name in ofNode || members.has(name),
    make(name) {
      const value: unknown = Reflect.get(ofNode, name);
      if (value === undefined) return standIn(members.get(name) ?? '=', `performance.${name}`);
      return typeof value === 'function' ? value.bind(ofNode) : value;
    },
  });
}
