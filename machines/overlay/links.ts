// §VI.C.2 to §VI.C.4: how a link begins, is kept up to date and ends. Its upper end reserves room and makes an offer,
// and the lower end answers with WANT or CUT. Either may cut it at any time, and a WANT on a link that has ended is
// answered with CUT, so the two ends come to agree. The thesis leaves this exchange open, and both versions use it.

import { peer } from '../kit.ts';
import type { FeedSet, Offer, Role, Site } from './messages.ts';
import { act, actOn, freeOf, guardOn, isPushing, nextName, parentOf, send, sharedOf } from './node.ts';
import type { Action, Args, Downlink, Neighbour, NodeContext, Step, Uplink } from './node.ts';

export function changed<Link extends Neighbour>(links: readonly Link[], id: string, changes: Partial<Link>): Link[] {
  return links.map((link) => (link.link === id ? { ...link, ...changes } : link));
}

export function named<Link extends Neighbour>(links: readonly Link[], id: string): Link | undefined {
  return links.find(({ link }) => link === id);
}

function linksWith({ uplinks, downlinks }: NodeContext, id: string): Neighbour[] {
  return [...uplinks, ...downlinks].filter(({ node }) => node === id);
}

export function tellDetector({ enqueue, system }: Step, type: 'WATCH' | 'UNWATCH', node: string): void {
  enqueue.sendTo(peer(system, 'detector'), { type, node });
}

/** Figures 14 and 15: reserves room for a link, and returns the offer to send. */
export function reserve(step: Step, role: Role, lower: { site: Site; feeds: FeedSet; free?: number }): Offer {
  const { site, feeds, free = 0 } = lower;
  const { route, downlinks, carried, serial } = step.context;
  const link = nextName(step.context);
  const load = { version: 0, free, shared: 0 };
  const added: Downlink = { link, node: site.id, role, site, open: false, feeds, load, told: route, has: [] };
  step.enqueue.assign({ downlinks: [...downlinks, added], carried: carried | feeds, serial: serial + 1 });
  tellDetector(step, 'WATCH', site.id);
  return { from: step.context.site.id, link, route };
}

/** Takes an offer. A new parent makes the present one a former parent. */
export function accept(step: Step, role: Role, { from, link, route }: Offer): void {
  const kept = step.context.uplinks.map((up): Uplink =>
    role === 'parent' && up.role === 'parent' ? { ...up, role: 'former' } : up,
  );
  step.enqueue.assign({ uplinks: [...kept, { link, node: from, role, route }], timeouts: 0 });
  tellDetector(step, 'WATCH', from);
}

/** If the link led to the parent of an unfinished push, the former parent takes its place. */
export function without(node: NodeContext, { link: id }: Neighbour): NodeContext {
  const uplinks = node.uplinks.filter(({ link }) => link !== id);
  const former = named(node.uplinks, id)?.role === 'parent' && uplinks.findLast(({ role }) => role === 'former');
  return {
    ...node,
    uplinks: former ? changed(uplinks, former.link, { role: 'parent' }) : uplinks,
    downlinks: node.downlinks.filter(({ link }) => link !== id),
  };
}

/** Ends links without a word to their other ends. */
export function forget(step: Step, links: readonly Neighbour[]): void {
  if (links.length === 0) return;
  const { context, enqueue } = step;
  const rest = links.reduce(without, context);
  enqueue.assign({ uplinks: rest.uplinks, downlinks: rest.downlinks });
  for (const { node } of links) {
    if (linksWith(context, node).length > 0 && linksWith(rest, node).length === 0) tellDetector(step, 'UNWATCH', node);
  }
  if (rest.downlinks.length < context.downlinks.length) enqueue.raise({ type: 'opening' });
}

export function cut(step: Step, links: readonly Neighbour[]): void {
  forget(step, links);
  for (const { node, link } of links) send(step, node, { type: 'CUT', link });
}

/** The TRUST that follows a restart names a later incarnation, and so lifts no doubt about the one that crashed. */
function doubtOf({ node, incarnation }: { node: string; incarnation: number }): string {
  return `${node}#${incarnation}`;
}

const stopDoubting = actOn(['TRUST', 'crashed'], ({ context: { doubts }, enqueue }, notice) => {
  enqueue.cancel(doubtOf(notice));
  enqueue.assign({ doubts: doubts.filter((doubt) => doubt !== doubtOf(notice)) });
});

/** §VI.C.4: ends every link with a crashed node, by `cut` or by `forget`. */
export function abandonBy(end: typeof cut): Action {
  return actOn('crashed', (step, { node }) => {
    step.enqueue(stopDoubting);
    end(step, linksWith(step.context, node));
    tellDetector(step, 'UNWATCH', node);
  });
}

/** A node's route is its parent's and one step more. An orphan keeps its last one. */
export const followParent = act(({ context, enqueue }) => {
  const { route, site, carried } = context;
  const above = parentOf(context)?.route;
  // A path that names the node is a cycle, round which routes would travel for ever, or it names an earlier life of the
  // node. Only a node without any path takes it, since that one would count as a newcomer.
  if (!above || (route.path.length > 0 && above.path.includes(site.id))) return;
  const stays = route.path.length === above.path.length + 1 && above.path.every((id, at) => id === route.path[at]);
  const serving = above.serving & carried;
  if (stays && serving === route.serving) return;
  enqueue.assign({
    route: { version: route.version + 1, path: stays ? route.path : [...above.path, site.id], serving },
  });
  if (!stays && route.path.length > 0) enqueue.raise({ type: 'opening' });
});

/** §VI.C.1.a: a push ends when the new parent serves every feed. */
const releaseFormerParents = act((step) => {
  const { uplinks, route, carried } = step.context;
  const formers = uplinks.filter(({ role }) => role === 'former');
  if (route.serving === carried) cut(step, formers);
});

/** §VI.C.2. Backups are asked too, or the route through them would lack feeds when it is needed. */
const requestFeeds = act((step) => {
  const { uplinks, site, carried: feeds, queue } = step.context;
  const unasked = uplinks.filter(({ asked }) => asked !== feeds);
  if (unasked.length === 0) return;
  const have = queue.map(({ feed, n }) => ({ feed, n }));
  for (const { node, link } of unasked) send(step, node, { type: 'WANT', from: site.id, link, feeds, have });
  step.enqueue.assign({ uplinks: uplinks.map((up) => ({ ...up, asked: feeds })) });
});

const reportLoad = act((step) => {
  const parent = parentOf(step.context);
  if (!parent) return;
  const { node, link, reported } = parent;
  const load = { version: (reported?.version ?? 0) + 1, free: freeOf(step.context), shared: sharedOf(step.context) };
  if (reported?.free === load.free && reported.shared === load.shared) return;
  send(step, node, { type: 'LOAD', link, load });
  step.enqueue.assign({ uplinks: changed(step.context.uplinks, link, { reported: load }) });
});

const passRouteOn = act((step) => {
  const { downlinks, route } = step.context;
  const isUntold = ({ role, open, feeds, told }: Downlink): boolean =>
    open && (told.path !== route.path || (role === 'parent' && ((told.serving ^ route.serving) & feeds) !== 0));
  const untold = downlinks.filter(isUntold);
  if (untold.length === 0) return;
  for (const { node, link } of untold) send(step, node, { type: 'ROUTE', link, route });
  step.enqueue.assign({ downlinks: downlinks.map((down) => (isUntold(down) ? { ...down, told: route } : down)) });
});

export const linkGuards = {
  isOwnLink: guardOn('WANT', ({ downlinks }, { link }) => named(downlinks, link) !== undefined),
  isPushOver: ({ context }: Args): boolean => !isPushing(context),
};

export const linkActions = {
  /** Compares what each neighbour was last told with what is true, and sends the difference. */
  tellNeighbours: act(({ enqueue }) => {
    for (const action of [followParent, releaseFormerParents, requestFeeds, reportLoad, passRouteOn]) enqueue(action);
  }),
  dropLink: actOn('CUT', (step, { link }) => {
    const ended = named(step.context.downlinks, link) ?? named(step.context.uplinks, link);
    if (ended) forget(step, [ended]);
  }),
  turnDown: actOn(['PARENT', 'BACKUP', 'ADOPT', 'WANT'], (step, { from, link }) => {
    send(step, from, { type: 'CUT', link });
  }),
  noteWant: actOn('WANT', ({ context: { downlinks, carried }, enqueue }, want) => {
    const { link, open, role, feeds } = named(downlinks, want.link)!;
    const opened = changed(downlinks, link, { open: true, feeds: feeds | want.feeds });
    enqueue.assign({ downlinks: opened, carried: carried | want.feeds });
    if (!open && role === 'parent') enqueue.raise({ type: 'opening' });
  }),
  noteLoad: actOn('LOAD', ({ context: { downlinks }, enqueue }, { link, load }) => {
    const known = named(downlinks, link)?.load;
    if (known && known.version < load.version) enqueue.assign({ downlinks: changed(downlinks, link, { load }) });
  }),
  noteRoute: actOn('ROUTE', ({ context: { uplinks }, enqueue }, { link, route }) => {
    const known = named(uplinks, link)?.route;
    if (known && known.version < route.version) enqueue.assign({ uplinks: changed(uplinks, link, { route }) });
  }),
  /** §IX.B: a suspicion must last before it is believed. Several can last at once, so each has its own delayed event. */
  startDoubting: actOn('SUSPECT', ({ context: { doubts, config }, enqueue }, notice) => {
    const id = doubtOf(notice);
    if (doubts.includes(id)) return;
    enqueue.assign({ doubts: [...doubts, id] });
    enqueue.raise({ ...notice, type: 'crashed' }, config.doubt > 0 ? { id, delay: config.doubt } : undefined);
  }),
  stopDoubting,
};
