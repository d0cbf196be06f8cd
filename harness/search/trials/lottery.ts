import type { RandomSource } from '../../base/random-source.ts';

/** How many draws are tried before the weights are worked out again for the numbers that are wanted. */
const PATIENCE = 12;

/** The index of the first of `count` ascending numbers that is above `mark`, or `count`. */
export function firstAbove(ascending: readonly number[], count: number, mark: number): number {
  let first = 0;
  for (let last = count; first < last;) {
    const middle = (first + last) >> 1;
    if (ascending[middle] > mark) last = middle;
    else first = middle + 1;
  }
  return first;
}

/** Draws again and again from the numbers below a count, by weights that are added up once. */
export class Lottery {
  private readonly sums: number[] = [];
  private count = 0;

  fill(count: number, weights: readonly number[], factor: (index: number) => number): this {
    this.count = count;
    for (let i = 0, total = 0; i < count; i++) this.sums[i] = total += weights[i] * factor(i);
    return this;
  }

  /** `favour` lies between 0 and 1, and scales each weight. */
  draw(random: RandomSource, favour: (index: number) => number): number | undefined {
    const { sums, count } = this;
    if (count === 0 || sums[count - 1] === 0) return undefined;
    for (let tries = 0; tries < PATIENCE; tries++) {
      const index = firstAbove(sums, count, random.fraction() * sums[count - 1]);
      const wanted = favour(index);
      if (wanted === 1 || random.chance(wanted)) return index;
    }
    return random.index(count, (i) => (sums[i] - (i === 0 ? 0 : sums[i - 1])) * favour(i));
  }
}
