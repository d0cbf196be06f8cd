import fc from 'fast-check';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import { mix, unit } from './hash.ts';
import { high, low, type Range, within } from './range.ts';

const STEPS = 2 ** 30;
let sums = new Float64Array(1024);

/** fast-check's source of randomness, with the draws that the search needs. */
export class RandomSource {
  private readonly key: number;
  private draws = 0;

  /** Takes one number from `generator` and spreads it over all later draws, which is several times as fast. */
  constructor(readonly generator: fc.Random) {
    this.key = generator.nextInt(0, STEPS - 1);
  }

  static seeded(seed: number): RandomSource {
    const generator = xoroshiro128plus(mix(seed, 1));
    // Its first numbers show too much of the seed.
    for (let i = 0; i < 8; i++) generator.next();
    return new RandomSource(new fc.Random(generator));
  }

  fraction(): number {
    return unit(mix(this.key, ++this.draws));
  }

  below(bound: number): number {
    return Math.floor(this.fraction() * bound);
  }

  seed(): number {
    return this.below(STEPS);
  }

  chance(probability: number): boolean {
    return this.fraction() < probability;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)];
  }

  /** One item, with a chance in proportion to its weight; undefined if no item has any. */
  weighted<T>(items: readonly T[], weightOf: (item: T) => number): T | undefined {
    const index = this.index(items.length, (i) => weightOf(items[i]));
    return index === undefined ? undefined : items[index];
  }

  /** Like `weighted`, for the numbers below `count`. */
  index(count: number, weightOf: (index: number) => number): number | undefined {
    if (sums.length < count) sums = new Float64Array(2 * count);
    let total = 0;
    for (let i = 0; i < count; i++) sums[i] = total += weightOf(i);
    const mark = this.fraction() * total;
    for (let i = 0; i < count; i++) if (sums[i] > mark) return i;
    return undefined;
  }

  /** Up to `count` different items. */
  some<T>(items: readonly T[], count: number): T[] {
    const rest = [...items];
    const chosen: T[] = [];
    while (chosen.length < count && rest.length > 0) chosen.push(rest.splice(this.below(rest.length), 1)[0]);
    return chosen;
  }

  evenly(range: Range): number {
    return within(range, this.fraction());
  }

  /** Every order of magnitude in the range is about as likely. */
  bySize(range: Range): number {
    const width = high(range) - low(range) + 1;
    return within(range, (width ** this.fraction() - 1) / width);
  }
}
