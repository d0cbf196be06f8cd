import { Script } from 'node:vm';
import { mainGlobal, realProcess } from './real.ts';
import { running } from './scope.ts';
import { dropTicks } from './ticks.ts';
import { forgetOuterScopes } from './tracking.ts';
import { settle } from './turn.ts';
import { setDeadline } from './safepoint.ts';

/** Why some code was stopped in the middle. */
export type Interruption = 'timeout' | 'SIGINT';

/** How long code that is overdue has to reach a safe place. */
const GRACE_MS = 200;

const BODY = Symbol.for('statequake.interruptible');
const script = new Script(`globalThis[Symbol.for('${BODY.description}')]()`);

/**
 * Node keeps a stack of the callbacks that it is in, and aborts if one ends out of turn. Only its handler of uncaught
 * exceptions unwinds that stack, so the handler is called, with nobody listening.
 */
function unwindAsyncStack(): void {
  const { emit } = realProcess;
  realProcess.emit = (() => true) as never;
  try {
    realProcess._fatalException(new Error('Statequake stopped code that did not return.'));
  } finally {
    realProcess.emit = emit;
  }
}

/** Node takes the listeners for Ctrl-C away while a script runs, and gives them back to the node that was stopped. */
function restoreListeners(listeners: readonly unknown[]): void {
  if (realProcess.listenerCount('SIGINT') > 0) return;
  for (const listener of listeners) realProcess.on('SIGINT', listener as () => void);
}

function attempt(body: () => void, limitMs: number, onSigint: boolean): Interruption | undefined {
  const listeners = onSigint ? realProcess.rawListeners('SIGINT') : [];
  Reflect.set(mainGlobal, BODY, body);
  setDeadline(limitMs);
  try {
    script.runInThisContext({ timeout: Math.ceil(limitMs) + GRACE_MS, breakOnSigint: onSigint, displayErrors: false });
    return undefined;
  } catch (error) {
    const code = (error as { code?: unknown } | undefined)?.code;
    if (code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT' && code !== 'ERR_SCRIPT_EXECUTION_INTERRUPTED') throw error;
    running.scope = undefined;
    forgetOuterScopes();
    dropTicks();
    unwindAsyncStack();
    restoreListeners(listeners);
    return code === 'ERR_SCRIPT_EXECUTION_TIMEOUT' ? 'timeout' : 'SIGINT';
  } finally {
    setDeadline(Infinity);
    Reflect.set(mainGlobal, BODY, undefined);
  }
}

/**
 * Runs `body`, and stops it wherever it is if it has not returned soon after `limitMs` of real time or, with
 * `onSigint`, at Ctrl-C. No `catch` or `finally` in it runs then, and no chain of promises or ticks that it began goes
 * on. Call it from `inNextTurn`, and not from within itself.
 */
export function interruptible(body: () => void, limitMs: number, onSigint: boolean): Interruption | undefined {
  const interruption = attempt(body, limitMs, onSigint);
  // V8 empties its queue of promise callbacks only if it is stopped in one of them.
  if (interruption) attempt(settle, 0, false);
  return interruption;
}
