// A scenario is loaded in each thread and again for each replay. What it reads at load must be the same every time.

import { mix, unit } from '../base/hash.ts';
import { type Loading, type Scope, START_DATE } from '../model/host.ts';
import { tracking } from './tracking.ts';
import { coverGlobals } from './own-globals.ts';

/** The scope of code that loads outside any node. Its clock stands at the start, and its random numbers are seeded. */
export function loadingScope(loading: Loading, seed: number, recording?: object): Scope {
  let draws = 0;
  const noting = (effect: string, read: () => number) => () => (loading.did(effect), read());
  const wallNow = noting('reads the clock', () => START_DATE);
  const random = noting('draws a random number', () => unit(mix(seed, ++draws)));
  return {
    host: undefined,
    loading,
    recording,
    wallNow,
    timeOrigin: wallNow,
    monotonicNow: noting('reads the clock', () => 0),
    random,
  };
}

/** Until `load` has settled, promises carry such scopes on, and the globals that all node code has are in place. */
export function whileLoading<T>(load: () => Promise<T>): Promise<T> {
  return tracking(() => {
    const uncover = coverGlobals();
    return load().finally(uncover);
  });
}
