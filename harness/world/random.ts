import { mix } from '../base/hash.ts';
import type { SimNode } from './node.ts';

/** The `nth` number in [0, 1) of a node's stream, which runs on through its crashes. It has 53 random bits. */
export function randomNumber(seedKey: number, { planned: { key } }: SimNode, nth: number): number {
  return ((mix(mix(seedKey, key), nth) >>> 5) * 2 ** 26 + (mix(mix(nth, key), seedKey) >>> 6)) / 2 ** 53;
}
