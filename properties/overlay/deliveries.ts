import { observer } from '../../harness/index.ts';
import { type Batch, hasFeed, type NodeInput } from '../../machines/overlay/index.ts';
import type { Cluster, W } from './cluster.ts';

interface Account {
  /** When each batch first arrived, by feed and number. */
  readonly arrivals: number[][];
  /** How many batches of each feed had been published when the node first had a parent in this life. */
  placedAfter: readonly number[] | undefined;
}

interface Deliveries {
  /** When each batch was published, by feed and number. */
  readonly published: number[][];
  readonly accounts: Map<string, Account>;
}

/** What was published, and what the network handed to each node. It does not look at the nodes' queues. */
export const deliveries = observer<Deliveries, Cluster>(
  () => ({ published: [], accounts: new Map() }),
  ({ published, accounts }, { step, now, nodes }) => {
    if (!step) return;
    const { kind, node, event } = step;
    if (event.type === 'DATA') {
      const { feed, n } = event as unknown as Batch;
      (accounts.get(node)!.arrivals[feed] ??= [])[n - 1] ??= now;
    } else if (event.type === 'PUBLISH') {
      (published[event.feed as number] ??= []).push(now);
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
