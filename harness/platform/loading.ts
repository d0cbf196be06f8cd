// A module is loaded once in each thread and again for each replay. What it reads at load must be the same every time.

import { mix, unit } from '../base/hash.ts';
import { type Scope, START_DATE } from '../model/host.ts';
import { within } from './scope.ts';
import { followed, tracking } from './tracking.ts';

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

/** Runs `load`, and all that it sets off until it settles, with a fixed clock and seeded randomness. */
export function whileLoading<T>(load: () => Promise<T>): Promise<T> {
  return tracking(async () => {
    const scope = loadingScope(0);
    followed.set(scope, () => {});
    try {
      return await within(scope, load);
    } finally {
      followed.delete(scope);
    }
  });
}
