import { COST, type FeedSet, type NodeContext, type Site } from '../../machines/overlay/index.ts';
import type { W } from './cluster.ts';

/** A live node of an overlay at rest. */
export interface Place extends Site {
  readonly parent: string | undefined;
  readonly backups: readonly string[];
  readonly free: number;
  /** The feeds that its parent sends it. */
  readonly carried: FeedSet;
  /** What it says of itself. */
  readonly report: 'root' | 'protected' | 'unprotected' | 'refused';
}

export type Topology = ReadonlyMap<string, Place>;

export function reservedBy({ downlinks }: NodeContext): number {
  return downlinks.reduce((sum, { role }) => sum + COST[role], 0);
}

function reportOf(node: W['nodes'][string]): Place['report'] {
  if (node.id === node.context.config.root) return 'root';
  if (node.matches('place.placed.protected')) return 'protected';
  return node.matches('place.placed') ? 'unprotected' : 'refused';
}

export function topologyOf({ nodes }: W): Topology {
  const topology = new Map<string, Place>();
  for (const node of Object.values(nodes)) {
    if (!node.up) continue;
    const { site, uplinks } = node.context;
    topology.set(node.id, {
      id: site.id,
      capacity: site.capacity,
      since: site.since,
      parent: uplinks.find(({ role }) => role === 'parent')?.node,
      backups: uplinks.filter(({ role }) => role === 'backup').map((up) => up.node),
      free: site.capacity - reservedBy(node.context),
      carried: node.context.carried,
      report: reportOf(node),
    });
  }
  return topology;
}

/** The nodes from the root down to `id`, or undefined if its parents do not lead to the root. */
export function primaryPath(topology: Topology, id: string): Place[] | undefined {
  const path: Place[] = [];
  for (let at = topology.get(id); at && path.length < topology.size; at = topology.get(at.parent ?? '')) {
    path.push(at);
    if (at.report === 'root') return path.reverse();
  }
  return undefined;
}

/** `C10(A,B)` is node C, of capacity 10, with parent A and backup B. */
export function describe(topology: Topology): string {
  const terms = [...topology.values()].map(({ id, capacity, parent, backups, report }) => {
    const links = report === 'root' ? '' : `(${[parent ?? 'none', ...backups].join(',')})`;
    return `${id}${/\d$/.test(id) ? ':' : ''}${capacity}${links}`;
  });
  return terms.length > 30 ? `${terms.slice(0, 30).join(' ')} …` : terms.join(' ');
}
