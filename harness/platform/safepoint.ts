// V8 stops a script wherever it is. If that is inside an async hook, Node believes for ever that a hook is running,
// and no `AsyncLocalStorage` that is first used later works. So code that is about to be stopped waits at a safe place.

import { getHeapStatistics, promiseHooks } from 'node:v8';
import { outside } from './in-scope.ts';
import { real } from './real.ts';
import { running } from './scope.ts';

const CALLS_PER_READING = 64;
/** Code that has made so many resources is overdue as soon as half of the heap is in use, lest it use up the rest. */
const MANY_CALLS = 200_000;

let deadline = Infinity;
let calls = 0;
/** Set while the code is overdue. */
let removeHook: (() => void) | undefined;

const realMs = (): number => outside(real.uptime) * 1000;

/** Waits to be stopped, if that is about to happen. Never call it from an async hook. */
export function parkIfOverdue(): void {
  if (removeHook && running.scope) for (;;);
}

function becomeOverdue(): void {
  removeHook ??= promiseHooks.onInit(parkIfOverdue) as () => void;
}

function isHeapHalfFull(): boolean {
  const { used_heap_size: used, heap_size_limit: most } = getHeapStatistics();
  return used > most / 2;
}

/** Call it whenever a scope makes an asynchronous resource. */
export function checkDeadline(): void {
  if (++calls % CALLS_PER_READING !== 0 || deadline === Infinity) return;
  if (realMs() > deadline || (calls > MANY_CALLS && isHeapHalfFull())) becomeOverdue();
}

/** Code is overdue after `limitMs` from now. Whoever sets a finite limit must stop the code soon after it. */
export function setDeadline(limitMs: number): void {
  removeHook?.();
  removeHook = undefined;
  calls = 0;
  deadline = realMs() + limitMs;
  if (limitMs === 0) becomeOverdue();
}
