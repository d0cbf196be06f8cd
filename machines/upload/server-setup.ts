// The guards, actions and states that make the servers of Figures 5.1, 5.3, 5.4 and 5.6.

import { assign, enqueueActions, setup } from 'xstate';
import {
  type Books,
  deliveredGroups,
  type Estate,
  fileReport,
  formGroups,
  type Group,
  holdPiece,
  keepPiece,
  lacking,
  nextRound,
  openBooks,
  reportedGroup,
  retiredGroups,
  seatsFor,
  type ServerConfig,
  shapeOfRound,
  storeWholeGroup,
  survivors,
  throughBistros,
  visitTo,
} from './books.ts';
import { eventOf, including, send, type Sender } from './effects.ts';
import {
  ACK,
  type Clear,
  type ClientNack,
  type Data,
  type GetList,
  type List,
  type Nack,
  type Pull,
  type Report,
  type Upload,
  type Verdict,
} from './messages.ts';
import { isCurrent, roundFrom, roundOf } from './round.ts';

export interface ServerInput {
  readonly config: ServerConfig;
  /** Given to an A_DF server that replaces another. */
  readonly estate?: Estate;
}

/** The books with which a server of A_DF begins. */
export function takeOffice({ config, estate }: ServerInput): Books {
  const first = roundFrom(1, config.opensAt, config.timing, config.stopRound === 1);
  return openBooks(config, estate?.round ?? first, estate);
}

type ServerEvent = GetList | Upload | Data | Report | ClientNack;
type Args = { context: Books; event: ServerEvent };

const clientOf = (args: Args): string => eventOf(args, 'GET_LIST', 'UPLOAD', 'CLIENT_NACK').client;
const isExpected = (args: Args): boolean =>
  args.context.seats.has(clientOf(args)) && !args.context.files.has(clientOf(args));
const groupOf = (args: Args): number => args.context.seats.get(clientOf(args))! % args.context.groups.length;
const isFromEarlierRound = ({ context, event }: Args): boolean => roundOf(event)! < context.round.number;
export const nack = ({ round }: Books): Nack => ({ type: 'NACK', round });

export const visited = ({ groups, visit }: Books): Group => groups[visit.group];

function isFromVisitedGroup(args: Args): boolean {
  const { round, bistro } = eventOf(args, 'DATA');
  return round === visited(args.context).round && visited(args.context).bistros.includes(bistro);
}

function verdictOn({ files, round }: Books, group: Group): Verdict {
  const delivered = group.clients.filter((client) => files.has(client));
  const whole = delivered.length === group.clients.length;
  return { type: 'VERDICT', round: group.round, delivered, whole, ...(round.number > group.round && { next: round }) };
}

export function sendVerdicts(args: Sender & { context: Books }): void {
  const { context } = args;
  for (const group of context.groups) {
    const verdict = verdictOn(context, group);
    if (verdict.whole || survivors(context, group) > 0) send(args, group.bistros, verdict);
    else send(args, lacking(context, group.clients), nack(context));
  }
}

/** Time for a verdict to get through a group's fail-over, or a report out of it. */
const failOver = ({ config }: Books): number => (config.code.d + 1) * config.timing.timeout;

export const serverSetup = setup({
  types: { context: {} as Books, events: {} as ServerEvent, input: {} as ServerInput },
  guards: {
    isCurrent,
    isExpected,
    holdsFile: (args) => args.context.files.has(clientOf(args)),
    nothingIsMissing: ({ context }) => context.missing.every((client) => context.files.has(client)),
    isStopRound: ({ context }) => context.round.number + 1 >= (context.config.stopRound ?? Infinity),

    allGroupsAreVisited: ({ context }) => context.visit.group >= context.groups.length,
    groupIsInOrExhausted: ({ context }) =>
      context.visit.fullAnswers >= context.config.code.m || context.visit.member >= visited(context).bistros.length,
    isFromVisitedGroup,
    completesAnswer: (args) => {
      const { owed, member } = args.context.visit;
      const { round, bistro, client } = eventOf(args, 'DATA');
      const group = visited(args.context);
      return owed.length === 1 && owed[0] === client && group.bistros[member] === bistro && group.round === round;
    },

    // Only the central server.
    serverCanTakeTheRest: ({ context }) => throughBistros(context) <= 0,
    tooFewBistrosRemain: ({ context }) => {
      const { count, size } = shapeOfRound(context);
      return context.config.stopRound !== undefined && count * size > context.supply.length - context.silent.length;
    },
    hasSeatAtServer: (args) =>
      args.context.config.stopRound === undefined &&
      isExpected(args) &&
      args.context.seats.get(clientOf(args))! > throughBistros(args.context),
    takesDirectUpload: (args) => isCurrent(args) && isExpected(args),

    // Only the servers of A_DF.
    roundIsDirect: ({ context }) => context.round.direct,
    allGroupsAreRetired: ({ context }) =>
      retiredGroups(context).length * context.config.code.d >= context.config.bistros.length,
    isFromEarlierRound,
    complaintNeedsNack: isFromEarlierRound,

    // Only the server of A_DF that leaves the files at the bistros.
    startsWithDirectRound: ({ context }) => context.round.direct && !context.estate,
    groupIsDelivered: ({ context }) => lacking(context, visited(context).clients).length === 0,
  },
  actions: {
    findMissing: assign(({ context }) => ({ missing: lacking(context, context.config.roster) })),
    numberClients: assign(({ context }) => ({ seats: seatsFor(context.listed) })),
    storeFile: assign((args) => {
      const { client, piece } = eventOf(args, 'UPLOAD');
      return { files: args.context.files.set(client, piece.bytes) };
    }),
    acknowledge: enqueueActions((args) => send(args, [clientOf(args)], ACK)),
    refuse: enqueueActions((args) => send(args, [clientOf(args)], { type: 'CLOSED' })),

    beginCollecting: assign(({ context }) => ({
      groups: context.groups.filter(({ clients }) => clients.length > 0),
      visit: visitTo(0),
    })),
    expectPieces: assign(({ context }) => ({ visit: { ...context.visit, owed: visited(context).clients } })),
    pull: enqueueActions((args) => {
      const { bistros, clients, round } = visited(args.context);
      send<Pull>(args, [bistros[args.context.visit.member]], { type: 'PULL', round, clients });
    }),
    keepPiece: assign((args) => ({ visit: keepPiece(args.context, eventOf(args, 'DATA')) })),
    holdPiece: assign((args) => ({ visit: holdPiece(args.context, eventOf(args, 'DATA')) })),
    storeWholeGroup: assign(({ context }) => storeWholeGroup(context)),
    countFullAnswer: assign(({ context: { visit } }) => ({ visit: { ...visit, fullAnswers: visit.fullAnswers + 1 } })),
    noteSilence: assign(({ context }) => {
      const { bistros, clients } = visited(context);
      const { owed, member } = context.visit;
      return { silent: owed.length === clients.length ? including(context.silent, bistros[member]) : context.silent };
    }),
    nextMember: assign(({ context: { visit } }) => ({ visit: { ...visit, member: visit.member + 1 } })),
    nextGroup: assign(({ context }) => ({ visit: visitTo(context.visit.group + 1) })),

    // Only the central server.
    openRound: assign(({ context }, direct: boolean) => ({ round: nextRound(context, Date.now(), direct) })),
    formGroups: assign(({ context }) => formGroups(context)),
    renewList: assign(({ context }) => ({ listed: context.missing })),
    nackListed: enqueueActions((args) => {
      if (args.context.round.number > 1) send(args, args.context.listed, nack(args.context));
    }),
    admit: assign((args) => {
      const { groups } = args.context;
      const group = groups[groupOf(args)];
      return { groups: groups.with(group.index, { ...group, clients: including(group.clients, clientOf(args)) }) };
    }),
    listGroup: enqueueActions((args) => {
      const { round, groups } = args.context;
      send<List>(args, [clientOf(args)], {
        type: 'LIST',
        round,
        bistros: groups[groupOf(args)].bistros,
        direct: false,
      });
    }),
    listServer: enqueueActions((args) => {
      const { round, config } = args.context;
      send<List>(args, [clientOf(args)], { type: 'LIST', round, bistros: [config.id], direct: true });
    }),
    acknowledgeGroup: enqueueActions((args) =>
      send(args, verdictOn(args.context, visited(args.context)).delivered, ACK),
    ),
    clearGroup: enqueueActions((args) => {
      const { bistros, round } = visited(args.context);
      send<Clear>(args, bistros, { type: 'CLEAR', round });
    }),

    // Only the servers of A_DF.
    inheritFiles: assign(({ context }) => ({ files: new Map(context.estate?.files) })),
    askForReports: enqueueActions((args) => {
      if (args.context.estate) send(args, args.context.config.bistros, { type: 'NEW_SERVER' });
    }),
    fileReport: assign((args) => fileReport(args.context, eventOf(args, 'REPORT'))),
    noteComplaint: assign((args) => ({ complainers: including(args.context.complainers, clientOf(args)) })),
    announceRound: assign(({ context }, direct: boolean) => ({
      round: { ...nextRound(context, Date.now() + failOver(context), direct), retired: retiredGroups(context) },
    })),
    sendVerdicts: enqueueActions(sendVerdicts),
    nackUnreported: enqueueActions((args) => {
      const { groups, missing } = args.context;
      const reported = new Set(groups.flatMap(({ clients }) => clients));
      send(
        args,
        missing.filter((client) => !reported.has(client)),
        nack(args.context),
      );
    }),
    forgetRound: assign({ groups: [], complainers: [], silent: [] }),
    nackComplainer: enqueueActions((args) => send(args, [clientOf(args)], nack(args.context))),
    answerLateReport: enqueueActions((args) => {
      const group = reportedGroup(args.context, eventOf(args, 'REPORT'));
      send(args, group.bistros, verdictOn(args.context, group));
    }),

    // Only the server of A_DF that leaves the files at the bistros.
    retireDeliveredGroups: assign(({ context }) => {
      const retired = [...context.round.retired, ...deliveredGroups(context).map(({ index }) => index)];
      return { round: { ...context.round, retired } };
    }),
    nackFailedGroups: enqueueActions((args) => {
      for (const group of args.context.groups) {
        const verdict = verdictOn(args.context, group);
        if (!verdict.whole) send(args, group.bistros, { ...verdict, delivered: [] });
      }
    }),
    nackMissing: enqueueActions((args) => send(args, args.context.missing, nack(args.context))),
    forgetFailedGroups: assign(({ context }) => ({ groups: deliveredGroups(context), silent: [] })),
    acknowledgeEverybody: enqueueActions((args) => {
      for (const group of args.context.groups) send(args, group.bistros, verdictOn(args.context, group));
      send(args, [...args.context.files.keys()], ACK);
    }),
  },
  delays: {
    timeout: ({ context }) => context.config.timing.timeout,
    lastCall: ({ context }) => context.config.timing.lastCall,
    untilDeadline: ({ context }) => context.round.deadline - Date.now(),
    untilReportsAreIn: ({ context }) => Math.max(0, context.round.deadline - Date.now()) + failOver(context),
  },
});

/** Asks one member at a time, until m of them have answered in full. */
export const pulling = {
  entry: ['expectPieces', 'pull'],
  after: { timeout: { target: 'choosing', actions: ['noteSilence', 'nextMember'] } },
  on: {
    DATA: [
      { guard: 'completesAnswer', target: 'choosing', actions: ['keepPiece', 'countFullAnswer', 'nextMember'] },
      { guard: 'isFromVisitedGroup', actions: 'keepPiece' },
    ],
  },
} as const;

export const acknowledgeAgain = { guard: 'holdsFile', actions: 'acknowledge' } as const;
export const storeDirect = { guard: 'isExpected', actions: ['storeFile', 'acknowledge'] } as const;
export const lastWord = [acknowledgeAgain, { actions: 'refuse' }] as const;
