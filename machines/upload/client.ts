// The client of A_BI and A_IB (§2.1, Figure 5.2) and of A_F (§3.2, Figure 5.5). Asking again is our repair of D8.

import { assign, enqueueActions, setup } from 'xstate';
import { eventOf, send } from './effects.ts';
import type { Ack, Closed, GetList, List, Nack, Submit } from './messages.ts';
import { spread } from './shelf.ts';

export interface ClientConfig {
  readonly id: string;
  readonly server: string;
  readonly file: Uint8Array;
  /** How many pieces give the file back: 1 under replication. */
  readonly m: number;
  readonly timeout: number;
}

export interface ClientContext {
  readonly config: ClientConfig;
  /** The latest round that it has heard of. */
  readonly round: number;
  readonly verdictDue: number;
}

type ClientEvent = Submit | List | Ack | Nack | Closed;
type Args = { context: ClientContext; event: ClientEvent };

const isFresh = (args: Args): boolean => eventOf(args, 'LIST').round.number >= args.context.round;

export const client = setup({
  types: { context: {} as ClientContext, events: {} as ClientEvent, input: {} as ClientConfig },
  guards: {
    isFresh,
    isFreshAndDirect: (args) => isFresh(args) && eventOf(args, 'LIST').direct,
    opensNewRound: (args) => eventOf(args, 'NACK').round.number > args.context.round,
    asksAgain: () => true,
  },
  actions: {
    noteRound: assign((args) => ({ round: eventOf(args, 'LIST', 'NACK').round.number })),
    expectVerdict: assign((args) => {
      const { direct, round } = eventOf(args, 'LIST');
      return { verdictDue: direct ? 0 : round.endsBy };
    }),
    askForList: enqueueActions((args) => {
      const { id, server } = args.context.config;
      send<GetList>(args, [server], { type: 'GET_LIST', client: id });
    }),
    uploadPieces: enqueueActions((args) => {
      const { round, bistros } = eventOf(args, 'LIST');
      spread(args, args.context.config, round, bistros);
    }),
    uploadDirect: enqueueActions((args) => {
      const { round, bistros } = eventOf(args, 'LIST');
      spread(args, { ...args.context.config, m: 1 }, round, bistros);
    }),
  },
  delays: {
    timeout: ({ context }) => context.config.timeout,
    untilVerdictIsOverdue: ({ context }) => Math.max(context.verdictDue - Date.now(), context.config.timeout),
  },
}).createMachine({
  id: 'client',
  context: ({ input }) => ({ config: input, round: 0, verdictDue: 0 }),
  initial: 'idle',
  states: {
    idle: { on: { SUBMIT: 'submitting' } },
    submitting: {
      on: {
        ACK: 'done',
        CLOSED: 'refused',
        NACK: { guard: 'opensNewRound', target: '.asking', actions: 'noteRound' },
      },
      initial: 'asking',
      states: {
        asking: {
          entry: 'askForList',
          after: { timeout: { guard: 'asksAgain', target: 'asking', reenter: true } },
          on: {
            LIST: [
              { guard: 'isFreshAndDirect', target: 'waiting', actions: ['noteRound', 'expectVerdict', 'uploadDirect'] },
              { guard: 'isFresh', target: 'waiting', actions: ['noteRound', 'expectVerdict', 'uploadPieces'] },
            ],
          },
        },
        waiting: { after: { untilVerdictIsOverdue: { guard: 'asksAgain', target: 'asking' } } },
      },
    },
    done: { type: 'final' },
    refused: { type: 'final' },
  },
});
