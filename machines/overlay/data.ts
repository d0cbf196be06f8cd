// A batch goes down primary links at once. A backup link carries it only if, a slot later, the backed child has not
// said that it has it. Whatever arrives first, on either kind of link, is relayed.

import { type Batch, type FeedSet, hasFeed, isKnown, type Queue, withBatch } from './feeds.ts';
import { changed } from './links.ts';
import type { Downlink, NodeContext } from './node.ts';
import { action, guard, type Turn } from './turn.ts';

function lacking({ queue, config }: NodeContext, feeds: FeedSet, has: Queue): Batch[] {
  return queue.filter((batch) => hasFeed(feeds, batch.feed) && !isKnown(has, batch, config.queue));
}

function noteHeld(turn: Turn, { link, has }: Downlink, batches: Queue): void {
  const all = batches.reduce((known, batch) => withBatch(known, batch, turn.node.config.queue), has);
  turn.set({ downlinks: changed(turn.node.downlinks, link, { has: all }) });
}

function relay(turn: Turn, { feed, n }: Batch, arrivedOn?: string): void {
  const { queue, config, uplinks, downlinks } = turn.node;
  turn.set({ queue: withBatch(queue, { feed, n }, config.queue) });
  let owes = false;
  for (const { node, link, role, open, feeds } of downlinks) {
    if (!open || !hasFeed(feeds, feed)) continue;
    if (role === 'parent') turn.send(node, { type: 'DATA', link, feed, n });
    else owes = true;
  }
  for (const { node, link, role } of uplinks) {
    if (role === 'backup' && link !== arrivedOn) turn.send(node, { type: 'HAVE', link, feed, n });
  }
  if (owes) turn.raise({ type: 'owed' });
}

export const dataGuards = {
  isNewBatch: guard<'DATA'>(({ queue, config }, batch) => !isKnown(queue, batch, config.queue)),
};

export const dataActions = {
  publish: action<'PUBLISH'>((turn, { feed }) => {
    const newest = turn.node.queue.findLast((batch) => batch.feed === feed);
    relay(turn, { feed, n: (newest?.n ?? 0) + 1 });
  }),
  relayBatch: action<'DATA'>((turn, event) => relay(turn, event, event.link)),
  noteHave: action<'HAVE'>((turn, event) => {
    const down = turn.node.downlinks.find(({ link }) => link === event.link);
    if (down) noteHeld(turn, down, [event]);
  }),
  /** Replays the queue for the feeds that are new to a link. */
  catchUp: action<'WANT'>((turn, { link, feeds, have }) => {
    const down = turn.node.downlinks.find((candidate) => candidate.link === link)!;
    const missed = lacking(turn.node, down.open ? feeds & ~down.feeds : feeds | down.feeds, have);
    if (down.role === 'parent') {
      for (const batch of missed) turn.send(down.node, { type: 'DATA', link, ...batch });
    } else {
      noteHeld(turn, down, have);
      if (missed.length > 0) turn.raise({ type: 'owed' });
    }
  }),
  sendSlowly: action((turn) => {
    for (const down of turn.node.downlinks) {
      const owed = down.open && down.role === 'backup' ? lacking(turn.node, down.feeds, down.has) : [];
      for (const batch of owed) turn.send(down.node, { type: 'DATA', link: down.link, ...batch });
      if (owed.length > 0) noteHeld(turn, down, owed);
    }
  }),
};
