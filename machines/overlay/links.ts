// A link begins when its upper end reserves room and makes an offer. The lower end answers with WANT or CUT. Either end
// may cut it at any time, and a WANT on a link that has ended is answered with CUT, so the two ends come to agree.

import type { FeedSet } from './feeds.ts';
import type { Offer, Role, Site } from './messages.ts';
import { type Downlink, freeOf, isLinkedTo, type Neighbour, outranks, parentOf, type Uplink } from './node.ts';
import { action, type Turn } from './turn.ts';

export function changed<Link extends Neighbour>(links: readonly Link[], id: string, changes: Partial<Link>): Link[] {
  return links.map((link) => (link.link === id ? { ...link, ...changes } : link));
}

/** Reserves room for a link, and returns the offer to send. */
export function reserve(turn: Turn, role: Role, lower: { site: Site; feeds: FeedSet; free?: number }): Offer {
  const { site, feeds, free = 0 } = lower;
  const link = turn.newName();
  const { route, downlinks, carried } = turn.node;
  const load = { version: 0, free, shared: 0 };
  const added: Downlink = { link, node: site.id, role, site, open: false, feeds, load, told: route, has: [] };
  turn.set({ downlinks: [...downlinks, added], carried: carried | feeds });
  turn.tellDetector('WATCH', site.id);
  return { from: turn.node.site.id, link, route };
}

export function accept(turn: Turn, role: Role, { from, link, route }: Offer): void {
  const kept = turn.node.uplinks.map((up): Uplink =>
    role === 'parent' && up.role === 'parent' ? { ...up, role: 'former' } : up,
  );
  turn.set({ uplinks: [...kept, { link, node: from, role, route }] });
  turn.tellDetector('WATCH', from);
}

/** Forgets a link. If it led to the parent of an unfinished push, the former parent takes its place. */
export function drop(turn: Turn, id: string): void {
  const { uplinks, downlinks } = turn.node;
  const down = downlinks.find(({ link }) => link === id);
  const up = uplinks.find(({ link }) => link === id);
  if (down) turn.set({ downlinks: downlinks.filter((link) => link !== down), news: true });
  if (up) {
    const rest = uplinks.filter((link) => link !== up);
    const former = up.role === 'parent' && rest.findLast(({ role }) => role === 'former');
    turn.set({ uplinks: former ? changed(rest, former.link, { role: 'parent' }) : rest });
  }
  const other = (down ?? up)?.node;
  if (other !== undefined && !isLinkedTo(turn.node, other)) turn.tellDetector('UNWATCH', other);
}

export function cut(turn: Turn, { node, link }: Neighbour): void {
  drop(turn, link);
  turn.send(node, { type: 'CUT', link });
}

/** Cuts links other than `kept` until the rest fit: backed children first, then the children of lowest rank. */
export function shed(turn: Turn, kept: string): void {
  while (freeOf(turn.node) < 0) {
    const others = turn.node.downlinks.filter(({ link }) => link !== kept);
    const backed = others.findLast(({ role }) => role === 'backup');
    cut(turn, backed ?? others.reduce((low, down) => (outranks(low.site, down.site) ? down : low)));
  }
}

/** Works out the node's own route from its parent's. An orphan keeps its last one. */
export function reroute(turn: Turn): void {
  const { route, site, carried, news } = turn.node;
  const above = parentOf(turn.node)?.route;
  // Only the published protocol can close a cycle, round which routes would travel for ever.
  // A path may also still name an earlier life of a node that has come back as new. It takes that one for want of any,
  // since a node without a path counts as a newcomer and may not insist on a place for its children.
  if (!above || (route.path.length > 0 && above.path.includes(site.id))) return;
  const samePath =
    route.path.length === above.path.length + 1 && above.path.every((id, depth) => id === route.path[depth]);
  const serving = above.serving & carried;
  if (samePath && serving === route.serving) return;
  turn.set({
    route: { version: route.version + 1, path: samePath ? route.path : [...above.path, site.id], serving },
    news: news || (!samePath && route.path.length > 0),
  });
}

export const linkActions = {
  dropLink: action<'CUT'>((turn, { link }) => drop(turn, link)),
  turnDown: action<'PARENT' | 'BACKUP' | 'ADOPT' | 'WANT'>((turn, { from, link }) =>
    turn.send(from, { type: 'CUT', link }),
  ),
  noteWant: action<'WANT'>((turn, { link, feeds }) => {
    const { downlinks, carried, news } = turn.node;
    const down = downlinks.find((candidate) => candidate.link === link)!;
    turn.set({
      downlinks: changed(downlinks, link, { open: true, feeds: down.feeds | feeds }),
      carried: carried | feeds,
      news: news || (!down.open && down.role === 'parent'),
    });
  }),
  noteLoad: action<'LOAD'>((turn, { link, load }) => {
    const { downlinks } = turn.node;
    if (downlinks.some((down) => down.link === link && down.load.version < load.version)) {
      turn.set({ downlinks: changed(downlinks, link, { load }) });
    }
  }),
  noteRoute: action<'ROUTE'>((turn, { link, route }) => {
    const { uplinks } = turn.node;
    if (uplinks.some((up) => up.link === link && up.route.version < route.version)) {
      turn.set({ uplinks: changed(uplinks, link, { route }) });
    }
  }),
};
