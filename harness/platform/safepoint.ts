// V8 stops a script wherever it is. If that is inside an async hook, Node believes for ever that a hook is running,
// and no `AsyncLocalStorage` that is first used later works. So code that is about to be stopped waits at a safe place.

import { getHeapStatistics, promiseHooks } from 'node:v8';
import { outside } from './in-scope.ts';
import { real } from './real.ts';
import { running } from './scope.ts';

const CALLS_PER_READING = 64;
const CALLS_PER_HEAP_READING = 16 * CALLS_PER_READING;
/** Code that has made so many resources is overdue as soon as it has filled half of the free heap, lest it fill the rest. */
const MANY_CALLS = 200_000;

let deadline = Infinity;
let calls = 0;
/** The least of the heap that has been in use since the deadline was set. The code is not to blame for that much. */
let leastUsed = Infinity;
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

function hasFilledHalf(): boolean {
  const { used_heap_size: used, heap_size_limit: most } = getHeapStatistics();
  leastUsed = Math.min(leastUsed, used);
  return used - leastUsed > (most - leastUsed) / 2;
}

/** Call it whenever a scope makes an asynchronous resource. */
export function checkDeadline(): void {
  if (++calls % CALLS_PER_READING !== 0 || deadline === Infinity) return;
  if (realMs() > deadline || (calls % CALLS_PER_HEAP_READING === 0 && hasFilledHalf() && calls > MANY_CALLS))
    becomeOverdue();
}

/** Code is overdue after `limitMs` from now. Whoever sets a finite limit must stop the code soon after it. */
export function setDeadline(limitMs: number): void {
  removeHook?.();
  removeHook = undefined;
  calls = 0;
  leastUsed = Infinity;
  deadline = realMs() + limitMs;
  if (limitMs === 0) becomeOverdue();
}
