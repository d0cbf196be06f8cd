// Events as the DOM standard dispatches them. Node's own targets have no parents and no phases, and the library's take
// only its own events. These take any event, and are also what the library's nodes stand on.

import { inspect } from 'node:util';
import { keepersOf, uncaught } from '../../platform/process.ts';
import { running } from '../../platform/scope.ts';

interface Listener {
  readonly callback: EventListenerOrEventListenerObject;
  readonly capture: boolean;
  readonly once: boolean;
  isRemoved: boolean;
}

/** A place that an event passes, and what its `target` is there. */
export interface Stop {
  readonly at: object;
  readonly target: object;
}

/** What stands for a target that has a proxy. */
export const SELF = Symbol('self');
export const PATH = Symbol('path');

const PHASES = { none: 0, capturing: 1, atTarget: 2, bubbling: 3 };

const NodeTarget = EventTarget;
const listeners = new WeakMap<object, Map<string, readonly Listener[]>>();

const listenersOf = (target: object, type: string): readonly Listener[] => listeners.get(target)?.get(type) ?? [];

export const isListenedTo = (target: object, type: string): boolean => listenersOf(target, type).length > 0;

function setListeners(target: object, type: string, list: readonly Listener[]): void {
  listeners.set(target, (listeners.get(target) ?? new Map<string, readonly Listener[]>()).set(type, list));
}

function remove(target: object, type: string, listener: Listener): void {
  listener.isRemoved = true;
  setListeners(
    target,
    type,
    listenersOf(target, type).filter((other) => other !== listener),
  );
}

function optionsOf(given: AddEventListenerOptions | boolean | undefined): AddEventListenerOptions {
  return typeof given === 'object' && given !== null ? given : { capture: Boolean(given) };
}

function find(target: object, type: string, callback: unknown, capture: unknown): Listener | undefined {
  return listenersOf(target, type).find((one) => one.callback === callback && one.capture === Boolean(capture));
}

/** What a page is told only as it loads, ends or fails. */
const OWN_EVENTS =
  /^(load|DOMContentLoaded|readystatechange|pageshow|pagehide|beforeunload|unload|error|unhandledrejection)$/;

/** Notes a listener of a window or a document, which a user or the browser may call at any time. */
function noteListening(target: object, type: string, listener: Listener): void {
  const host = running.scope?.host;
  if (host && (target === host.globals || PATH in target) && !OWN_EVENTS.test(type))
    keepersOf(host).add(() => !listener.isRemoved);
}

/** Runs a callback of a page. What it throws is uncaught there, and does not stop its caller. */
function reporting(callback: () => unknown): void {
  try {
    callback();
  } catch (error) {
    const host = running.scope?.host;
    if (!host) throw error;
    uncaught(host, error);
  }
}

/** Gives an event fields of its own, in place of those that only its class can set. */
function show(event: Event, fields: object): void {
  for (const [name, value] of Object.entries(fields))
    Object.defineProperty(event, name, { value, writable: true, configurable: true });
}

/** Outside the DOM, Chromium calls listeners in the order of their adding, whether or not they capture. */
function dispatch(event: Event, path: readonly Stop[], hasPhases: boolean): void {
  let isHalted = false;
  const stopPropagation = (): void => void (event.cancelBubble = true);
  show(event, {
    cancelBubble: event.cancelBubble,
    stopPropagation,
    stopImmediatePropagation: () => ((isHalted = true), stopPropagation()),
    composedPath: () => (event.currentTarget ? path.map(({ at }) => at) : []),
  });
  const visit = ({ at, target }: Stop, capture: boolean): void => {
    const eventPhase = at === target ? PHASES.atTarget : capture ? PHASES.capturing : PHASES.bubbling;
    if (event.cancelBubble || (eventPhase === PHASES.bubbling && !event.bubbles)) return;
    for (const listener of listenersOf(at, event.type)) {
      const { callback, isRemoved, once } = listener;
      if (isRemoved || isHalted || (hasPhases && listener.capture !== capture)) continue;
      if (once) remove(at, event.type, listener);
      show(event, { target, srcElement: target, currentTarget: at, eventPhase });
      reporting(() => (typeof callback === 'function' ? callback.call(at, event) : callback.handleEvent(event)));
    }
  };
  if (hasPhases) for (const stop of path.toReversed()) visit(stop, true);
  for (const stop of path) visit(stop, false);
  show(event, { target: path.at(-1)!.target, currentTarget: null, eventPhase: PHASES.none, cancelBubble: false });
}

/** What a page knows as `EventTarget`. */
export class Target extends NodeTarget {
  static override [Symbol.hasInstance](value: unknown): boolean {
    return Function.prototype[Symbol.hasInstance].call(this === Target ? NodeTarget : this, value);
  }

  get [SELF](): object {
    return this;
  }

  /** For a node of the DOM: where an event for it goes, beginning with itself. */
  [PATH]?(event: Event): Stop[];

  override addEventListener(
    type: string,
    callback: EventListenerOrEventListenerObject | null,
    options?: AddEventListenerOptions | boolean,
  ): void {
    const { capture, once, signal } = optionsOf(options);
    const target = this[SELF];
    if (!callback || signal?.aborted || find(target, type, callback, capture)) return;
    const listener = { callback, capture: Boolean(capture), once: Boolean(once), isRemoved: false };
    setListeners(target, type, [...listenersOf(target, type), listener]);
    noteListening(target, type, listener);
    signal?.addEventListener('abort', () => remove(target, type, listener));
  }

  override removeEventListener(
    type: string,
    callback: EventListenerOrEventListenerObject | null,
    options?: EventListenerOptions | boolean,
  ): void {
    const listener = find(this[SELF], type, callback, optionsOf(options).capture);
    if (listener) remove(this[SELF], type, listener);
  }

  override dispatchEvent(event: Event): boolean {
    if (typeof event?.preventDefault !== 'function')
      throw new TypeError("Failed to execute 'dispatchEvent' on 'EventTarget': parameter 1 is not of type 'Event'.");
    if (event.eventPhase !== PHASES.none)
      throw new DOMException('The event is already being dispatched.', 'InvalidStateError');
    const path = this[PATH]?.(event);
    dispatch(event, path ?? [{ at: this, target: this }], path !== undefined);
    return !event.defaultPrevented;
  }

  [inspect.custom](): string {
    return `[${this.constructor.name}]`;
  }
}

Object.defineProperty(Target, 'name', { value: 'EventTarget' });

/** Dispatches an event for the browser, which a page cannot intercept. */
export function fire(target: object, event: Event | string): boolean {
  return Target.prototype.dispatchEvent.call(target, typeof event === 'string' ? new Event(event) : event);
}
