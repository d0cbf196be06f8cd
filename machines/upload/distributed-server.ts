// The server of A_DF (chapter 4, Figure 5.6). Storage that outlives it is our repair of D13b.

import { acknowledgeAgain, lastWord, pulling, serverSetup, storeDirect, takeOffice } from './server-setup.ts';

const closeRound = ['sendVerdicts', 'nackUnreported', 'forgetRound'] as const;
const goDirect = { target: 'direct', actions: [{ type: 'announceRound', params: true }, ...closeRound] } as const;

/** It assigns nobody, and learns from the groups' reports where the files are. */
export const distributedServer = serverSetup.createMachine({
  id: 'distributedServer',
  context: ({ input }) => takeOffice(input),
  initial: 'takingOffice',
  on: {
    CLIENT_NACK: [
      acknowledgeAgain,
      { guard: 'complaintNeedsNack', actions: 'nackComplainer' },
      { actions: 'noteComplaint' },
    ],
    REPORT: { guard: 'isFromEarlierRound', actions: 'answerLateReport' },
    UPLOAD: acknowledgeAgain,
  },
  states: {
    takingOffice: {
      entry: ['inheritFiles', 'numberClients', 'askForReports'],
      always: [
        { guard: 'nothingIsMissing', target: 'finished.complete' },
        { guard: 'roundIsDirect', target: 'direct' },
        { target: 'awaitingReports' },
      ],
    },
    awaitingReports: {
      after: { untilReportsAreIn: 'collecting' },
      on: { REPORT: { guard: 'isCurrent', actions: 'fileReport' } },
    },
    collecting: {
      entry: 'beginCollecting',
      initial: 'choosing',
      states: {
        choosing: {
          always: [
            { guard: 'allGroupsAreVisited', target: '#distributedServer.judging' },
            { guard: 'groupIsInOrExhausted', actions: 'nextGroup' },
            { target: 'pulling' },
          ],
        },
        pulling,
      },
    },
    judging: {
      entry: 'findMissing',
      always: [
        { guard: 'nothingIsMissing', target: 'finished.complete', actions: 'sendVerdicts' },
        { guard: 'isStopRound', ...goDirect },
        { guard: 'allGroupsAreRetired', ...goDirect },
        { target: 'awaitingReports', actions: [{ type: 'announceRound', params: false }, ...closeRound] },
      ],
    },
    direct: {
      always: { guard: 'nothingIsMissing', target: 'finished.complete' },
      after: { lastCall: 'finished.incomplete' },
      on: { UPLOAD: storeDirect },
    },
    finished: {
      tags: 'finished',
      on: { REPORT: { actions: 'answerLateReport' } },
      initial: 'complete',
      states: {
        complete: {},
        // `missing` names the files that never came.
        incomplete: { entry: 'findMissing', on: { CLIENT_NACK: lastWord, UPLOAD: lastWord } },
      },
    },
  },
});
