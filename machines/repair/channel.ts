// The uplink or the downlink of §2, which all clients share. The paper says that they can be congested, and gives no
// model of them. This one is ours: a queue of any length, whose messages are carried one at a time and in order.

import { assign, sendTo, setup } from 'xstate';
import { peer } from '../kit.ts';
import type { RepairMessage } from './messages.ts';

/** A message on its way to the node `to`. */
export type Addressed = RepairMessage & { readonly to: string };

export interface ChannelInput {
  /** How long it takes to carry one block. */
  readonly blockTime: number;
}

export interface ChannelContext extends ChannelInput {
  /** The first is being carried. There may be thousands, so it is updated in place. */
  readonly queue: Addressed[];
}

/** A request or a refusal takes as long as one block. */
export function blocksIn(message: RepairMessage): number {
  return message.type === 'REPAIR_RESPONSE' ? message.blocks.length : 1;
}

/** A message for `to`, as it is handed to the channel `via`, if there is one. */
export function addressed(message: RepairMessage, to: string, via: string | undefined): RepairMessage | Addressed {
  return via === undefined ? message : { ...message, to };
}

const onMessage = <T>(transition: T): Record<RepairMessage['type'], T> => ({
  REPAIR_REQUEST: transition,
  REPAIR_RESPONSE: transition,
  BUSY: transition,
});

export const channel = setup({
  types: { context: {} as ChannelContext, events: {} as Addressed, input: {} as ChannelInput },
  guards: { othersWait: ({ context }) => context.queue.length > 1 },
  actions: {
    join: assign(({ context: { queue }, event }) => {
      queue.push(event);
      return { queue };
    }),
    deliver: sendTo(
      ({ system, context }) => peer(system, context.queue[0].to),
      ({ context }) => context.queue[0],
    ),
    leave: assign(({ context: { queue } }) => {
      queue.shift();
      return { queue };
    }),
  },
  delays: { transmission: ({ context }) => blocksIn(context.queue[0]) * context.blockTime },
}).createMachine({
  id: 'channel',
  context: ({ input }) => ({ ...input, queue: [] }),
  initial: 'idle',
  states: {
    idle: { on: onMessage({ target: 'carrying', actions: 'join' } as const) },
    carrying: {
      on: onMessage({ actions: 'join' } as const),
      after: {
        transmission: [
          { guard: 'othersWait', target: 'carrying', reenter: true, actions: ['deliver', 'leave'] },
          { target: 'idle', actions: ['deliver', 'leave'] },
        ],
      },
    },
  },
});
