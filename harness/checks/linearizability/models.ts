// Models of the usual stores. An input is a list of an operation's name and its arguments.

import { InputError } from '../../base/errors.ts';
import { brief } from '../../base/text.ts';
import type { Model } from '../../model/history.ts';
import { hasSameContents } from './data.ts';

type RegisterInput = readonly ['read'] | readonly ['write', unknown] | readonly ['cas', unknown, unknown];

type MapInput =
  | readonly ['get' | 'delete', key: unknown]
  | readonly ['put', key: unknown, value: unknown]
  | readonly ['cas', key: unknown, from: unknown, to: unknown];

type QueueInput = readonly ['enqueue', unknown] | readonly ['dequeue'];

type LockInput = readonly ['acquire' | 'release', owner: unknown];

/** `forms` has the names of each operation's arguments. */
function requireInput(input: unknown, model: string, forms: Readonly<Record<string, readonly string[]>>): void {
  if (Array.isArray(input) && Object.hasOwn(forms, input[0]) && forms[input[0]].length === input.length - 1) return;
  const known = Object.entries(forms).map(([name, rest]) => `[${[`'${name}'`, ...rest].join(', ')}]`);
  throw new InputError(`${model}() takes the inputs ${known.join(', ')}, but was given ${brief(input, 60)}.`);
}

/** Stores differ in whether they call nothing `null` or `undefined`. */
function isSame(a: unknown, b: unknown): boolean {
  return hasSameContents(a ?? null, b ?? null);
}

/** Whether an operation that `succeeds`, or does not, may give an output. */
function mayReport(succeeds: boolean, input: readonly unknown[], output: unknown, isUnknown: boolean): boolean {
  if (isUnknown || typeof output === 'boolean') return isUnknown || output === succeeds;
  throw new InputError(`The output of ${brief(input, 60)} must be true or false, not ${brief(output, 60)}.`);
}

function compareAndSet(value: unknown, input: readonly unknown[], output: unknown, isUnknown: boolean): unknown {
  const [from, to] = input.slice(-2);
  const succeeds = isSame(value, from);
  if (!mayReport(succeeds, input, output, isUnknown)) return undefined;
  return succeeds ? (to ?? null) : value;
}

const REGISTER = { read: [], write: ['value'], cas: ['from', 'to'] };

/**
 * One value. `['read']` gives it, `['write', value]` sets it, and `['cas', from, to]` sets it if it is `from` and gives
 * whether it did.
 *
 * @example linearizable('reads are fresh', { model: registerModel(0) })
 */
export function registerModel(init: unknown = null): Model<unknown, RegisterInput> {
  return {
    init,
    step(value, input, output, isUnknown = output === undefined) {
      requireInput(input, 'registerModel', REGISTER);
      if (input[0] === 'read') return isUnknown || isSame(value, output) ? value : undefined;
      return input[0] === 'write' ? (input[1] ?? null) : compareAndSet(value, input, output, isUnknown);
    },
  };
}

const MAP = { get: ['key'], put: ['key', 'value'], delete: ['key'], cas: ['key', 'from', 'to'] };

/**
 * A register for each key, judged key by key: `['get', key]`, `['put', key, value]`, `['delete', key]` and
 * `['cas', key, from, to]`. A key that is not there has the value `missing`.
 *
 * @example linearize(mapModel(), [{ call: 0, return: 1, input: ['get', 'a'], output: null }])
 */
export function mapModel(missing: unknown = null): Model<unknown, MapInput> {
  return {
    init: missing,
    key: (input) => (requireInput(input, 'mapModel', MAP), input[1]),
    step(value, input, output, isUnknown = output === undefined) {
      if (input[0] === 'get') return isUnknown || isSame(value, output) ? value : undefined;
      if (input[0] === 'cas') return compareAndSet(value, input, output, isUnknown);
      return input[0] === 'put' ? (input[2] ?? null) : missing;
    },
  };
}

const QUEUE = { enqueue: ['value'], dequeue: [] };

/**
 * First in, first out. `['enqueue', value]` adds a value, and `['dequeue']` takes the oldest, or gives `null`.
 *
 * @example linearizable('jobs keep their order', { model: queueModel() })
 */
export function queueModel(): Model<readonly unknown[], QueueInput> {
  return {
    init: [],
    step(items, input, output, isUnknown = output === undefined) {
      requireInput(input, 'queueModel', QUEUE);
      if (input[0] === 'enqueue') return [...items, input[1]];
      return isUnknown || isSame(items[0], output) ? items.slice(1) : undefined;
    },
  };
}

const LOCK = { acquire: ['owner'], release: ['owner'] };

/**
 * `['acquire', owner]` takes the lock if it is free, and `['release', owner]` frees it if that owner holds it. Each gives
 * whether it did. An `acquire` that waits for the lock always gives `true`.
 *
 * @example linearizable('one holder at a time', { model: lockModel() })
 */
export function lockModel(): Model<readonly unknown[], LockInput> {
  return {
    init: [],
    step(holders, input, output, isUnknown = output === undefined) {
      requireInput(input, 'lockModel', LOCK);
      const [name, owner] = input;
      const succeeds = name === 'acquire' ? holders.length === 0 : holders.length > 0 && isSame(holders[0], owner);
      if (!mayReport(succeeds, input, output, isUnknown)) return undefined;
      return !succeeds ? holders : name === 'acquire' ? [owner] : [];
    },
  };
}
