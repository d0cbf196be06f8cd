import { observer, type Observer } from '../../harness/index.ts';
import { type Addressed, blocksIn } from '../../machines/repair/index.ts';
import type { Channels, Cluster, ServerId } from './setting.ts';

interface Load {
  /** The most repairs that any one server has had in progress. */
  peak: number;
  /** Each change in the repairs in progress at all servers together. */
  readonly changes: { readonly at: number; readonly total: number }[];
  readonly byServer: Map<string, number>;
}

export const serverLoad: Observer<Load, Cluster> = observer<Load, Cluster>(
  () => ({ peak: 0, changes: [{ at: 0, total: 0 }], byServer: new Map() }),
  (load, { step, nodes, now }) => {
    if (step?.node === 'uplink') return;
    if (step?.event.type !== 'REPAIR_REQUEST' && step?.event.type !== 'REPAIR_DONE') return;
    const { size } = nodes[step.node as ServerId].context.repairs;
    load.changes.push({ at: now, total: load.changes.at(-1)!.total + size - (load.byServer.get(step.node) ?? 0) });
    load.byServer.set(step.node, size);
    load.peak = Math.max(load.peak, size);
  },
);

/** How many blocks each shared channel has been given to carry. */
export const traffic: Observer<Channels, Cluster> = observer<Record<keyof Channels, number>, Cluster>(
  () => ({ uplink: 0, downlink: 0 }),
  (blocks, { step }) => {
    for (const { to, event } of step?.sent ?? []) {
      if (to === 'uplink' || to === 'downlink') blocks[to] += blocksIn(event as Addressed);
    }
  },
);

/** The time average, from `from` to `to`, of a function of the total load. */
export function average({ changes }: Load, from: number, to: number, of: (total: number) => number): number {
  let area = 0;
  changes.forEach(({ at, total }, index) => {
    area += of(total) * Math.max(0, Math.min(to, changes[index + 1]?.at ?? to) - Math.max(from, at));
  });
  return area / (to - from);
}
