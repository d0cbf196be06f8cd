// Libraries such as signal-exit and graceful-fs wrap the functions of `process`, and add members to it, each time that
// they load. Those changes are the node's own. That slows every use of `process`, so only a node that loads such a
// module pays for it.

import type { Host } from '../model/host.ts';
import { addGlobals } from './own-globals.ts';

const real = process;

/** Gives a node a `process` that stands for the real one, but for the functions and the new members that it sets. */
export function giveProcess(host: Host): void {
  if (host.page || (host.globals && Object.hasOwn(host.globals, 'process'))) return;
  let own: Map<string | symbol, unknown> | undefined;
  const proxy = new Proxy(real, {
    get: (_, key): unknown => (own?.has(key) ? own.get(key) : Reflect.get(real, key)),
    has: (_, key) => own?.has(key) || key in real,
    set(_, key, value) {
      if (key in real && typeof Reflect.get(real, key) !== 'function') return Reflect.set(real, key, value);
      (own ??= new Map()).set(key, value);
      return true;
    },
  });
  addGlobals(host, { process: proxy });
}
