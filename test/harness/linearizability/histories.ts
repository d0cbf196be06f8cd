// Random histories, and a judge of them that shares nothing with the one under test: it tries every order on real stores.

import { uniformInt } from 'pure-rand/distribution/uniformInt';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import { lockModel, mapModel, queueModel, registerModel } from 'statequake';

export function dice(seed: number) {
  const source = xoroshiro128plus(seed);
  const below = (n: number) => uniformInt(source, 0, n - 1);
  return { below, pick: (list) => list[below(list.length)] };
}

const VALUES = [0, 1, false];

/** `apply` does an operation to an object, and gives its output. */
export const STORES = {
  register: {
    model: registerModel(),
    input: ({ pick }) => pick([['read'], ['read'], ['write', pick(VALUES)], ['cas', pick(VALUES), pick(VALUES)]]),
    apply(store, [name, a, b]) {
      if (name === 'read') return store.value ?? null;
      if (name === 'write') return void (store.value = a);
      if (store.value !== a) return false;
      store.value = b;
      return true;
    },
  },
  map: {
    model: mapModel(),
    input: ({ pick }, key = pick(['a', 'b'])) =>
      pick([
        ['get', key],
        ['get', key],
        ['put', key, pick(VALUES)],
        ['delete', key],
        ['cas', key, null, pick(VALUES)],
      ]),
    apply(store, [name, key, a, b]) {
      if (name === 'get') return store[key];
      if (name === 'delete') return void Reflect.deleteProperty(store, key);
      if (name === 'put') return void (store[key] = a);
      if (key in store) return false;
      store[key] = b;
      return true;
    },
  },
  queue: {
    model: queueModel(),
    input: ({ pick }) => pick([['dequeue'], ['enqueue', pick(VALUES)]]),
    apply(store, [name, value]) {
      const [first = null, ...rest] = store.items ?? [];
      store.items = name === 'dequeue' ? rest : [...(store.items ?? []), value];
      return name === 'dequeue' ? first : undefined;
    },
  },
  lock: {
    model: lockModel(),
    input: ({ pick }) => [pick(['acquire', 'release']), pick(['x', 'y'])],
    apply(store, [name, owner]) {
      if (store.owner !== (name === 'acquire' ? undefined : owner)) return false;
      store.owner = name === 'acquire' ? owner : undefined;
      return true;
    },
  },
  // A user's model, which changes its state in place and keeps an order in a Set.
  'recently used': {
    model: {
      init: new Set(),
      step(used, key, output, isUnknown) {
        const [oldest = null] = used;
        used.delete(key);
        return isUnknown || output === oldest ? used.add(key) : undefined;
      },
    },
    input: ({ pick }) => pick(VALUES),
    apply(store, key) {
      const { used = [] } = store;
      store.used = [...used.filter((other) => other !== key), key];
      return used[0] ?? null;
    },
  },
};

/** Those that are not `required` may be left out. */
export function bruteForce(kind, operations, required = operations, store = {}): boolean {
  const isOptional = (op) => op.return === undefined || !required.includes(op);
  if (operations.every(isOptional)) return true;
  return operations.some((op) => {
    const before = operations.filter((other) => other.return < op.call);
    if (!before.every(isOptional)) return false;
    const next = { ...store };
    const output = kind.apply(next, op.input);
    const rest = operations.filter((other) => other !== op && !before.includes(other));
    return (op.return === undefined || output === op.output) && bruteForce(kind, rest, required, next);
  });
}

/** Operations on a store that works, except that one in `oneIn` goes to an old copy of it. They may touch in time. */
export function randomHistory(kind, roll, length: number, oneIn = 3) {
  const { below, pick } = roll;
  const timed = Array.from({ length }, () => {
    const [call, took] = [below(2 * length), below(7)];
    const isUnknown = below(6) === 0;
    return { call, end: isUnknown ? undefined : call + took, at: call + below(isUnknown ? 20 : took + 1) };
  });
  const copies = [{}];
  return timed
    .toSorted((a, b) => a.at - b.at)
    .map(({ call, end }) => {
      const input = kind.input(roll);
      const store = { ...(below(oneIn) === 0 ? pick(copies) : copies.at(-1)) };
      const output = kind.apply(store, input);
      if (end !== undefined || below(2) === 0) copies.push(store);
      return end === undefined ? { call, input } : { call, return: end, input, output };
    })
    .toSorted((a, b) => a.call - b.call);
}
