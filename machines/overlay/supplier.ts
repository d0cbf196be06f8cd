// The half that the root and a relay have in common: giving links to others, and sending data down them.

import { setup } from 'xstate';
import { announceActions } from './announce.ts';
import { dataActions, dataGuards } from './data.ts';
import { linkActions } from './links.ts';
import type { NodeEvent } from './messages.ts';
import type { NodeContext, NodeInput } from './node.ts';
import { placingActions, placingGuards } from './placing.ts';
import { seekingActions, seekingGuards } from './seeking.ts';
import { suspicionActions, suspicionGuards } from './suspicion.ts';
import { guard } from './turn.ts';

export const overlayNode = setup({
  types: { context: {} as NodeContext, events: {} as NodeEvent, input: {} as NodeInput, tags: {} as 'busy' },
  guards: {
    ...dataGuards,
    ...placingGuards,
    ...seekingGuards,
    ...suspicionGuards,
    isOwnLink: guard<'WANT'>(({ downlinks }, event) => downlinks.some(({ link }) => link === event.link)),
    missedAChange: guard<'WAIT'>(({ epoch }, event) => event.epoch !== epoch),
  },
  actions: {
    ...announceActions,
    ...dataActions,
    ...linkActions,
    ...placingActions,
    ...seekingActions,
    ...suspicionActions,
  },
  delays: {
    slot: ({ context }) => context.config.slot,
    pushDeadline: ({ context }) => context.config.patience,
    // Doubling lets a walk of any length finish in the end.
    patience: ({ context }) => context.config.patience * 2 ** context.timeouts,
  },
});

/** Follows every change to a node's links. */
export const FOLLOW_UP = ['reviewBackups', 'announce', 'reportChange'] as const;

export const supplierEvents = {
  ADD: { actions: 'chooseMove' },
  BACK: { actions: 'chooseMove' },
  take: { actions: ['offerLink', ...FOLLOW_UP] },
  pass: { actions: 'passDown' },
  deadEnd: { actions: 'backtrack' },
  PROMOTE: [{ guard: 'mayPromote', actions: ['promote', ...FOLLOW_UP] }, { actions: 'refusePromotion' }],
  WANT: [{ guard: 'isOwnLink', actions: ['catchUp', 'noteWant', ...FOLLOW_UP] }, { actions: 'turnDown' }],
  LOAD: { actions: 'noteLoad' },
  HAVE: { actions: 'noteHave' },
  CUT: { actions: ['dropLink', ...FOLLOW_UP] },
  SUSPECT: [{ guard: 'believesAtOnce', actions: ['abandonSuspect', ...FOLLOW_UP] }, { actions: 'startDoubting' }],
  TRUST: { actions: 'stopDoubting' },
  believe: { guard: 'isStillDoubted', actions: ['stopDoubting', 'abandonSuspect', ...FOLLOW_UP] },
} as const;

const startPush = { target: 'pushing', actions: ['startPush', ...FOLLOW_UP] } as const;

export const supplierRegions = {
  // A push overdraws the capacity by one child while it lasts, so there is one at a time, and it has a deadline.
  pushes: {
    initial: 'idle',
    states: {
      idle: { on: { push: startPush } },
      pushing: {
        tags: 'busy',
        always: { guard: 'isPushOver', target: 'resuming', actions: 'forgetPush' },
        after: { pushDeadline: { actions: ['cutDisplaced', ...FOLLOW_UP] } },
        on: { push: { actions: 'holdWalk' } },
      },
      resuming: {
        tags: 'busy',
        always: { guard: 'holdsNoWalk', target: 'idle' },
        after: { 0: { target: 'resuming', reenter: true, actions: 'resumeWalk' } },
        on: { push: startPush },
      },
    },
  },
  slots: {
    initial: 'clear',
    states: {
      clear: { on: { owed: 'holdingBack' } },
      holdingBack: { after: { slot: { target: 'clear', actions: 'sendSlowly' } } },
    },
  },
} as const;
