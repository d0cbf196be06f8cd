// §VI.C.2 and §VI.C.3: a batch goes down primary links at once. A backup link carries it only if, a slot later, the
// backed child has not said that it has it. Whatever arrives first, on either kind of link, is relayed.

import { changed, named } from './links.ts';
import { type Batch, type BatchId, type FeedSet, hasFeed } from './messages.ts';
import { act, actOn, type Downlink, guardOn, type NodeContext, send, type Step } from './node.ts';

/** Whether a batch is in a product queue, or so old that it would have left it. */
export function isKnown(queue: readonly BatchId[], { feed, n }: BatchId, depth: number): boolean {
  return queue.some((held) => held.feed === feed && (held.n === n || held.n - depth >= n));
}

/** A product queue keeps the batches of each feed whose numbers lie within `depth` of its newest. */
export function withBatch<Held extends BatchId>(queue: readonly Held[], batch: Held, depth: number): readonly Held[] {
  if (isKnown(queue, batch, depth)) return queue;
  return [...queue.filter(({ feed, n }) => feed !== batch.feed || n > batch.n - depth), batch];
}

function lacking({ queue, config }: NodeContext, feeds: FeedSet, has: readonly BatchId[]): Batch[] {
  return queue.filter((batch) => hasFeed(feeds, batch.feed) && !isKnown(has, batch, config.queue));
}

/** Notes that a backed child has these batches. */
function noteHeld({ enqueue }: Step, { link, has }: Downlink, batches: readonly BatchId[]): void {
  enqueue.assign(({ context: { downlinks, config } }) => {
    const all = batches.reduce((held, { feed, n }) => withBatch(held, { feed, n }, config.queue), has);
    return { downlinks: changed(downlinks, link, { has: all }) };
  });
}

function sendBatches(step: Step, { node, link }: Downlink, batches: readonly Batch[]): void {
  for (const batch of batches) send(step, node, { type: 'DATA', link, ...batch });
}

function relay(step: Step, batch: Batch, arrivedOn?: string): void {
  const { queue, config, uplinks, downlinks } = step.context;
  const { feed, n } = batch;
  step.enqueue.assign({ queue: withBatch(queue, batch, config.queue) });
  const takers = downlinks.filter(({ open, feeds }) => open && hasFeed(feeds, feed));
  for (const down of takers) if (down.role === 'parent') sendBatches(step, down, [batch]);
  for (const { node, link, role } of uplinks) {
    if (role === 'backup' && link !== arrivedOn) send(step, node, { type: 'HAVE', link, feed, n });
  }
  if (takers.some(({ role }) => role === 'backup')) step.enqueue.raise({ type: 'owed' });
}

export const isNewBatch = guardOn('DATA', ({ queue, config }, batch) => !isKnown(queue, batch, config.queue));

export const dataActions = {
  publish: actOn('PUBLISH', (step, { feed, data }) => {
    const newest = step.context.queue.findLast((batch) => batch.feed === feed);
    relay(step, { feed, n: (newest?.n ?? 0) + 1, data });
  }),
  relayBatch: actOn('DATA', (step, { feed, n, data, link }) => relay(step, { feed, n, data }, link)),
  /** The application gets the feeds that it wants, and not those that the relay only passes on. */
  deliver: actOn('DATA', ({ context, enqueue }, { feed, n, data }) => {
    if (hasFeed(context.wants, feed)) enqueue.emit({ type: 'batch', feed, n, data });
  }),
  noteHave: actOn('HAVE', (step, have) => {
    const down = named(step.context.downlinks, have.link);
    if (down) noteHeld(step, down, [have]);
  }),
  /** Replays the queue for the feeds that are new to a link. */
  catchUp: actOn('WANT', (step, { link, feeds, have }) => {
    const down = named(step.context.downlinks, link)!;
    const missed = lacking(step.context, down.open ? feeds & ~down.feeds : feeds | down.feeds, have);
    if (down.role === 'parent') return sendBatches(step, down, missed);
    noteHeld(step, down, have);
    if (missed.length > 0) step.enqueue.raise({ type: 'owed' });
  }),
  sendSlowly: act((step) => {
    for (const down of step.context.downlinks) {
      const owed = down.open && down.role === 'backup' ? lacking(step.context, down.feeds, down.has) : [];
      sendBatches(step, down, owed);
      if (owed.length > 0) noteHeld(step, down, owed);
    }
  }),
};

/** A region of every node (§VI.C.3): it holds batches back from its backed children for a slot. */
export const slots = {
  initial: 'clear',
  states: {
    clear: { on: { owed: 'holdingBack' } },
    holdingBack: { after: { slot: { target: 'clear', actions: 'sendSlowly' } } },
  },
} as const;
