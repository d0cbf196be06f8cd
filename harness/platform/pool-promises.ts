// `crypto.subtle` and WebAssembly's compiler, whose promises Node settles from other threads.

import crypto from 'node:crypto';
import { patchForNodes } from './patch.ts';
import { fill } from './random.ts';
import { onPool } from './thread-pool.ts';

/** The longest key that an algorithm picks by itself, which is that of HMAC with SHA-512. */
const KEY_BYTES = 128;

function installSubtle(): void {
  const { subtle } = crypto.webcrypto;
  const prototype = Object.getPrototypeOf(subtle) as object;
  patchForNodes(prototype, 'generateKey', (host, args, native, self) => {
    const seed = fill(host, new Uint8Array(KEY_BYTES));
    return onPool(host, 'crypto.subtle.generateKey', async () => {
      const key = (await native.apply(self, args)) as crypto.webcrypto.CryptoKey;
      const { length } = (key.algorithm ?? {}) as { length?: number };
      if (key.type !== 'secret' || !length || length % 8 !== 0) return key;
      return subtle.importKey('raw', Buffer.alloc(length / 8, seed), key.algorithm, key.extractable, key.usages);
    });
  });
  for (const name of Object.getOwnPropertyNames(prototype)) {
    if (name === 'constructor') continue;
    patchForNodes(prototype, name, (host, args, native, self) =>
      onPool(host, `crypto.subtle.${name}`, () => native.apply(self, args) as Promise<unknown>),
    );
  }
}

export function installPoolPromises(): void {
  installSubtle();
  if (typeof WebAssembly === 'undefined') return;
  for (const name of ['compile', 'instantiate']) {
    patchForNodes(WebAssembly, name, (host, args, native, self) =>
      onPool(host, `WebAssembly.${name}`, () => native.apply(self, args) as Promise<unknown>),
    );
  }
}
