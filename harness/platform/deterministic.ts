import { mix, unit } from '../base/hash.ts';
import { START_DATE } from '../model/host.ts';
import { inScope } from './in-scope.ts';

const atStart = (): number => START_DATE;

/** Runs a user's code that is no node's and no property's, with the same time and random numbers on every call. */
export function deterministically<T>(code: () => T, recording?: object, seed = 0): T {
  let draws = 0;
  const random = (): number => unit(mix(seed, ++draws));
  return inScope(
    { host: undefined, recording, wallNow: atStart, timeOrigin: atStart, monotonicNow: () => 0, random },
    code,
  );
}
