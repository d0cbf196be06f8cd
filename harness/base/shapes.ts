// Copying an object with a spread is slow once one piece of code has seen many shapes, and the testbed's code sees the
// shapes of every machine. So it writes a function for each shape. The only user text in that code is property names,
// quoted by JSON.stringify.

type Fields = Record<string, unknown>;

const MAX_KEYS = 64;
let functions = 0;

/** Compiles the source of a function, which may refer to `values` by their names. */
export function generate<F>(source: string, values: Fields): F {
  // The counter keeps V8 from sharing one function, and what it has learnt about types, between equal sources.
  // oxlint-disable-next-line typescript/no-implied-eval -- see the head of this file
  const factory = new Function(...Object.keys(values), `'use strict'; return ${source}; // ${++functions}`);
  return (factory as (...args: unknown[]) => F)(...Object.values(values));
}

export const quote: (key: string) => string = JSON.stringify;

function keysOf(example: object): string[] | undefined {
  const keys = Object.keys(example);
  const regular =
    keys.length <= MAX_KEYS && !keys.includes('__proto__') && Reflect.ownKeys(example).length === keys.length;
  return regular ? keys : undefined;
}

/** Statements that return undefined unless `from` has exactly these keys, in this order. */
const SAME_KEYS = `let n = 0;
  for (const key in from) if (key !== keys[n++]) return undefined;
  if (n !== keys.length) return undefined;`;

/** Copies an object, passing all but its simplest values through `deep`; or returns undefined if its shape is another. */
export type Copier<Extra> = (from: object, extra: Extra) => Fields | undefined;

export function copierFor<Extra>(example: object, deep: (value: unknown, extra: Extra) => unknown): Copier<Extra> {
  const keys = keysOf(example);
  if (!keys) return () => undefined;
  const field = (key: string): string =>
    `${quote(key)}: typeof (value = from[${quote(key)}]) === 'number' || typeof value === 'string' ? value : deep(value, extra)`;
  return generate<Copier<Extra>>(
    `(from, extra) => {
      ${SAME_KEYS}
      if (Object.getPrototypeOf(from) !== Object.prototype) return undefined;
      let value;
      return { ${keys.map(field).join(', ')} };
    }`,
    { keys, deep },
  );
}
