// The sound root: the source of §VI.C, with our repairs.
// It places others as every sound node does, so those guards stand here and the relay takes them over.
//
// There is no lock or token. Joins and repairs may overlap because of seven rules of ours, which each node follows
// alone:
// 1. A parent outranks its child. So primary links form no cycle, however old a message and whoever is wrongly
//    suspected.
// 2. Only the supplier reserves room for a link, as it offers it. A relay accepts only the answer to its latest
//    request. Either end may cut a link, and tells the other even if it suspects that the other is dead.
// 3. A backup lies outside the parent's subtree, and k backups lie in k branches of the root. A link straight from the
//    root counts as all k. A relay checks this whenever a path changes. With all its backups it is protected.
// 4. A walk fails only after it has tried every node that could serve. A request without an answer is repeated.
// 5. A relay that finds nothing waits, and the root wakes it when any node reports that a place may have opened.
// 6. A relay that has had a parent may insist on one again, and take room from backed children and from children of
//    lower rank. Those repair their own links in turn. Rank falls along that chain, so the chain ends.
// 7. A parent makes one push at a time, and cuts the displaced child if the push has not ended by a deadline.
//
// By rule 3, no k crashes cut off a relay if it and all above it are protected. Take the highest relay on its path that
// is cut off. It has lost its parent, which takes one crash, and the other k − 1 block at most k − 1 of its k branches.
//
// The price is that a relay knows its whole path from the root, and that the root hears of each change. Primary and
// backup links together may form cycles, which do no harm, since a batch that comes round again is ignored.

import { setup } from 'xstate';
import { dataActions, slots } from './data.ts';
import { abandonBy, cut, linkActions, linkGuards, without } from './links.ts';
import type { Exclusion, Site, Walk } from './messages.ts';
import { act, actOn, COST, freeOf, guardOn, initialContext, isAttached, isRoot, send, types } from './node.ts';
import type { Args, Downlink, NodeContext } from './node.ts';
import { answerActions, delays, hasRoomToPromote, pushes, type Hop } from './walks.ts';

/** Rule 1: a strict order on relays, by capacity and then by seniority. Links that follow it cannot form a cycle. */
function outranks(a: Site, b: Site): boolean {
  if (a.capacity !== b.capacity) return a.capacity > b.capacity;
  return a.since === b.since ? a.id < b.id : a.since < b.since;
}

function mayBeParentOf(node: NodeContext, site: Site): boolean {
  return isRoot(node) || (node.site.id !== site.id && outranks(node.site, site));
}

/** The child of the root that a path goes through. */
export function branchOf(path: readonly string[]): string {
  return path[1] ?? path[0];
}

/** Rule 3: a backup lies outside the parent's subtree, and in a branch of its own. */
export function isExcluded(path: readonly string[], { parent, branches }: Exclusion): boolean {
  return path.includes(parent) || branches.includes(branchOf(path));
}

/** Rule 6: the links that must go for the newest to fit. Backed children go first, then the children of lowest rank. */
function excessOf(node: NodeContext): Downlink[] {
  if (freeOf(node) >= 0) return [];
  const older = node.downlinks.slice(0, -1);
  const first =
    older.findLast(({ role }) => role === 'backup') ??
    older.reduce((low, down) => (outranks(low.site, down.site) ? down : low));
  return [first, ...excessOf(without(node, first))];
}

export const soundGuards = {
  mayTake({ context: node }: Args, { role, seeker, insists, exclude }: Walk): boolean {
    const allowed = exclude ? !isExcluded(node.route.path, exclude) : mayBeParentOf(node, seeker.site);
    const sheddable = insists ? node.downlinks.filter((down) => down.role === 'backup').length * COST.backup : 0;
    return allowed && isAttached(node) && freeOf(node) + sheddable >= COST[role];
  },
  mayPass({ context: node }: Args, { walk: { seeker, exclude }, child }: Hop): boolean {
    if (child.node === seeker.site.id) return false;
    if (!exclude) return outranks(child.site, seeker.site);
    const branch = isRoot(node) ? child.node : branchOf(node.route.path);
    return child.node !== exclude.parent && !exclude.branches.includes(branch);
  },
  mayPush({ context: node }: Args, { walk: { role, seeker, insists }, child }: Hop): boolean {
    const { site, free } = seeker;
    const fitsBetween = mayBeParentOf(node, site) && child.node !== site.id && outranks(site, child.site);
    return role === 'parent' && fitsBetween && (insists ? site.capacity : free) >= COST.parent;
  },
  mayPromote: guardOn(
    'PROMOTE',
    (node, request) => hasRoomToPromote(node, request) && isAttached(node) && mayBeParentOf(node, request.seeker.site),
  ),
};

export const soundActions = {
  /** Rule 6. Only a walk that insists is taken without room. */
  takeRoom: act((step) => cut(step, excessOf(step.context))),
  /** Rule 2: the suspect is told, in case it is alive. A false suspicion is then no more than a link that was cut. */
  abandon: abandonBy(cut),
};

export const root = setup({
  types,
  delays,
  guards: {
    ...linkGuards,
    ...soundGuards,
    missedAChange: guardOn('WAIT', (node, { epoch }) => epoch !== node.epoch),
  },
  actions: {
    ...linkActions,
    ...dataActions,
    ...answerActions,
    ...soundActions,
    countChange: act(({ context, enqueue }) => enqueue.assign({ epoch: context.epoch + 1 })),
    addToWaiting: actOn('WAIT', ({ context, enqueue }, w) => enqueue.assign({ waiting: [...context.waiting, w.from] })),
    wakeAtOnce: actOn('WAIT', (step, { from }) => send(step, from, { type: 'WAKE' })),
    wakeAll: act((step) => {
      for (const id of step.context.waiting) send(step, id, { type: 'WAKE' });
      step.enqueue.assign({ waiting: [] });
    }),
  },
}).createMachine({
  id: 'root',
  context: initialContext,
  type: 'parallel',
  on: {
    PUBLISH: { actions: 'publish' },
    // §VI.C.1: every walk starts here, and by rule 4 comes back if it finds nothing.
    JOIN: { actions: 'rank' },
    ADD: { actions: 'rank' },
    BACK: { actions: 'rank' },
    take: { actions: ['offerLink', 'takeRoom', 'tellNeighbours'] },
    pass: { actions: 'passDown' },
    deadEnd: { actions: 'giveUp' },
    // §VI.C.2 and §VI.C.3: serving the links that it has given.
    WANT: [{ guard: 'isOwnLink', actions: ['catchUp', 'noteWant', 'tellNeighbours'] }, { actions: 'turnDown' }],
    LOAD: { actions: 'noteLoad' },
    HAVE: { actions: 'noteHave' },
    // §VI.C.4: failure recovery.
    PROMOTE: [{ guard: 'mayPromote', actions: ['promote', 'tellNeighbours'] }, { actions: 'refusePromotion' }],
    CUT: { actions: ['dropLink', 'tellNeighbours'] },
    SUSPECT: { actions: 'startDoubting' },
    TRUST: { actions: 'stopDoubting' },
    crashed: { actions: ['abandon', 'tellNeighbours'] },
  },
  states: {
    pushes, // §VI.C.1.a
    slots, // §VI.C.3
    // Rule 5: relays that found no link wait here, until any node reports that a place may have opened.
    waiting: {
      initial: 'nobody',
      on: {
        WAIT: [{ guard: 'missedAChange', actions: 'wakeAtOnce' }, { target: '.some' }],
        CHANGED: { target: '.nobody', actions: 'countChange' },
        opening: { target: '.nobody', actions: 'countChange' },
      },
      states: { nobody: { entry: 'wakeAll' }, some: { entry: 'addToWaiting' } },
    },
  },
});
