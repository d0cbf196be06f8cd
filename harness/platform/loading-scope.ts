import { mix, unit } from '../base/hash.ts';
import { type Scope, START_DATE } from '../model/host.ts';

/** The scopes of the modules that are loading. Though they have no host, their promises carry them on. */
export const followed = new Set<Scope>();

/** A scope at the start of time, whose random numbers depend on `seed` alone. */
export function loadingScope(seed: number): Scope {
  let draws = 0;
  return {
    host: undefined,
    wallNow: () => START_DATE,
    monotonicNow: () => 0,
    timeOrigin: () => START_DATE,
    random: () => unit(mix(mix(seed, 1), ++draws)),
  };
}
