// After any change to its links, a node compares what each neighbour was last told with what is now true, and sends
// the difference. No other action has to remember whom its change concerns.

import { changed, cut, reroute } from './links.ts';
import { backupsOf, branchOf, freeOf, isRoot, parentOf, sharedOf } from './node.ts';
import { action, type Turn } from './turn.ts';

function releaseFormerParents(turn: Turn): void {
  const { uplinks, route, carried } = turn.node;
  if (route.serving !== carried) return;
  for (const up of uplinks) if (up.role === 'former') cut(turn, up);
}

/** Backups are asked too, or the route through them would lack feeds when it is needed. */
function requestFeeds(turn: Turn): void {
  const { uplinks, site, carried, queue } = turn.node;
  for (const { node, link, asked } of uplinks) {
    if (asked === carried) continue;
    turn.send(node, { type: 'WANT', from: site.id, link, feeds: carried, have: queue });
    turn.set({ uplinks: changed(turn.node.uplinks, link, { asked: carried }) });
  }
}

function reportLoad(turn: Turn): void {
  const parent = parentOf(turn.node);
  if (!parent) return;
  const { node, link, reported } = parent;
  const load = { version: (reported?.version ?? 0) + 1, free: freeOf(turn.node), shared: sharedOf(turn.node) };
  if (reported?.free === load.free && reported.shared === load.shared) return;
  turn.send(node, { type: 'LOAD', link, load });
  turn.set({ uplinks: changed(turn.node.uplinks, link, { reported: load }) });
}

function passRouteOn(turn: Turn): void {
  const { downlinks, route } = turn.node;
  for (const { node, link, role, open, feeds, told } of downlinks) {
    const servesOtherFeeds = role === 'parent' && ((told.serving ^ route.serving) & feeds) !== 0;
    if (!open || (told.path === route.path && !servesOtherFeeds)) continue;
    turn.send(node, { type: 'ROUTE', link, route });
    turn.set({ downlinks: changed(turn.node.downlinks, link, { told: route }) });
  }
}

function noticeMove(turn: Turn): void {
  let footing = parentOf(turn.node)?.link ?? '';
  for (const { route } of backupsOf(turn.node)) footing += ` ${branchOf(route.path)}`;
  if (footing === turn.node.footing) return;
  turn.set({ footing });
  turn.raise({ type: 'moved' });
}

function recordChange(turn: Turn): void {
  const { epoch, waiting } = turn.node;
  for (const id of waiting) turn.send(id, { type: 'WAKE' });
  turn.set({ epoch: epoch + 1, waiting: [] });
}

export const announceActions = {
  announce: action((turn) => {
    reroute(turn);
    releaseFormerParents(turn);
    requestFeeds(turn);
    reportLoad(turn);
    passRouteOn(turn);
    noticeMove(turn);
  }),
  reportChange: action((turn) => {
    if (!turn.node.news) return;
    turn.set({ news: false });
    if (isRoot(turn.node)) recordChange(turn);
    else turn.send(turn.node.config.root, { type: 'CHANGED' });
  }),
  recordChange: action(recordChange),
  wakeAtOnce: action<'WAIT'>((turn, { from }) => turn.send(from, { type: 'WAKE' })),
  addToWaiting: action<'WAIT'>((turn, { from }) => turn.set({ waiting: [...turn.node.waiting, from] })),
};
