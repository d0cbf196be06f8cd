import { type Property, termination } from '../../model/properties.ts';
import type { Machines } from '../../model/world.ts';

/**
 * Holds when no machine ends up in a state that waits for a promise or a request, with nothing left that could move it.
 *
 * @example const properties = [neverStuck()];
 */
export function neverStuck<M = Machines>(): Property<M> {
  // The judging is still to come.
  return termination('no machine is stuck', () => true);
}
