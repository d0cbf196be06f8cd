/** A set of feeds, one bit each, as the LDM itself keeps them. */
export type FeedSet = number;

export const MAX_FEEDS = 31;

export function feedSet(feeds: Iterable<number>): FeedSet {
  let set = 0;
  for (const feed of feeds) set |= 1 << feed;
  return set;
}

export function hasFeed(set: FeedSet, feed: number): boolean {
  return (set & (1 << feed)) !== 0;
}

/** The total size of a set, given the size of each feed. */
export function sizeOf(set: FeedSet, sizes: readonly number[]): number {
  let total = 0;
  for (let feed = 0; feed < sizes.length; feed++) if (hasFeed(set, feed)) total += sizes[feed];
  return total;
}

/** The `n`th batch of a feed, from 1. */
export interface Batch {
  readonly feed: number;
  readonly n: number;
}

/** The product queue: the batches of each feed whose numbers lie within a fixed depth of its newest. */
export type Queue = readonly Batch[];

/** Whether a batch is in the queue, or so old that it would have left it. */
export function isKnown(queue: Queue, { feed, n }: Batch, depth: number): boolean {
  return queue.some((held) => held.feed === feed && (held.n === n || held.n - depth >= n));
}

export function withBatch(queue: Queue, batch: Batch, depth: number): Queue {
  if (isKnown(queue, batch, depth)) return queue;
  const { feed, n } = batch;
  return [...queue.filter((held) => held.feed !== feed || held.n > n - depth), { feed, n }];
}
