import { closest, distance } from 'fastest-levenshtein';

/**
 * A mistake in a scenario, an option or a file. The message names the cause and the fix; the command exits with 2.
 *
 * @example throw new InputError('A ring needs at least three nodes.');
 */
export class InputError extends Error {
  override name = 'InputError';
}

/** Something that a node needs, and that its scenario could give it. */
export type Need =
  | { readonly kind: 'page' }
  | { readonly kind: 'node'; readonly id: string }
  | { readonly kind: 'server'; readonly origin: string; readonly client: 'fetch' | 'socket' | 'net' }
  | {
      readonly kind: 'actions' | 'guards' | 'delays' | 'actors';
      readonly name: string;
      /** The id of the machine that uses it. */
      readonly machine: string;
    };

/** The mistake of a scenario that does not meet a need. */
export class UnmetNeed extends InputError {
  constructor(
    readonly need: Need,
    message: string,
  ) {
    super(message);
  }
}

/**
 * Whether an error is an `InputError`. It goes by name, because a scenario file may have loaded its own copy of this
 * package.
 *
 * @example const mistake = await check(scenario).catch((error) => isInputError(error) && error.message);
 */
export function isInputError(error: unknown): error is InputError {
  return error instanceof Error && error.name === 'InputError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** "Did you mean "p1"?", or the list of choices when none is near. */
export function suggestion(name: string, choices: readonly string[]): string {
  if (choices.length === 0) return 'There are none.';
  const nearest = closest(name, [...choices]);
  if (distance(name, nearest) <= Math.max(2, name.length / 2)) return `Did you mean "${nearest}"?`;
  return `Choose from ${choices.slice(0, 20).join(', ')}${choices.length > 20 ? ', …' : '.'}`;
}

/** Whether a name looks like a slip of the keyboard for another. */
export function isSlip(name: string, meant: string): boolean {
  const letters = (text: string): string => text.toLowerCase().split('').toSorted().join('');
  const isNear = distance(name, meant) === 1 || letters(name) === letters(meant);
  return isNear && name.length > 3 && !/\d/.test(name);
}

/** Spelling proves nothing, so a mistake that rests on `isSlip` ends with this. */
export function unlessIntended(name: string): string {
  return `If it is spelt as you mean it, add intendedNames: ['${name}'] beside the scenario's name.`;
}

/**
 * The text of a mistake in a name, with the nearest of the names that exist.
 *
 * @example unknownName('node', 'p3', ['p1', 'p2']); // Unknown node "p3". Did you mean "p1"?
 */
export function unknownName(what: string, name: string, choices: readonly string[]): string {
  return `Unknown ${what} "${name}". ${suggestion(name, choices)}`;
}

/**
 * Throw it from a predicate or an observer when a question is too hard to answer. The verdict is then inconclusive,
 * with its message.
 *
 * @example
 * safety('it is solvable', () => {
 *   throw new Inconclusive('The solver gave up.');
 * });
 */
export class Inconclusive extends Error {
  override name = 'Inconclusive';
}

export function isInconclusive(error: unknown): error is Inconclusive {
  return error instanceof Error && error.name === 'Inconclusive';
}
