// §VI.C.1 and §VI.C.4.a: the steps of a search for a link, at the relay that asks and at the nodes that answer. Which
// steps are allowed, and in what order, is for each role's chart to say.

import { type Heuristic, metricsOf, roundTrip, scoreOf } from './heuristic.ts';
import { accept, cut, followParent, forget, named, reserve, tellDetector } from './links.ts';
import type { NodeEvent, Role, Walk } from './messages.ts';
import { act, actOn, backupsOf, COST, freeOf, guardOn, memoryOf, nextName, parentOf, send, sharedOf } from './node.ts';
import type { Action, Args, Downlink, NodeContext, Step } from './node.ts';

const DESCENT = { parent: 'ADD', backup: 'BACK' } as const;
const OFFER = { parent: 'PARENT', backup: 'BACKUP' } as const;

/** What the guards `mayPass` and `mayPush` judge. */
export type Hop = { walk: Walk; child: Downlink };

export function walkFor(node: NodeContext, role: Role): Walk {
  const seeker = { site: node.site, attempt: node.attempt, feeds: node.carried, free: freeOf(node) };
  return { role, seeker, trail: [], epoch: 0 };
}

export function askRoot(step: Step, type: 'JOIN' | 'BACK', role: Role, terms?: Partial<Walk>): void {
  send(step, step.context.config.root, { type, walk: { ...walkFor(step.context, role), ...terms } });
}

/** The walk with this node at the end of its trail, whether it has just come or is on its way back. */
export function arrive({ site, epoch }: NodeContext, walk: Walk): Walk {
  const { trail } = walk;
  if (trail.at(-1)?.node === site.id) return walk;
  return { ...walk, epoch: trail.length === 0 ? epoch : walk.epoch, trail: [...trail, { node: site.id, tried: [] }] };
}

export function withTried(walk: Walk, child: string): Walk {
  const { node, tried } = walk.trail.at(-1)!;
  return { ...walk, trail: walk.trail.with(-1, { node, tried: [...tried, child] }) };
}

export function deny(step: Step, { role, seeker, epoch }: Omit<Walk, 'trail'>): void {
  send(step, seeker.site.id, { type: 'NO_ROOM', role, attempt: seeker.attempt, epoch });
}

/** The room of the backup link that a promotion replaces counts as free. */
export function hasRoomToPromote(node: NodeContext, { replaces }: { replaces: string }): boolean {
  return freeOf({ ...node, downlinks: node.downlinks.filter(({ link }) => link !== replaces) }) >= COST.parent;
}

/** The score of a child, or without one of the node itself. What is no number ranks last. */
function score(node: NodeContext, { seeker, role }: Walk, child?: Downlink, heuristic?: Heuristic): number {
  const { policy, sizes, weights, rtt } = node.config;
  if (!heuristic && policy !== 'metrics') return policy === 'baseline' && !child ? Infinity : Math.random();
  const { id, capacity } = (child ?? node).site;
  const { free, shared } = child?.load ?? { free: freeOf(node), shared: sharedOf(node) };
  const direct = roundTrip(rtt, node.site.id, seeker.site.id);
  const detour = roundTrip(rtt, node.site.id, id) + roundTrip(rtt, id, seeker.site.id);
  const standing = { capacity, free, carried: child?.feeds ?? node.carried, shared, direct, detour };
  const metrics = metricsOf(standing, seeker.feeds, sizes);
  if (!heuristic) return scoreOf(metrics, weights);
  const newcomer = { id: seeker.site.id, capacity: seeker.site.capacity, feeds: seeker.feeds, seeks: role };
  const depth = node.route.path.length - (child ? 0 : 1);
  const value = heuristic({ ...standing, id, isSelf: !child, depth, newcomer, metrics });
  return value > -Infinity ? value : -Infinity;
}

/**
 * Figures 7 to 9: a node scores the moves that its guards `mayTake`, `mayPush` and `mayPass` allow, and raises the best.
 * So a heuristic only ever chooses among safe moves. Ties go to the node itself, and then to the lowest id.
 */
function rankBy(heuristic?: Heuristic): Action {
  return actOn(['JOIN', 'ADD', 'BACK'], ({ context: node, enqueue, check }, event) => {
    const walk = arrive(node, event.walk);
    const may = (type: string, params: Walk | Hop): boolean => check({ type, params } as never);
    const visited = [...walk.trail.at(-1)!.tried, ...walk.trail.map((stop) => stop.node)];
    const moves: { move: NodeEvent; value: number; id: string }[] = [];
    const add = (move: NodeEvent, child?: Downlink): number =>
      moves.push({ move, value: score(node, walk, child, heuristic), id: child?.node ?? '' });
    if (may('mayTake', walk)) add({ type: 'take', walk });
    for (const child of node.downlinks) {
      const { role, open, site, feeds, link } = child;
      if (role !== 'parent' || !open || visited.includes(site.id)) continue;
      const type = may('mayPush', { walk, child }) ? 'push' : may('mayPass', { walk, child }) && 'pass';
      if (type) add({ type, walk, child: { site, feeds, link } }, child);
    }
    const [best] = moves.sort((a, b) => b.value - a.value || (a.id < b.id ? -1 : 1));
    enqueue.raise(best?.move ?? { type: 'deadEnd', walk });
  });
}

/** For `provide` on any root or relay: it places others by this heuristic, whatever its `policy`. */
export function placingBy(heuristic: Heuristic): { actions: { rank: Action } } {
  return { actions: { rank: rankBy(heuristic) } };
}

const offerPromotion = actOn('PROMOTE', (step, { seeker, replaces }) => {
  send(step, seeker.site.id, { type: 'PARENT', attempt: seeker.attempt, replaces, ...reserve(step, 'parent', seeker) });
});

/** What a node does for others that seek a link. */
export const answerActions = {
  rank: rankBy(),
  offerLink: actOn(['take', 'FIND_BACKUP'], (step, { walk: { role, seeker } }) => {
    send(step, seeker.site.id, { type: OFFER[role], attempt: seeker.attempt, ...reserve(step, role, seeker) });
  }),
  passDown: actOn('pass', (step, { walk, child: { site } }) => {
    send(step, site.id, { type: DESCENT[walk.role], walk: withTried(walk, site.id) });
  }),
  backtrack: actOn('deadEnd', (step, { walk }) => {
    const trail = walk.trail.slice(0, -1);
    if (trail.length === 0) deny(step, walk);
    else send(step, trail.at(-1)!.node, { type: DESCENT[walk.role], walk: { ...walk, trail } });
  }),
  giveUp: actOn(['deadEnd', 'FIND_BACKUP'], (step, { walk }) => deny(step, walk)),
  /** The old link is cut by name, since the seeker may have given up and will then turn the offer down unread. */
  promote: actOn('PROMOTE', (step, { seeker: { site }, replaces }) => {
    cut(step, [{ node: site.id, link: replaces }]);
    step.enqueue(offerPromotion);
  }),
  refusePromotion: actOn('PROMOTE', (step, { seeker }) => deny(step, { role: 'parent', seeker, epoch: 0 })),
  startPush: actOn('push', (step, { walk: { seeker }, child }) => {
    const offer = reserve(step, 'parent', seeker);
    step.enqueue.assign({ push: [child.link, offer.link] });
    send(step, seeker.site.id, { type: 'PARENT', attempt: seeker.attempt, displaced: child, ...offer });
  }),
  cutDisplaced: act((step) => cut(step, [named(step.context.downlinks, step.context.push[0])!])),
  holdWalk: actOn('push', ({ context, enqueue }, { walk }) => enqueue.assign({ held: [...context.held, walk] })),
  resumeWalks: act(({ context, enqueue, self }) => {
    for (const walk of context.held) enqueue.sendTo(self, { type: 'ADD', walk });
    enqueue.assign({ push: [], held: [] });
  }),
};

export const askGuards = {
  answersAttempt: guardOn(['PARENT', 'BACKUP'], (node, { attempt }) => attempt === node.attempt),
  deniesParent: guardOn('NO_ROOM', (node, { attempt, role }) => attempt === node.attempt && role === 'parent'),
  deniesBackup: guardOn('NO_ROOM', (node, { attempt, role }) => attempt === node.attempt && role === 'backup'),
  replacesParent: guardOn('ADOPT', (node, { replaces }) => parentOf(node)?.link === replaces),
  losesSupplier: guardOn(['CUT', 'crashed'], ({ uplinks }, end) =>
    uplinks.some((up) => up.role !== 'former' && (end.type === 'CUT' ? up.link === end.link : up.node === end.node)),
  ),
  isProspect: guardOn('crashed', ({ prospects }, { node }) => prospects[0].node === node),
  hasProspect: ({ context }: Args): boolean => context.prospects.length > 0,
  isOrphan: ({ context }: Args): boolean => parentOf(context) === undefined,
  /** It has all of its backups, or a link straight from the root, which no crash can cut. */
  isProtected: ({ context: node }: Args): boolean =>
    node.uplinks.some((up) => up.node === node.config.root && up.role !== 'former') ||
    backupsOf(node).length >= node.config.backups,
};

/** What a relay does to get its own links. */
export const askActions = {
  /** Answers to earlier attempts will be turned down. */
  newAttempt: act(({ context, enqueue }) => enqueue.assign({ attempt: nextName(context), serial: context.serial + 1 })),
  countTimeout: act(({ context, enqueue }) => enqueue.assign({ timeouts: context.timeouts + 1 })),
  listBackups: act(({ context, enqueue }) => enqueue.assign({ prospects: memoryOf(context).suppliers })),
  skipProspect: act(({ context, enqueue }) => enqueue.assign({ prospects: context.prospects.slice(1) })),
  askProspect: act((step) => {
    const [{ node, link }] = step.context.prospects;
    tellDetector(step, 'WATCH', node);
    send(step, node, { type: 'PROMOTE', seeker: walkFor(step.context, 'parent').seeker, replaces: link });
  }),
  askToJoin: act((step) => askRoot(step, 'JOIN', 'parent')),
  takeParent: actOn(['PARENT', 'ADOPT'], (step, offer) => {
    accept(step, 'parent', offer);
    step.enqueue.assign({ prospects: [] });
    step.enqueue(followParent);
  }),
  takeBackup: actOn('BACKUP', (step, offer) => accept(step, 'backup', offer)),
  /** A backup that has been promoted is a backup no longer. */
  dropReplaced: actOn('PARENT', (step, { replaces }) => {
    const replaced = step.context.uplinks.filter(({ link }) => link === replaces);
    forget(step, replaced);
  }),
  /** Figure 10: a relay that is pushed in takes the displaced child as its own. */
  adoptDisplaced: actOn('PARENT', (step, { displaced: child }) => {
    if (child) send(step, child.site.id, { type: 'ADOPT', replaces: child.link, ...reserve(step, 'parent', child) });
  }),
};

export const delays = {
  slot: ({ context }: Args): number => context.config.slot,
  pushDeadline: ({ context }: Args): number => context.config.patience,
  /** Doubling lets a walk of any length finish in the end. */
  patience: ({ context }: Args): number => context.config.patience * 2 ** context.timeouts,
};

/** A region of every node (§VI.C.1.a): it feeds both the newcomer and the displaced child for a while, one push at a time. */
export const pushes = {
  initial: 'idle',
  states: {
    idle: { on: { push: { target: 'pushing', actions: ['startPush', 'tellNeighbours'] } } },
    pushing: {
      tags: 'busy',
      always: { guard: 'isPushOver', target: 'idle', actions: 'resumeWalks' },
      after: { pushDeadline: { actions: ['cutDisplaced', 'tellNeighbours'] } },
      on: { push: { actions: 'holdWalk' } },
    },
  },
} as const;
