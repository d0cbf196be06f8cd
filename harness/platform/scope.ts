// Tracks whose code is running. The world sets the scope around each step. Promises and other asynchronous resources
// remember the scope that made them, so a node's continuations run as that node and everyone else's run as nobody.

import { createHook, executionAsyncResource } from 'node:async_hooks';
import type { Host, Scope } from '../model/host.ts';

export const running: { scope: Scope | undefined } = { scope: undefined };

const OWNER = Symbol('statequake.owner');
type Resource = { [OWNER]?: Host };

const REAL_WORLD: readonly [RegExp, string][] = [
  [/^(FS|FILEHANDLE|DIRHANDLE|STATWATCHER)/, 'file I/O'],
  [/^(TCP|UDP|TLS|HTTP|GETADDRINFO|GETNAMEINFO|QUERY|PIPECONNECT)/, 'network I/O'],
  [/^(Timeout|Immediate)$/, 'a real timer (such as one from node:timers or AbortSignal.timeout)'],
  [/^(PROCESSWRAP|WORKER|MESSAGEPORT)$/, 'a process or thread'],
  [/^ZLIB$/, 'zlib work'],
];

const outer: (Scope | undefined)[] = [];

const hook = createHook({
  init(_id, type, _trigger, resource: Resource) {
    const scope = running.scope?.host;
    if (!scope) return;
    const real = type === 'PROMISE' ? undefined : REAL_WORLD.find(([pattern]) => pattern.test(type));
    if (real) return scope.touchedRealWorld(real[1]);
    resource[OWNER] = scope;
    scope.wentAsync();
  },
  promiseResolve() {
    running.scope?.host?.wentAsync();
  },
  before() {
    outer.push(running.scope);
    running.scope = ownerOf(executionAsyncResource());
  },
  after() {
    running.scope = outer.pop();
  },
});

export function trackScopes(on: boolean): void {
  if (on) hook.enable();
  else hook.disable();
  // The hook will not see the end of the callbacks in the middle of which it was disabled.
  outer.length = 0;
}

export function ownerOf(resource: object): Host | undefined {
  return (resource as Resource)[OWNER];
}
