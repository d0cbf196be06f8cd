// The listeners that node code adds to an `EventTarget` or an `EventEmitter` go when the node crashes or its run ends.

import { EventEmitter, getEventListeners } from 'node:events';
import type { Host } from '../model/host.ts';
import { outside } from './in-scope.ts';
import { type Native, patchAccessor, patchForNodes } from './patch.ts';
import { mainGlobal } from './real.ts';
import { perScope } from './scope.ts';

interface Added {
  readonly type: unknown;
  readonly listener: unknown;
  readonly capture: boolean;
  readonly remove: () => void;
}

/** What a node has added and not removed, by target. */
const addedBy = perScope((host) => {
  const byTarget = new Map<object, Added[]>();
  host.atEnd(() => {
    for (const added of byTarget.values()) for (const { remove } of added) remove();
  });
  return byTarget;
});

function note(host: Host, target: object, added: Added): void {
  const byTarget = addedBy(host);
  if (!byTarget.get(target)?.push(added)) byTarget.set(target, [added]);
}

function forget(host: Host, target: object, type: unknown, listener: unknown, capture: boolean): void {
  const added = addedBy(host).get(target) ?? [];
  const index = added.findLastIndex((one) => one.type === type && one.listener === listener && one.capture === capture);
  if (index >= 0) added.splice(index, 1);
  if (added.length === 0) addedBy(host).delete(target);
}

function installEmitters(): void {
  const { prototype } = EventEmitter;
  const removeListener = prototype.removeListener as Native;
  // `once` goes through these.
  for (const name of ['on', 'addListener', 'prependListener']) {
    patchForNodes<object>(prototype, name, (host, [type, listener], native, emitter) => {
      const result = native.call(emitter, type, listener);
      note(host, emitter, {
        type,
        listener,
        capture: false,
        remove: () => removeListener.call(emitter, type, listener),
      });
      return result;
    });
  }
  for (const name of ['off', 'removeListener']) {
    patchForNodes<object>(prototype, name, (host, [type, listener], native, emitter) => {
      forget(host, emitter, type, listener, false);
      return native.call(emitter, type, listener);
    });
  }
}

function captures(options: unknown): boolean {
  return Boolean(typeof options === 'object' ? (options as EventListenerOptions | null)?.capture : options);
}

function installTargets(prototype: EventTarget): void {
  const removeEventListener = prototype.removeEventListener as Native;
  const count = (target: EventTarget, type: unknown): number => {
    try {
      return getEventListeners(target, String(type)).length;
    } catch {
      // It is an imitation, such as that of jsdom.
      return NaN;
    }
  };
  patchForNodes<EventTarget>(prototype, 'addEventListener', (host, args, native, target) => {
    const [type, listener, options] = args;
    const before = count(target, type);
    native.apply(target, args);
    // A target ignores a listener that it has already, and that one is someone else's.
    if (count(target, type) === before) return;
    const capture = captures(options);
    const remove = (): void => void removeEventListener.call(target, type, listener, { capture });
    note(host, target, { type, listener, capture, remove });
  });
  patchForNodes<EventTarget>(prototype, 'removeEventListener', (host, args, native, target) => {
    const [type, listener, options] = args;
    const capture = captures(options);
    forget(host, target, type, listener, capture);
    // Node 20 ignores a plain `true`.
    native.apply(target, host.page ? [type, listener, { capture }] : args);
  });
}

export function installListeners(): void {
  installEmitters();
  for (const { EventTarget } of [mainGlobal, globalThis]) installTargets(EventTarget.prototype);
  // Node adds one listener for `onabort` and never adds it again, so that one has to stay.
  patchAccessor<AbortSignal>(AbortSignal.prototype, 'onabort', 'set', ({ host }, [handler], native, signal) => {
    outside(() => native.call(signal, handler));
    host?.atEnd(() => {
      if (signal.onabort === handler) signal.onabort = null;
    });
  });
}
