import { hashText, mix, unit } from '../base/hash.ts';
import { type Scope, START_DATE } from '../model/host.ts';
import { callSites } from './call-sites.ts';
import { outside } from './in-scope.ts';

/** The scopes of the modules that are loading. Though they have no host, their promises carry them on. */
export const followed = new Set<Scope>();

const NOT_A_CALLER = /^node:|[\\/]harness[\\/]platform[\\/]/;
/** They name temporary files and requests at random. */
const LOADERS = /[\\/]node_modules[\\/](tsx|esbuild|vite|vitest)[\\/]/;

/**
 * A scope at the start of time, whose random numbers depend on `seed` alone. Each file name has a stream of its own,
 * because which other modules load at the same time depends on what the thread has loaded before.
 */
export function loadingScope(seed: number): Scope {
  const draws = new Map<string, number>();
  function random(): number {
    const files = callSites(random, 12).map((site) => site.getFileName() ?? 'node:');
    const file = files.find((name) => !NOT_A_CALLER.test(name)) ?? '';
    if (LOADERS.test(file)) return outside(Math.random);
    const name = file.replace(/^.*[\\/]|\?.*$/g, '');
    draws.set(name, (draws.get(name) ?? 0) + 1);
    return unit(mix(mix(seed, hashText(name)), draws.get(name)!));
  }
  return { host: undefined, wallNow: () => START_DATE, monotonicNow: () => 0, timeOrigin: () => START_DATE, random };
}
