// Says whose code is running. The world sets the scope around each step.

import asyncHooks from 'node:async_hooks';
import type { Host, Scope } from '../model/host.ts';
import type { PendingPromise } from '../model/outcome.ts';

const RUNNING = Symbol.for('statequake.running');

/**
 * A process may hold several copies of this package: a CommonJS scenario loads its own, and so does each test file
 * under Jest. They share this, so that one set of wrappers serves them all.
 */
export const running = ((asyncHooks as { [RUNNING]?: object })[RUNNING] ??= { scope: undefined, actor: undefined }) as {
  scope: Scope | undefined;
  /** The promise actor whose body is running, or has set off the code that is. */
  actor: PendingPromise | undefined;
};

export const OWNER = Symbol.for('statequake.owner');
export const ACTOR = Symbol.for('statequake.actor');

/** A promise or another asynchronous resource, which remembers the scope and the promise actor that made it. */
export interface Owned {
  [OWNER]?: Scope;
  [ACTOR]?: PendingPromise;
}

/** State that each scope has for itself, made when it is first asked for. */
export function perScope<T, S extends Scope = Host>(create: (scope: S) => T): (scope: S) => T {
  const states = new WeakMap<S, T>();
  return (scope) => {
    if (!states.has(scope)) states.set(scope, create(scope));
    return states.get(scope)!;
  };
}
