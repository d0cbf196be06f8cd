// What tells one process from another: its id, its host name and its output.

import os from 'node:os';
import type { Host } from '../model/host.ts';
import { patchForNodes } from './patch.ts';
import { running } from './scope.ts';

/** Gives a member of `process` a value of its own in the nodes for which `own` has one. */
export function divide(name: 'pid' | 'argv', own: (host: Host) => unknown): void {
  const descriptor = Object.getOwnPropertyDescriptor(process, name)!;
  let real: unknown = descriptor.value;
  if (descriptor.get) return;
  Object.defineProperty(process, name, {
    get: () => (running.scope?.host && own(running.scope.host)) ?? real,
    set(value) {
      if (!running.scope?.host) real = value;
    },
  });
}

export function installIdentity(): void {
  divide('pid', ({ pid }) => pid);
  patchForNodes(os, 'hostname', ({ hostname }) => hostname);
  for (const stream of [process.stdout, process.stderr]) {
    patchForNodes(stream, 'write', (host, [text, ...rest]) => {
      host.log([
        Buffer.from(text as string)
          .toString()
          .trimEnd(),
      ]);
      if (typeof rest.at(-1) === 'function') process.nextTick(rest.at(-1) as () => void);
      return true;
    });
  }
}
