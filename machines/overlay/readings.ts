// The rules of §VI.C that the published root and relay both follow. We did not have the thesis's figures, which hold
// its pseudocode. So where the text allows two readings, the machines take the kind one, and `harshReading` the other.
//
// Where the text is silent, both readings give the thesis the benefit of the doubt:
// - Children report their state whenever it changes, and a node checks its own room before it gives a link.
// - A relay turns down an offer that is out of date. A new supplier sends it the batches in its queue.
// - A newcomer whose walk finds no backup asks its ancestors for one. A relay whose search fails gives up.
// - A new parent or backup replaces the old one, and no relay links to itself.
// - The baseline pushes just as the heuristic does, and starts its search for a newcomer's backup only at the root.

import { abandonBy, forget } from './links.ts';
import type { Walk } from './messages.ts';
import { act, type Action, type Args, COST, freeOf, guardOn, isAttached, isRoot, type NodeContext } from './node.ts';
import { answerActions, askGuards, hasRoomToPromote, type Hop } from './walks.ts';

type Guard = (args: Args) => boolean;

/** §VI.C.1.a: the newcomer has more capacity than the child that scores best. */
function exceedsChild({ context }: Args, { walk: { role, seeker }, child }: Hop): boolean {
  return role === 'parent' && context.site.id !== seeker.site.id && seeker.site.capacity > child.site.capacity;
}

function mayPass(args: Args, hop: Hop): boolean {
  return !exceedsChild(args, hop) && hop.child.node !== hop.walk.exclude?.parent;
}

/** §VI.C.4.a: a backup becomes the parent if it has room, and "enough resources" in this sense. */
function promotesIf(isEnough: (own: number, orphans: number) => boolean): Guard {
  return guardOn('PROMOTE', (node, ask) => {
    return hasRoomToPromote(node, ask) && (isRoot(node) || isEnough(node.site.capacity, ask.seeker.site.capacity));
  });
}

/** §VI.C.4.b: a new backup is not the seeker's neighbour. */
function isFedBy({ uplinks }: NodeContext, { seeker }: Walk): boolean {
  return uplinks.some(({ node }) => node === seeker.site.id);
}

export const publishedGuards = {
  mayTake: ({ context: node }: Args, walk: Walk): boolean =>
    node.site.id !== walk.seeker.site.id &&
    !(walk.exclude && isFedBy(node, walk)) &&
    isAttached(node) &&
    freeOf(node) >= COST[walk.role],
  /** D10: no node hands a walk to the relay that started it. */
  mayPass: (args: Args, hop: Hop): boolean => mayPass(args, hop) && hop.child.node !== hop.walk.seeker.site.id,
  /** D7a: a relay is pushed in only if it has room for the displaced child. */
  mayPush: (args: Args, hop: Hop): boolean => exceedsChild(args, hop) && hop.walk.seeker.free >= COST.parent,
  /** D1 and D5: a backup needs more capacity than the orphan, as a newcomer does for a push. */
  mayPromote: promotesIf((own, orphans) => own > orphans),
  /** Figure 17: it has room, and is neither the seeker's parent, which is the first stop, nor fed by the seeker. */
  mayBackDescendant: guardOn(
    'FIND_BACKUP',
    (node, { walk }) => walk.trail.length > 1 && !isFedBy(node, walk) && freeOf(node) >= COST.backup,
  ),
};

/** The detector is perfect (§V.B.2), so a suspect need not be told. */
export const publishedActions = { abandon: abandonBy(forget) };

interface Reading {
  readonly guards?: Partial<typeof publishedGuards & { mayAcceptParent: Guard }>;
  readonly actions?: Partial<Record<'searchOtherBranches' | 'cutDoubleLink' | 'backtrack', Action>>;
}

/** By finding. D1 is a harsher reading of the same words as D5, so it comes later and wins. */
const HARSH = {
  D2: { actions: { searchOtherBranches: answerActions.giveUp } },
  D5: { guards: { mayPromote: promotesIf((own, orphans) => own >= orphans) } },
  D1: { guards: { mayPromote: promotesIf(() => true) } },
  D6: { actions: { cutDoubleLink: act(() => {}) } },
  D7a: { guards: { mayPush: exceedsChild, mayAcceptParent: askGuards.answersAttempt } },
  D8: { actions: { backtrack: answerActions.giveUp } },
  D10: { guards: { mayPass } },
} satisfies Record<string, Reading>;

export type Passage = keyof typeof HARSH;
export const PASSAGES = Object.keys(HARSH) as readonly Passage[];

/** For `provide` on the published root and relay: the harsh reading of the passages of these findings. */
export function harshReading(passages: readonly Passage[]): Required<Reading> {
  const chosen = PASSAGES.filter((id) => passages.includes(id)).map((id): Reading => HARSH[id]);
  return {
    guards: Object.assign({}, ...chosen.map(({ guards }) => guards)),
    actions: Object.assign({}, ...chosen.map(({ actions }) => actions)),
  };
}

export const HARSH_READING = harshReading(PASSAGES);
