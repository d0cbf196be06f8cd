// The client of A_DF (chapter 4, Figure 5.8). Repeating itself unasked is our repair of D11b.

import { assign, enqueueActions, setup } from 'xstate';
import type { ClientConfig } from './client.ts';
import { eventOf, send } from './effects.ts';
import type { Ack, Alloc, Approve, ClientNack, Closed, Deny, Nack, NewServer, Submit } from './messages.ts';
import { isCurrent, type Round, roundOf } from './round.ts';
import { spread } from './shelf.ts';

export interface DistributedClientConfig extends ClientConfig {
  /** The members of every group. */
  readonly directory: readonly (readonly string[])[];
  /** The order in which it tries the groups. */
  readonly probing: 'random' | 'fixed';
  readonly firstRound: Round;
}

export interface DistributedClientContext {
  readonly config: DistributedClientConfig;
  readonly round: Round;
  /** The groups that it has yet to try, starting with the one that it is asking. */
  readonly untried: readonly number[];
  /** The member that it asks first in each group, and how many of this group's have not answered. */
  readonly firstMember: number;
  readonly unanswered: number;
}

type ClientEvent = Submit | Approve | Deny | Ack | Nack | Closed | NewServer;

/** How long a member may need to find a live leader in a group of `d`. */
export const allocationTimeout = (d: number, timeout: number): number => 2 * d * timeout;

/** The pause before a node of A_DF repeats itself to the server. */
export const repeatAfter = (timeout: number): number => 4 * timeout;

/** How long a client or a bistro of A_DF waits for a verdict before it turns to the server. */
export function untilOverdue({ endsBy }: Round, timeout: number): number {
  return Math.max(endsBy - Date.now(), repeatAfter(timeout));
}

function planSearch({ config, round }: DistributedClientContext): Partial<DistributedClientContext> {
  const groups = [...config.directory.keys()].filter((group) => !round.retired.includes(group));
  const drawn = groups.map((group) => ({ group, lot: config.probing === 'random' ? Math.random() : group }));
  return {
    untried: drawn.toSorted((a, b) => a.lot - b.lot).map(({ group }) => group),
    firstMember: Math.floor(Math.random() * config.directory[0].length),
    unanswered: 0,
  };
}

const resendFile = { guard: 'roundIsDirect', target: '#distributedClient.submitting.goingDirect' } as const;

/** It turns to the server only when it hears nothing. If it hears of a new server, it repeats what it told the old one. */
export const distributedClient = setup({
  types: { context: {} as DistributedClientContext, events: {} as ClientEvent, input: {} as DistributedClientConfig },
  guards: {
    opensNewRound: ({ context, event }) => roundOf(event)! > context.round.number,
    isCurrent,
    isFromAskedGroup: (args) => isCurrent(args) && eventOf(args, 'DENY').group === args.context.untried[0],
    roundIsDirect: ({ context }) => context.round.direct,
    roundIsOpen: ({ context }) => Date.now() >= context.round.opensAt,
    noGroupIsLeft: ({ context }) => context.untried.length === 0,
    wholeGroupIsSilent: ({ context }) => context.unanswered >= context.config.directory[0].length,
    complainsAgain: () => true,
    uploadsAgain: () => true,
  },
  actions: {
    noteRound: assign((args) => ({ round: eventOf(args, 'NACK').round })),
    planSearch: assign(({ context }) => planSearch(context)),
    nextGroup: assign(({ context }) => ({ untried: context.untried.slice(1), unanswered: 0 })),
    nextMember: assign(({ context }) => ({ unanswered: context.unanswered + 1 })),
    askForSpace: enqueueActions((args) => {
      const { config, round, untried, firstMember, unanswered } = args.context;
      const members = config.directory[untried[0]];
      const member = members[(firstMember + unanswered) % members.length];
      send<Alloc>(args, [member], { type: 'ALLOC', round, client: config.id });
    }),
    uploadPieces: enqueueActions((args) =>
      spread(args, args.context.config, args.context.round, eventOf(args, 'APPROVE').bistros),
    ),
    uploadDirect: enqueueActions((args) => {
      const { config, round } = args.context;
      spread(args, { ...config, m: 1 }, round, [config.server]);
    }),
    complain: enqueueActions((args) => {
      const { config, round } = args.context;
      send<ClientNack>(args, [config.server], { type: 'CLIENT_NACK', round: round.number, client: config.id });
    }),
  },
  delays: {
    untilRoundOpens: ({ context }) => context.round.opensAt - Date.now(),
    untilDeadline: ({ context }) => context.round.deadline - Date.now(),
    allocationTimeout: ({ context: { config } }) => allocationTimeout(config.directory[0].length, config.timeout),
    repeatAfter: ({ context }) => repeatAfter(context.config.timeout),
    untilVerdictIsOverdue: ({ context }) => untilOverdue(context.round, context.config.timeout),
  },
}).createMachine({
  id: 'distributedClient',
  context: ({ input }) => ({ config: input, round: input.firstRound, untried: [], firstMember: 0, unanswered: 0 }),
  initial: 'idle',
  states: {
    idle: { on: { SUBMIT: 'submitting' } },
    submitting: {
      on: {
        ACK: 'done',
        CLOSED: 'refused',
        NACK: { guard: 'opensNewRound', target: '.joining', actions: 'noteRound' },
        NEW_SERVER: resendFile,
      },
      initial: 'joining',
      states: {
        joining: {
          always: [
            { guard: 'roundIsDirect', target: 'goingDirect' },
            { guard: 'roundIsOpen', target: 'searching' },
          ],
          after: { untilRoundOpens: 'searching' },
        },
        searching: {
          entry: 'planSearch',
          after: { untilDeadline: 'complaining' },
          on: { APPROVE: { guard: 'isCurrent', target: 'waiting', actions: 'uploadPieces' } },
          initial: 'choosing',
          states: {
            choosing: {
              always: [
                { guard: 'noGroupIsLeft', target: '#distributedClient.submitting.complaining' },
                { guard: 'wholeGroupIsSilent', actions: 'nextGroup' },
                { target: 'asking' },
              ],
            },
            asking: {
              entry: 'askForSpace',
              after: { allocationTimeout: { target: 'choosing', actions: 'nextMember' } },
              on: { DENY: { guard: 'isFromAskedGroup', target: 'choosing', actions: 'nextGroup' } },
            },
          },
        },
        waiting: { after: { untilVerdictIsOverdue: 'complaining' } },
        complaining: {
          entry: 'complain',
          after: { untilVerdictIsOverdue: { guard: 'complainsAgain', target: 'complaining', reenter: true } },
          on: { NEW_SERVER: [resendFile, { actions: 'complain' }] },
        },
        goingDirect: {
          entry: 'uploadDirect',
          after: {
            repeatAfter: [{ guard: 'uploadsAgain', target: 'goingDirect', reenter: true }, { target: 'waiting' }],
          },
        },
      },
    },
    done: { type: 'final' },
    refused: { type: 'final' },
  },
});
