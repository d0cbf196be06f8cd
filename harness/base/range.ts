/**
 * An inclusive range, or one fixed value.
 *
 * @example const latency: Range = [1, 10];
 */
export type Range = number | readonly [min: number, max: number];

export function low(range: Range): number {
  return typeof range === 'number' ? range : range[0];
}

export function high(range: Range): number {
  return typeof range === 'number' ? range : range[1];
}

/** The range of the sum of a value of each. */
export function plus(a: Range, b: Range): Range {
  return [low(a) + low(b), high(a) + high(b)];
}

export function contains(range: Range, value: number): boolean {
  return value >= low(range) && value <= high(range);
}

export function clamp(range: Range, value: number): number {
  return Math.min(high(range), Math.max(low(range), value));
}

/** The value a `fraction` in [0, 1) of the way through the range: a whole number if both ends are. */
export function within(range: Range, fraction: number): number {
  const min = low(range);
  const max = high(range);
  return Number.isInteger(min) && Number.isInteger(max)
    ? min + Math.floor(fraction * (max - min + 1))
    : min + fraction * (max - min);
}

/** Says what is wrong with a range of times, if anything. */
export function rangeMistake(value: unknown): string | undefined {
  const ends: unknown[] = Array.isArray(value) ? value : [value, value];
  if (ends.length !== 2 || !ends.every((end) => Number.isFinite(end) && (end as number) >= 0)) {
    return `Expected [min, max] or one number, in milliseconds and not negative, but got ${JSON.stringify(value)}.`;
  }
  const [min, max] = ends as number[];
  return min > max ? `The range [${min}, ${max}] is inverted. Write [${max}, ${min}].` : undefined;
}

/** The two ends of a range, or its one value. */
export function endsOf(range: Range): number[] {
  return [...new Set([low(range), high(range)])];
}

/** For shrinking: values from `simplest` towards `value`, halving the distance. They are whole if `simplest` is. */
export function* towards(value: number, simplest: number): Generator<number> {
  const distance = value - simplest;
  if (distance !== 0) yield simplest;
  if (!Number.isInteger(simplest)) return;
  for (let gap = distance / 2; Math.abs(gap) >= 0.5; gap /= 2) {
    const nearer = simplest + Math.trunc(distance - gap);
    if (nearer !== simplest && nearer !== value) yield nearer;
  }
}

export function isRange(value: unknown): value is Range {
  return typeof value === 'number' || Array.isArray(value);
}
