// What a node does for others that seek a link.

import { arrive, bestMove, soundRules, withTried } from './choice.ts';
import { cut, reserve, shed } from './links.ts';
import type { EventOf, Walk } from './messages.ts';
import { COST, freeOf, isAttached, isPushing, mayBeParentOf, type NodeContext, parentOf } from './node.ts';
import { action, guard, type Turn } from './turn.ts';

const DESCENT = { parent: 'ADD', backup: 'BACK' } as const;
const OFFER = { parent: 'PARENT', backup: 'BACKUP' } as const;

export function giveUp(turn: Turn, { role, seeker, epoch }: Walk): void {
  turn.send(seeker.site.id, { type: 'NO_ROOM', role, attempt: seeker.attempt, epoch });
}

/** The room of the link that is replaced counts as free. */
export function hasRoomToPromote(node: NodeContext, { replaces }: EventOf<'PROMOTE'>): boolean {
  return freeOf({ ...node, downlinks: node.downlinks.filter(({ link }) => link !== replaces) }) >= COST.parent;
}

export const placingGuards = {
  mayPromote: guard<'PROMOTE'>(
    (node, event) => hasRoomToPromote(node, event) && isAttached(node) && mayBeParentOf(node, event.seeker.site),
  ),
  /** The first stop is the seeker's own parent. */
  mayBackDescendant: guard<'FIND_BACKUP'>((node, { walk }) => walk.trail.length > 1 && freeOf(node) >= COST.backup),
  canClimbOn: guard<'FIND_BACKUP'>((node, { walk }) => {
    const above = parentOf(node)?.node;
    return above !== undefined && !walk.trail.some((stop) => stop.node === above);
  }),
  isPushOver: guard((node) => !isPushing(node)),
  holdsNoWalk: guard(({ held }) => held.length === 0),
};

export const placingActions = {
  chooseMove: action<'JOIN' | 'ADD' | 'BACK'>((turn, { walk }) =>
    turn.raise(bestMove(turn.node, arrive(turn.node, walk), soundRules)),
  ),
  offerLink: action<'take' | 'FIND_BACKUP'>((turn, { walk: { role, seeker, insists } }) => {
    const offer = reserve(turn, role, seeker);
    turn.send(seeker.site.id, { type: OFFER[role], attempt: seeker.attempt, ...offer });
    if (insists) shed(turn, offer.link);
  }),
  passDown: action<'pass'>((turn, { walk, child: { site } }) =>
    turn.send(site.id, { type: DESCENT[walk.role], walk: withTried(walk, site.id) }),
  ),
  backtrack: action<'deadEnd'>((turn, { walk }) => {
    const trail = walk.trail.slice(0, -1);
    if (trail.length === 0) giveUp(turn, walk);
    else turn.send(trail.at(-1)!.node, { type: DESCENT[walk.role], walk: { ...walk, trail } });
  }),
  passUp: action<'FIND_BACKUP'>((turn, { walk }) =>
    turn.send(parentOf(turn.node)!.node, { type: 'FIND_BACKUP', walk: arrive(turn.node, walk) }),
  ),
  giveUp: action<'FIND_BACKUP' | 'deadEnd'>((turn, { walk }) => giveUp(turn, walk)),
  promote: action<'PROMOTE'>((turn, { seeker, replaces }) => {
    // The seeker may have given up on this attempt, and will then turn the offer down without reading it.
    cut(turn, { node: seeker.site.id, link: replaces });
    turn.send(seeker.site.id, {
      type: 'PARENT',
      attempt: seeker.attempt,
      replaces,
      ...reserve(turn, 'parent', seeker),
    });
  }),
  refusePromotion: action<'PROMOTE'>((turn, { seeker }) =>
    giveUp(turn, { role: 'parent', seeker, trail: [], epoch: 0 }),
  ),
  startPush: action<'push'>((turn, { walk: { seeker }, child }) => {
    const offer = reserve(turn, 'parent', seeker);
    turn.set({ push: [child.link, offer.link] });
    turn.send(seeker.site.id, { type: 'PARENT', attempt: seeker.attempt, displaced: child, ...offer });
  }),
  cutDisplaced: action((turn) =>
    cut(
      turn,
      turn.node.downlinks.find(({ link }) => link === turn.node.push[0])!,
    ),
  ),
  forgetPush: action((turn) => turn.set({ push: [] })),
  holdWalk: action<'push'>((turn, { walk }) => turn.set({ held: [...turn.node.held, walk] })),
  resumeWalk: action((turn) => {
    const [walk, ...held] = turn.node.held;
    turn.set({ held });
    turn.raise({ type: 'ADD', walk });
  }),
};
