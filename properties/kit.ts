// What the catalogue's scenarios and experiments share.

import type { EventObject } from 'xstate';
import { type Params, requireRange, run, type RunResult, type Scenario, type Schedule } from '../harness/index.ts';

/** `h1`, `h2` and so on. */
export function idsOf<Prefix extends string>(prefix: Prefix, count: number): `${Prefix}${number}`[] {
  return Array.from({ length: count }, (_, index) => `${prefix}${index + 1}` as const);
}

/** Throws an `InputError` unless a parameter is a list of 1 to 20 numbers within some bounds. */
export function requireList(name: string, values: readonly number[], bounds: Parameters<typeof requireRange>[2]): void {
  requireRange(`${name}.length`, values.length, { min: 1, max: 20 });
  for (const value of values) requireRange(name, value, bounds);
}

/** Whether some of the parameters have these very values. */
export function hasValues(params: Params, values: Params): boolean {
  return Object.entries(values).every(([name, value]) => params[name] === value);
}

type EventTest<Event extends EventObject> = <Type extends Event['type']>(
  event: EventObject | undefined,
  type: Type,
) => event is Event & { readonly type: Type };

/** A test of an event's type that also narrows it to one of a protocol's messages. The world's events are untyped. */
export function eventTest<Event extends EventObject>(): EventTest<Event> {
  return <Type extends Event['type']>(
    event: EventObject | undefined,
    type: Type,
  ): event is Event & { readonly type: Type } => event?.type === type;
}

/** A run that figures are taken from. They mean nothing unless every property held, so otherwise it throws. */
export async function runHolding<M, P>(scenario: Scenario<M, P>, schedule?: Partial<Schedule>): Promise<RunResult<M>> {
  const result = await run(scenario, schedule);
  if (result.verdict === 'holds') return result;
  throw new Error(`A run of "${scenario.name}" did not hold. ${result.story ?? result.limit}`);
}
