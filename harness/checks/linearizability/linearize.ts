import { Inconclusive, InputError, isSlip } from '../../base/errors.ts';
import { brief, count } from '../../base/text.ts';
import type { Model, Operation } from '../../model/history.ts';
import { type Entry, Orders, type Point, startAt, TOO_HARD } from './orders.ts';
import { keyOf, requireModel, States } from './states.ts';
import { witnessOf } from './witness.ts';

/** A few seconds' worth, and more for a long history. */
const BUDGET = 5_000_000;
const BUDGET_PER_OPERATION = 50;

/**
 * The options of `linearize`.
 *
 * @example const options: LinearizeOptions = { budget: 10_000_000 };
 */
export interface LinearizeOptions {
  /** How many steps the search may take for each key. Default: five million, and 50 for each operation. */
  readonly budget?: number;
}

/**
 * What `linearize` returns.
 *
 * @example
 * const { verdict, order }: Linearization = linearize(registerModel(), [
 *   { call: 0, return: 1, input: ['write', 1] },
 * ]);
 */
export interface Linearization<Op = Operation> {
  readonly verdict: 'holds' | 'violated' | 'inconclusive';
  /** If the verdict is `inconclusive`, reading this throws an `Inconclusive`: any value would pass for yes or no. */
  readonly linearizable: boolean;
  /** If it holds: the operations that took effect, in an order that the model allows. With keys, key after key. */
  readonly order?: readonly Op[];
  /**
   * If it is violated: the fewest operations that have no order whichever of the others took effect, with those that
   * their outputs came from. It is worked out when it is first read.
   */
  readonly witness?: readonly Op[];
}

const OTHER_RETURNS = /^(ret|return(s|ed)?|end(ed)?|finish(ed)?|completed?)(_?(at|time))?$/i;
const returnOf = (operation: Operation): number => operation.return ?? Infinity;

function requireOperation(operation: Operation, index: number): void {
  const reject = (what: string): never => {
    throw new InputError(`linearize(), at operations[${index}]: ${what}`);
  };
  if (typeof operation !== 'object' || operation === null)
    reject(`Expected { call, return, input, output }, not ${brief(operation, 60)}.`);
  const { call } = operation;
  const end = returnOf(operation);
  // Other fields are the caller's own. But under another name for `return`, all would be unknown and anything would pass.
  const isReturn = (key: string): boolean => OTHER_RETURNS.test(key) || isSlip(key, 'return');
  const stray = 'return' in operation ? undefined : Object.keys(operation).find(isReturn);
  if (stray) reject(`It has \`${stray}\` and no \`return\`. Call the time at which it returned \`return\`.`);
  if (!Number.isFinite(call)) reject(`\`call\` must be a time, as a number, not ${brief(call, 40)}.`);
  if (typeof end !== 'number' || Number.isNaN(end))
    reject(`\`return\` must be a time, as a number, or be left out, not ${brief(end, 40)}.`);
  if (end < call) reject(`It returns at ${end}, before its call at ${call}.`);
  if (!('input' in operation)) reject('It has no `input`.');
}

/** `operations` are in the order of their calls. Two that touch at one instant overlap. */
function entriesOf(operations: readonly Operation[]): Entry[] {
  const returned = [...operations.keys()]
    .filter((index) => returnOf(operations[index]) < Infinity)
    .toSorted((a, b) => returnOf(operations[a]) - returnOf(operations[b]));
  let after = 0;
  const entries = operations.map(({ call, input, output }): Entry => {
    while (after < returned.length && returnOf(operations[returned[after]]) < call) after++;
    return { input, output, after, rank: undefined };
  });
  returned.forEach((index, rank) => (entries[index].rank = rank));
  return entries;
}

function takenUpTo(end: Point): number[] {
  const taken: number[] = [];
  for (let point: Point | undefined = end; point; point = point.previous)
    if (point.taken !== undefined) taken.push(point.taken);
  return taken.reverse();
}

function violated<Op>(findWitness: () => Op[]): Linearization<Op> {
  let witness: Op[] | undefined;
  return {
    verdict: 'violated',
    linearizable: false,
    get witness(): Op[] {
      return (witness ??= findWitness());
    },
  };
}

function inconclusive<Op>(operations: number, budget: number): Linearization<Op> {
  const get = (): never => {
    throw new Inconclusive(
      `A history of ${count(operations, 'operation')} is too hard to judge in ${count(budget, 'step')}. ` +
        'Have fewer operations overlap or go unanswered, or give linearize() a larger `budget`.',
    );
  };
  return Object.defineProperty({ verdict: 'inconclusive' }, 'linearizable', { get }) as Linearization<Op>;
}

/**
 * Says whether each operation can be given a moment between its call and its return, so that a model which takes them
 * in that order gives the same outputs.
 *
 * @example
 * linearize(registerModel(), [
 *   { call: 0, return: 5, input: ['write', 1] },
 *   { call: 6, return: 9, input: ['read'], output: null },
 * ]).linearizable; // false
 */
export function linearize<Op extends Operation>(
  model: Model,
  operations: readonly Op[],
  options: LinearizeOptions = {},
): Linearization<Op> {
  requireModel(model, 'linearize()');
  if (!Array.isArray(operations))
    throw new InputError(`linearize() takes a list of operations, not ${brief(operations, 60)}.`);
  const all: readonly Op[] = operations;
  for (const [index, operation] of all.entries()) requireOperation(operation, index);
  if (options.budget !== undefined && !(typeof options.budget === 'number' && options.budget > 0))
    throw new InputError(`The \`budget\` of linearize() must be a number of steps, not ${brief(options.budget, 40)}.`);

  const byKey = new Map<string, Op[]>();
  for (const operation of all.toSorted((a, b) => a.call - b.call)) {
    const key = keyOf(model, operation.input);
    (byKey.get(key) ?? byKey.set(key, []).get(key)!).push(operation);
  }
  const order: Op[] = [];
  let undecided: Linearization<Op> | undefined;
  for (const part of byKey.values()) {
    const { budget = BUDGET + BUDGET_PER_OPERATION * part.length } = options;
    const [states, entries] = [new States(model), entriesOf(part)];
    const init = states.numberOf(model.init);
    const orders = new Orders(states, entries);
    const end = orders.find([startAt(init)], budget);
    if (!end && entries.some(({ rank }) => rank === undefined))
      for (const entry of entries) if (entry.rank !== undefined) states.requireUnknown(entry);
    if (!end) return violated(() => witnessOf(states, init, entries, orders).map((index) => part[index]));
    if (end === TOO_HARD) undecided ??= inconclusive(part.length, budget);
    else for (const index of takenUpTo(end)) order.push(part[index]);
  }
  return undecided ?? { verdict: 'holds', linearizable: true, order };
}
