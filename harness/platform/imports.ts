// `import()` in node code. The module is really loaded, while the run waits, and the result is a later step of the node.
//
// It is syntax, so it cannot be wrapped, and Node 20 does not announce it. But a loader is a nest of async functions,
// which begins by making promises one straight after another. Only then is the call stack looked at, which is slow.

import { executionAsyncId } from 'node:async_hooks';
import type { Host, Scope } from '../model/host.ts';
import { callSites } from './call-sites.ts';
import { followed, loadingScope } from './loading-scope.ts';
import { OWNER, type Owned } from './scope.ts';
import { onPool } from './thread-pool.ts';

type Made = Promise<unknown> & Owned;
type Hook = (...args: never[]) => void;

/** The async functions that `import()` calls, in Node and under vitest. */
const ENTRIES = new Set(['importModuleDynamicallyCallback', 'dynamicRequest']);
/** Enough to reach an entry from the second promise of a loader. */
const FEW_FRAMES = 8;

/** The last promise that node code made, if no `await`, `then` or result has come since. */
let previous: Made | undefined;
/** The scope of the module whose `import()` may not have returned yet. */
let loading: Scope | undefined;
let gating = false;
let imports = 0;

/** How many frames down the stack an entry is, or -1. */
function depthOfEntry(hook: Hook, frames: number): number {
  const sites = callSites(hook, frames);
  const index = sites.findIndex((site) => ENTRIES.has(site.getFunctionName()!));
  const isHook = (site: NodeJS.CallSite): boolean => /^node:internal\/\w+_hooks/.test(site.getFileName() ?? '');
  return index < 0 ? index : sites.slice(0, index).filter((site) => !isHook(site)).length;
}

/** Makes the promise of an `import()` give its result in a step of the node. */
function gate(host: Host, promise: Made): void {
  const scope = (promise[OWNER] = loading = loadingScope(++imports));
  followed.add(scope);
  gating = true;
  const loaded = onPool(host, 'import()', () => promise.finally(() => followed.delete(scope)));
  gating = false;
  // `await` passes by the `then` of a promise whose constructor is `Promise`.
  Reflect.defineProperty(promise, 'constructor', { value: undefined });
  Reflect.defineProperty(promise, 'then', { value: loaded.then.bind(loaded) });
}

/** Says whose a promise is that was made in node code: the node's, or that of a module that the node is importing. */
export function ownerOfNew(host: Host, promise: Made, trigger: number, hook: Hook): Scope {
  if (gating) return host;
  const first = previous;
  const fresh = trigger === executionAsyncId();
  previous = fresh && !first && !loading ? promise : undefined;
  if (!loading && !(fresh && first)) return host;
  const depth = depthOfEntry(hook, loading ? Infinity : FEW_FRAMES);
  if (depth < 0) loading = undefined;
  else if (depth === 0) gate(host, promise);
  else if (!loading) gate(host, first!);
  return loading ?? host;
}

export function promiseResolved(): void {
  previous = undefined;
}

/** The scope of the module that is being imported, if it is a loader that is running. */
export function loaderScope(hook: Hook): Scope | undefined {
  return loading && !gating && depthOfEntry(hook, Infinity) >= 0 ? loading : undefined;
}
