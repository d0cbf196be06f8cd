// What makes a node a page: `window` and all that hangs on it. There is no DOM.

import type { Host } from '../../model/host.ts';
import { hearBroadcast } from './broadcast.ts';
import { cookiesFor, setCookie } from '../cookies/cookies.ts';
import { addHandlers, messageEvent, StorageEvent } from '../events.ts';
import { LockManager } from '../locks/locks.ts';
import { noteLacksOf } from '../../platform/missing-globals.ts';
import { addGlobals, commonGlobal, expose, readCommon } from '../../platform/own-globals.ts';
import { PageLinks } from '../page-links/page-links.ts';
import { Connectivity } from './connectivity.ts';
import { postTo, windowOf } from './remote-window.ts';
import { Storage, storageFor } from '../storage/storage.ts';

/** A page cannot leave. Where it asks to go is emitted, for properties to see. */
class Location extends URL {
  readonly #host: Host;

  constructor(host: Host) {
    super(host.page!);
    this.#host = host;
  }

  assign(url: string | URL): void {
    this.#host.emit({ type: 'navigate', url: new URL(url, this.href).href });
  }

  replace(url: string | URL): void {
    this.assign(url);
  }

  reload(): void {
    this.assign(this.href);
  }
}

for (const part of ['href', 'protocol', 'host', 'hostname', 'port', 'pathname', 'search'] as const) {
  Object.defineProperty(Location.prototype, part, {
    get(this: Location) {
      return Reflect.get(URL.prototype, part, this);
    },
    set(this: Location, value: string) {
      this.assign(part === 'href' ? value : Object.assign(new URL(this.href), { [part]: value }));
    },
  });
}

/** Assigning to the `location` of a window or a document is the same as assigning to its `href`. */
function giveLocation(owner: object, location: Location): void {
  Object.defineProperty(owner, 'location', {
    configurable: true,
    enumerable: true,
    get: () => location,
    set(url: string) {
      location.assign(url);
    },
  });
}

class Document extends EventTarget {
  readonly visibilityState = 'visible';
  readonly hidden = false;
  readonly readyState = 'complete';
  title = '';
  declare readonly location: Location;
  readonly #host: Host;

  constructor(host: Host, location: Location) {
    super();
    this.#host = host;
    giveLocation(this, location);
  }

  get baseURI(): string {
    return this.location.href;
  }

  get URL(): string {
    return this.location.href;
  }

  get cookie(): string {
    return cookiesFor(this.#host, this.location, 'script');
  }

  set cookie(text: string) {
    setCookie(this.#host, this.location, String(text), 'script');
  }

  hasFocus(): boolean {
    return true;
  }
}

class Navigator {
  onLine = true;
  readonly userAgent = 'Mozilla/5.0 (Statequake)';
  readonly language = 'en-US';
  readonly languages = ['en-US'];
  readonly #host: Host;
  #locks: LockManager | undefined;

  constructor(host: Host) {
    this.#host = host;
  }

  get locks(): LockManager {
    return (this.#locks ??= new LockManager(this.#host));
  }
}

/** Its own members are the page's globals. It also shows those of all node code, such as `fetch` and `setTimeout`. */
class Window extends EventTarget {
  readonly window = this;
  readonly self = this;
  readonly top = this;
  readonly parent = this;
  readonly opener = null;
  readonly isSecureContext = true;
  readonly origin: string;
  declare readonly location: Location;
  readonly document: Document;
  readonly navigator: Navigator;
  readonly localStorage: Storage;
  readonly sessionStorage: Storage;
  readonly Storage = Storage;
  readonly StorageEvent = StorageEvent;
  readonly postMessage: (...args: never[]) => void;
  override readonly addEventListener = EventTarget.prototype.addEventListener.bind(this);
  override readonly removeEventListener = EventTarget.prototype.removeEventListener.bind(this);
  override readonly dispatchEvent = EventTarget.prototype.dispatchEvent.bind(this);

  constructor(host: Host) {
    super();
    giveLocation(this, new Location(host));
    this.origin = this.location.origin;
    this.document = new Document(host, this.location);
    this.navigator = new Navigator(host);
    this.localStorage = storageFor(host, 'localStorage');
    this.sessionStorage = storageFor(host, 'sessionStorage');
    this.postMessage = postTo.bind(undefined, host.id);
  }

  toJSON(): string {
    return 'window';
  }
}

addHandlers(Window.prototype, ['message', 'messageerror', 'storage', 'online', 'offline']);
addHandlers(Document.prototype, ['visibilitychange']);
noteLacksOf(Document, 'document');
noteLacksOf(Navigator, 'navigator');
noteLacksOf(Location, 'location');

/** The windows that have been made. Setting a new member of one of those makes a global of it. */
const hosts = new WeakMap<object, Host>();

const isCommon = (base: object, key: string | symbol): key is string => typeof key === 'string' && !(key in base);

Object.setPrototypeOf(
  Window.prototype,
  new Proxy(Object.create(EventTarget.prototype) as object, {
    get: (base, key, window) => (isCommon(base, key) ? readCommon(key) : (Reflect.get(base, key, window) as unknown)),
    has: (base, key) => !isCommon(base, key) || commonGlobal(key) !== undefined,
    set(base, key, value, window: object) {
      const host = hosts.get(window);
      if (!host || typeof key !== 'string') return Reflect.set(base, key, value, window);
      addGlobals(host, { [key]: value });
      return true;
    },
  }),
);

export function openPage(host: Host): void {
  const window = new Window(host);
  const { navigator, localStorage } = window;
  hosts.set(window, host);
  host.globals = window as unknown as Record<string, unknown>;
  expose(host, Object.keys(window));
  navigator.onLine = Connectivity.of(host).watch(host, (isOnline) => {
    navigator.onLine = isOnline;
    window.dispatchEvent(new Event(isOnline ? 'online' : 'offline'));
  });
  PageLinks.of(host).listeners.set(host, (packet, from) => {
    if (packet.packet === 'broadcast') hearBroadcast(host, packet);
    if (packet.packet === 'storage')
      window.dispatchEvent(new StorageEvent('storage', { ...packet, storageArea: localStorage as globalThis.Storage }));
    if (packet.packet === 'post') {
      const source = from === host.id ? window : windowOf(from);
      window.dispatchEvent(messageEvent(packet.data, host.siteOf(from)!.url!.origin, source));
    }
  });
}
