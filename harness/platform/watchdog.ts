// V8 stops a script wherever it is. If that is inside an async hook, Node believes for ever that a hook is running,
// and no `AsyncLocalStorage` that is first used later works. So code that is about to be stopped waits at a safe place.

import { promiseHooks } from 'node:v8';
import { real } from './real.ts';
import { outside, running } from './scope.ts';

const CALLS_PER_LOOK = 64;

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

/** Call it often while a scope makes asynchronous resources. */
export function lookAtDeadline(): void {
  if (++calls % CALLS_PER_LOOK === 0 && deadline !== Infinity && realMs() > deadline) becomeOverdue();
}

/** Code is overdue after `limitMs` from now. Whoever sets a finite limit must stop the code soon after it. */
export function setDeadline(limitMs: number): void {
  removeHook?.();
  removeHook = undefined;
  deadline = realMs() + limitMs;
  if (limitMs === 0) becomeOverdue();
}
