// `import()` in node code. The module is really loaded, while the run waits, and the result is a later step of the node.
//
// It is syntax, so it cannot be wrapped, and Node 20 does not announce it. But a loader is a deep nest of async
// functions, which makes several promises in a row. Only then is the call stack looked at, which is slow.

import { executionAsyncId } from 'node:async_hooks';
import type { Host, Scope } from '../model/host.ts';
import { callSites } from './call-sites.ts';
import { followed, loadingScope } from './loading-scope.ts';
import { OWNER, type Owned, running } from './scope.ts';
import { onPool } from './thread-pool.ts';

/** The async functions that `import()` calls, in Node and under vitest. */
const ENTRIES = new Set(['importModuleDynamicallyCallback', 'dynamicRequest']);
const PROMISES_IN_A_ROW = 4;
const FRAMES = 16;

/** The promises that node code has just made, with no `await`, `then` or result between them, and their ids. */
let row: { id: number; promise: Promise<unknown> & Owned }[] = [];

/** The call of `import()` that has not returned yet. */
let call: { host: Host; scope: Scope } | undefined;
let calls = 0;

/** The names of the functions that have called into the async hook `hook`, innermost first. */
function callers(hook: () => void): string[] {
  return callSites(hook, FRAMES)
    .filter((site) => !/^node:internal\/(async|promise)_hooks/.test(site.getFileName() ?? ''))
    .map((site) => site.getFunctionName() ?? '');
}

/** Node code has made a promise. If a loader did so, what follows is the loader's until `import()` returns. */
export function promiseMade(host: Host, promise: object, id: number, trigger: number, hook: () => void): void {
  if (trigger !== executionAsyncId()) return endRow();
  if (row.push({ id, promise: promise as Promise<unknown> }) < PROMISES_IN_A_ROW) return;
  if (!callers(hook).some((name) => ENTRIES.has(name))) return endRow();
  call = { host, scope: loadingScope(++calls) };
  followed.add(call.scope);
  running.scope = call.scope;
}

function endRow(): void {
  if (row.length > 0) row = [];
}

/** A promise has been given its result. The last that an entry does is to give its own promise one. */
export function promiseResolved(id: number, hook: () => void): void {
  if (!call || running.scope !== call.scope) return endRow();
  const index = row.findIndex((made) => made.id === id);
  if (index < 0 || !ENTRIES.has(callers(hook)[0])) return;
  const { host, scope } = call;
  const { promise } = row[index];
  for (const made of row.slice(index)) made.promise[OWNER] = scope;
  call = undefined;
  endRow();
  running.scope = host;
  const loaded = onPool(host, 'import()', () => promise.finally(() => followed.delete(scope)));
  // `await` passes by the `then` of a promise whose constructor is `Promise`.
  // oxlint-disable-next-line unicorn/no-thenable
  Object.defineProperties(promise as object, {
    constructor: { value: undefined },
    then: { value: loaded.then.bind(loaded) },
  });
}
