// `localStorage` and `sessionStorage`. A write is seen at once by every page that shares the area, unless a fault delays
// its `storage` event, which comes later, as a message.

import type { Host } from '../../model/host.ts';
import type { PlannedNode } from '../../model/plan.ts';
import { BaseDevice } from '../device.ts';
import { storageKeyOf } from '../page-links/browsers.ts';
import type { WordsFor } from '../words.ts';
import { Items } from './items.ts';
import { type StorageArea, View } from './view.ts';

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

export type { StorageArea };

/** A page shares `localStorage` with its origin in its browser, and keeps `sessionStorage` through crashes. */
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

/** By the object that pages hold, which is a proxy and so can have no private fields. */
const views = new WeakMap<object, View>();

function viewOf(storage: object): View {
  const view = views.get(storage);
  if (!view) throw new TypeError('Illegal invocation');
  return view;
}

export class Storage {
  get length(): number {
    return viewOf(this).items.size;
  }

  key(index: number): string | null {
    return viewOf(this).items.keyAt(index >>> 0) ?? null;
  }

  getItem(key: string): string | null {
    return viewOf(this).get(String(key)) ?? null;
  }

  setItem(key: string, value: string): void {
    viewOf(this).set(String(key), String(value));
  }

  removeItem(key: string): void {
    viewOf(this).set(String(key), undefined);
  }

  clear(): void {
    viewOf(this).clear();
  }
}

const isItem = (target: object, key: string | symbol): key is string => typeof key === 'string' && !(key in target);

/** Items can also be read, set, deleted and listed as properties. */
export function storageFor(host: Host, name: StorageArea): Storage {
  const view = new View(host, name, StorageAreas.of(host).itemsOf(host.id, name));
  const storage: Storage = new Proxy(new Storage(), {
    get: (target, key) => (isItem(target, key) ? view.get(key) : (Reflect.get(target, key, storage) as unknown)),
    has: (target, key) => !isItem(target, key) || view.get(key) !== undefined,
    set: (_, key, value: string) => (storage.setItem(key as string, value), true),
    deleteProperty: (_, key) => (storage.removeItem(key as string), true),
    ownKeys: (target) => view.items.keys().filter((key) => isItem(target, key)),
    getOwnPropertyDescriptor: (target, key) =>
      isItem(target, key) && view.get(key) !== undefined
        ? { value: view.get(key), writable: true, enumerable: true, configurable: true }
        : undefined,
  });
  views.set(storage, view);
  return storage;
}
