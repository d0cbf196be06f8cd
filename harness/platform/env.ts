// A node sees the real `process.env` until it changes it. From then on, that life of the node has a copy of its own.

import type { Host } from '../model/host.ts';
import { running } from './scope.ts';

export function installEnv(): void {
  let real = process.env;
  const copies = new WeakMap<Host, NodeJS.ProcessEnv>();
  const seen = (): NodeJS.ProcessEnv => copies.get(running.scope?.host as Host) ?? real;
  const changed = (): NodeJS.ProcessEnv => {
    const host = running.scope?.host;
    if (host && !copies.has(host)) copies.set(host, { ...real });
    return seen();
  };
  const ofNodes = new Proxy<NodeJS.ProcessEnv>(
    {},
    {
      get: (_, name): unknown => Reflect.get(seen(), name),
      has: (_, name) => name in seen(),
      ownKeys: () => Reflect.ownKeys(seen()),
      getOwnPropertyDescriptor: (_, name) => Object.getOwnPropertyDescriptor(seen(), name),
      set: (_, name, value) => Reflect.set(changed(), name, String(value)),
      deleteProperty: (_, name) => Reflect.deleteProperty(changed(), name),
    },
  );
  Object.defineProperty(process, 'env', {
    configurable: true,
    enumerable: true,
    get: () => (running.scope?.host ? ofNodes : real),
    set(env: NodeJS.ProcessEnv) {
      if (running.scope?.host) copies.set(running.scope.host, env);
      else real = env;
    },
  });
}
