// Promises and other asynchronous resources remember the scope that made them, so a node's continuations run as that
// node and everyone else's run as nobody. Node announces each resource, however the function that made it was reached.

import { AsyncResource, createHook, executionAsyncResource } from 'node:async_hooks';
import type { Host, Scope } from '../model/host.ts';
import type { PendingPromise } from '../model/outcome.ts';
import { adoptImmediate } from './immediates.ts';
import { real } from './real.ts';
import { checkDeadline } from './safepoint.ts';
import { ACTOR, OWNER, type Owned, running } from './scope.ts';
import { adoptCryptoJob, adoptZlib } from './thread-pool.ts';
import { guardMicrotask, guardTick } from './ticks.ts';
import { adoptTimeout } from './timers.ts';

const REAL_WORLD: readonly [RegExp, string][] = [
  [/^(FSREQPROMISE|FILEHANDLE|DIRHANDLE|STATWATCHER)/, 'file I/O'],
  [/^(TCP|UDP|HTTP2|GETADDRINFO|GETNAMEINFO|QUERY|PIPECONNECT|PIPESERVER)/, 'network I/O'],
  [/^(PROCESSWRAP|WORKER|MESSAGEPORT)$/, 'a process or thread'],
];

/** Takes over a resource whose callback Node would call in real time. Returns whether it is such a one. */
function adopt(host: Host, type: string, resource: never): boolean {
  const touched = REAL_WORLD.find(([pattern]) => pattern.test(type));
  if (touched) host.touchedRealWorld(touched[1]);
  // The node's disk stands in for these.
  else if (type === 'FSREQCALLBACK' || type === 'FSEVENTWRAP') return true;
  else if (type === 'Timeout') adoptTimeout(host, resource);
  else if (type === 'Immediate') adoptImmediate(host, resource);
  else if (type === 'ZLIB') adoptZlib(host, resource);
  else if (type.endsWith('REQUEST')) adoptCryptoJob(host, resource);
  else return false;
  return true;
}

function init(_id: number, type: string, _trigger: number, resource: Owned): void {
  const { scope } = running;
  if (!scope) return;
  checkDeadline();
  const { host, loading } = scope;
  if (!host) {
    if (loading) resource[OWNER] = scope;
    if (type === 'Timeout') loading?.did('sets a timer', () => real.clearTimeout(resource as NodeJS.Timeout));
    return;
  }
  if (type === 'TickObject') guardTick(host, resource as never);
  else if (type === 'Microtask') guardMicrotask(host, resource as never);
  else if (type !== 'PROMISE' && !(resource instanceof AsyncResource) && adopt(host, type, resource as never)) return;
  resource[OWNER] = host;
  if (running.actor) resource[ACTOR] = running.actor;
  host.wentAsync();
}

function promiseResolve(): void {
  running.scope?.host?.wentAsync();
}

const outer: (Scope | undefined)[] = [];
const outerActors: (PendingPromise | undefined)[] = [];

const hook = createHook({
  init,
  promiseResolve,
  before() {
    outer.push(running.scope);
    outerActors.push(running.actor);
    const resource = executionAsyncResource() as Owned;
    const owner = resource[OWNER];
    running.actor = resource[ACTOR];
    running.actor?.noteResumed();
    // A resource of nobody's that a scope enters, such as a function bound at load, stays in that scope.
    if (owner && (owner.host || owner.loading?.isOver() === false)) running.scope = owner;
    if (owner?.host?.alive === false) owner.host.outlived();
  },
  after() {
    running.scope = outer.pop();
    running.actor = outerActors.pop();
  },
});

/** Call it when the callbacks in progress will not be seen to end. */
export function forgetOuterScopes(): void {
  outer.length = outerActors.length = 0;
  running.actor = undefined;
}

let users = 0;

/** Tracks scopes until `body` has settled. That slows every promise of the process, so it is off otherwise. */
export async function tracking<T>(body: () => Promise<T>): Promise<T> {
  if (users++ === 0) hook.enable();
  try {
    return await body();
  } finally {
    if (--users === 0) {
      hook.disable();
      forgetOuterScopes();
    }
  }
}
