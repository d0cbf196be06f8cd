// What makes a node a page: its `window`.

import { messageOf } from '../../base/errors.ts';
import type { Host } from '../../model/host.ts';
import { commonGlobal, expose, exposePage } from '../../platform/own-globals.ts';
import { addHandlers, StorageEvent } from '../events.ts';
import { PageLinks } from '../page-links/page-links.ts';
import { installBlobStreams } from './blob-streams.ts';
import { hearBroadcast } from './broadcast.ts';
import { Connectivity } from './connectivity.ts';
import { fire, Target } from './event-target.ts';
import { isPageGlobal, makeGlobal, pageGlobals } from './globals.ts';
import { HANDLER, membersOf, withLazyMembers } from './lacking.ts';
import { NEWER_FUNCTIONS } from './language.ts';
import { Lifecycle } from './lifecycle.ts';
import { Location } from './location.ts';
import { hearPort, type Parcel } from './message-channel.ts';
import { navigatorFor } from './navigator.ts';
import { ErrorEvent, PromiseRejectionEvent } from './page-events.ts';
import { windowOf } from './remote-window.ts';

class Window extends Target {
  get [Symbol.toStringTag](): string {
    return 'Window';
  }

  toJSON(): string {
    return 'window';
  }
}

let hasHandlers = false;

function addWindowHandlers(): void {
  const names = [...membersOf('window')!].flatMap(([name, how]) => (how === HANDLER ? name.slice(2) : []));
  addHandlers(Window.prototype, names);
  hasHandlers = true;
}

/** It also shows the globals of all node code, such as `fetch`. Whatever is set on it becomes a global. */
function windowFor(host: Host): Record<string, unknown> {
  if (!hasHandlers) addWindowHandlers();
  const base = new Window();
  const isCommon = (key: string | symbol): boolean => typeof key === 'string' && !(key in base);
  const window = withLazyMembers(
    base,
    { has: isPageGlobal, make: (name) => makeGlobal(host, name), areOwn: true },
    {
      get: (_, key, self) => (isCommon(key) ? commonGlobal(key) : Reflect.get(base, key, self)),
      has: (_, key) => (isCommon(key) ? commonGlobal(key) !== undefined : key in base),
      defineProperty(_, key, field) {
        if (!Object.hasOwn(base, key)) expose(host, [key]);
        return Reflect.defineProperty(base, key, field);
      },
    },
  );
  for (const name of ['addEventListener', 'removeEventListener', 'dispatchEvent'] as const)
    Object.assign(base, { [name]: Target.prototype[name].bind(window) });
  let location: Location | undefined;
  Object.defineProperty(base, 'location', {
    configurable: true,
    enumerable: true,
    get: () => (location ??= new Location(host)),
    set(url: string) {
      (location ??= new Location(host)).assign(url);
    },
  });
  return window as unknown as Record<string, unknown>;
}

/** As in a browser's console, an error counts as uncaught unless a listener prevents that. */
function reportErrors(host: Host, window: object): void {
  let isReporting = false;
  host.handlesUncaught = (error, promise) => {
    if (isReporting) return false;
    const message = `Uncaught ${error instanceof Error ? String(error) : messageOf(error)}`;
    isReporting = true;
    const isHandled = !fire(
      window,
      promise
        ? new PromiseRejectionEvent('unhandledrejection', { cancelable: true, promise, reason: error })
        : new ErrorEvent('error', { cancelable: true, message, error }),
    );
    isReporting = false;
    return isHandled;
  };
}

function loadAfterFirstStep(host: Host): void {
  const { afterStep } = host;
  let isFirst = true;
  host.afterStep = () => {
    afterStep?.();
    if (isFirst) Lifecycle.finishLoading(host);
    isFirst = false;
  };
}

installBlobStreams();

export function openPage(host: Host): void {
  const window = (host.globals = windowFor(host));
  const navigator = navigatorFor(host);
  exposePage(host, pageGlobals(), NEWER_FUNCTIONS);
  window.navigator = window.clientInformation = navigator;
  const { localStorage } = window as { localStorage: Storage };
  reportErrors(host, window);
  loadAfterFirstStep(host);
  navigator.onLine = Connectivity.of(host).watch(host, (isOnline) => {
    navigator.onLine = isOnline;
    fire(window, isOnline ? 'online' : 'offline');
  });
  PageLinks.of(host).listeners.set(host, (packet, from) => {
    if (packet.packet === 'broadcast') hearBroadcast(host, packet);
    if (packet.packet === 'port') hearPort(host, packet);
    if (packet.packet === 'storage')
      fire(window, new StorageEvent('storage', { ...packet, storageArea: localStorage }));
    if (packet.packet !== 'post') return;
    const source = from === host.id ? window : windowOf(from);
    fire(window, (packet.parcel as Parcel).open(host, host.siteOf(from)!.url!.origin, source));
  });
}
