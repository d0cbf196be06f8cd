import fc from 'fast-check';
import { InputError, unknownName } from '../../base/errors.ts';
import type { Params } from '../../model/schedule.ts';
import { Adopted, isArbitrary, withDefaults } from '../../base/arbitraries.ts';
import type { AnyScenario } from './define.ts';

function kindOf(value: unknown): string {
  if (Array.isArray(value)) return 'a list';
  return typeof value === 'object' ? 'an object' : `a ${typeof value}`;
}

/** Some values that the parameter takes when it is left alone. */
export function examplesOf(declared: unknown): unknown[] {
  return isArbitrary(declared)
    ? withDefaults(() => fc.sample(new Adopted(declared), { seed: 0, numRuns: 20 }))
    : [declared];
}

/** What in a value JSON would not keep, if anything. */
function nonJson(value: unknown): string | undefined {
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return undefined;
  if (typeof value === 'number') return Number.isFinite(value) ? undefined : String(value);
  if (typeof value !== 'object') return value === undefined ? 'undefined' : `a ${typeof value}`;
  const isRecord = [Object.prototype, null].includes(Object.getPrototypeOf(value) as object | null);
  if (!isRecord && !Array.isArray(value)) return `a ${value.constructor.name}`;
  for (const part of Object.values(value)) {
    const found = isRecord && part === undefined ? undefined : nonJson(part);
    if (found) return found;
  }
  return undefined;
}

/** Parameters are saved in schedule files, and a replay has to get the very same ones. */
export function requireJson(params: Params): void {
  for (const name in params) {
    const found = nonJson(params[name]);
    if (found)
      throw new InputError(
        `Parameter "${name}" holds ${found}, which JSON cannot keep. Generate plain data, and convert it in build.`,
      );
  }
}

/** Rejects names that the scenario does not have, and values of another type than its own. A null default takes any. */
export function checkParams(scenario: AnyScenario, given: Params): void {
  requireJson(given);
  for (const [name, value] of Object.entries(given)) {
    if (!Object.hasOwn(scenario.params, name)) {
      throw new InputError(unknownName(`parameter of "${scenario.name}":`, name, Object.keys(scenario.params)));
    }
    const examples = examplesOf(scenario.params[name]);
    if (!examples.some((example) => example === null || (value !== null && kindOf(example) === kindOf(value)))) {
      throw new InputError(`Parameter "${name}" must be ${kindOf(examples[0])}, not ${JSON.stringify(value)}.`);
    }
  }
}

/** All of a scenario's parameters: those in `given` are fixed, and the others are generated or take their default. */
export function paramsArbitrary(scenario: AnyScenario, given: Params = {}): fc.Arbitrary<Params> {
  const entries = Object.entries({ ...scenario.params, ...given });
  return fc.record(
    Object.fromEntries(
      entries.map(([name, value]) => [name, isArbitrary(value) ? new Adopted(value) : fc.constant(value)]),
    ),
    { noNullPrototype: true },
  );
}

/** The parameters of a saved schedule as its scenario takes them today. */
export function savedParams({ params, formerParams }: AnyScenario, saved: Params): Params {
  return Object.fromEntries(
    Object.entries({ ...formerParams, ...saved }).filter(([name]) => Object.hasOwn(params, name)),
  );
}

/** Fills in the parameters that `given` lacks, drawing generated ones from `seed`. */
export function completeParams(scenario: AnyScenario, given: Params, seed: number): Params {
  const params = { ...scenario.params, ...given };
  if (!Object.values(params).some(isArbitrary)) return params;
  return withDefaults(() => fc.sample(paramsArbitrary(scenario, given), { seed, numRuns: 1, unbiased: true }))[0];
}

/** `min` and `max` are in the range; `above` and `below` are not. */
type Bounds = Partial<Record<'min' | 'max' | 'above' | 'below', number> & { integer: boolean }>;

/**
 * For use in `build`: throws an `InputError` that names the parameter and its range unless `value` lies in it.
 *
 * @example requireRange('servers', params.servers, { min: 1, max: 9, integer: true });
 */
export function requireRange(name: string, value: unknown, bounds: Bounds): asserts value is number {
  const { min = -Infinity, max = Infinity, above = -Infinity, below = Infinity, integer = false } = bounds;
  const inside = typeof value === 'number' && value >= min && value <= max && value > above && value < below;
  if (inside && (!integer || Number.isInteger(value))) return;
  const ends = Object.entries({ 'of at least': min, above, 'at most': max, below }).filter(([, end]) =>
    Number.isFinite(end),
  );
  const range = Number.isFinite(min + max) ? `from ${min} to ${max}` : ends.map((end) => end.join(' ')).join(' and ');
  throw new InputError(
    `Parameter "${name}" must be a ${integer ? 'whole ' : ''}number ${range}, not ${JSON.stringify(value)}.`,
  );
}

/**
 * For use in `build`: throws an `InputError` with the nearest choice unless `value` is one of `choices`.
 *
 * @example requireOneOf('mode', params.mode, ['push', 'pull']);
 */
export function requireOneOf<Choice extends string>(
  name: string,
  value: unknown,
  choices: readonly Choice[],
): asserts value is Choice {
  if (!choices.includes(value as Choice)) {
    throw new InputError(unknownName(`value of parameter "${name}":`, String(value), choices));
  }
}
