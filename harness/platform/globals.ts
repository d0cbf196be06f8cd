// While any run is in progress the globals below are wrappers. Each gives node code its node's virtual version and
// passes all other code through to whatever was there before, real or faked by a test framework.

import type { Scope } from '../model/host.ts';
import { GlobalTimer } from './global-timer.ts';
import { ownerOf, running, trackScopes } from './scope.ts';

type AnyFunction = (this: unknown, ...args: never[]) => unknown;

interface Patch {
  readonly owner: Record<string, unknown>;
  readonly name: string;
  readonly wrap: (real: AnyFunction) => AnyFunction;
  wrapper?: AnyFunction;
  restore?: () => void;
}

function patch(owner: object, name: string, virtual: (scope: Scope, ...args: never[]) => unknown): Patch {
  const forNodes = owner !== Math && owner !== performance;
  const wrap = (real: AnyFunction): AnyFunction => {
    function wrapper(this: unknown, ...args: never[]): unknown {
      const scope = forNodes ? running.scope?.host : running.scope;
      return scope ? virtual(scope, ...args) : real.apply(this, args);
    }
    return Object.setPrototypeOf(wrapper, real) as AnyFunction;
  };
  return { owner: owner as Patch['owner'], name, wrap };
}

function timerPatch(name: string, repeats: boolean): Patch {
  return patch(
    globalThis,
    name,
    (scope, callback: (...args: unknown[]) => void, delay?: number, ...args: unknown[]) =>
      new GlobalTimer(scope.host!, name, () => callback(...args), Number(delay), repeats),
  );
}

function wrapDate(real: AnyFunction): AnyFunction {
  const RealDate = real as unknown as DateConstructor;
  function VirtualDate(...args: unknown[]): unknown {
    const { scope } = running;
    if (!new.target) return scope ? new RealDate(scope.wallNow()).toString() : RealDate();
    return Reflect.construct(RealDate, scope && args.length === 0 ? [scope.wallNow()] : args, new.target);
  }
  VirtualDate.prototype = RealDate.prototype;
  VirtualDate.now = (): number => (running.scope ? running.scope.wallNow() : RealDate.now());
  return Object.setPrototypeOf(VirtualDate, RealDate) as AnyFunction;
}

/** A rejection that a node leaves unhandled is that node's failure, not the process's. */
function wrapEmit(real: AnyFunction): AnyFunction {
  return function emit(this: unknown, ...args: never[]): unknown {
    const [name, reason, promise] = args as unknown[];
    const scope = name === 'unhandledRejection' && promise ? ownerOf(promise) : undefined;
    if (!scope) return real.apply(this, args);
    scope.fail(reason);
    return true;
  };
}

const patches: Patch[] = [
  { owner: globalThis, name: 'Date', wrap: wrapDate },
  {
    owner: Date.prototype as unknown as Patch['owner'],
    name: 'constructor',
    wrap: (real) => (Date.prototype === real.prototype ? (Date as AnyFunction) : real),
  },
  { owner: process as unknown as Patch['owner'], name: 'emit', wrap: wrapEmit },
  patch(Math, 'random', (scope) => scope.random()),
  patch(performance, 'now', (scope) => scope.monotonicNow()),
  timerPatch('setTimeout', false),
  timerPatch('setInterval', true),
  patch(
    globalThis,
    'setImmediate',
    (scope, callback: (...args: unknown[]) => void, ...args: unknown[]) =>
      new GlobalTimer(scope.host!, 'setImmediate', () => callback(...args), 0, false),
  ),
  ...['clearTimeout', 'clearInterval', 'clearImmediate'].map((name) =>
    patch(globalThis, name, (scope, timer: unknown) => GlobalTimer.find(scope, timer)?.close()),
  ),
  patch(globalThis, 'queueMicrotask', (_, callback: () => void) => void Promise.resolve().then(callback)),
  patch(
    process,
    'nextTick',
    (_, callback: (...args: unknown[]) => void, ...args: unknown[]) =>
      void Promise.resolve().then(() => callback(...args)),
  ),
  ...['log', 'info', 'debug', 'warn', 'error'].map((name) =>
    patch(console, name, (scope, ...args: unknown[]) => scope.host!.log(args)),
  ),
];

/** Wraps each global that is not wrapped. Called again after every wait, in case fake timers were installed meanwhile. */
export function ensureGlobals(): void {
  for (const entry of patches) {
    const { owner, name } = entry;
    const real = owner[name] as AnyFunction;
    if (real === entry.wrapper) continue;
    const own = Object.hasOwn(owner, name);
    entry.restore = own ? () => (owner[name] = real) : () => delete owner[name];
    owner[name] = entry.wrapper = entry.wrap(real);
  }
}

let sessions = 0;

/** Runs `body` with the wrappers in place. The last session to end removes them, however it ends. */
export async function withVirtualGlobals<T>(body: () => Promise<T>): Promise<T> {
  if (sessions++ === 0) trackScopes(true);
  try {
    ensureGlobals();
    return await body();
  } finally {
    if (--sessions === 0) {
      trackScopes(false);
      for (const entry of patches) {
        if (entry.owner[entry.name] === entry.wrapper) entry.restore?.();
        entry.wrapper = undefined;
      }
    }
  }
}
