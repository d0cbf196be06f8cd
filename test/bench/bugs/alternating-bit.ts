// The alternating bit protocol, over links that lose and repeat messages but keep their order.

import { defineScenario, reachable, safety, sendToNode } from 'statequake';
import { assign, setup, type SnapshotFrom } from 'xstate';
import { planter } from './bug.ts';
import { FAULTS, HORIZON } from './kit.ts';

type Frame = { bit: number; item: number };
type Inbox = { bit: number; items: readonly number[] };

const sender = setup({
  types: { context: {} as Frame, input: {} as Frame, events: {} as { type: 'ACK'; bit: number } },
  guards: { acknowledgesFrame: ({ context, event }) => event.bit === context.bit },
  actions: {
    transmit: sendToNode('receiver', ({ context }) => ({ type: 'FRAME', ...context })),
    advance: assign(({ context }) => ({ bit: 1 - context.bit, item: context.item + 1 })),
  },
}).createMachine({
  id: 'sender',
  context: ({ input }) => input,
  initial: 'sending',
  states: {
    sending: {
      entry: 'transmit',
      after: { 50: { target: 'sending', reenter: true } },
      on: { ACK: { guard: 'acknowledgesFrame', target: 'fetching', actions: 'advance' } },
    },
    fetching: { after: { 10: 'sending' } },
  },
});

const receiver = setup({
  types: { context: {} as Inbox, input: {} as Inbox, events: {} as { type: 'FRAME' } & Frame },
  guards: { isExpected: ({ context, event }) => event.bit === context.bit },
  actions: {
    deliver: assign(({ context, event }) => ({ bit: 1 - context.bit, items: [...context.items, event.item] })),
    acknowledge: sendToNode('sender', ({ event }) => ({ type: 'ACK', bit: event.bit })),
  },
}).createMachine({
  id: 'receiver',
  context: ({ input }) => input,
  on: { FRAME: [{ guard: 'isExpected', actions: ['deliver', 'acknowledge'] }, { actions: 'acknowledge' }] },
});

interface Parts {
  sender: typeof sender;
  restartReceiver: (last: SnapshotFrom<typeof receiver>) => Inbox;
}

const plant = planter('abp', (name, parts: Partial<Parts>) =>
  defineScenario({
    name,
    nodes: {
      sender: { machine: parts.sender ?? sender, input: { bit: 0, item: 1 }, restart: (last) => last.context },
      receiver: {
        machine: receiver,
        input: { bit: 0, items: [] },
        restart: parts.restartReceiver ?? ((last) => last.context),
      },
    },
    network: { fifo: true },
    faults: FAULTS,
    horizon: HORIZON,
    properties: [
      safety('items arrive once each, in order', ({ nodes }) => {
        const { items } = nodes.receiver.context;
        return (items.at(-1) ?? 0) === items.length;
      }),
      reachable('twenty items arrive', ({ nodes }) => nodes.receiver.context.items.length >= 20),
    ],
  }),
);

export const alternatingBitBugs = [
  plant('bit-not-persisted', { restartReceiver: ({ context }) => ({ ...context, bit: 0 }) }, 0, [
    { kind: 'crash', node: 'receiver', at: { handles: 'FRAME', nth: 1 }, downFor: 10 },
  ]),
  plant('takes-any-ack', { sender: sender.provide({ guards: { acknowledgesFrame: () => true } }) }, 7, [
    { kind: 'delay', from: 'receiver', to: 'sender', type: 'ACK', nth: 1, by: 40 },
    { kind: 'drop', from: 'sender', to: 'receiver', type: 'FRAME', nth: 3 },
  ]),
];
