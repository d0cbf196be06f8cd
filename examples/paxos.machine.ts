// Single-decree Paxos, after "Paxos Made Simple". Proposers compete to have one value chosen by three acceptors.
//
// A proposer takes a new ballot and has a majority promise to ignore lower ones. It then asks them to accept a value:
// the one that those promises report from the highest ballot, or else its own, which here is its id.

import { broadcast, reply } from 'statequake/net';
import { assign, setup } from 'xstate';

export const ACCEPTORS = ['a1', 'a2', 'a3'] as const;

export interface Proposal {
  ballot: number;
  value: string;
}
export type Request = { type: 'PREPARE' | 'ACCEPT'; from: string } & Proposal;
export type Answer = { type: 'PROMISE' | 'ACCEPTED'; from: string; ballot: number; accepted?: Proposal };

/** All of it belongs on an acceptor's disk. */
export interface Votes {
  id: string;
  promised: number;
  accepted?: Proposal;
}

export const acceptor = setup({
  types: { context: {} as Votes, input: {} as Votes, events: {} as Request },
  guards: { isNotOutbid: ({ context, event }) => event.ballot >= context.promised },
  actions: {
    promise: assign({ promised: ({ event }) => event.ballot }),
    accept: assign(({ event: { ballot, value } }) => ({ promised: ballot, accepted: { ballot, value } })),
    answer: reply(({ context, event }, type: Answer['type']) => ({
      type,
      from: context.id,
      ballot: event.ballot,
      accepted: context.accepted,
    })),
  },
}).createMachine({
  id: 'acceptor',
  context: ({ input }) => input,
  on: {
    PREPARE: { guard: 'isNotOutbid', actions: ['promise', { type: 'answer', params: 'PROMISE' }] },
    ACCEPT: { guard: 'isNotOutbid', actions: ['accept', { type: 'answer', params: 'ACCEPTED' }] },
  },
});

/** What a proposer keeps on disk. Each starts at another ballot below 10 and adds 10 at a time, so none is shared. */
export interface Disk {
  id: string;
  ballot: number;
  decided?: string;
}

export const proposer = setup({
  types: {
    context: {} as Disk & { heard: readonly string[]; prior?: Proposal },
    input: {} as Disk,
    events: {} as Answer | { type: 'PROPOSE' },
  },
  guards: {
    promisesThisBallot: ({ context, event }) => (event as Answer).ballot === context.ballot,
    acceptsThisBallot: ({ context, event }) => (event as Answer).ballot === context.ballot,
    hasQuorum: ({ context }) => context.heard.length > ACCEPTORS.length / 2,
  },
  actions: {
    nextBallot: assign({ ballot: ({ context }) => context.ballot + 10, prior: undefined }),
    resetCount: assign({ heard: [] }),
    count: assign({
      heard: ({ context: { heard }, event }) => {
        const { from } = event as Answer;
        return heard.includes(from) ? heard : [...heard, from];
      },
    }),
    adoptPrior: assign({
      prior: ({ context: { prior }, event }) => {
        const { accepted } = event as Answer;
        return accepted && accepted.ballot > (prior?.ballot ?? 0) ? accepted : prior;
      },
    }),
    ask: broadcast(ACCEPTORS, ({ context: { id, ballot, prior } }, type: Request['type']) => ({
      type,
      from: id,
      ballot,
      value: prior?.value ?? id,
    })),
    decide: assign({ decided: ({ context }) => context.prior?.value ?? context.id }),
  },
}).createMachine({
  id: 'proposer',
  context: ({ input }) => ({ ...input, heard: [] }),
  initial: 'idle',
  states: {
    idle: { on: { PROPOSE: 'preparing' } },
    preparing: {
      entry: ['nextBallot', 'resetCount', { type: 'ask', params: 'PREPARE' }],
      after: { 100: { target: 'preparing', reenter: true } },
      always: { guard: 'hasQuorum', target: 'accepting' },
      on: { PROMISE: { guard: 'promisesThisBallot', actions: ['count', 'adoptPrior'] } },
    },
    accepting: {
      entry: ['resetCount', { type: 'ask', params: 'ACCEPT' }],
      after: { 100: 'preparing' },
      always: { guard: 'hasQuorum', target: 'decided' },
      on: { ACCEPTED: { guard: 'acceptsThisBallot', actions: 'count' } },
    },
    decided: { entry: 'decide' },
  },
});
