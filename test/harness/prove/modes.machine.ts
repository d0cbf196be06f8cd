// A module with two constants that only their identity tells apart.

import { choose } from 'statequake';
import { assign, createMachine } from 'xstate';

const MODES = [{}, {}];

export const modes = createMachine({
  context: { mode: MODES[0] },
  initial: 'open',
  states: {
    open: {
      on: {
        PICK: { actions: assign({ mode: () => choose(MODES) }) },
        ASK: [
          { guard: ({ context }) => context.mode === MODES[1], target: 'bad' },
          { guard: ({ context }) => context.mode !== MODES[0], target: 'wrong' },
        ],
      },
    },
    bad: {},
    wrong: {},
  },
});
