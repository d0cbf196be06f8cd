import { setImmediate } from 'node:timers';
import { ensureGlobals } from './globals.ts';

/** Taken once, because fake timers also replace the exports of `node:timers`. */
const realSetImmediate = setImmediate;

/**
 * Runs `body` in a later turn of the event loop, and outside any promise callback. Only there does `settle` work.
 * The rest of the process gets to run first.
 */
export function inNextTurn<T>(body: () => T): Promise<T> {
  return new Promise((resolve, reject) => {
    realSetImmediate(() => {
      try {
        ensureGlobals();
        resolve(body());
      } catch (error) {
        reject(error as Error);
      }
    });
  });
}

/** Runs every pending tick and promise callback now, as Node does after each callback of its event loop. */
export function settle(): void {
  (process as unknown as { _tickCallback(): void })._tickCallback();
}
