// The bistro of A_BI and A_IB (§2.1, Figure 5.2) and of A_F (§3.2, Figure 5.5), with our repair of D2.

import { assign, enqueueActions, setup } from 'xstate';
import { eventOf, send } from './effects.ts';
import type { Clear, Pull, Upload } from './messages.ts';
import { isCurrent, opensNewRound, type Round } from './round.ts';
import { dataFor, type Shelf, shelve } from './shelf.ts';

export interface BistroConfig {
  readonly id: string;
  readonly server: string;
  /** How many pieces fit: C·m. */
  readonly room: number;
}

export interface BistroContext {
  readonly config: BistroConfig;
  readonly round: Pick<Round, 'number' | 'deadline' | 'endsBy'>;
  readonly shelf: Shelf;
}

/** It learns of a round from the first upload. */
export const bistro = setup({
  types: { context: {} as BistroContext, events: {} as Upload | Pull | Clear, input: {} as BistroConfig },
  guards: {
    opensNewRound,
    isCurrent,
    fits: (args) => isCurrent(args) && args.context.shelf.length < args.context.config.room,
  },
  actions: {
    joinRound: assign((args) => ({ round: eventOf(args, 'UPLOAD').round })),
    store: assign((args) => ({ shelf: shelve(args.context.shelf, eventOf(args, 'UPLOAD')) })),
    deleteAll: assign({ shelf: [] }),
    serve: enqueueActions((args) => {
      const { config, shelf } = args.context;
      const { round, clients } = eventOf(args, 'PULL');
      for (const data of dataFor(shelf, clients, config.id, round)) send(args, [config.server], data);
    }),
  },
  delays: {
    untilDeadline: ({ context }) => context.round.deadline - Date.now(),
    untilRoundEnds: ({ context }) => context.round.endsBy - Date.now(),
  },
}).createMachine({
  id: 'bistro',
  context: ({ input }) => ({ config: input, round: { number: 0, deadline: 0, endsBy: 0 }, shelf: [] }),
  initial: 'empty',
  on: { UPLOAD: { guard: 'opensNewRound', target: '.holding', actions: ['joinRound', 'store'] } },
  states: {
    empty: {},
    holding: {
      exit: 'deleteAll',
      on: { PULL: { guard: 'isCurrent', actions: 'serve' }, CLEAR: { guard: 'isCurrent', target: 'empty' } },
      initial: 'receiving',
      states: {
        receiving: { on: { UPLOAD: { guard: 'fits', actions: 'store' } }, after: { untilDeadline: 'sealed' } },
        sealed: { after: { untilRoundEnds: '#bistro.empty' } },
      },
    },
  },
});
