// What a relay does to get and keep its own parent and backups.

import { accept, cut, drop, reroute, reserve, shed } from './links.ts';
import type { Exclusion, Role, Seeker, Walk } from './messages.ts';
import { backupsOf, branchOf, freeOf, isExcluded, isProtected, neighbour, parentOf, type Uplink } from './node.ts';
import { action, guard, type Turn } from './turn.ts';

/** Starts an attempt. Answers to earlier ones will be turned down. */
function newSeeker(turn: Turn): Seeker {
  const attempt = turn.newName();
  turn.set({ attempt });
  return { site: turn.node.site, attempt, feeds: turn.node.carried, free: freeOf(turn.node) };
}

export function newWalk(turn: Turn, role: Role): Walk {
  return { role, seeker: newSeeker(turn), trail: [], epoch: 0 };
}

function exclusion(parent: Uplink, backups: readonly Uplink[]): Exclusion {
  return { parent: parent.node, branches: backups.map(({ route }) => branchOf(route.path)) };
}

export const seekingGuards = {
  answersAttempt: guard<'PARENT' | 'BACKUP' | 'NO_ROOM'>(({ attempt }, event) => event.attempt === attempt),
  deniesParent: guard<'NO_ROOM'>(({ attempt }, event) => event.attempt === attempt && event.role === 'parent'),
  deniesBackup: guard<'NO_ROOM'>(({ attempt }, event) => event.attempt === attempt && event.role === 'backup'),
  replacesParent: guard<'ADOPT'>((node, { replaces }) => parentOf(node)?.link === replaces),
  hasParent: guard((node) => parentOf(node) !== undefined),
  hasProspect: guard(({ prospects }) => prospects.length > 0),
  /** A node that has had a place may take room from others to get one again. A newcomer may not. */
  mayInsist: guard(({ route }) => route.path.length > 0),
  isProtected: guard(isProtected),
  expectsBackup: guard(({ expectsBackup }) => expectsBackup),
  expectsNoBackup: guard(({ expectsBackup }) => !expectsBackup),
  keepsOldBackup: guard((node) => !node.expectsBackup && isProtected(node)),
  asksAncestors: guard(() => false),
};

export const seekingActions = {
  listBackups: action((turn) => turn.set({ prospects: backupsOf(turn.node).map(neighbour) })),
  askProspect: action((turn) => {
    const [{ node, link }] = turn.node.prospects;
    turn.tellDetector('WATCH', node);
    turn.send(node, { type: 'PROMOTE', seeker: newSeeker(turn), replaces: link });
  }),
  skipProspect: action((turn) => turn.set({ prospects: turn.node.prospects.slice(1) })),
  askToJoin: action((turn) => turn.send(turn.node.config.root, { type: 'JOIN', walk: newWalk(turn, 'parent') })),
  insist: action((turn) =>
    turn.send(turn.node.config.root, { type: 'JOIN', walk: { ...newWalk(turn, 'parent'), insists: true } }),
  ),
  askForBackup: action((turn) => {
    const exclude = exclusion(parentOf(turn.node)!, backupsOf(turn.node));
    turn.send(turn.node.config.root, { type: 'BACK', walk: { ...newWalk(turn, 'backup'), exclude } });
  }),
  askAncestors: action((turn) => {
    const walk = { ...newWalk(turn, 'backup'), trail: [{ node: turn.node.site.id, tried: [] }] };
    turn.send(parentOf(turn.node)!.node, { type: 'FIND_BACKUP', walk });
  }),
  countTimeout: action((turn) => turn.set({ timeouts: turn.node.timeouts + 1 })),
  noteRefusal: action<'NO_ROOM'>((turn, { epoch }) => turn.set({ epoch })),
  stopExpectingBackup: action((turn) => turn.set({ expectsBackup: false })),
  waitForChange: action((turn) => {
    const { config, site, epoch } = turn.node;
    turn.send(config.root, { type: 'WAIT', from: site.id, epoch });
  }),
  releaseBacked: action((turn) => {
    for (const down of turn.node.downlinks) if (down.role === 'backup') cut(turn, down);
  }),
  takeParent: action<'PARENT' | 'ADOPT'>((turn, offer) => {
    accept(turn, 'parent', offer);
    if (offer.type === 'PARENT' && offer.replaces !== undefined) drop(turn, offer.replaces);
    turn.set({ prospects: [], timeouts: 0 });
    reroute(turn);
  }),
  adoptDisplaced: action<'PARENT'>((turn, { displaced }) => {
    if (!displaced) return;
    turn.send(displaced.site.id, { type: 'ADOPT', replaces: displaced.link, ...reserve(turn, 'parent', displaced) });
  }),
  makeRoom: action<'PARENT'>((turn, { displaced }) => {
    if (displaced) shed(turn, turn.node.downlinks.at(-1)!.link);
  }),
  takeBackup: action<'BACKUP'>((turn, offer) => {
    accept(turn, 'backup', offer);
    // The search has ended even if the review cuts this link at once, so it must count as a move.
    turn.set({ expectsBackup: false, timeouts: 0, footing: offer.link });
  }),
  /** Cuts each backup that now lies below the parent, or in the same branch as an earlier backup. */
  reviewBackups: action((turn) => {
    const parent = parentOf(turn.node);
    if (!parent) return;
    const kept: Uplink[] = [];
    for (const backup of backupsOf(turn.node)) {
      if (isExcluded(backup.route.path, exclusion(parent, kept))) cut(turn, backup);
      else kept.push(backup);
    }
  }),
};
