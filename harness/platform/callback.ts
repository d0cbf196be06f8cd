// Callbacks that the platform keeps for node code.

import { AsyncLocalStorage, AsyncResource } from 'node:async_hooks';
import type { Alarm, Host } from '../model/host.ts';
import { outside } from './in-scope.ts';
import { patchForNodes } from './patch.ts';
import { uncaught } from './process.ts';
import { ACTOR, type Owned, running } from './scope.ts';
import { parkIfOverdue } from './safepoint.ts';

/** Binds a callback to the `AsyncLocalStorage` stores of this moment. What it throws is uncaught in its node. */
export function keep(host: Host, callback: () => void): () => void {
  parkIfOverdue();
  const resource = outside(() => new AsyncResource('statequake', { requireManualDestroy: true }));
  (resource as Owned)[ACTOR] = running.actor;
  return () => {
    try {
      resource.runInAsyncScope(callback);
    } catch (error) {
      uncaught(host, error);
    }
  };
}

/** An alarm whose step is called `name`. */
export function alarm(name: string, fire: () => void): Alarm {
  return { event: { type: name }, delayed: undefined, fire };
}

const ENTERED = Symbol.for('statequake.entered');

/** All steps of a turn run in one asynchronous context, so a store that one enters would reach the next. */
const entered = ((running as { [ENTERED]?: object })[ENTERED] ??= new Set()) as Set<AsyncLocalStorage<unknown>>;

export function leaveStores(): void {
  if (entered.size === 0) return;
  for (const storage of entered) storage.enterWith(undefined);
  entered.clear();
}

export function installStores(): void {
  // Node passes each new promise by every storage that is in use, and each load of a module may make another.
  patchForNodes<AsyncLocalStorage<unknown>>(AsyncLocalStorage.prototype, '_enable', (host, args, native, storage) => {
    if (!Reflect.get(storage, 'enabled')) host.atRunEnd(() => storage.disable());
    return native.apply(storage, args);
  });
  patchForNodes<AsyncLocalStorage<unknown>>(AsyncLocalStorage.prototype, 'enterWith', (host, args, native, storage) => {
    entered.add(storage);
    host.wentAsync();
    return native.apply(storage, args);
  });
}
