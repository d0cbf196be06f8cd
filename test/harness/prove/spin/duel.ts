// The duelling proposers of Lamport's "Paxos Made Simple", with one acceptor. A new ballot is always the highest, so the
// acceptor keeps only whose it is, and the states are finite. `duel.pml` is the same in Promela.
//
// The bug: both try again when they are rejected, and each can undo the other's promise for ever. The cure: only the
// distinguished proposer tries again.

import { broadcast, defineScenario, progress, reply, sendToNode } from 'statequake';
import { assign, setup } from 'xstate';

const ids = ['p0', 'p1'];

const acceptor = setup({
  guards: { isPromised: ({ context, event }) => event.from === context.promised },
  actions: {
    remember: assign({ promised: ({ event }) => event.from }),
    promise: reply({ type: 'PROMISE' }),
    reject: reply({ type: 'REJECTED' }),
    announce: broadcast(ids, { type: 'CHOSEN' }),
  },
}).createMachine({
  id: 'acceptor',
  context: { promised: 'p0' },
  initial: 'open',
  states: {
    open: {
      on: {
        PREPARE: { actions: ['remember', 'promise'] },
        ACCEPT: [{ guard: 'isPromised', target: 'closed' }, { actions: 'reject' }],
      },
    },
    closed: { entry: 'announce' },
  },
});

const ask = (type: string) => sendToNode('acceptor', ({ context }) => ({ type, from: context.id }));

const proposer = setup({
  guards: { mayTryAgain: ({ context }) => context.id === 'p0' },
  actions: { prepare: ask('PREPARE'), propose: ask('ACCEPT') },
  delays: { patience: ({ context }) => context.patience },
}).createMachine({
  id: 'proposer',
  context: ({ input }) => input,
  initial: 'idle',
  on: { CHOSEN: '.decided' },
  states: {
    idle: { after: { patience: 'preparing' } },
    preparing: { entry: 'prepare', on: { PROMISE: 'picking' } },
    picking: { after: { 10: 'proposing' } },
    proposing: {
      entry: 'propose',
      on: { REJECTED: [{ guard: 'mayTryAgain', target: 'preparing' }, { target: 'following' }] },
    },
    following: {},
    decided: {},
  },
});

const stubborn = proposer.provide({ guards: { mayTryAgain: () => true } });

export default defineScenario({
  name: 'duel',
  params: { bug: false },
  build: ({ bug }) => {
    const nodeOf = (id: string, patience: number) => ({ machine: bug ? stubborn : proposer, input: { id, patience } });
    return {
      nodes: { acceptor: { machine: acceptor }, p0: nodeOf('p0', 1), p1: nodeOf('p1', 8) },
      network: { latency: 1, fifo: true },
      horizon: 300,
      properties: [
        progress('both decide', { eventually: ({ nodes }) => ids.every((id) => nodes[id].matches('decided')) }),
      ],
    };
  },
});
