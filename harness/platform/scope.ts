// Says whose code is running. The world sets the scope around each step.

import asyncHooks from 'node:async_hooks';
import type { Host, Scope } from '../model/host.ts';

const RUNNING = Symbol.for('statequake.running');

/**
 * A process may hold several copies of this package: a CommonJS scenario loads its own, and so does each test file
 * under Jest. They share this, so that one set of wrappers serves them all.
 */
export const running = ((asyncHooks as { [RUNNING]?: object })[RUNNING] ??= { scope: undefined }) as {
  scope: Scope | undefined;
};

export const OWNER = Symbol.for('statequake.owner');

/** A promise or another asynchronous resource, which remembers the scope that made it. */
export interface Owned {
  [OWNER]?: Scope;
}

export function within<T>(scope: Scope | undefined, body: () => T): T {
  const before = running.scope;
  running.scope = scope;
  try {
    return body();
  } finally {
    running.scope = before;
  }
}

/** Runs `body` as nobody's code, for which everything is real. */
export function outside<T>(body: () => T): T {
  return within(undefined, body);
}

/** State that each scope has for itself, made when it is first asked for. */
export function perScope<T, S extends Scope = Host>(create: (scope: S) => T): (scope: S) => T {
  const states = new WeakMap<S, T>();
  return (scope) => {
    if (!states.has(scope)) states.set(scope, create(scope));
    return states.get(scope)!;
  };
}
