// A page's globals. Each is made when the page first reads it. It comes from the table here, else from the scenario if that
// has set it for all code, else from the DOM library. Whatever else Chromium has gets a stand-in.

import type { Host } from '../../model/host.ts';
import { choose } from '../../platform/choose.ts';
import { commonGlobal, isForEveryNode } from '../../platform/own-globals.ts';
import { uncaught } from '../../platform/process.ts';
import { perScope } from '../../platform/scope.ts';
import { StorageEvent } from '../events.ts';
import { indexedDbGlobals } from '../indexed-db/factory.ts';
import { LockManager } from '../locks/locks.ts';
import { Storage, storageFor } from '../storage/storage.ts';
import { cookieStoreFor } from './cookie-store.ts';
import { documentOf, domOf } from './document.ts';
import { isInDom } from './dom/dom.ts';
import { Target } from './event-target.ts';
import { FileReader } from './file-reader.ts';
import { framesFor, idlePeriodsFor } from './frames.ts';
import { membersOf, standIn, withLacking } from './lacking.ts';
import { History, Location } from './location.ts';
import { Navigator, performanceFor } from './navigator.ts';
import * as events from './page-events.ts';
import { postTo } from './remote-window.ts';
import { lend } from './shared-classes.ts';
import { XMLHttpRequest, XMLHttpRequestEventTarget, XMLHttpRequestUpload } from './xhr.ts';

type Maker = (host: Host) => unknown;

const [framesOf, idlePeriodsOf] = [perScope(framesFor), perScope(idlePeriodsFor)];

/** Node's own, which can also be filled from a form. */
function formDataFor(host: Host): typeof FormData {
  return new Proxy(commonGlobal('FormData') as typeof FormData, {
    construct(type, [form, submitter]: ConstructorParameters<typeof FormData>, target) {
      const data = Reflect.construct(type, [], target) as FormData;
      const fields = form === undefined ? [] : new (domOf(host).global('FormData') as typeof FormData)(form, submitter);
      for (const [name, value] of fields)
        data.append(name, typeof value === 'string' || value.size > 0 ? value : new File([], ''));
      return data;
    },
  });
}

const SAME_FOR_ALL = {
  ...events,
  EventTarget: Target,
  StorageEvent,
  Storage,
  LockManager,
  History,
  Location,
  Navigator,
  FileReader,
  XMLHttpRequest,
  XMLHttpRequestEventTarget,
  XMLHttpRequestUpload,
  webkitURL: URL,
  innerWidth: 1280,
  innerHeight: 720,
  opener: null,
  name: '',
  closed: false,
  isSecureContext: true,
};

const MAKERS: Readonly<Record<string, Maker>> = {
  ...Object.fromEntries(Object.entries(SAME_FOR_ALL).map(([name, value]) => [name, () => value])),
  ...Object.fromEntries(
    ['window', 'self', 'top', 'parent', 'frames'].map((name) => [name, (host: Host) => host.globals]),
  ),
  ...indexedDbGlobals,
  Window: (host) => host.globals!.constructor,
  origin: (host) => host.page!.origin,
  document: documentOf,
  cookieStore: cookieStoreFor,
  history: (host) => new History(host),
  localStorage: (host) => storageFor(host, 'localStorage'),
  sessionStorage: (host) => storageFor(host, 'sessionStorage'),
  performance: performanceFor,
  FormData: formDataFor,
  // Monitors wrap its methods, and each page has its own monitor.
  console: () => ({ ...(commonGlobal('console') as object) }),
  postMessage: (host) => postTo.bind(undefined, host.id),
  requestAnimationFrame: (host) => framesOf(host).request,
  cancelAnimationFrame: (host) => framesOf(host).cancel,
  requestIdleCallback: (host) => idlePeriodsOf(host).request,
  cancelIdleCallback: (host) => idlePeriodsOf(host).cancel,
  reportError: (host) => (error: unknown) => uncaught(host, error),
  alert: (host) => (text: unknown) => host.note(`alerts "${String(text)}"`),
  confirm: () => () => choose([true, false]),
  // No policy is enforced, so text will do wherever a trusted value would.
  trustedTypes: () =>
    withLacking(
      { createPolicy: (name: string, rules: object) => ({ name, ...rules }), emptyHTML: '', emptyScript: '' },
      'TrustedTypePolicyFactory',
      'trustedTypes',
    ),
};

let names: ReadonlySet<string> | undefined;

/** The names of all globals that a page may have and other nodes do not. */
export function pageGlobals(): ReadonlySet<string> {
  const listed = (): string[] => [...membersOf('window')!.keys(), ...membersOf('EventTarget')!.keys()];
  return (names ??= new Set([...listed(), ...Object.keys(MAKERS)].filter((name) => !isForEveryNode(name))));
}

/** A test runner's DOM is not the scenario's doing, and all runs would share it. */
const isSetForAll = (name: string): boolean =>
  commonGlobal(name) !== undefined && commonGlobal('document') === undefined;

export function isPageGlobal(name: string): boolean {
  return Object.hasOwn(MAKERS, name) || (pageGlobals().has(name) && !isSetForAll(name));
}

export function makeGlobal(host: Host, name: string): unknown {
  if (!Object.hasOwn(MAKERS, name) && !isInDom(name)) return standIn(membersOf('window')!.get(name) ?? '=', name);
  const value = Object.hasOwn(MAKERS, name) ? MAKERS[name](host) : domOf(host).global(name);
  if (typeof value === 'function' && value.prototype) lend(host, value);
  return value;
}
