// A relay as the text of §VI.C describes it. Ids such as D6 mark a kind reading, whose other is in readings.ts.

import { or, setup } from 'xstate';
import { dataActions, isNewBatch, slots } from './data.ts';
import { cut, linkActions, linkGuards } from './links.ts';
import type { Walk } from './messages.ts';
import { act, actOn, backupsOf, COST, freeOf, guardOn, initialContext, parentOf, send, types } from './node.ts';
import type { NodeContext, Step } from './node.ts';
import { publishedActions, publishedGuards } from './readings.ts';
import { answerActions, arrive, askActions, askGuards, delays, pushes, walkFor } from './walks.ts';

function isChildOfRoot(node: NodeContext): boolean {
  return parentOf(node)?.node === node.config.root;
}

function climb(step: Step, walk: Walk, to = parentOf(step.context)!.node): void {
  send(step, to, { type: 'FIND_BACKUP', walk: arrive(step.context, walk) });
}

export const publishedRelay = setup({
  types,
  delays,
  guards: {
    ...linkGuards,
    isNewBatch,
    ...askGuards,
    ...publishedGuards,
    isChildOfRoot: ({ context }) => isChildOfRoot(context),
    /** D7a: it checks its room again before it adopts, since it may have given some away during its walk. */
    mayAcceptParent: guardOn(
      'PARENT',
      (node, { attempt, displaced }) => attempt === node.attempt && (!displaced || freeOf(node) >= COST.parent),
    ),
    canClimbOn: guardOn('FIND_BACKUP', (node, { walk }) => {
      const above = parentOf(node)?.node;
      return above !== undefined && !walk.trail.some((stop) => stop.node === above);
    }),
  },
  actions: {
    ...linkActions,
    ...dataActions,
    ...answerActions,
    ...askActions,
    ...publishedActions,
    askAncestors: act((step) => climb(step, walkFor(step.context, 'backup'))),
    passUp: actOn('FIND_BACKUP', (step, { walk }) => climb(step, walk)),
    /** D2: an orphan has no parent to pass the request to, so it leaves the search to the root. */
    searchOtherBranches: actOn('FIND_BACKUP', (step, { walk }) => climb(step, walk, step.context.config.root)),
    /** §VI.C.4.a and §VI.C.3: a new backup replaces the old one, and a child of the root needs none. */
    cutOldBackup: act((step) =>
      cut(step, backupsOf(step.context).slice(0, isChildOfRoot(step.context) ? undefined : -1)),
    ),
    /** D6: a backup that has become the parent in any way is a backup no longer, as after a promotion. */
    cutDoubleLink: act((step) => {
      const doubled = backupsOf(step.context).filter(({ node }) => node === parentOf(step.context)?.node);
      cut(step, doubled);
    }),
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
    // §VI.C.1, Figures 8 and 9: add and back. D8: a node that can do neither hands the walk back.
    ADD: { actions: 'rank' },
    BACK: { actions: 'rank' },
    take: { actions: ['offerLink', 'tellNeighbours'] },
    pass: { actions: 'passDown' },
    deadEnd: { actions: 'backtrack' },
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
    // §VI.C.4.b, Figure 17: a request for a new backup climbs towards the root.
    FIND_BACKUP: [
      { guard: 'mayBackDescendant', actions: ['offerLink', 'tellNeighbours'] },
      { guard: 'canClimbOn', actions: 'passUp' },
      { actions: 'searchOtherBranches' },
    ],
  },
  states: {
    place: {
      initial: 'unplaced',
      states: {
        // A relay that asks the root again, for want of a backup, keeps the parent that it has meanwhile.
        unplaced: {
          initial: 'choosing',
          on: {
            BACKUP: { guard: 'answersAttempt', actions: ['takeBackup', 'cutOldBackup', 'tellNeighbours'] },
            ADOPT: { guard: 'replacesParent', actions: ['takeParent', 'tellNeighbours'] },
          },
          states: {
            // §VI.C.4.a, Figure 16: an orphan asks its backup to be its parent, and otherwise joins as if it were new.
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
            // §VI.C.1: one request starts two walks, and either answer may come first.
            joining: {
              tags: 'busy',
              entry: ['newAttempt', 'askToJoin'],
              after: { patience: { target: 'joining', reenter: true, actions: 'countTimeout' } },
              on: {
                PARENT: { guard: 'answersAttempt', target: 'choosing', actions: 'turnDown' },
                NO_ROOM: { guard: 'deniesParent', target: 'denied' },
              },
              initial: 'awaitingBoth',
              states: {
                awaitingBoth: {
                  on: {
                    PARENT: {
                      guard: 'mayAcceptParent',
                      target: '#placed.expecting',
                      actions: ['takeParent', 'adoptDisplaced'],
                    },
                    BACKUP: {
                      guard: 'answersAttempt',
                      target: 'awaitingParent',
                      actions: ['takeBackup', 'cutOldBackup', 'tellNeighbours'],
                    },
                    NO_ROOM: { guard: 'deniesBackup', target: 'awaitingParent' },
                  },
                },
                awaitingParent: {
                  on: {
                    PARENT: { guard: 'mayAcceptParent', target: '#placed', actions: ['takeParent', 'adoptDisplaced'] },
                  },
                },
              },
            },
            denied: { always: [{ guard: 'isOrphan', target: 'refused' }, { target: '#placed' }] },
            refused: {},
          },
        },
        placed: {
          id: 'placed',
          initial: 'checking',
          on: {
            ADOPT: { guard: 'replacesParent', target: '.checking', actions: 'takeParent' },
            BACKUP: { guard: 'answersAttempt', target: '.checking', actions: 'takeBackup' },
            CUT: { guard: 'losesSupplier', target: '.checking', actions: 'dropLink' },
            crashed: { guard: 'losesSupplier', target: '.checking', actions: 'abandon' },
          },
          states: {
            checking: {
              entry: ['cutOldBackup', 'cutDoubleLink', 'tellNeighbours'],
              always: [
                { guard: 'isOrphan', target: '#relay.place.unplaced', actions: 'listBackups' },
                { guard: 'isProtected', target: 'protected' },
                { target: 'climbing' },
              ],
            },
            // §VI.C.1: the walk for a backup is still under way. If a crash has swallowed it, the relay joins again.
            expecting: {
              tags: 'busy',
              entry: ['cutOldBackup', 'tellNeighbours'],
              always: { guard: or(['isOrphan', 'isChildOfRoot']), target: 'checking' },
              after: { patience: { target: '#relay.place.unplaced.joining', actions: 'countTimeout' } },
              on: {
                NO_ROOM: { guard: 'deniesBackup', target: 'checking' },
                ADOPT: { guard: 'replacesParent', actions: ['takeParent', 'tellNeighbours'] },
                CUT: { actions: ['dropLink', 'tellNeighbours'] },
                crashed: { actions: ['abandon', 'tellNeighbours'] },
              },
            },
            // §VI.C.4.b. The text says that this request can be lost, so there is no time-out (D9).
            climbing: {
              tags: 'busy',
              entry: ['newAttempt', 'askAncestors'],
              on: { NO_ROOM: { guard: 'deniesBackup', target: 'unprotected' } },
            },
            protected: {},
            unprotected: {},
          },
        },
      },
    },
    pushes, // §VI.C.1.a
    slots, // §VI.C.3
  },
});
