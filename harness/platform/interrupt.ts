import { Script } from 'node:vm';
import { running } from './scope.ts';

/** Why some code was stopped in the middle. */
export type Interruption = 'timeout' | 'SIGINT';

const BODY = Symbol.for('statequake.interruptible');
const script = new Script(`globalThis[Symbol.for('${BODY.description}')]()`);

/**
 * Runs `body`, and stops it wherever it is if it has not returned after `limitMs` of real time or, with `onSigint`, at
 * Ctrl-C. No `catch` or `finally` in it runs then. Call it from `inNextTurn`.
 */
export function interruptible(body: () => void, limitMs: number, onSigint: boolean): Interruption | undefined {
  Reflect.set(globalThis, BODY, body);
  try {
    script.runInThisContext({ timeout: limitMs, breakOnSigint: onSigint, displayErrors: false });
    return undefined;
  } catch (error) {
    const code = (error as { code?: unknown } | undefined)?.code;
    if (code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT' && code !== 'ERR_SCRIPT_EXECUTION_INTERRUPTED') throw error;
    running.scope = undefined;
    return code === 'ERR_SCRIPT_EXECUTION_TIMEOUT' ? 'timeout' : 'SIGINT';
  } finally {
    Reflect.set(globalThis, BODY, undefined);
  }
}
