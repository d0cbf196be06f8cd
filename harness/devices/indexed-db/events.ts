// The events of IndexedDB. Unlike Node's, they bubble, promise callbacks run between their listeners, and whoever fires
// one learns whether a listener has thrown.

import { uncaught } from '../../platform/process.ts';
import { running } from '../../platform/scope.ts';
import type { Tab } from './tab.ts';

interface Listener {
  readonly type: string;
  readonly callback: EventListenerOrEventListenerObject;
  readonly capture: boolean;
  readonly once: boolean;
}

type Options = boolean | AddEventListenerOptions | null;

const optionsOf = (options: Options | undefined): AddEventListenerOptions =>
  typeof options === 'object' ? (options ?? {}) : { capture: options };

const PHASES = { none: 0, capturing: 1, atTarget: 2, bubbling: 3 };

export class DatabaseEvent extends Event {
  declare target: EventTarget | null;
  declare currentTarget: EventTarget | null;
  declare eventPhase: number;
  _isStoppedAtOnce = false;

  override get srcElement(): EventTarget | null {
    return this.target;
  }

  override stopImmediatePropagation(): void {
    this._isStoppedAtOnce = true;
    this.stopPropagation();
  }
}

// Node's own cannot be set.
for (const [name, value] of Object.entries({ target: null, currentTarget: null, eventPhase: PHASES.none }))
  Object.defineProperty(DatabaseEvent.prototype, name, { value, writable: true });

export class Target extends EventTarget {
  #listeners: readonly Listener[] = [];

  /** Where its events bubble to. */
  protected get _parent(): Target | null {
    return null;
  }

  override addEventListener(type: string, callback: Listener['callback'] | null, options?: Options): void {
    const { capture = false, once = false, signal } = optionsOf(options);
    if (!callback || signal?.aborted || this.#find(type, callback, capture)) return;
    this.#listeners = [...this.#listeners, { type, callback, capture: Boolean(capture), once }];
    signal?.addEventListener('abort', () => this.removeEventListener(type, callback, capture));
  }

  override removeEventListener(type: string, callback: Listener['callback'] | null, options?: Options): void {
    const gone = this.#find(type, callback, optionsOf(options).capture);
    this.#listeners = this.#listeners.filter((listener) => listener !== gone);
  }

  override dispatchEvent(event: Event): boolean {
    const own = event instanceof DatabaseEvent ? event : new DatabaseEvent(event.type, event);
    this._fire(own);
    return !own.defaultPrevented;
  }

  /** With a `tab`, it is the browser that fires it. Returns whether a listener has thrown. */
  _fire(event: DatabaseEvent, tab?: Tab): boolean {
    const above: Target[] = [];
    for (let parent = this._parent; parent; parent = parent._parent) above.push(parent);
    let hasThrown = false;
    const visit = (target: Target, capture: boolean, phase: number): void => {
      if (target.#listeners.length === 0 || event.cancelBubble) return;
      event.currentTarget = target;
      event.eventPhase = phase;
      for (const listener of target.#listeners) {
        if (listener.type !== event.type || listener.capture !== capture) continue;
        if (event._isStoppedAtOnce || !target.#listeners.includes(listener)) continue;
        if (!target.#call(listener, event)) hasThrown = true;
        tab?.checkpoint();
      }
    };
    event.target = this;
    for (const target of above.toReversed()) visit(target, true, PHASES.capturing);
    for (const capture of [true, false]) visit(this, capture, PHASES.atTarget);
    for (const target of event.bubbles ? above : []) visit(target, false, PHASES.bubbling);
    event.currentTarget = null;
    event.eventPhase = PHASES.none;
    return hasThrown;
  }

  #find(type: string, callback: unknown, capture: unknown): Listener | undefined {
    return this.#listeners.find(
      (one) => one.type === type && one.callback === callback && one.capture === Boolean(capture),
    );
  }

  /** Returns whether it has returned. */
  #call({ type, callback, capture, once }: Listener, event: Event): boolean {
    if (once) this.removeEventListener(type, callback, capture);
    try {
      if (typeof callback === 'function') callback.call(this, event);
      else callback.handleEvent(event);
      return true;
    } catch (error) {
      uncaught(running.scope!.host!, error);
      return false;
    }
  }
}

export class IDBVersionChangeEvent extends DatabaseEvent {
  readonly oldVersion: number;
  readonly newVersion: number | null;

  constructor(type: string, init: IDBVersionChangeEventInit = {}) {
    super(type, init);
    this.oldVersion = init.oldVersion ?? 0;
    this.newVersion = init.newVersion ?? null;
  }
}

/** Has a class show as a browser's does, and as one word in a trace. */
export function nameClass({ name, prototype }: { readonly name: string; readonly prototype: object }): void {
  Object.defineProperties(prototype, {
    [Symbol.toStringTag]: { writable: true, configurable: true, value: name },
    toJSON: { writable: true, configurable: true, value: () => name },
  });
}

nameClass(IDBVersionChangeEvent);
