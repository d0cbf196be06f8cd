// The root as the text of §VI.C describes it. Ids such as D2 mark a kind reading, whose other is in readings.ts.

import { setup } from 'xstate';
import { dataActions, slots } from './data.ts';
import { linkActions, linkGuards } from './links.ts';
import { actOn, guardOn, initialContext, types } from './node.ts';
import { publishedActions, publishedGuards } from './readings.ts';
import { answerActions, delays, deny, pushes, withTried } from './walks.ts';

export const publishedRoot = setup({
  types,
  delays,
  guards: {
    ...linkGuards,
    ...publishedGuards,
    /** The walk has not come back from a branch, so its twin for a backup has yet to start. */
    isFirstTry: guardOn(['pass', 'deadEnd'], (_, { walk }) => walk.trail[0].tried.length === 0),
  },
  actions: {
    ...linkActions,
    ...dataActions,
    ...answerActions,
    ...publishedActions,
    tryRunnerUp: actOn('pass', ({ enqueue }, { walk, child }) => {
      enqueue.raise({ type: 'BACK', walk: withTried({ ...walk, role: 'backup' }, child.site.id) });
    }),
    denyBackup: actOn('deadEnd', (step, { walk }) => deny(step, { ...walk, role: 'backup' })),
    /** D2: a full root hands the request down as in Figure 9, but not below the seeker's parent (Lemma A.2). */
    searchOtherBranches: actOn('FIND_BACKUP', ({ context, enqueue }, { walk }) => {
      const parent = walk.trail[1]?.node ?? context.site.id;
      enqueue.raise({ type: 'BACK', walk: { ...walk, trail: [], exclude: { parent, branches: [] } } });
    }),
  },
}).createMachine({
  id: 'root',
  context: initialContext,
  type: 'parallel',
  on: {
    PUBLISH: { actions: 'publish' },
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
    // §VI.C.4.b, Figure 17: a request for a new backup has climbed all the way.
    FIND_BACKUP: [
      { guard: 'mayBackDescendant', actions: ['offerLink', 'tellNeighbours'] },
      { actions: 'searchOtherBranches' },
    ],
  },
  states: {
    // §VI.C.1, Figure 7: if a child gets the newcomer for addition, the runner-up gets it for backup.
    walks: {
      initial: 'idle',
      on: {
        take: { target: '.idle', actions: ['offerLink', 'tellNeighbours'] },
        pass: { target: '.idle', actions: 'passDown' },
        deadEnd: { target: '.idle', actions: 'giveUp' },
      },
      states: {
        idle: { on: { JOIN: 'adding', ADD: 'adding', BACK: 'backing' } },
        adding: {
          entry: 'rank',
          on: {
            push: 'idle',
            pass: { guard: 'isFirstTry', target: 'idle', actions: ['passDown', 'tryRunnerUp'] },
            deadEnd: { guard: 'isFirstTry', target: 'idle', actions: ['denyBackup', 'giveUp'] },
          },
        },
        backing: { entry: 'rank' },
      },
    },
    pushes, // §VI.C.1.a
    slots, // §VI.C.3
  },
});
