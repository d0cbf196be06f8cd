import type { Scope } from '../model/host.ts';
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
