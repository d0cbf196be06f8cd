// The bistro of A_DF (chapter 4, Figure 5.7), with our repairs of D9, D10 and D13a.

import { assign, enqueueActions, raise, setup } from 'xstate';
import type { BistroConfig } from './bistro.ts';
import { untilOverdue } from './distributed-client.ts';
import { eventOf, including, send, type Sender } from './effects.ts';
import {
  ACK,
  type Admitted,
  type Alloc,
  type Approve,
  type ClientAck,
  type Consult,
  type Decision,
  type Deny,
  type ManagerAck,
  type Nack,
  type NewServer,
  type Pull,
  type Report,
  type Upload,
  type Verdict,
} from './messages.ts';
import { isCurrent, opensNewRound, type Round } from './round.ts';
import { dataFor, type Shelf, shelve } from './shelf.ts';

export interface DistributedBistroConfig extends BistroConfig {
  readonly group: number;
  /** The whole group, in the order in which its members lead. */
  readonly members: readonly string[];
  readonly timeout: number;
}

export interface DistributedBistroContext {
  readonly config: DistributedBistroConfig;
  readonly round: Round;
  /** The first member that has never left a consultation unanswered. It is remembered from round to round. */
  readonly leader: number;
  /** Whose turn it is to report or to relay. Silence there proves nothing: a member may have had an ack already. */
  readonly turn: number;
  /** The clients that it knows to have been approved. */
  readonly clients: readonly string[];
  /** The clients that are waiting for it to hear from the leader. */
  readonly applicants: readonly string[];
  readonly shelf: Shelf;
  readonly reported: boolean;
  readonly verdict: Verdict | undefined;
}

type BistroEvent = Alloc | Consult | Decision | Admitted | Upload | Pull | Verdict | ManagerAck | ClientAck | NewServer;
type Args = { context: DistributedBistroContext; event: BistroEvent };
type Acting = Args & Sender & { enqueue: { raise(event: BistroEvent): void } };

const NO_ROUND: Round = { number: 0, opensAt: 0, deadline: 0, endsBy: 0, direct: false, retired: [] };
const BLANK = { clients: [], applicants: [], shelf: [], reported: false, verdict: undefined };

const clientOf = (args: Args): string => eventOf(args, 'ALLOC', 'CONSULT', 'DECISION', 'ADMITTED', 'UPLOAD').client;
const isListed = (args: Args): boolean => isCurrent(args) && args.context.clients.includes(clientOf(args));
const rankOf = ({ config }: DistributedBistroContext): number => config.members.indexOf(config.id);
const othersOf = ({ config }: DistributedBistroContext): string[] => config.members.filter((id) => id !== config.id);

/** A leader that a client has asked directly consults itself. */
function tell(args: Acting, member: string, event: BistroEvent): void {
  if (member === args.context.config.id) args.enqueue.raise(event);
  else send(args, [member], event);
}

function consult(args: Acting, client: string): void {
  const { config, leader, round } = args.context;
  tell(args, config.members[leader], { type: 'CONSULT', round, client, member: config.id });
}

function answer(args: Acting, clients: readonly string[], approved: boolean): void {
  const { config, round } = args.context;
  if (approved) send<Approve>(args, clients, { type: 'APPROVE', round: round.number, bistros: config.members });
  else send<Deny>(args, clients, { type: 'DENY', round: round.number, group: config.group });
}

/** Passes the verdict on to each listed client. One that is neither delivered nor given a round asks the server. */
export function relay(args: Args & Sender, isDelivered: (verdict: Verdict, client: string) => boolean): void {
  const verdict = args.context.verdict!;
  for (const client of args.context.clients) {
    if (isDelivered(verdict, client)) send(args, [client], ACK);
    else if (verdict.next) send<Nack>(args, [client], { type: 'NACK', round: verdict.next });
  }
}

const chart = setup({
  types: { context: {} as DistributedBistroContext, events: {} as BistroEvent, input: {} as DistributedBistroConfig },
  guards: {
    opensNewRound,
    isCurrent,
    isListed,
    hasPlace: (args) => isListed(args) || (isCurrent(args) && args.context.clients.length < args.context.config.room),
    isAwaited: (args) => isCurrent(args) && args.context.applicants.includes(clientOf(args)),
    nobodyIsWaiting: ({ context }) => context.applicants.length === 0,
    storageIsFull: ({ context }) => context.shelf.length >= context.config.room,
    isReported: ({ context }) => context.reported,
    isMyTurn: ({ context }) => context.turn === rankOf(context),
    reportsAgain: () => true,
  },
  actions: {
    joinRound: assign((args) => ({ round: eventOf(args, 'ALLOC', 'CONSULT', 'ADMITTED', 'UPLOAD').round })),
    handleAgain: raise(({ event }) => event),
    deleteAll: assign(BLANK),
    store: assign((args) => ({ shelf: shelve(args.context.shelf, eventOf(args, 'UPLOAD')) })),
    listClient: assign((args) => ({ clients: including(args.context.clients, clientOf(args)) })),

    queueApplicant: assign((args) => ({ applicants: including(args.context.applicants, clientOf(args)) })),
    consultLeader: enqueueActions((args) => consult(args, clientOf(args))),
    suspectLeader: assign(({ context }) => ({ leader: Math.min(context.leader + 1, rankOf(context)) })),
    consultAgain: enqueueActions((args) => args.context.applicants.forEach((client) => consult(args, client))),
    /** Whoever consults this member has given up on all before it. */
    takeLead: assign(({ context }) => ({ leader: rankOf(context) })),
    /** It goes out before the answer, so the next leader knows of every client that was told yes. */
    shareApproval: enqueueActions((args) =>
      send<Admitted>(args, othersOf(args.context), {
        type: 'ADMITTED',
        round: args.context.round,
        client: clientOf(args),
      }),
    ),
    decide: enqueueActions((args, approved: boolean) => {
      const { round, client, member } = eventOf(args, 'CONSULT');
      tell(args, member, { type: 'DECISION', round: round.number, client, approved });
    }),
    noteDecision: assign((args) => {
      const { applicants, clients } = args.context;
      const { client, approved } = eventOf(args, 'DECISION');
      return {
        applicants: applicants.filter((id) => id !== client),
        clients: approved ? including(clients, client) : clients,
      };
    }),
    passOnDecision: enqueueActions((args) => answer(args, [clientOf(args)], eventOf(args, 'DECISION').approved)),
    answerFromList: enqueueActions((args) => answer(args, [clientOf(args)], isListed(args))),
    denyApplicants: enqueueActions((args) => answer(args, args.context.applicants, false)),

    startWithLeader: assign(({ context }) => ({ turn: context.leader })),
    nextTurn: assign(({ context }) => ({ turn: context.turn + 1 })),
    noteReported: assign({ reported: true }),
    report: enqueueActions((args) => {
      const { config, round, clients } = args.context;
      send<Report>(args, [config.server], { type: 'REPORT', round: round.number, group: config.group, clients });
    }),
    tellGroup: enqueueActions((args, type: (ManagerAck | ClientAck)['type']) =>
      send(args, othersOf(args.context), { type, round: args.context.round.number }),
    ),
    serve: enqueueActions((args) => {
      const { config, shelf, round } = args.context;
      const answers = dataFor(shelf, eventOf(args, 'PULL').clients, config.id, round.number);
      answers.forEach((data) => send(args, [config.server], data));
    }),
    noteVerdict: assign((args) => ({ verdict: eventOf(args, 'VERDICT') })),
    relayVerdict: enqueueActions((args) => relay(args, ({ delivered }, client) => delivered.includes(client))),
  },
  delays: {
    timeout: ({ context }) => context.config.timeout,
    untilDeadline: ({ context }) => context.round.deadline - Date.now(),
    untilVerdictIsOverdue: ({ context }) => untilOverdue(context.round, context.config.timeout),
  },
});

const join = { guard: 'opensNewRound', target: '.open', actions: ['joinRound', 'handleAgain'] } as const;
const approve = { type: 'decide', params: true } as const;
const forward = { guard: 'isCurrent', actions: ['queueApplicant', 'consultLeader'] } as const;

/** The next member takes over when the leader is silent: to allocate, to report and to relay. */
export const distributedBistro = chart.createMachine({
  id: 'distributedBistro',
  context: ({ input }) => ({ config: input, round: NO_ROUND, leader: 0, turn: 0, ...BLANK }),
  initial: 'empty',
  on: { ALLOC: join, CONSULT: join, ADMITTED: join, UPLOAD: join },
  states: {
    empty: {},
    open: {
      exit: 'deleteAll',
      on: {
        ALLOC: { guard: 'isCurrent', actions: 'answerFromList' },
        CONSULT: [
          { guard: 'isListed', actions: approve },
          { guard: 'isCurrent', actions: { type: 'decide', params: false } },
        ],
        MANAGER_ACK: { guard: 'isCurrent', actions: 'noteReported' },
        PULL: { guard: 'isCurrent', actions: 'serve' },
        NEW_SERVER: { actions: 'report' },
        VERDICT: { guard: 'isCurrent', target: '.relaying', actions: ['noteVerdict', 'startWithLeader'] },
        CLIENT_ACK: { guard: 'isCurrent', target: 'empty' },
      },
      initial: 'allocating',
      states: {
        allocating: {
          exit: ['denyApplicants', 'startWithLeader'],
          always: { guard: 'storageIsFull', target: 'reporting' },
          after: { untilDeadline: 'reporting' },
          on: {
            CONSULT: { guard: 'hasPlace', actions: ['takeLead', 'listClient', 'shareApproval', approve] },
            ADMITTED: { guard: 'isCurrent', actions: 'listClient' },
            UPLOAD: { guard: 'isCurrent', actions: ['listClient', 'store'] },
          },
          initial: 'listening',
          states: {
            listening: { on: { ALLOC: { ...forward, target: 'consulting' } } },
            consulting: {
              always: { guard: 'nobodyIsWaiting', target: 'listening' },
              after: { timeout: { target: 'consulting', reenter: true, actions: ['suspectLeader', 'consultAgain'] } },
              on: {
                ALLOC: forward,
                DECISION: {
                  guard: 'isAwaited',
                  target: 'consulting',
                  reenter: true,
                  actions: ['noteDecision', 'passOnDecision'],
                },
              },
            },
          },
        },
        reporting: {
          always: [
            { guard: 'isReported', target: 'serving' },
            { guard: 'isMyTurn', target: 'serving', actions: ['report', { type: 'tellGroup', params: 'MANAGER_ACK' }] },
          ],
          after: { timeout: { target: 'reporting', reenter: true, actions: 'nextTurn' } },
        },
        serving: {
          after: {
            untilVerdictIsOverdue: { guard: 'reportsAgain', target: 'serving', reenter: true, actions: 'report' },
          },
        },
        relaying: {
          // Leaving `open` deletes the list, so the verdict goes out on the way to `relayed`.
          always: {
            guard: 'isMyTurn',
            target: 'relayed',
            actions: ['relayVerdict', { type: 'tellGroup', params: 'CLIENT_ACK' }],
          },
          after: { timeout: { target: 'relaying', reenter: true, actions: 'nextTurn' } },
        },
        relayed: { always: '#distributedBistro.empty' },
      },
    },
  },
});
