// Time-outs and intervals on a node's clock. The global functions make virtual ones. Any other way, such as
// node:timers/promises or a function that was stored early, makes a real one, which is then adopted.
// @sinonjs/fake-timers would not do: it has one clock for the whole process, and a queue of its own. Here each node has a
// clock, its timers share a queue with messages and faults, and the test around the run keeps its own time.

import timers from 'node:timers';
import type { Alarm, Host } from '../model/host.ts';
import { alarm, keep } from './callback.ts';
import { refuse } from './caller.ts';
import { clampDelay, LONGEST_DELAY_MS } from './delay.ts';
import { outside } from './in-scope.ts';
import { type Native, patchForNodes } from './patch.ts';
import { real } from './real.ts';
import { perScope, running } from './scope.ts';

/** The timers that have been turned into numbers, and may yet go off. */
const numbersOf = perScope(() => ({ last: 0, timers: new Map<number, Timeout>() }));

/** What `setTimeout` and `setInterval` return to node code. It has the methods of Node's class of that name. */
class Timeout {
  readonly #host: Host;
  readonly #alarm: Alarm;
  readonly #delay: number;
  #timer: object | undefined;
  #closed = false;
  #hasRef = true;
  #number = 0;

  constructor(host: Host, callback: Native, delay: number, args: unknown[], repeats: boolean) {
    const call = keep(host, () => callback.apply(this, args));
    this.#host = host;
    this.#delay = Math.trunc(clampDelay(delay));
    this.#alarm = {
      event: { type: repeats ? 'setInterval' : 'setTimeout' },
      delayed: undefined,
      fire: () => {
        this.#timer = undefined;
        call();
        if (repeats) this.refresh();
        else if (this.#number && !this.#timer) numbersOf(host).timers.delete(this.#number);
      },
      isUnref: () => !this.#hasRef,
    };
    this.refresh();
  }

  close(): this {
    this.#closed = true;
    if (this.#number) numbersOf(this.#host).timers.delete(this.#number);
    return this.refresh();
  }

  refresh(): this {
    if (this.#timer) this.#host.clearTimer(this.#timer);
    this.#timer = this.#closed ? undefined : this.#host.setTimer(this.#delay, this.#alarm);
    return this;
  }

  ref(): this {
    this.#hasRef = true;
    return this;
  }

  unref(): this {
    this.#hasRef = false;
    return this;
  }

  hasRef(): boolean {
    return this.#hasRef;
  }

  [Symbol.toPrimitive](): number {
    const numbers = numbersOf(this.#host);
    numbers.timers.set((this.#number ||= ++numbers.last), this);
    return this.#number;
  }

  [Symbol.dispose](): void {
    this.close();
  }

  toJSON(): string {
    return 'timer';
  }

  // Node's own `clearTimeout` sets `_onTimeout` to null, and then leaves a timer that is `_destroyed` alone.
  get _onTimeout(): unknown {
    return this.#closed ? null : this.#alarm.fire;
  }

  set _onTimeout(_: unknown) {
    if (this.#host.alive) this.close();
  }

  get _destroyed(): boolean {
    return this.#timer === undefined || !this.#host.alive;
  }
}

interface RealTimeout extends NodeJS.Timeout {
  _idleTimeout: number;
  _onTimeout: Native;
  _timerArgs: unknown[] | undefined;
  _repeat: number | null;
}

/** The real timers of a node that Node still has in its lists. */
const adoptedBy = perScope((host) => {
  const adopted = new Set<RealTimeout>();
  host.atEnd(() => adopted.forEach((handle) => real.clearTimeout(handle)));
  return adopted;
});

/** Takes a real timer, which Node is about to start, and makes it the handle of a virtual one. */
export function adoptTimeout(host: Host, handle: RealTimeout): void {
  const { _onTimeout: callback, _timerArgs: args = [], _repeat: repeats } = handle;
  const adopted = adoptedBy(host).add(handle);
  const fire = (): void => {
    if (!repeats && adopted.delete(handle)) outside(() => real.clearTimeout(handle));
    callback.apply(handle, args);
  };
  const timer = new Timeout(host, fire, handle._idleTimeout, [], repeats !== null);
  if (!handle.hasRef()) timer.unref();
  handle.unref();
  handle._idleTimeout = LONGEST_DELAY_MS;
  // While this is null, a socket of Node 24 would use the handle again for its next time-out.
  handle._repeat ??= 0;
  const forward = (name: 'ref' | 'unref' | 'refresh'): PropertyDescriptor => ({ value: () => timer[name]() && handle });
  Object.defineProperties(handle, {
    ref: forward('ref'),
    unref: forward('unref'),
    refresh: forward('refresh'),
    hasRef: { value: () => timer.hasRef() },
    toJSON: { value: () => timer.toJSON() },
    _onTimeout: {
      get: () => timer._onTimeout,
      set: () => {
        // Node also clears timers when it collects garbage, which must not change a run.
        if (!running.scope) return;
        adopted.delete(handle);
        timer.close();
      },
    },
  });
}

/** A browser gives a number, and takes a delay as a 32-bit integer. */
function setInPage(host: Host, callback: unknown, after: unknown, args: unknown[], repeats: boolean): number {
  if (typeof callback === 'string')
    refuse(host, `Node "${host.id}" gave a timer some text to evaluate. Give it a function.`);
  const call = typeof callback === 'function' ? (callback.bind(host.globals) as Native) : (): void => {};
  return Number(new Timeout(host, call, Number(after) | 0, args, repeats));
}

function installSetter(owner: object, name: string, repeats: boolean): void {
  patchForNodes(owner, name, (host, [callback, after, ...args], native) => {
    if (host.page) return setInPage(host, callback, after, args, repeats);
    // Node throws its own error.
    if (typeof callback !== 'function') return native(callback);
    const delay = (after as number) * 1;
    if (delay > LONGEST_DELAY_MS)
      host.log([`TimeoutOverflowWarning: ${delay} does not fit into a 32-bit signed integer, and was set to 1.`]);
    return new Timeout(host, callback as Native, delay, args, repeats);
  });
}

function clear(host: Host, [timer]: unknown[], native: Native): void {
  const numbered = typeof timer === 'number' || typeof timer === 'string';
  const found = (numbered && numbersOf(host).timers.get(Number(timer))) || timer;
  if (found instanceof Timeout) found.close();
  else native(found);
}

export function installTimers(): void {
  for (const owner of [timers, globalThis]) {
    installSetter(owner, 'setTimeout', false);
    installSetter(owner, 'setInterval', true);
    patchForNodes(owner, 'clearTimeout', clear);
    patchForNodes(owner, 'clearInterval', clear);
  }
  // Node's holds its signal weakly, so whether it goes off would depend on the garbage collector.
  patchForNodes(AbortSignal, 'timeout', (host, [delay], native, self) => {
    if (typeof delay !== 'number' || delay !== delay >>> 0) return native.call(self, delay);
    const controller = new AbortController();
    const abort = (): void =>
      controller.abort(new DOMException('The operation was aborted due to timeout', 'TimeoutError'));
    host.setTimer(clampDelay(delay), { ...alarm('AbortSignal.timeout', keep(host, abort)), isUnref: () => true });
    return controller.signal;
  });
}
