// `process.nextTick` and `queueMicrotask` use Node's own queues, and so keep Node's order. Their callbacks are guarded.

import { AsyncResource } from 'node:async_hooks';
import type { Host } from '../model/host.ts';
import type { Native } from './patch.ts';
import { uncaught } from './process.ts';
import { parkIfOverdue } from './safepoint.ts';

let generation = 0;

/** The ticks and microtasks that node code has queued so far will do nothing. */
export function dropTicks(): void {
  generation++;
}

function guard(host: Host, callback: Native): Native {
  const queuedIn = generation;
  return (...args) => {
    if (queuedIn !== generation || !host.alive) return;
    parkIfOverdue();
    try {
      callback(...args);
    } catch (error) {
      uncaught(host, error);
    }
  };
}

export function guardTick(host: Host, tick: { callback: Native }): void {
  tick.callback = guard(host, tick.callback);
}

/** A microtask does not have its callback yet when it is announced. */
export function guardMicrotask(host: Host, microtask: AsyncResource): void {
  let run: Native;
  const guarded = guard(host, () => run());
  microtask.runInAsyncScope = ((callback: Native) => {
    run = callback;
    AsyncResource.prototype.runInAsyncScope.call(microtask, guarded);
  }) as AsyncResource['runInAsyncScope'];
}
