// `localStorage` and `sessionStorage`. A write is seen at once by every page that shares the area, and its `storage`
// event comes later, as a message.

import { shorten } from '../../base/shorten.ts';
import type { Host } from '../../model/host.ts';
import type { PlannedNode } from '../../model/plan.ts';
import { BaseDevice } from '../device.ts';
import { storageKeyOf } from '../page-links/browsers.ts';
import { PageLinks } from '../page-links/page-links.ts';
import type { WordsFor } from '../words.ts';
import { Items } from './items.ts';

declare module '../../model/packet.ts' {
  interface PacketFields {
    storage: { key: string | null; oldValue: string | null; newValue: string | null; url: string };
  }
}

export const words: WordsFor<'storage'> = {
  storage: {
    receiving: ({ key }, from) => `gets a storage event${key === null ? '' : ` for ${key}`} from ${from}`,
    isNoted: true,
  },
};

export type StorageArea = 'localStorage' | 'sessionStorage';

/** A page shares `localStorage` with its origin, and keeps `sessionStorage` through crashes. */
export class StorageAreas extends BaseDevice {
  static readonly id = 'storage';

  private readonly areas = new Map<string, Items>();

  itemsOf(id: string, area: StorageArea): Items {
    const { nodes, byId } = this.run.plan;
    const ownerOf = (node: PlannedNode): string | undefined =>
      area === 'localStorage' ? storageKeyOf(node.site) : node.id;
    const owner = ownerOf(byId.get(id)!);
    const key = `${area} ${owner}`;
    if (!this.areas.has(key)) {
      const sharers = nodes.filter((node) => ownerOf(node) === owner);
      this.areas.set(key, new Items(sharers.flatMap(({ spec }) => Object.entries(spec[area] ?? {}))));
    }
    return this.areas.get(key)!;
  }
}

/** What Chromium allows an origin, in characters of keys and values together. */
const QUOTA = 5 * 1024 * 1024;

interface Area {
  readonly host: Host;
  readonly name: StorageArea;
  readonly items: Items;
}

/** By the object that pages hold, which is a proxy and so can have no private fields. */
const areas = new WeakMap<object, Area>();

function areaOf(storage: object): Area {
  const area = areas.get(storage);
  if (!area) throw new TypeError('Illegal invocation');
  return area;
}

/** An object that has outlived a crash may still call the old page's code, whose writes count for nothing. */
function write({ host, items }: Area, key: string, value: string | undefined): void {
  if (host.alive) items.write(key, value);
}

function changed({ host, name }: Area, key: string | null, oldValue: string | null, newValue: string | null): void {
  if (!host.alive) return;
  host.note(
    key === null
      ? `clears ${name}`
      : newValue === null
        ? `removes ${name}.${key}`
        : `sets ${name}.${key} = ${shorten(newValue, 70)}`,
  );
  if (name === 'sessionStorage' || (key !== null && oldValue === newValue)) return;
  const links = PageLinks.of(host);
  // A page that opens later finds the value stored, and so is told of no change.
  for (const { id, up } of links.peersOf(host))
    if (up) links.send(host, id, { type: 'storage', packet: 'storage', key, oldValue, newValue, url: host.page!.href });
}

export class Storage {
  get length(): number {
    return areaOf(this).items.size;
  }

  key(index: number): string | null {
    return areaOf(this).items.keyAt(index >>> 0) ?? null;
  }

  getItem(key: string): string | null {
    return areaOf(this).items.get(String(key)) ?? null;
  }

  setItem(givenKey: string, givenValue: string): void {
    const [area, key, value] = [areaOf(this), String(givenKey), String(givenValue)];
    const old = area.items.get(key) ?? null;
    if (area.items.charactersAfter(key, value) > QUOTA)
      throw new DOMException(`Setting the value of '${key}' exceeded the quota.`, 'QuotaExceededError');
    write(area, key, value);
    changed(area, key, old, value);
  }

  removeItem(givenKey: string): void {
    const [area, key] = [areaOf(this), String(givenKey)];
    const old = area.items.get(key);
    if (old === undefined) return;
    write(area, key, undefined);
    changed(area, key, old, null);
  }

  clear(): void {
    const area = areaOf(this);
    if (area.items.size === 0) return;
    for (const key of area.items.keys()) write(area, key, undefined);
    changed(area, null, null, null);
  }
}

const isItem = (target: object, key: string | symbol): key is string => typeof key === 'string' && !(key in target);

/** Items can also be read, set, deleted and listed as properties. */
export function storageFor(host: Host, name: StorageArea): Storage {
  const items = StorageAreas.of(host).itemsOf(host.id, name);
  const storage: Storage = new Proxy(new Storage(), {
    get: (target, key) => (isItem(target, key) ? items.get(key) : (Reflect.get(target, key, storage) as unknown)),
    has: (target, key) => !isItem(target, key) || items.get(key) !== undefined,
    set: (_, key, value: string) => (storage.setItem(key as string, value), true),
    deleteProperty: (_, key) => (storage.removeItem(key as string), true),
    ownKeys: (target) => items.keys().filter((key) => isItem(target, key)),
    getOwnPropertyDescriptor: (target, key) =>
      isItem(target, key) && items.get(key) !== undefined
        ? { value: items.get(key), writable: true, enumerable: true, configurable: true }
        : undefined,
  });
  areas.set(storage, { host, name, items });
  return storage;
}
