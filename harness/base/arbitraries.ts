// Keeps a check apart from the fast-check of its user, which may be configured globally, or be another major version.

import fc from 'fast-check';

/** What arbitraries of fast-check 4 and 5 have in common. */
export interface AnyArbitrary<T> {
  generate(...args: never[]): { readonly value: T };
  shrink(...args: never[]): unknown;
}

/** An arbitrary that the types of fast-check 4 and 5 both accept, although they differ in what `shrink` returns. */
export interface PortableArbitrary<T> extends fc.Arbitrary<T> {
  // oxlint-disable-next-line typescript/no-explicit-any -- a `Stream` in 4 and an `IteratorObject` in 5
  shrink(value: T, context: unknown): any;
  filter<U extends T>(refinement: (value: T) => value is U): PortableArbitrary<U>;
  filter(predicate: (value: T) => boolean): PortableArbitrary<T>;
  map<U>(mapper: (value: T) => U, unmapper?: (value: unknown) => T): PortableArbitrary<U>;
  chain<U>(chainer: (value: T) => AnyArbitrary<U>): PortableArbitrary<U>;
}

export function isArbitrary(value: unknown): value is fc.Arbitrary<unknown> {
  return typeof value === 'object' && value !== null && 'generate' in value && 'shrink' in value;
}

/** Calls fast-check without the settings of `fc.configureGlobal`. Its runners read them before they first wait. */
export function withDefaults<T>(call: () => T): T {
  const settings = fc.readConfigureGlobal();
  fc.resetConfigureGlobal();
  try {
    return call();
  } finally {
    fc.configureGlobal(settings);
  }
}

/** A user's arbitrary as one of our own version. What it builds while it draws, as in `chain`, has the default sizes. */
export class Adopted<T> extends fc.Arbitrary<T> {
  constructor(private readonly theirs: fc.Arbitrary<T>) {
    super();
  }

  generate(random: fc.Random, bias: number | undefined): fc.Value<T> {
    return withDefaults(() => this.theirs.generate(random, bias));
  }

  canShrinkWithoutContext(value: unknown): value is T {
    return this.theirs.canShrinkWithoutContext(value);
  }

  shrink(value: T, context: unknown): fc.Stream<fc.Value<T>> {
    return fc.stream(this.smaller(value, context));
  }

  private *smaller(value: T, context: unknown): Generator<fc.Value<T>> {
    const values = withDefaults(() => this.theirs.shrink(value, context)[Symbol.iterator]());
    for (;;) {
      const next = withDefaults(() => values.next());
      if (next.done) return;
      yield next.value;
    }
  }
}

/** An arbitrary is gone through only if it has at most so many ways to draw, each of at most so many numbers. */
const MAX_WAYS = 4096;
const MAX_NUMBERS = 200;

/** Every value of an arbitrary, some more than once, or undefined if there are too many. It tries each series of draws. */
export function allValuesOf<T>(arbitrary: fc.Arbitrary<T>): fc.Value<T>[] | undefined {
  const values: fc.Value<T>[] = [];
  const digits: { value: number; readonly last: number }[] = [];
  let place = 0;
  const next = (last: number): number => {
    // A value may have kept its source of numbers, as that of `fc.gen` does.
    if (values.length > 0 && digits.length === 0) return 0;
    if (last >= MAX_WAYS || place >= MAX_NUMBERS) throw new RangeError('There are too many.');
    return (digits[place++] ??= { value: 0, last }).value;
  };
  const random: fc.Random = {
    nextInt: (min: number, max: number) => min + next(max - min >= 0 ? max - min : Infinity),
    nextBigInt: (min: bigint, max: bigint) => min + BigInt(next(Number(max - min))),
    nextBoolean: () => next(1) === 1,
    clone: () => random,
  } as fc.Random;
  try {
    for (; values.length < MAX_WAYS; place = 0) {
      values.push(arbitrary.generate(random, undefined));
      while (digits.length > 0 && digits.at(-1)!.value++ === digits.at(-1)!.last) digits.pop();
      if (digits.length === 0) return values;
    }
  } catch {
    // It has drawn from a wide range, or again and again, as a filter does.
  }
  return undefined;
}
