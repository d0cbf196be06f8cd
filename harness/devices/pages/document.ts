// `document`. It begins with the few members that need no DOM. When any other is touched, the same object becomes the
// library's document, and keeps those few.

import type { Host } from '../../model/host.ts';
import { keepersOf } from '../../platform/process.ts';
import { perScope } from '../../platform/scope.ts';
import { cookiesFor, setCookie } from '../cookies/cookies.ts';
import { addHandlers } from '../events.ts';
import { type Dom, makeDom } from './dom/dom.ts';
import { PATH, type Stop, Target } from './event-target.ts';
import { statusOf } from './lifecycle.ts';
import { tabOf } from './tab.ts';

const hosts = new WeakMap<object, Host>();
const hostOf = (document: object): Host => hosts.get(document)!;

class Document extends Target {
  get defaultView(): object {
    return hostOf(this).globals!;
  }

  get location(): unknown {
    return hostOf(this).globals!.location;
  }

  set location(url: unknown) {
    hostOf(this).globals!.location = url;
  }

  get URL(): string {
    return hostOf(this).page!.href;
  }

  get baseURI(): string {
    return this.URL;
  }

  get referrer(): string {
    return tabOf(hostOf(this)).referrer;
  }

  get readyState(): string {
    return statusOf(hostOf(this)).readyState;
  }

  get hidden(): boolean {
    return statusOf(hostOf(this)).isHidden;
  }

  get visibilityState(): string {
    return statusOf(hostOf(this)).isHidden ? 'hidden' : 'visible';
  }

  get cookie(): string {
    return cookiesFor(hostOf(this), hostOf(this).page!, 'script');
  }

  set cookie(text: string) {
    setCookie(hostOf(this), hostOf(this).page!, String(text), 'script');
  }

  hasFocus(): boolean {
    return true;
  }

  toJSON(): string {
    return 'document';
  }
}

const { constructor: _, ...KEPT } = Object.getOwnPropertyDescriptors(Document.prototype);

/** Until there is a DOM. */
class EarlyDocument extends Document {
  override [PATH]({ type }: Event): Stop[] {
    return (type === 'load' ? [this] : [this, this.defaultView]).map((at) => ({ at, target: this }));
  }
}

addHandlers(Document.prototype, ['visibilitychange', 'readystatechange']);

export const documentOf = perScope((host): object => {
  const document = new EarlyDocument();
  const early = Object.create(EarlyDocument.prototype) as object;
  const needsDom = (key: string | symbol): boolean => typeof key === 'string' && !(key in early) && key !== 'then';
  const ownerOf = (key: string | symbol): object => (needsDom(key) ? (domOf(host), document) : early);
  hosts.set(document, host);
  statusOf(host).document = document;
  return Object.setPrototypeOf(
    document,
    new Proxy(early, {
      get: (_, key) => Reflect.get(ownerOf(key), key, document),
      set: (_, key, value) => Reflect.set(ownerOf(key), key, value, document),
      has: (_, key) => key in ownerOf(key),
    }),
  ) as object;
});

export const domOf = perScope((host): Dom => {
  const document = documentOf(host);
  const dom = makeDom(host, document);
  // A user may act on it at any time.
  keepersOf(host).add(() => true);
  // The page may have replaced some, as tests do with `visibilityState`.
  for (const [name, member] of Object.entries(KEPT))
    if (!Object.hasOwn(document, name)) Object.defineProperty(document, name, member as PropertyDescriptor);
  return dom;
});
