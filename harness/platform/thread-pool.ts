// Work that Node does on its thread pool is really done, while the run waits. Its result is a later step of the node.

import type { Host } from '../model/host.ts';
import { alarm, keep } from './callback.ts';
import { inNextLoopTurn } from './immediates.ts';
import { outside } from './in-scope.ts';
import type { Native } from './patch.ts';

export const QUICK_MS = 1;
const SLOW_MS = 5;

/** Calls back when a piece of work that starts now is over, in a step called `name`. */
export function afterPoolWork(
  host: Host,
  name: string,
  callback: () => void,
  ms = host.isNextJobSlow() ? SLOW_MS : QUICK_MS,
): void {
  host.setTimer(ms, alarm(name, keep(host, callback)));
}

/** Starts some real work, and gives node code a promise of its result. */
export function onPool<T>(host: Host, name: string, start: () => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    let deliver: () => void;
    const work = outside(() =>
      start().then(
        (value) => (deliver = () => resolve(value)),
        (error: Error) => (deliver = () => reject(error)),
      ),
    );
    host.waitFor(work);
    afterPoolWork(host, name, () => deliver());
  });
}

/** Takes a job of node:crypto that Node has just made. One that is to run on the pool is then given an `ondone`. */
export function adoptCryptoJob(host: Host, job: object): void {
  let result: unknown[];
  let finish: (() => void) | undefined;
  Object.defineProperty(job, 'ondone', {
    get: () => (finish ? (...args: unknown[]) => ((result = args), finish!()) : undefined),
    set: (ondone: Native) => {
      host.waitFor(outside(() => new Promise<void>((resolve) => (finish = resolve))));
      afterPoolWork(host, 'crypto', () => ondone.apply(job, result));
    },
  });
}

type ZlibHandle = Record<'init' | 'write' | 'writeSync' | 'onerror', Native>;

/** Takes the native half of a zlib stream. Each chunk is done at once, and reported in the next turn of the loop. */
export function adoptZlib(host: Host, handle: ZlibHandle): void {
  const { init } = handle;
  let onWritten: Native;
  handle.init = (...args) => {
    onWritten = args.find((arg) => typeof arg === 'function') as Native;
    return init.apply(handle, args);
  };
  handle.write = (...args) => {
    const { onerror } = handle;
    let report = (): unknown => onWritten.call(handle);
    handle.onerror = (...error) => (report = () => onerror.apply(handle, error));
    handle.writeSync(...args);
    handle.onerror = onerror;
    inNextLoopTurn(host, 'zlib', report);
  };
}
