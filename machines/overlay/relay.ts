import { initialContext } from './node.ts';
import { FOLLOW_UP, overlayNode, supplierEvents, supplierRegions } from './supplier.ts';

const noBackup = { guard: 'deniesBackup', target: 'unprotected', actions: 'noteRefusal' } as const;

/** A site that receives feeds from a parent and its backups, and passes them on. */
export const relay = overlayNode.createMachine({
  id: 'relay',
  context: initialContext,
  type: 'parallel',
  on: {
    ...supplierEvents,
    DATA: { guard: 'isNewBatch', actions: 'relayBatch' },
    ROUTE: { actions: ['noteRoute', ...FOLLOW_UP] },
    PARENT: [
      { guard: 'answersAttempt', actions: ['takeParent', 'adoptDisplaced', 'makeRoom', ...FOLLOW_UP] },
      { actions: 'turnDown' },
    ],
    ADOPT: [{ guard: 'replacesParent', actions: ['takeParent', ...FOLLOW_UP] }, { actions: 'turnDown' }],
    BACKUP: [{ guard: 'answersAttempt', actions: ['takeBackup', ...FOLLOW_UP] }, { actions: 'turnDown' }],
    NO_ROOM: { guard: 'deniesBackup', actions: 'stopExpectingBackup' },
    FIND_BACKUP: [
      { guard: 'mayBackDescendant', actions: ['offerLink', ...FOLLOW_UP] },
      { guard: 'canClimbOn', actions: 'passUp' },
      { actions: 'giveUp' },
    ],
  },
  states: {
    place: {
      initial: 'unplaced',
      states: {
        unplaced: {
          on: { moved: { guard: 'hasParent', target: 'placed' } },
          initial: 'choosing',
          states: {
            choosing: { always: [{ guard: 'hasProspect', target: 'asking' }, { target: 'joining' }] },
            // An orphan asks its backups, and a node that is back from maintenance its old parent too.
            asking: {
              tags: 'busy',
              entry: 'askProspect',
              after: { patience: { target: 'choosing', actions: 'skipProspect' } },
              on: { NO_ROOM: { guard: 'deniesParent', target: 'choosing', actions: 'skipProspect' } },
            },
            joining: {
              tags: 'busy',
              entry: 'askToJoin',
              after: { patience: { target: 'joining', reenter: true, actions: 'countTimeout' } },
              on: { NO_ROOM: { guard: 'deniesParent', target: 'denied', actions: 'noteRefusal' } },
            },
            denied: {
              always: [
                { guard: 'hasParent', target: '#relay.place.placed' },
                { guard: 'mayInsist', target: 'insisting' },
                { target: 'refused' },
              ],
            },
            insisting: {
              tags: 'busy',
              entry: 'insist',
              after: { patience: { target: 'joining', actions: 'countTimeout' } },
              on: { NO_ROOM: { guard: 'deniesParent', target: 'refused', actions: 'noteRefusal' } },
            },
            refused: { entry: ['releaseBacked', ...FOLLOW_UP, 'waitForChange'], on: { WAKE: 'joining' } },
          },
        },
        placed: {
          on: {
            moved: [
              { guard: 'hasParent', target: '.checking' },
              { target: 'unplaced', actions: 'listBackups' },
            ],
          },
          initial: 'checking',
          states: {
            checking: {
              always: [
                { guard: 'expectsBackup', target: 'expecting' },
                { guard: 'isProtected', target: 'protected' },
                { guard: 'asksAncestors', target: 'climbing' },
                { target: 'searching' },
              ],
            },
            searching: {
              tags: 'busy',
              entry: 'askForBackup',
              after: { patience: { target: 'searching', reenter: true, actions: 'countTimeout' } },
              on: { NO_ROOM: noBackup },
            },
            // Only the published protocol enters these two.
            expecting: {
              tags: 'busy',
              after: { patience: { target: '#relay.place.unplaced', actions: 'countTimeout' } },
              always: [
                { guard: 'keepsOldBackup', target: 'protected' },
                { guard: 'expectsNoBackup', target: 'unprotected' },
              ],
            },
            climbing: { tags: 'busy', entry: 'askAncestors', on: { NO_ROOM: noBackup } },
            protected: {},
            unprotected: { entry: 'waitForChange', on: { WAKE: 'checking' } },
          },
        },
      },
    },
    ...supplierRegions,
  },
});
