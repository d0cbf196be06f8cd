// What the kinds that strike a promise actor share.

import { is } from '../base/schema.ts';
import { ordinal } from '../base/text.ts';
import type { PromiseName } from '../model/fault.ts';
import type { Place } from './aim.ts';
import type { PromiseFaultScope } from './scope.ts';

export const promiseFields = { node: is.name, actor: is.name.optional(), nth: is.nth };

export const onPromise = {
  setting: { actors: is.names.optional() },
  victims: ({ node }: PromiseName): string[] => [node],
} as const;

/** The promise actors that a place's step starts, and that a fault may strike. */
export function placeOnPromises({ run, step }: Place, scope: PromiseFaultScope): PromiseName[] {
  return (step < 0 ? [] : run.promisesOf(step, scope)).filter(({ startsHere }) => startsHere).map(({ name }) => name);
}

export function describePromise({ node, actor = 'promise actor', nth }: PromiseName): string {
  return `the ${ordinal(nth)} ${actor} of ${node}`;
}
