import type { Scope } from '../model/host.ts';
import type { PendingPromise } from '../model/outcome.ts';
import { running } from './scope.ts';

/** Runs some code as that of `scope`, or as nobody's. */
export function inScope<T>(scope: Scope | undefined, code: () => T): T {
  const outer = running.scope;
  running.scope = scope;
  try {
    return code();
  } finally {
    running.scope = outer;
  }
}

/** Runs the body of a promise actor. */
export function inActor<T>(actor: PendingPromise, body: () => T): T {
  const outer = running.actor;
  running.actor = actor;
  try {
    return body();
  } finally {
    running.actor = outer;
  }
}

/** Runs some code as nobody's, for which everything is real. */
export function outside<T>(code: () => T): T {
  return inScope(undefined, code);
}
