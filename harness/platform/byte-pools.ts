// nanoid up to version 5 and older versions of uuid fill a pool of random bytes in their module, and hand it out
// bit by bit. An id would then depend on all earlier runs. Both refill a pool that is too short, so theirs seem empty.

import { callSites } from './call-sites.ts';
import { disguise, type Native } from './patch.ts';
import { running } from './scope.ts';

const POOL_BYTES = 128;

function isPoolOwner(site: NodeJS.CallSite): boolean {
  const file = site.getFileName() ?? '';
  const name = site.getFunctionName() ?? '';
  return (name === 'fillPool' && /[\\/]nanoid[\\/]/.test(file)) || (name === 'rng' && /[\\/]uuid[\\/]/.test(file));
}

function exhaustIfPool(buffer: unknown): void {
  if (!ArrayBuffer.isView(buffer) || buffer.byteLength === 0 || buffer.byteLength % POOL_BYTES !== 0) return;
  if (!callSites(exhaustIfPool, 3).some(isPoolOwner)) return;
  // Other code may use up bytes that are really random, but never seeded ones.
  const seeded = running.scope !== undefined;
  Object.defineProperty(buffer, 'length', {
    configurable: true,
    get: () => (seeded || running.scope ? 0 : buffer.byteLength),
  });
}

/** Wraps a function that fills a buffer with random bytes, for all code. */
export function watchingForPools(fill: Native): Native {
  const { wrapper } = {
    wrapper(this: unknown, ...args: unknown[]): unknown {
      const result = fill.apply(this, args);
      exhaustIfPool(args[0]);
      return result;
    },
  };
  return disguise(wrapper, fill);
}
