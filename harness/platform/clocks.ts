// The clocks that count from a node's start, and the time stamps of events and files.

import os from 'node:os';
import { performance } from 'node:perf_hooks';
import type { Scope } from '../model/host.ts';
import { patch, patchAccessor, patchClass } from './patch.ts';
import { realProcess } from './real.ts';
import { running } from './scope.ts';

const nanoseconds = (scope: Scope): bigint => BigInt(Math.round(scope.monotonicNow() * 1e6));

function installProcessClocks(owner: NodeJS.Process): void {
  patch(owner, 'uptime', (scope) => scope.monotonicNow() / 1000);
  patch(owner.hrtime, 'bigint', nanoseconds);
  patch(owner, 'hrtime', (scope, [since], native) => {
    // For its checks of the argument.
    if (since !== undefined) native(since);
    const [fromSeconds, fromNanos] = (since ?? [0, 0]) as [number, number];
    const now = nanoseconds(scope);
    const seconds = Number(now / 1_000_000_000n) - fromSeconds;
    const nanos = Number(now % 1_000_000_000n) - fromNanos;
    return nanos < 0 ? [seconds - 1, nanos + 1e9] : [seconds, nanos];
  });
}

function installTimeStamps(): void {
  const stamps = new WeakMap<object, number>();
  for (const name of ['Event', 'CustomEvent']) {
    patchClass(globalThis, name, (args, create) => {
      const event = create(args);
      if (running.scope) stamps.set(event, running.scope.monotonicNow());
      return event;
    });
  }
  // Node makes some events without the global class, such as that of an abort. They are stamped when first read.
  patchAccessor<Event>(Event.prototype, 'timeStamp', 'get', (scope, _, __, event) => {
    if (!stamps.has(event)) stamps.set(event, scope.monotonicNow());
    return stamps.get(event);
  });
  patchClass(globalThis, 'File', (args, create) => {
    const [parts, name, options] = args as [unknown, unknown, FilePropertyBag | undefined];
    if (!running.scope || args.length < 2 || options?.lastModified !== undefined) return create(args);
    return create([parts, name, { ...options, lastModified: running.scope.wallNow() }]);
  });
}

export function installClocks(): void {
  for (const owner of [realProcess, process]) installProcessClocks(owner);
  patch(os, 'uptime', (scope) => scope.monotonicNow() / 1000);
  for (const clock of [performance, globalThis.performance]) {
    const prototype = Object.getPrototypeOf(clock) as object;
    patch(prototype, 'now', (scope) => scope.monotonicNow());
    patchAccessor(prototype, 'timeOrigin', 'get', (scope) => scope.timeOrigin());
  }
  installTimeStamps();
}
