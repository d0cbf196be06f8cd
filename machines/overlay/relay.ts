// The sound relay: a site that gets a parent and backups (§VI.C.1), passes feeds on (§VI.C.2 and §VI.C.3) and recovers
// from crashes (§VI.C.4), with our repairs. The numbered rules are explained in root.ts.

import { setup } from 'xstate';
import { dataActions, isNewBatch, slots } from './data.ts';
import { cut, linkActions, linkGuards, named } from './links.ts';
import type { Exclusion } from './messages.ts';
import { act, actOn, backupsOf, guardOn, initialContext, parentOf, send, types } from './node.ts';
import type { NodeContext, Uplink } from './node.ts';
import { branchOf, isExcluded, soundActions, soundGuards } from './root.ts';
import { answerActions, askActions, askGuards, askRoot, delays, pushes } from './walks.ts';

function exclusion(node: NodeContext, backups = backupsOf(node)): Exclusion {
  return { parent: parentOf(node)!.node, branches: backups.map(({ route }) => branchOf(route.path)) };
}

/** Rule 3: the backups that lie below the parent, or in the same branch as an earlier backup. */
function misplacedBackups(node: NodeContext): Uplink[] {
  if (!parentOf(node)) return [];
  const kept: Uplink[] = [];
  const misplaced: Uplink[] = [];
  for (const up of backupsOf(node)) (isExcluded(up.route.path, exclusion(node, kept)) ? misplaced : kept).push(up);
  return misplaced;
}

export const relay = setup({
  types,
  delays,
  guards: {
    ...linkGuards,
    isNewBatch,
    ...askGuards,
    ...soundGuards,
    /** A backup has moved to another branch of the root, or below the parent. */
    movesBackup: guardOn('ROUTE', (node, { link, route: { path, version } }) => {
      const up = named(node.uplinks, link);
      if (up?.role !== 'backup' || up.route.version >= version) return false;
      return branchOf(path) !== branchOf(up.route.path) || path.includes(parentOf(node)!.node);
    }),
    /** Rule 6: a relay that has had a place may take room from others to get one again. A newcomer may not. */
    mayInsist: ({ context }) => context.route.path.length > 0,
  },
  actions: {
    ...linkActions,
    ...dataActions,
    ...answerActions,
    ...askActions,
    ...soundActions,
    makeRoom: soundActions.takeRoom,
    insist: act((step) => askRoot(step, 'JOIN', 'parent', { insists: true })),
    askForBackup: act((step) => askRoot(step, 'BACK', 'backup', { exclude: exclusion(step.context) })),
    reviewBackups: act((step) => cut(step, misplacedBackups(step.context))),
    releaseBacked: act((step) => {
      const backed = step.context.downlinks.filter(({ role }) => role === 'backup');
      cut(step, backed);
    }),
    noteRefusal: actOn('NO_ROOM', ({ enqueue }, { epoch }) => enqueue.assign({ epoch })),
    waitForChange: act((step) => {
      const { config, site, epoch } = step.context;
      send(step, config.root, { type: 'WAIT', from: site.id, epoch });
    }),
    reportChange: act((step) => send(step, step.context.config.root, { type: 'CHANGED' })),
  },
}).createMachine({
  id: 'relay',
  context: initialContext,
  type: 'parallel',
  on: {
    // Receiving. An offer that no state takes is turned down.
    DATA: { guard: 'isNewBatch', actions: ['relayBatch', 'deliver'] },
    ROUTE: { actions: ['noteRoute', 'tellNeighbours'] },
    PARENT: { actions: 'turnDown' },
    ADOPT: { actions: 'turnDown' },
    BACKUP: { actions: 'turnDown' },
    // §VI.C.1: the walks of others. By rule 4 they backtrack, and by rule 5 the root hears of any place that opens.
    ADD: { actions: 'rank' },
    BACK: { actions: 'rank' },
    take: { actions: ['offerLink', 'takeRoom', 'tellNeighbours'] },
    pass: { actions: 'passDown' },
    deadEnd: { actions: 'backtrack' },
    opening: { actions: 'reportChange' },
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
    place: {
      initial: 'unplaced',
      states: {
        unplaced: {
          initial: 'choosing',
          on: {
            PARENT: {
              guard: 'answersAttempt',
              target: 'placed',
              actions: ['takeParent', 'adoptDisplaced', 'makeRoom'],
            },
          },
          states: {
            // §VI.C.4.a: an orphan asks its backups to be its parent. After maintenance it asks its old parent too.
            choosing: { always: [{ guard: 'hasProspect', target: 'asking' }, { target: 'joining' }] },
            asking: {
              tags: 'busy',
              entry: ['newAttempt', 'askProspect'],
              after: { patience: { target: 'choosing', actions: 'skipProspect' } },
              on: {
                PARENT: { guard: 'answersAttempt', target: '#placed', actions: ['takeParent', 'dropReplaced'] },
                NO_ROOM: { guard: 'deniesParent', target: 'choosing', actions: 'skipProspect' },
                crashed: {
                  guard: 'isProspect',
                  target: 'choosing',
                  actions: ['skipProspect', 'abandon', 'tellNeighbours'],
                },
              },
            },
            // §VI.C.1: it asks the root, and by rule 4 asks again if no answer comes.
            joining: {
              tags: 'busy',
              entry: ['newAttempt', 'askToJoin'],
              after: { patience: { target: 'joining', reenter: true, actions: 'countTimeout' } },
              on: { NO_ROOM: { guard: 'deniesParent', target: 'denied', actions: 'noteRefusal' } },
            },
            denied: { always: [{ guard: 'mayInsist', target: 'insisting' }, { target: 'refused' }] },
            insisting: {
              tags: 'busy',
              entry: ['newAttempt', 'insist'],
              after: { patience: { target: 'joining', actions: 'countTimeout' } },
              on: { NO_ROOM: { guard: 'deniesParent', target: 'refused', actions: 'noteRefusal' } },
            },
            refused: { entry: ['releaseBacked', 'waitForChange'], on: { WAKE: 'joining' } },
          },
        },
        // Rule 3, in place of §VI.C.4.b: whenever a supplier changes, it checks its backups and seeks those it lacks.
        placed: {
          id: 'placed',
          initial: 'checking',
          on: {
            ADOPT: { guard: 'replacesParent', target: '.checking', actions: 'takeParent' },
            BACKUP: { guard: 'answersAttempt', target: '.checking', actions: 'takeBackup' },
            CUT: { guard: 'losesSupplier', target: '.checking', actions: 'dropLink' },
            crashed: { guard: 'losesSupplier', target: '.checking', actions: 'abandon' },
            ROUTE: { guard: 'movesBackup', target: '.checking', actions: 'noteRoute' },
          },
          states: {
            checking: {
              entry: ['reviewBackups', 'tellNeighbours'],
              always: [
                { guard: 'isOrphan', target: '#relay.place.unplaced', actions: 'listBackups' },
                { guard: 'isProtected', target: 'protected' },
                { target: 'searching' },
              ],
            },
            searching: {
              tags: 'busy',
              entry: ['newAttempt', 'askForBackup'],
              after: { patience: { target: 'searching', reenter: true, actions: 'countTimeout' } },
              on: { NO_ROOM: { guard: 'deniesBackup', target: 'unprotected', actions: 'noteRefusal' } },
            },
            protected: {},
            unprotected: { entry: 'waitForChange', on: { WAKE: 'searching' } },
          },
        },
      },
    },
    pushes, // §VI.C.1.a
    slots, // §VI.C.3
  },
});
