// What a machine does with a value that only its user can know, and the stand-ins that find that out.

import { choose } from '../platform/choose.ts';
import { running } from '../platform/scope.ts';

export type Primitive = string | number | boolean | null | undefined;

/** Something to write in place of such a value. Of several `values`, the first is the safest. */
export type Guess =
  | { readonly kind: 'values'; readonly values: readonly Primitive[] }
  | { readonly kind: 'record'; readonly fields: ReadonlyMap<string, Guess> }
  | { readonly kind: 'list'; readonly item: Guess; readonly mayBeEmpty: boolean }
  | { readonly kind: 'function'; readonly result: Guess; readonly isAsync: boolean }
  | { readonly kind: 'date' };

type Use = 'as text' | 'as a number' | 'as a list' | 'spread' | 'awaited' | 'serialized' | 'kept';

export class Shape {
  readonly fields = new Map<string, Shape>();
  readonly uses = new Set<Use>();
  /** Its own name, and the keys under which a context has kept it. */
  readonly names: Set<string>;
  /** If it has been called: what it returns, and the texts that it was given. */
  result: Shape | undefined = undefined;
  readonly texts = new Set<string>();
  /** What a context held before in the place where it has been kept. */
  replaces: unknown = undefined;
  /** Whether nothing has asked for it, and it is only there in case it is read from a copy. */
  isOffered = false;

  constructor(readonly name: string) {
    this.names = new Set([name]);
  }

  field(key: string): Shape {
    if (!this.fields.has(key)) this.fields.set(key, new Shape(key === '0' ? `${this.name}[]` : key));
    return this.fields.get(key)!;
  }

  get isBlank(): boolean {
    const isIdle = (use: Use): boolean => use === 'awaited' || (this.isOffered && use === 'serialized');
    return this.fields.size === 0 && !this.result && [...this.uses].every(isIdle);
  }
}

interface StandInOptions {
  /** What one turns into, as a part of a text or of a sum, until there is a guess for it. */
  sampleOf(shape: Shape): Primitive;
  /** Further keys that a copy of one gets, since nothing shows what is read from a copy. */
  readonly offered: readonly string[];
  /** Whether those within it offer them too. An offered key may hide a real one, so they do not unless they must. */
  readonly isThorough: boolean;
}

const shapes = new WeakMap<object, Shape>();

export const isStandIn = (value: unknown): boolean => shapes.has(value as object);

/** The harness looks at contexts too, but not as a node. */
const isNodeCode = (): boolean => running.scope?.host !== undefined;

const within = (options: StandInOptions): StandInOptions =>
  options.isThorough ? options : { ...options, offered: [] };

function proxyFor(shape: Shape, guess: Guess | undefined, options: StandInOptions, base?: object): object {
  const { sampleOf, offered } = options;
  const inner = within(options);
  // What has no known field may yet be called.
  const known =
    guess?.kind === 'record' && (guess.fields.size > 0 || (!base && choose([false, true]))) ? guess.fields : undefined;
  const target = base ?? (known ? {} : () => {});
  const made = new Map<string, unknown>();
  /** The keys that it has been asked about, as for a copy, and that have yet to be read. */
  const listed = new Set<string>();
  const isListed = (key: string | symbol): boolean => known?.has(key as string) || offered.includes(key as string);
  const note = (use: Use): unknown => isNodeCode() && shape.uses.add(use);
  const sample = (): Primitive => (guess?.kind === 'values' ? guess.values[0] : sampleOf(shape));
  const converted = (hint: string): Primitive => {
    note(hint === 'string' ? 'as text' : 'as a number');
    return known ? String({} as unknown) : hint === 'number' ? Number(sample()) || 1 : sample();
  };
  const special: Record<string | symbol, () => unknown> = {
    // oxlint-disable-next-line unicorn/no-thenable -- it is no promise, and notes that it is asked
    then: () => void note('awaited'),
    toJSON: () => (note('serialized'), known ? undefined : sample),
    toString: () => () => String(converted('string')),
    [Symbol.toPrimitive]: () => converted,
    [Symbol.iterator]: () => () => (note('as a list'), [][Symbol.iterator]()),
  };
  const get = (_: object, key: string | symbol): unknown => {
    if (made.has(key as string)) {
      const field = isNodeCode() && !listed.delete(key as string) && shape.fields.get(key as string);
      if (field) field.isOffered = false;
      return made.get(key as string);
    }
    if (base && key in base) return Reflect.get(base, key);
    if (Object.hasOwn(special, key)) return special[key]();
    if (typeof key === 'symbol' || key in Object.prototype) return Reflect.get({}, key);
    if (!isNodeCode()) return undefined;
    const name = /^\d+$/.test(key) ? '0' : key;
    const isCopied = listed.delete(key);
    if (!isCopied || !shape.fields.has(name)) shape.field(name).isOffered = isCopied;
    return made.set(key, standIn(shape.field(name), known?.get(name), inner)).get(key);
  };
  const proxy = new Proxy(target, {
    get,
    set: (_, key, value) => !!made.set(key as string, value),
    has: (_, key) =>
      made.has(key as string) || known?.has(key as string) === true || (base !== undefined && key in base),
    ownKeys() {
      note('spread');
      for (const key of offered) listed.add(key);
      return [...new Set([...Reflect.ownKeys(target), ...(known?.keys() ?? []), ...offered])];
    },
    getOwnPropertyDescriptor: (_, key) =>
      isListed(key) && !Object.hasOwn(target, key)
        ? { value: undefined, enumerable: true, configurable: true, writable: true }
        : Reflect.getOwnPropertyDescriptor(target, key),
    apply(_, __, [first]: unknown[]) {
      if (typeof first === 'string') shape.texts.add(first);
      return standIn((shape.result ??= new Shape(shape.name)), undefined, inner);
    },
  });
  shapes.set(proxy, shape);
  return proxy;
}

/**
 * A value that is like a guess as far as that goes, allows anything beyond, and notes in `shape` what is done with it.
 * It never acts on those notes, so a run can be repeated. The members of `base` are real.
 */
export function standIn(shape: Shape, guess: Guess | undefined, options: StandInOptions, base?: object): unknown {
  if (base) return proxyFor(shape, guess, options, base);
  if (guess?.kind === 'date') return new Date();
  if (guess?.kind === 'list')
    return guess.mayBeEmpty && choose([false, true]) ? [] : [standIn(shape.field('0'), guess.item, within(options))];
  if (guess?.kind === 'function') {
    const result = (): unknown => standIn(shape.result!, guess.result, within(options));
    return guess.isAsync ? async () => result() : result;
  }
  // Only a real value can be false, or equal to another.
  if (guess?.kind === 'values' && choose([false, true, true])) return choose(guess.values);
  return proxyFor(shape, guess, options);
}

/** Notes where a context keeps stand-ins, and what it had there `before`. */
export function noteKept(context: unknown, before: unknown, key = '', depth = 0): void {
  const shape = shapes.get(context as object);
  if (shape) {
    if (shape.isOffered) return;
    shape.uses.add('kept');
    if (/^\D/.test(key) && shape.names.size < 4) shape.names.add(key);
    if (!isStandIn(before)) shape.replaces ??= before;
  } else if (typeof context === 'object' && context !== null && context !== before && depth < 4) {
    if (!Array.isArray(context) && Object.getPrototypeOf(context) !== Object.prototype) return;
    for (const [inner, { value }] of Object.entries(Object.getOwnPropertyDescriptors(context)))
      noteKept(value, isStandIn(before) ? undefined : Object(before)[inner], inner, depth + 1);
  }
}
