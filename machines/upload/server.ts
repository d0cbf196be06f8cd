// The server of A_BI (§2.1, Figure 5.1), A_IB (§2.2, Figure 5.3) and A_F (§3.2, Figure 5.4). Its list of all clients is
// our repair of D8.

import { openBooks } from './books.ts';
import { roundFrom } from './round.ts';
import { acknowledgeAgain, lastWord, pulling, serverSetup, storeDirect } from './server-setup.ts';

const goDirect = { target: 'direct', actions: { type: 'openRound', params: true } } as const;

/** Once finished it still answers, since an ACK may have been lost. */
export const server = serverSetup.createMachine({
  id: 'server',
  context: ({ input: { config } }) => openBooks(config, roundFrom(0, config.opensAt, config.timing, false)),
  initial: 'planning',
  on: { GET_LIST: acknowledgeAgain },
  states: {
    planning: {
      entry: 'numberClients',
      always: [
        { guard: 'isStopRound', ...goDirect },
        { guard: 'serverCanTakeTheRest', ...goDirect },
        { guard: 'tooFewBistrosRemain', ...goDirect },
        { target: 'assigning', actions: [{ type: 'openRound', params: false }, 'formGroups'] },
      ],
    },
    assigning: {
      entry: 'nackListed',
      after: { untilDeadline: 'collecting' },
      on: {
        GET_LIST: [
          { guard: 'hasSeatAtServer', actions: 'listServer' },
          { guard: 'isExpected', actions: ['admit', 'listGroup'] },
        ],
        UPLOAD: { ...storeDirect, guard: 'takesDirectUpload' },
      },
    },
    collecting: {
      entry: 'beginCollecting',
      initial: 'choosing',
      states: {
        choosing: {
          always: [
            { guard: 'allGroupsAreVisited', target: '#server.judging' },
            { guard: 'groupIsInOrExhausted', actions: ['acknowledgeGroup', 'clearGroup', 'nextGroup'] },
            { target: 'pulling' },
          ],
        },
        pulling,
      },
    },
    judging: {
      entry: 'findMissing',
      always: [
        { guard: 'nothingIsMissing', target: 'complete' },
        { target: 'planning', actions: 'renewList' },
      ],
    },
    direct: {
      entry: 'nackListed',
      always: { guard: 'nothingIsMissing', target: 'complete' },
      after: { lastCall: 'incomplete' },
      on: { GET_LIST: { guard: 'isExpected', actions: 'listServer' }, UPLOAD: storeDirect },
    },
    complete: { tags: 'finished' },
    // `missing` names the files that never came.
    incomplete: { tags: 'finished', entry: 'findMissing', on: { GET_LIST: lastWord } },
  },
});
