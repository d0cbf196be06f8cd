// Loads happy-dom, once for the thread, and makes it a DOM and no more. It is cut off from its own browser, which is all that
// could run a script, make a request or navigate. Its nodes dispatch events as the rest of a page does.

import { inspect } from 'node:util';
import { outside } from '../../../platform/in-scope.ts';
import { lazy } from '../../../platform/lazy.ts';
import { addHandlers } from '../../events.ts';
import { PATH, SELF, type Stop, Target } from '../event-target.ts';
import { HANDLER, membersOf, refuseApi, refuseToSimulate, standIn } from '../lacking.ts';
import { installBehaviour } from './behaviour.ts';

type HappyDom = typeof import('./happy-dom.lazy.ts');
type Fields = Record<string | symbol, unknown>;

export interface Library {
  /** The keys of its private fields, by their names. */
  readonly keys: Readonly<Record<string, symbol>>;
  /** A window of no page, which shows what the library has. */
  readonly sample: Fields;
  newWindow(): Fields;
}

/** It has these only in name: they do nothing, or belong to its own browser. */
const EMPTY_GLOBALS =
  /^((Intersection|Resize)Observer|OffscreenCanvas|(create)?ImageBitmap|ImageData|Media(Stream|Recorder)\w*|[cC]ookieStore|getScreenDetails|open|close|resize(To|By)|IDB\w+)$/;

const EMPTY_MEMBERS = {
  Document: ['elementFromPoint'],
  HTMLCanvasElement: ['getContext', 'toDataURL', 'toBlob', 'captureStream', 'transferControlToOffscreen'],
  HTMLMediaElement: ['play', 'load', 'captureStream'],
};

const apiOf = (type: string, name: string): string =>
  type === 'Document' ? `document.${name}` : `${type}.prototype.${name}`;

const nothing = (): void => {};

function cutOffBrowser({ AsyncTaskManager, BrowserWindow, WindowBrowserContext, ...happy }: HappyDom): void {
  Object.assign(WindowBrowserContext, { setWindowBrowserFrameRelation: nothing });
  Object.assign(WindowBrowserContext.prototype, { getSettings: () => happy.DEFAULT_SETTINGS });
  // Each window would set timers, to fire a `load` of its own.
  Object.assign(AsyncTaskManager.prototype, { waitUntilComplete: () => new Promise(nothing) });
  // That takes most of the time of making a window.
  Object.assign(BrowserWindow.prototype, { [happy.PropertySymbol.bindMethods]: nothing });
}

function pathOf(this: Node & Target, event: Event): Stop[] {
  const path: Stop[] = [];
  let target = this[SELF];
  for (let at: Node | null = target as Node; at;) {
    path.push({ at, target });
    if ((at as Partial<Element>).hasAttribute?.(`on${event.type}`))
      refuseToSimulate(`an \`on${event.type}\` attribute`, 'Add a listener instead');
    const { defaultView, host } = at as { defaultView?: { document: Node }; host?: Node };
    if (at.nodeType === at.DOCUMENT_FRAGMENT_NODE && host && event.composed) at = target = host;
    else if (at.nodeType === at.DOCUMENT_NODE && defaultView?.document === at && event.type !== 'load')
      return [...path, { at: defaultView, target }];
    else at = at.parentNode;
  }
  return path;
}

function shareEvents(happy: HappyDom, sample: Fields): void {
  const { prototype } = happy.EventTarget;
  // Its events are instances of `Event`, but Node's members would throw for them.
  Object.defineProperties(Object.setPrototypeOf(happy.Event.prototype, Event.prototype), {
    srcElement: { value: null, writable: true },
    returnValue: { value: true, writable: true },
    isTrusted: { value: false },
    [inspect.custom]: { value: Target.prototype[inspect.custom] },
  });
  Object.setPrototypeOf(prototype, Target.prototype);
  for (const name of ['addEventListener', 'removeEventListener', 'attachEvent', 'detachEvent'])
    Reflect.deleteProperty(prototype, name);
  Object.defineProperty(prototype, SELF, {
    get(this: Fields) {
      return this[happy.PropertySymbol.proxy] ?? this;
    },
  });
  Object.assign(prototype, {
    dispatchEvent(this: Target, event: Event): boolean {
      Target.prototype.dispatchEvent.call(this, event);
      // A few of its classes keep a handler in a plain field.
      const handler: unknown = Object.getOwnPropertyDescriptor(this, `on${event.type}`)?.value;
      if (typeof handler === 'function') handler.call(this, event);
      return !event.defaultPrevented;
    },
  });
  Object.assign((sample.Node as typeof Node).prototype, { [PATH]: pathOf });
}

/** Of some classes, each window has a subclass of its own. */
export function sharedPrototype(prototype: object, keys: Library['keys']): object {
  return Object.hasOwn(prototype, keys.window) ? (Object.getPrototypeOf(prototype) as object) : prototype;
}

/** A member of an element that stands for the attribute of its name. */
function reflected(name: string, initial: unknown): PropertyDescriptor {
  return {
    configurable: true,
    get(this: Element) {
      const text = this.getAttribute(name);
      if (text === null) return initial;
      return typeof initial === 'boolean'
        ? !/^(false|no|off)$/.test(text)
        : typeof initial === 'number'
          ? Number(text)
          : text;
    },
    set(this: Element, value: unknown) {
      if (initial === false && !value) this.removeAttribute(name);
      else this.setAttribute(name, String(value));
    },
  };
}

function lacking(type: string, name: string, how: string): PropertyDescriptor {
  return {
    configurable: true,
    get: () => standIn(how, apiOf(type, name)),
    set(this: object, value: unknown) {
      Object.defineProperty(this, name, { value, writable: true, configurable: true, enumerable: true });
    },
  };
}

/** Gives a class the members that it has in Chromium. */
function complete(type: string, prototype: object): void {
  for (const name of Object.getOwnPropertyNames(prototype))
    if (/^on[a-z]+$/.test(name)) Reflect.deleteProperty(prototype, name);
  for (const [name, how] of membersOf(type, false) ?? []) {
    if (how === HANDLER) addHandlers(prototype as EventTarget, [name.slice(2)]);
    if (name in prototype) continue;
    const isReflected = /^HTML\w*Element$/.test(type) && /^=["\dtf]/.test(how);
    Object.defineProperty(
      prototype,
      name,
      isReflected ? reflected(name, JSON.parse(how.slice(1))) : lacking(type, name, how),
    );
  }
}

/** For a kind of event that the library has only as another name for `Event`. */
function eventClass(name: string, base: typeof Event): typeof Event {
  const fields = [...(membersOf(name, false) ?? [])].filter(([, how]) => how !== '()');
  const made = class extends base {
    constructor(type: string, init: EventInit = {}) {
      super(type, init);
      for (const [field] of fields) if (field in init) Reflect.set(this, field, Reflect.get(init, field));
    }
  };
  return Object.defineProperty(made, 'name', { value: name });
}

/** If the watchdog stops it, it begins again with another copy of the library. */
function prepare(): Library {
  const happy = lazy<HappyDom>('happy-dom')();
  cutOffBrowser(happy);
  const newWindow = (): Fields => outside(() => new happy.GlobalWindow()) as unknown as Fields;
  const [keys, sample] = [happy.PropertySymbol as Library['keys'], newWindow()];
  shareEvents(happy, sample);
  // A page's files are Node's, and may be put in an input.
  Object.defineProperty(sample.Blob, Symbol.hasInstance, { value: (value?: Blob) => value?.arrayBuffer !== undefined });
  for (const name of membersOf('window')!.keys()) {
    if (name.endsWith('Event') && sample[name] === sample.Event)
      sample[name] = eventClass(name, sample[name === 'DragEvent' ? 'MouseEvent' : 'Event'] as typeof Event);
    const type = sample[name] as { name?: string; prototype?: object } | undefined;
    if (EMPTY_GLOBALS.test(name)) Object.defineProperty(sample, name, { value: undefined });
    else if (type?.name === name && type.prototype) complete(name, sharedPrototype(type.prototype, keys));
  }
  for (const [type, names] of Object.entries(EMPTY_MEMBERS)) {
    const owner = sharedPrototype((sample[type] as { prototype: object }).prototype, keys);
    for (const name of names) Object.assign(owner, { [name]: () => refuseApi(apiOf(type, name)) });
  }
  Object.defineProperty((sample.UIEvent as typeof UIEvent).prototype, 'which', {
    get(this: Partial<KeyboardEvent & MouseEvent>) {
      return this.keyCode ?? (this.button ?? -1) + 1;
    },
  });
  installBehaviour(sample as unknown as typeof globalThis, keys);
  return { keys, sample, newWindow };
}

let prepared: Library | undefined;

export const library = (): Library => (prepared ??= outside(prepare));
