import { isDeepStrictEqual } from 'node:util';
import { observer } from '../../harness/index.ts';
import { type Batch, type Delivery, type FeedSet, hasFeed, type NodeInput } from '../../machines/overlay/index.ts';
import type { Cluster, W } from './cluster.ts';

interface Account {
  /** When each batch was handed to the application, by feed and number. */
  readonly arrivals: number[][];
  /** How many batches of each feed had been published when the node first had a parent in this life. */
  placedAfter: readonly number[] | undefined;
}

interface Deliveries {
  /** When each batch was published, and with what data, by feed and number. */
  readonly published: number[][];
  readonly data: unknown[][];
  readonly accounts: Map<string, Account>;
  /** The first delivery that should not have been made, in words. */
  flaw?: string;
}

function flawOf({ data, accounts }: Deliveries, id: string, wants: FeedSet, batch: Batch): string | undefined {
  const { feed, n } = batch;
  const what = `${id} handed on batch ${n} of feed ${feed}`;
  if (!hasFeed(wants, feed)) return `${what}, which it does not want`;
  if (accounts.get(id)!.arrivals[feed]?.[n - 1] !== undefined) return `${what} twice`;
  if (!(n - 1 in (data[feed] ?? []))) return `${what}, which was never published`;
  return isDeepStrictEqual(batch.data, data[feed][n - 1]) ? undefined : `${what} with other data than was published`;
}

/** What was published, and what each relay handed to its application. It does not look at the nodes' queues. */
export const deliveries = observer<Deliveries, Cluster>(
  () => ({ published: [], data: [], accounts: new Map() }),
  (all, { step, now, nodes }) => {
    if (!step) return;
    const { published, data, accounts } = all;
    const { kind, node, event } = step;
    for (const batch of step.emitted as readonly Delivery[]) {
      all.flaw ??= flawOf(all, node, nodes[node].context.wants, batch);
      (accounts.get(node)!.arrivals[batch.feed] ??= [])[batch.n - 1] ??= now;
    }
    if (event.type === 'PUBLISH') {
      (published[event.feed as number] ??= []).push(now);
      (data[event.feed as number] ??= []).push(event.data);
    } else if (event.type === 'PARENT' && nodes[node].matches('place.placed')) {
      accounts.get(node)!.placedAfter ??= published.map(({ length }) => length);
    } else if (kind === 'start' || kind === 'restart') {
      const remembers = kind === 'restart' && nodes[node].context.site.since < nodes[node].context.startedAt;
      accounts.set(node, { arrivals: remembers ? accounts.get(node)!.arrivals : [], placedAfter: undefined });
    }
  },
);

/**
 * A node is owed what the root's queue held when it got its place, and all that has been published since. The one
 * exception is a batch that left that queue after a fault and before `quietAt`, since a repair may have taken until
 * then. Any rest before the batch left has already found it missing.
 */
export function missingBatch(
  w: W,
  { id, wants = 0 }: Pick<NodeInput, 'id' | 'wants'>,
  queue: number,
  quietAt: number,
): string | undefined {
  const { published, accounts } = w.read(deliveries);
  const { arrivals, placedAfter = [] } = accounts.get(id)!;
  for (let feed = 0; feed < published.length; feed++) {
    const times = (hasFeed(wants, feed) && published[feed]) || [];
    for (let index = Math.max(0, (placedAfter[feed] ?? 0) - queue); index < times.length; index++) {
      if (arrivals[feed]?.[index] !== undefined) continue;
      const leftAt = times[index + queue] ?? Infinity;
      const isExcused = leftAt < quietAt && w.faults.some(({ at }) => at <= leftAt);
      if (!isExcused) return `${id} never received batch ${index + 1} of feed ${feed}`;
    }
  }
  return undefined;
}
