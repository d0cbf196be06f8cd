import { observer, type World } from '../../harness/index.ts';
import { versionOf } from '../../machines/staleness/index.ts';
import { type Cluster, isEvent, isReplica, isSource, type ReplicaId, sourceOf } from './cluster.ts';

/** What one source has done, and what has come of it. Version v was made at `madeAt[v − 1]`. */
export interface SourceHistory {
  readonly madeAt: number[];
  /** When each version first reached a replica. */
  readonly copiedAt: number[];
  /** When a snapshot of it arrived at any replica, new or not. */
  readonly downloads: number[];
}

type History = Map<string, SourceHistory>;

export function historyOf(all: History, source: string): SourceHistory {
  let own = all.get(source);
  if (!own) all.set(source, (own = { madeAt: [], copiedAt: [], downloads: [] }));
  return own;
}

/** The times of all updates and downloads, as the machines' own states show them. */
export const history = observer<History, Cluster>(
  () => new Map(),
  (all, world) => {
    const { step, now } = world;
    if (!step) return;
    if (isSource(step.node)) {
      const { madeAt } = historyOf(all, step.node);
      while (madeAt.length < sourceOf(world, step.node).context.version) madeAt.push(now);
    } else if (isReplica(step.node) && isEvent(step.event, 'SNAPSHOT')) {
      const { source } = step.event;
      const { copiedAt, downloads } = historyOf(all, source);
      while (copiedAt.length < versionOf(world.nodes[step.node].context, source)) copiedAt.push(now);
      downloads.push(now);
    }
  },
);

/** When the oldest update that a replica lacks was made, of any source. Infinity if it lacks none. */
export function staleSince(world: World<Cluster>, replica: ReplicaId): number {
  const { context } = world.nodes[replica];
  let since = Infinity;
  for (const [source, { madeAt }] of world.read(history)) {
    since = Math.min(since, madeAt[versionOf(context, source)] ?? Infinity);
  }
  return since;
}
