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
