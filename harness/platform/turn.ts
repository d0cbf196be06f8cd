import { AsyncResource } from 'node:async_hooks';
import { leaveStores } from './callback.ts';
import { noteTurnBegins } from './date.ts';
import { hidingFakes } from './fakes.ts';
import { noteExitCode } from './process.ts';
import { real, realProcess } from './real.ts';
import { coverGlobals } from './own-globals.ts';

/** A turn that is asked for from here inherits no `AsyncLocalStorage` store from its caller. */
const cleanContext = new AsyncResource('statequake');

/**
 * Runs `body` in a later turn of the event loop, and outside any promise callback. Only there does `settle` work.
 * The rest of the process gets to run first.
 */
export function inNextTurn<T>(body: () => T): Promise<T> {
  return new Promise((resolve, reject) => {
    cleanContext.runInAsyncScope(real.setImmediate, undefined, () => {
      const uncover = coverGlobals();
      try {
        noteTurnBegins();
        noteExitCode();
        resolve(hidingFakes(body));
      } catch (error) {
        reject(error as Error);
      } finally {
        uncover();
      }
    });
  });
}

/** Runs every pending tick and promise callback now, as Node does after each callback of its event loop. */
export function settle(): void {
  realProcess._tickCallback();
  leaveStores();
}
