// Single-decree Paxos: three proposers, each with a value of its own, and three acceptors.

import { defineScenario, reachable, safety } from 'statequake';
import { assign, enqueueActions, setup, type SnapshotFrom } from 'xstate';
import { planter } from './bug.ts';
import { byId, FAULTS, HORIZON, including, isMajority, monitor, type Ping, pong, send } from './kit.ts';

const PROPOSERS = ['p1', 'p2', 'p3'] as const;
const ACCEPTORS = ['a1', 'a2', 'a3'] as const;

interface Proposal {
  ballot: number;
  value: string;
}
type Prepare = { type: 'PREPARE'; from: string; ballot: number };
type Accept = { type: 'ACCEPT'; from: string } & Proposal;
type Reply = { type: 'PROMISE' | 'ACCEPTED'; from: string; ballot: number; accepted?: Proposal };

interface Votes {
  id: string;
  promised: number;
  accepted?: Proposal;
}

const acceptor = setup({
  types: { context: {} as Votes, input: {} as Votes, events: {} as Ping | Prepare | Accept },
  guards: { isNotOutbid: ({ context, event }) => (event as Prepare).ballot >= context.promised },
  actions: {
    pong: enqueueActions(pong),
    promise: assign({ promised: ({ event }) => (event as Prepare).ballot }),
    accept: assign(({ event }) => {
      const { ballot, value } = event as Accept;
      return { promised: ballot, accepted: { ballot, value } };
    }),
    reply: enqueueActions((args, type: Reply['type']) => {
      const { from, ballot } = args.event as Prepare;
      send(args, from, { type, from: args.context.id, ballot, accepted: args.context.accepted });
    }),
  },
}).createMachine({
  id: 'acceptor',
  context: ({ input }) => input,
  on: {
    PING: { actions: 'pong' },
    PREPARE: { guard: 'isNotOutbid', actions: ['promise', { type: 'reply', params: 'PROMISE' }] },
    ACCEPT: { guard: 'isNotOutbid', actions: ['accept', { type: 'reply', params: 'ACCEPTED' }] },
  },
});

interface Disk {
  id: string;
  ballot: number;
  decided?: string;
}

const proposer = setup({
  types: {
    context: {} as Disk & { heard: readonly string[]; prior?: Proposal },
    input: {} as Disk,
    events: {} as Reply | { type: 'PROPOSE' },
  },
  guards: {
    promisesThisBallot: ({ context, event }) => (event as Reply).ballot === context.ballot,
    acceptsThisBallot: ({ context, event }) => (event as Reply).ballot === context.ballot,
    hasQuorum: ({ context }) => isMajority(context.heard.length, ACCEPTORS.length),
  },
  actions: {
    nextBallot: assign({ ballot: ({ context }) => context.ballot + 10, prior: undefined }),
    resetCount: assign({ heard: [] }),
    count: assign({ heard: ({ context, event }) => including(context.heard, (event as Reply).from) }),
    adoptPrior: assign({
      prior: ({ context: { prior }, event }) => {
        const { accepted } = event as Reply;
        return accepted && accepted.ballot > (prior?.ballot ?? 0) ? accepted : prior;
      },
    }),
    ask: enqueueActions((args, type: 'PREPARE' | 'ACCEPT') => {
      const { id, ballot, prior } = args.context;
      send(args, ACCEPTORS, { type, from: id, ballot, value: prior?.value ?? id });
    }),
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

interface Parts {
  proposer: typeof proposer;
  acceptor: typeof acceptor;
  restartAcceptor: (last: SnapshotFrom<typeof acceptor>) => Votes;
}

const SOUND: Parts = { proposer, acceptor, restartAcceptor: ({ context }) => context };
const restartProposer = ({ context: { id, ballot, decided } }: SnapshotFrom<typeof proposer>) => ({
  id,
  ballot,
  decided,
});

const plant = planter('paxos', (name, changes: Partial<Parts>) => {
  const parts = { ...SOUND, ...changes };
  return defineScenario({
    name,
    nodes: {
      ...byId(PROPOSERS, (id, index) => ({
        machine: parts.proposer,
        input: { id, ballot: index + 1 },
        restart: restartProposer,
      })),
      ...byId(ACCEPTORS, (id) => ({
        machine: parts.acceptor,
        input: { id, promised: 0 },
        restart: parts.restartAcceptor,
      })),
      monitor: { machine: monitor, input: { targets: ACCEPTORS } },
    },
    workload: [
      { at: 200, to: 'p1', event: { type: 'PROPOSE' } },
      { at: 250, to: 'p2', event: { type: 'PROPOSE' } },
      { at: 800, to: 'p3', event: { type: 'PROPOSE' } },
    ],
    faults: FAULTS,
    horizon: HORIZON,
    properties: [
      safety(
        'one value is decided',
        ({ nodes }, id) => {
          const { decided } = nodes[id].context;
          return !decided || PROPOSERS.every((other) => (nodes[other].context.decided ?? decided) === decided);
        },
        { each: PROPOSERS },
      ),
      reachable('the last proposer decides', ({ nodes }) => nodes.p3.matches('decided')),
    ],
  });
});

export const paxosBugs = [
  plant(
    'adopts-last-reply',
    {
      proposer: proposer.provide({
        actions: { adoptPrior: assign({ prior: ({ context, event }) => (event as Reply).accepted ?? context.prior }) },
      }),
    },
    0,
    [{ kind: 'partition', nodes: ['p1', 'a1'], at: { enters: 'accepting', nth: 1 }, for: 90 }],
  ),
  plant('counts-old-promises', { proposer: proposer.provide({ guards: { promisesThisBallot: () => true } }) }, 3, [
    { kind: 'delay', from: 'a1', to: 'p1', type: 'PROMISE', nth: 1, by: 92 },
    { kind: 'delay', from: 'a2', to: 'p1', type: 'PROMISE', nth: 1, by: 92 },
  ]),
  plant(
    'promise-not-persisted',
    { restartAcceptor: ({ context }) => ({ ...context, promised: context.accepted?.ballot ?? 0 }) },
    1,
    [
      { kind: 'delay', from: 'p1', to: 'a2', type: 'ACCEPT', nth: 1, by: 80 },
      { kind: 'drop', from: 'p1', to: 'a3', type: 'ACCEPT', nth: 1 },
      { kind: 'crash', node: 'a2', at: { handles: 'PREPARE', nth: 2 }, downFor: 25 },
    ],
  ),
  plant(
    'accept-keeps-old-promise',
    {
      acceptor: acceptor.provide({
        actions: {
          accept: assign(({ event }) => {
            const { ballot, value } = event as Accept;
            return { accepted: { ballot, value } };
          }),
        },
      }),
    },
    2,
    [
      { kind: 'pause', node: 'p1', at: 201, for: 90 },
      { kind: 'drop', from: 'p2', to: 'a3', type: 'PREPARE', nth: 1 },
      { kind: 'drop', from: 'p2', to: 'a1', type: 'ACCEPT', nth: 1 },
    ],
  ),
];
