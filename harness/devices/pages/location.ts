// `location` and `history`.

import type { Host } from '../../model/host.ts';
import { tabOf } from './tab.ts';

function resolve({ page }: Host, url: unknown, error: string): URL {
  if (!URL.canParse(String(url), page)) throw new DOMException(`'${String(url)}' is not a valid URL.`, error);
  return new URL(String(url), page);
}

const PARTS = ['href', 'origin', 'protocol', 'host', 'hostname', 'port', 'pathname', 'search', 'hash'] as const;

export class Location {
  readonly #host: Host;
  readonly ancestorOrigins = Object.freeze([]);

  constructor(host: Host) {
    this.#host = host;
    // As in a browser they are its own, so that it can be spread.
    for (const part of PARTS) {
      const set = (value: string): void => {
        if (part === 'href') return this.assign(value);
        const url = Object.assign(new URL(host.page!), { [part]: part === 'hash' && value === '' ? '#' : value });
        if (part !== 'hash' || url.hash !== host.page!.hash) this.assign(url);
      };
      Object.defineProperty(this, part, { enumerable: true, get: () => host.page![part], set });
    }
  }

  assign(url: string | URL): void {
    tabOf(this.#host).go('push', resolve(this.#host, url, 'SyntaxError'));
  }

  replace(url: string | URL): void {
    tabOf(this.#host).go('replace', resolve(this.#host, url, 'SyntaxError'));
  }

  reload(): void {
    tabOf(this.#host).reload();
  }

  toString(): string {
    return this.#host.page!.href;
  }

  toJSON(): string {
    return this.toString();
  }
}

export class History {
  readonly #host: Host;
  scrollRestoration = 'auto';

  constructor(host: Host) {
    this.#host = host;
  }

  get length(): number {
    return tabOf(this.#host).visits.length;
  }

  get state(): unknown {
    return tabOf(this.#host).stateFor(this.#host);
  }

  pushState(state: unknown, _title: string, url?: string | URL | null): void {
    this.#add('push', state, url);
  }

  replaceState(state: unknown, _title: string, url?: string | URL | null): void {
    this.#add('replace', state, url);
  }

  back(): void {
    tabOf(this.#host).traverse(-1);
  }

  forward(): void {
    tabOf(this.#host).traverse(1);
  }

  go(delta = 0): void {
    tabOf(this.#host).traverse(delta | 0);
  }

  #add(how: 'push' | 'replace', state: unknown, given: string | URL | null | undefined): void {
    const host = this.#host;
    const copy: unknown = structuredClone(state ?? null);
    const url = given ? resolve(host, given, 'SecurityError') : host.page!;
    if (url.origin !== host.page!.origin)
      throw new DOMException(`A history state object with URL '${url}' cannot be created here.`, 'SecurityError');
    if (url.href !== host.page!.href) host.note(`is now at ${url.href.slice(url.origin.length)}`);
    tabOf(host).add(how, url, copy);
  }
}
