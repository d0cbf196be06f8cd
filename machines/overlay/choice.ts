// One hop of a walk: the node ranks itself and its children, and takes the best move that the rules allow.

import type { Signal, Walk } from './messages.ts';
import { type Candidate, metricsOf, scoreOf } from './metrics.ts';
import {
  branchOf,
  COST,
  type Downlink,
  freeOf,
  isAttached,
  isExcluded,
  isRoot,
  mayBeParentOf,
  type NodeContext,
  outranks,
  sharedOf,
} from './node.ts';

export interface Rules {
  mayTake(node: NodeContext, walk: Walk): boolean;
  /** What the walk does if this child scores best. Undefined leaves the child out. */
  moveTo(node: NodeContext, walk: Walk, child: Downlink): 'pass' | 'push' | undefined;
}

export type Move = Extract<Signal, { walk: Walk }>;

export const soundRules: Rules = {
  mayTake(node, { role, seeker, insists, exclude }) {
    const { path } = node.route;
    const allowed = exclude ? !isExcluded(path, exclude) : mayBeParentOf(node, seeker.site);
    const sheddable = insists ? node.downlinks.filter((down) => down.role === 'backup').length * COST.backup : 0;
    return allowed && isAttached(node) && freeOf(node) + sheddable >= COST[role];
  },
  moveTo(node, { seeker, insists, exclude }, child) {
    if (child.node === seeker.site.id) return undefined;
    if (exclude) {
      const inUsedBranch = exclude.branches.includes(isRoot(node) ? child.node : branchOf(node.route.path));
      return child.node === exclude.parent || inUsedBranch ? undefined : 'pass';
    }
    if (outranks(child.site, seeker.site)) return 'pass';
    const room = insists ? seeker.site.capacity : seeker.free;
    return room >= COST.parent && mayBeParentOf(node, seeker.site) ? 'push' : undefined;
  },
};

function candidateOf(node: NodeContext, newcomer: string, child: Downlink | undefined): Candidate {
  const { config, site, carried } = node;
  const direct = config.rtt(site.id, newcomer);
  if (!child) {
    return { capacity: site.capacity, free: freeOf(node), carried, shared: sharedOf(node), direct, detour: direct };
  }
  const { free, shared } = child.load;
  const detour = config.rtt(site.id, child.node) + config.rtt(child.node, newcomer);
  return { capacity: child.site.capacity, free, carried: child.feeds, shared, direct, detour };
}

/** The score of a child, or without one of the node itself. */
function score(node: NodeContext, { seeker }: Walk, child?: Downlink): number {
  const { policy, sizes, weights } = node.config;
  if (policy === 'metrics') {
    return scoreOf(metricsOf(candidateOf(node, seeker.site.id, child), seeker.feeds, sizes), weights);
  }
  return policy === 'baseline' && !child ? Infinity : Math.random();
}

/** The walk with this node at the end of its trail, whether it has just come down or is on its way back. */
export function arrive(node: NodeContext, walk: Walk): Walk {
  const { id } = node.site;
  if (walk.trail.at(-1)?.node === id) return walk;
  const epoch = walk.trail.length === 0 ? node.epoch : walk.epoch;
  return { ...walk, epoch, trail: [...walk.trail, { node: id, tried: [] }] };
}

export function withTried(walk: Walk, child: string): Walk {
  const { node, tried } = walk.trail.at(-1)!;
  return { ...walk, trail: walk.trail.with(-1, { node, tried: [...tried, child] }) };
}

/** Ties go to the node itself, and then to the lowest id. */
export function bestMove(node: NodeContext, walk: Walk, rules: Rules): Move {
  const { tried } = walk.trail.at(-1)!;
  const takes = rules.mayTake(node, walk);
  let best: Move = { type: takes ? 'take' : 'deadEnd', walk };
  let bestScore = takes ? score(node, walk) : -Infinity;
  let bestId = '';
  for (const down of node.downlinks) {
    const { node: id, role, open, site, feeds, link } = down;
    if (role !== 'parent' || !open || tried.includes(id) || walk.trail.some((stop) => stop.node === id)) continue;
    const type = rules.moveTo(node, walk, down);
    if (!type) continue;
    const value = score(node, walk, down);
    if (value < bestScore || (value === bestScore && id > bestId)) continue;
    best = { type, walk, child: { site, feeds, link } };
    bestScore = value;
    bestId = id;
  }
  return best;
}
