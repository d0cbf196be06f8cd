// A page's DOM. The library's window stays behind the page's own, and takes from that whatever is not the DOM.

import type { Host } from '../../../model/host.ts';
import { outside } from '../../../platform/in-scope.ts';
import { uncaught } from '../../../platform/process.ts';
import { library, sharedPrototype } from './library.ts';

export interface Dom {
  /** One of the library's globals. */
  global(name: string): unknown;
  readonly navigator: Pick<Navigator, 'clipboard' | 'permissions'>;
}

const OF_THE_PAGE = [
  'location',
  'history',
  'console',
  'DOMException',
  'innerWidth',
  'innerHeight',
  'performance',
  'setTimeout',
  'clearTimeout',
  'queueMicrotask',
  'requestAnimationFrame',
  'addEventListener',
  'removeEventListener',
  'dispatchEvent',
];

export const isInDom = (name: string): boolean => library().sample[name] !== undefined;

/** `document` becomes the library's document. */
export function makeDom(host: Host, document: object): Dom {
  const { keys, sample, newWindow } = library();
  const window = newWindow();
  for (const name of OF_THE_PAGE) Object.defineProperty(window, name, { get: () => host.globals![name] });
  window[keys.dispatchError] = (error: unknown) => uncaught(host, error);
  for (const name of ['Document', 'DocumentFragment']) {
    const type = window[name] as { prototype: object };
    // Their subclasses do not extend the window's own.
    const isInstance = Object.prototype.isPrototypeOf.bind(sharedPrototype(type.prototype, keys));
    Object.defineProperty(type, Symbol.hasInstance, { value: isInstance });
  }
  // The library can run a constructor on an object that is a node already, as it does for a custom element.
  const HTMLDocument = window.HTMLDocument as { new (): Document; prototype: object };
  Object.setPrototypeOf(document, HTMLDocument.prototype);
  Object.assign(document, Reflect.construct(window.Node as typeof Node, [], HTMLDocument));
  Reflect.set(HTMLDocument, keys.customElementUpgradeTarget, document);
  const made = outside(() => new HTMLDocument());
  Reflect.deleteProperty(HTMLDocument, keys.customElementUpgradeTarget);
  Object.assign(made, { [keys.defaultView]: window });
  window.document = made;
  made.insertBefore(made.implementation.createDocumentType('html', '', ''), made.documentElement);
  return {
    global(name) {
      const value = (name.endsWith('Event') ? sample : window)[name];
      return typeof value === 'function' && !Object.hasOwn(window, name) ? value.bind(window) : value;
    },
    navigator: window.navigator as Navigator,
  };
}
