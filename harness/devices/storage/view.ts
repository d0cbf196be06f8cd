// One page's view of a storage area. Each process of Chromium has a copy, which takes its own writes at once and the
// others' in the order in which the browser got them. Here a page has a copy only while a fault delays a write.

import { shorten } from '../../base/shorten.ts';
import type { Host } from '../../model/host.ts';
import type { Message } from '../../world/due.ts';
import type { Life } from '../../world/node.ts';
import { PageLinks } from '../page-links/page-links.ts';
import type { Items, Write } from './items.ts';

export type StorageArea = 'localStorage' | 'sessionStorage';

/** What Chromium allows an origin, in characters of keys and values together. */
const QUOTA = 5 * 1024 * 1024;

/** By a storage event: the last write before the one that it tells of. */
const writesBefore = new WeakMap<Message, Write>();

export class View {
  private copy: { readonly items: Items; readonly lacks: Message; readonly told: Set<string> } | undefined;
  private lookedIn: number | undefined;

  constructor(
    private readonly host: Host,
    private readonly name: StorageArea,
    private readonly shared: Items,
  ) {}

  get items(): Items {
    const { host, shared } = this;
    const step = (host as Life).step?.index;
    if (this.name === 'localStorage' && step !== undefined && step !== this.lookedIn) {
      this.lookedIn = step;
      const lacks = PageLinks.of(host).keptFrom(host);
      if (lacks !== this.copy?.lacks)
        this.copy = lacks && { items: shared.lackingOthers(writesBefore.get(lacks)!, host), lacks, told: new Set() };
    }
    return this.copy?.items ?? shared;
  }

  get(key: string): string | undefined {
    const value = this.items.get(key);
    const { copy } = this;
    if (copy && value !== this.shared.get(key) && copy.told.size < copy.told.add(key).size)
      this.host.note(`does not see the last write to localStorage.${key} yet`);
    return value;
  }

  /** Without a value, it removes the item. */
  set(key: string, value: string | undefined): void {
    const { items, name, host, shared } = this;
    if (value !== undefined && items.charactersAfter(key, value) > QUOTA)
      throw new DOMException(`Setting the value of '${key}' exceeded the quota.`, 'QuotaExceededError');
    const [seen, old, before] = [items.get(key), shared.get(key), shared.lastWrite];
    if (value !== undefined) host.note(`sets ${name}.${key} = ${shorten(value, 70)}`);
    else if (seen !== undefined) host.note(`removes ${name}.${key}`);
    if (seen === value) return;
    this.write(key, value);
    if (old !== value) this.tellOthers(before, key, old ?? null, value ?? null);
  }

  clear(): void {
    const { items, shared } = this;
    if (items.size === 0) return;
    const before = shared.lastWrite;
    for (const key of new Set([...items.keys(), ...shared.keys()])) this.write(key, undefined);
    this.host.note(`clears ${this.name}`);
    this.tellOthers(before, null, null, null);
  }

  /** An object that has outlived a crash may still call the old page's code, whose writes count for nothing. */
  private write(key: string, value: string | undefined): void {
    const { host, shared, copy } = this;
    if (!host.alive) return;
    shared.write(key, value, host);
    copy?.items.write(key, value);
  }

  private tellOthers(before: Write, key: string | null, oldValue: string | null, newValue: string | null): void {
    const { host, name } = this;
    if (!host.alive || name === 'sessionStorage') return;
    const links = PageLinks.of(host);
    const change = { key, oldValue, newValue, url: host.page!.href };
    // A page that opens later finds the value stored, and so is told of no change.
    for (const { id, up } of links.peersOf(host)) {
      const event = up && links.send(host, id, { type: 'storage', packet: 'storage', ...change });
      if (event) writesBefore.set(event, before);
    }
  }
}
