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

const OWN = { writable: true, configurable: true };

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
    this._fire(event);
    return !event.defaultPrevented;
  }

  /** With a `tab`, it is the browser that fires it. Returns whether a listener has thrown. */
  _fire(event: Event, tab?: Tab): boolean {
    const above: Target[] = [];
    for (let parent = this._parent; parent; parent = parent._parent) above.push(parent);
    const stops = [
      ...above.toReversed().map((target) => [target, true, PHASES.capturing] as const),
      ...[true, false].map((capture) => [this, capture, PHASES.atTarget] as const),
      ...(event.bubbles ? above : []).map((target) => [target, false, PHASES.bubbling] as const),
    ];
    let [hasThrown, isStopped] = [false, false];
    const shown = Object.defineProperties(event, {
      target: { ...OWN, value: this },
      srcElement: { ...OWN, value: this },
      currentTarget: OWN,
      eventPhase: OWN,
      stopImmediatePropagation: { ...OWN, value: () => ((isStopped = true), event.stopPropagation()) },
    });
    for (const [target, capture, eventPhase] of stops) {
      if (event.cancelBubble) break;
      Object.assign(shown, { currentTarget: target, eventPhase });
      for (const listener of target.#listeners) {
        if (listener.type !== event.type || listener.capture !== capture) continue;
        if (isStopped || !target.#listeners.includes(listener)) continue;
        if (!target.#call(listener, event)) hasThrown = true;
        tab?.checkpoint();
      }
    }
    Object.assign(shown, { currentTarget: null, eventPhase: PHASES.none });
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

export class IDBVersionChangeEvent extends Event {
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
    [Symbol.toStringTag]: { ...OWN, value: name },
    toJSON: { ...OWN, value: () => name },
  });
}

nameClass(IDBVersionChangeEvent);
