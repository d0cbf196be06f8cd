// The protocol as the paper's text describes it: the same two machines, with these guards and actions replaced.

import { arrive, bestMove, type Rules, withTried } from './choice.ts';
import { cut, drop } from './links.ts';
import { backupsOf, COST, freeOf, isAttached, isRoot, parentOf } from './node.ts';
import { giveUp, hasRoomToPromote, placingActions } from './placing.ts';
import { relay } from './relay.ts';
import { root } from './root.ts';
import { newWalk } from './seeking.ts';
import { abandon } from './suspicion.ts';
import { action, guard } from './turn.ts';

/** The text never considers a walk that reaches its own seeker. Here the seeker at least makes no link with itself. */
const publishedRules: Rules = {
  mayTake: (node, { role, seeker }) =>
    node.site.id !== seeker.site.id && isAttached(node) && freeOf(node) >= COST[role],
  moveTo: (node, { role, seeker: { site } }, child) =>
    role === 'parent' && node.site.id !== site.id && site.capacity > child.site.capacity ? 'push' : 'pass',
};

const nothing = action(() => {});

export const PUBLISHED = {
  guards: {
    mayPromote: guard<'PROMOTE'>(hasRoomToPromote),
    mayInsist: guard(() => false),
    asksAncestors: guard(() => true),
  },
  actions: {
    /** Join-and-back: when the root hands a newcomer to its best child, the runner-up looks for a backup meanwhile. */
    chooseMove: action<'JOIN' | 'ADD' | 'BACK'>((turn, event) => {
      const walk = arrive(turn.node, event.walk);
      const move = bestMove(turn.node, walk, publishedRules);
      turn.raise(move);
      if (!isRoot(turn.node)) return;
      const back = { ...walk, role: 'backup' } as const;
      if (move.type === 'pass') turn.raise(bestMove(turn.node, withTried(back, move.child.site.id), publishedRules));
      else if (move.type === 'deadEnd') giveUp(turn, back);
    }),
    askToJoin: action((turn) => {
      turn.set({ expectsBackup: true });
      turn.send(turn.node.config.root, { type: 'JOIN', walk: newWalk(turn, 'parent') });
    }),
    /** A new backup replaces the old one, and a child of the root needs none. Nothing else is checked. */
    reviewBackups: action((turn) => {
      const backups = backupsOf(turn.node);
      const underRoot = parentOf(turn.node)?.node === turn.node.config.root;
      for (const backup of underRoot ? backups : backups.slice(0, -1)) cut(turn, backup);
      if (underRoot && turn.node.expectsBackup) turn.set({ expectsBackup: false });
    }),
    abandonSuspect: abandon((turn, { link }) => drop(turn, link)),
    backtrack: placingActions.giveUp,
    makeRoom: nothing,
    releaseBacked: nothing,
    reportChange: nothing,
    waitForChange: nothing,
  },
};

export const publishedRoot = root.provide(PUBLISHED);
export const publishedRelay = relay.provide(PUBLISHED);
