// What tells one process from another: its id, its host name, its input and its output.

import os from 'node:os';
import { Readable } from 'node:stream';
import type { Host } from '../model/host.ts';
import { patchForNodes } from './patch.ts';
import { perScope, running } from './scope.ts';

/** Another copy of this package may have come first. */
const DIVIDED = Symbol.for('statequake.divided');

/** Gives a member of `process` a value of its own in the nodes for which `first` has one. */
function divide(name: 'pid' | 'argv' | 'stdin', first: (host: Host) => unknown): void {
  const real = Object.getOwnPropertyDescriptor(process, name)!;
  const ownOf = perScope((host) => ({ value: first(host) }));
  if (real.get && DIVIDED in real.get) return;
  const get = (): unknown =>
    (running.scope?.host && ownOf(running.scope.host).value) ?? real.get?.call(process) ?? real.value;
  Object.defineProperty(process, name, {
    get: Object.assign(get, { [DIVIDED]: true }),
    set(value) {
      (running.scope?.host ? ownOf(running.scope.host) : real).value = value;
    },
  });
}

export function installIdentity(): void {
  divide('pid', ({ pid }) => pid);
  divide('argv', () => undefined);
  divide('stdin', () => Readable.from([], { objectMode: false }));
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
