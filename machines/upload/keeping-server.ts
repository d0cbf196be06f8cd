// The server of A_DF as the prose of chapter 4 describes it. It acknowledges nobody until it has every file, so the
// groups keep their pieces to the end, and a server that replaces it collects them again.

import { acknowledgeAgain, lastWord, pulling, serverSetup, takeOffice } from './server-setup.ts';

const closeRound = ['nackFailedGroups', 'nackMissing', 'forgetFailedGroups'] as const;
const goDirect = { target: 'direct', actions: [{ type: 'announceRound', params: true }, ...closeRound] } as const;

export const keepingServer = serverSetup.createMachine({
  id: 'keepingServer',
  context: ({ input }) => takeOffice(input),
  initial: 'takingOffice',
  on: { CLIENT_NACK: { actions: 'noteComplaint' }, UPLOAD: { guard: 'isExpected', actions: 'storeFile' } },
  states: {
    takingOffice: {
      entry: ['inheritFiles', 'numberClients', 'askForReports'],
      always: [
        { guard: 'nothingIsMissing', target: 'finished' },
        { guard: 'startsWithDirectRound', target: 'direct' },
        { target: 'awaitingReports' },
      ],
    },
    awaitingReports: {
      after: { untilReportsAreIn: 'collecting' },
      on: { REPORT: { actions: 'fileReport' } },
    },
    collecting: {
      entry: 'beginCollecting',
      initial: 'choosing',
      states: {
        choosing: {
          always: [
            { guard: 'allGroupsAreVisited', target: '#keepingServer.judging' },
            { guard: 'groupIsDelivered', actions: 'nextGroup' },
            { guard: 'groupIsInOrExhausted', actions: ['storeWholeGroup', 'nextGroup'] },
            { target: 'pulling' },
          ],
        },
        pulling: {
          ...pulling,
          on: {
            DATA: [
              { guard: 'completesAnswer', target: 'choosing', actions: ['holdPiece', 'countFullAnswer', 'nextMember'] },
              { guard: 'isFromVisitedGroup', actions: 'holdPiece' },
            ],
          },
        },
      },
    },
    judging: {
      entry: ['findMissing', 'retireDeliveredGroups'],
      always: [
        { guard: 'nothingIsMissing', target: 'finished' },
        { guard: 'roundIsDirect', target: 'direct', actions: closeRound },
        { guard: 'isStopRound', ...goDirect },
        { guard: 'allGroupsAreRetired', ...goDirect },
        { target: 'awaitingReports', actions: [{ type: 'announceRound', params: false }, ...closeRound] },
      ],
    },
    direct: {
      always: { guard: 'nothingIsMissing', target: 'finished' },
      after: { lastCall: 'finished.incomplete' },
    },
    finished: {
      tags: 'finished',
      entry: 'acknowledgeEverybody',
      on: { REPORT: { actions: 'answerLateReport' }, CLIENT_NACK: acknowledgeAgain, UPLOAD: acknowledgeAgain },
      initial: 'complete',
      states: {
        complete: {},
        incomplete: { entry: 'findMissing', on: { CLIENT_NACK: lastWord, UPLOAD: lastWord } },
      },
    },
  },
});
