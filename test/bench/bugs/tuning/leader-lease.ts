// The leader lease that lets a Raft leader answer reads alone, as in TiKV and etcd. The log is left out.
// A follower that has heard a leader neither votes nor stands for a while, and the leader counts on that.

import { broadcast, defineScenario, reachable, reply, safety, sendToNode } from 'statequake';
import { assign, setup } from 'xstate';
import { planter } from '../bug.ts';
import { byId, FAULTS, HORIZON, keepContext, monitor, type Ping, without } from '../kit.ts';

const SERVERS = ['s1', 's2', 's3'] as const;
const ELECTION_TIMEOUT = 300;
const DRIFT = 0.1;
/** It ends on the slowest clock before an election time-out ends on the fastest. */
const LEASE = Math.floor((ELECTION_TIMEOUT * (1 - DRIFT)) / (1 + DRIFT));

type Disk = { id: string; term: number };
type Header<Type> = { type: Type; from: string; term: number };
/** `sentAt` is when the heartbeat left, on the leader's clock. */
type Beat = Header<'HEARTBEAT' | 'ACK'> & { sentAt: number };
type Message = Header<'REQUEST_VOTE' | 'VOTE' | 'REFUSE'> | Beat;
type Context = Disk & { leaseUntil: number };

function leaseOf(length: number) {
  return ({ context, event }: { context: Context; event: unknown }) => ({
    leaseUntil: Math.max(context.leaseUntil, (event as Beat).sentAt + length),
  });
}

const chart = setup({
  types: { context: {} as Context, input: {} as Disk, events: {} as Message | Ping },
  guards: {
    isNewerTerm: ({ context, event }) => (event as Message).term > context.term,
    isThisTerm: ({ context, event }) => (event as Message).term === context.term,
  },
  actions: {
    pong: sendToNode('monitor', { type: 'PONG' }),
    adoptTerm: assign({ term: ({ event }) => (event as Message).term }),
    nextTerm: assign({ term: ({ context }) => context.term + 1 }),
    extendLease: assign(leaseOf(LEASE)),
    tellPeers: broadcast(
      ({ context }) => without<string>(SERVERS, context.id),
      ({ context: { id: from, term } }, type: 'REQUEST_VOTE' | 'HEARTBEAT') => ({
        type,
        from,
        term,
        sentAt: Date.now(),
      }),
    ),
    answer: reply(({ context, event }, type: 'VOTE' | 'ACK' | 'REFUSE') => {
      const { sentAt } = event as Beat;
      return { type, from: context.id, term: context.term, sentAt };
    }),
  },
  delays: {
    electionTimeout: ELECTION_TIMEOUT,
    backOff: () => 1 + Math.floor(Math.random() * 100),
    restOfLease: ({ context }) => Math.max(1, context.leaseUntil - Date.now()),
  },
});

const acknowledge = { type: 'answer', params: 'ACK' } as const;
const vote = {
  guard: 'isNewerTerm',
  target: '#server.following',
  actions: ['adoptTerm', { type: 'answer', params: 'VOTE' }],
} as const;

// With three servers, one vote or one acknowledgement makes a majority.
const server = chart.createMachine({
  id: 'server',
  context: ({ input }) => ({ ...input, leaseUntil: 0 }),
  // A server that starts may have acknowledged a heartbeat just before it crashed.
  initial: 'following',
  on: {
    PING: { actions: 'pong' },
    HEARTBEAT: [
      { guard: 'isNewerTerm', target: '.following', actions: ['adoptTerm', acknowledge] },
      { guard: 'isThisTerm', target: '.following', actions: acknowledge },
      { actions: { type: 'answer', params: 'REFUSE' } },
    ],
  },
  states: {
    following: { after: { electionTimeout: 'leaderless' } },
    leaderless: { after: { backOff: 'candidate' }, on: { REQUEST_VOTE: vote } },
    candidate: {
      entry: ['nextTerm', { type: 'tellPeers', params: 'REQUEST_VOTE' }],
      after: { 100: 'leaderless' },
      on: { REQUEST_VOTE: vote, VOTE: { guard: 'isThisTerm', target: 'leader' } },
    },
    leader: {
      type: 'parallel',
      states: {
        heartbeats: {
          initial: 'beating',
          states: {
            beating: {
              entry: { type: 'tellPeers', params: 'HEARTBEAT' },
              after: { 100: { target: 'beating', reenter: true } },
            },
          },
        },
        lease: {
          initial: 'awaited',
          on: {
            ACK: { guard: 'isThisTerm', target: '.held', actions: 'extendLease' },
            REFUSE: { guard: 'isNewerTerm', target: '#server.following', actions: 'adoptTerm' },
          },
          states: {
            awaited: { after: { electionTimeout: '#server.leaderless' } },
            held: { tags: 'reads', after: { restOfLease: '#server.leaderless' } },
          },
        },
      },
    },
  },
});

const plant = planter('leader-lease', (name, parts: Partial<{ server: typeof server }>) =>
  defineScenario({
    name,
    nodes: {
      ...byId(SERVERS, (id) => ({
        machine: parts.server ?? server,
        input: { id, term: 0 },
        restart: keepContext<Disk>,
      })),
      monitor: { machine: monitor, input: { targets: SERVERS } },
    },
    faults: { ...FAULTS, drift: { rate: DRIFT } },
    horizon: HORIZON,
    properties: [
      safety('at most one server answers reads', ({ nodes }) => {
        const readers = SERVERS.map((id) => nodes[id]).filter(
          (node) => node.up && node.hasTag('reads') && node.localNow < node.context.leaseUntil,
        );
        return readers.length <= 1;
      }),
      reachable('a later leader gets a lease', ({ nodes }) =>
        SERVERS.some((id) => nodes[id].hasTag('reads') && nodes[id].context.term > 1),
      ),
    ],
  }),
);

const trusting = server.provide({ actions: { extendLease: assign(leaseOf(ELECTION_TIMEOUT)) } });

export const leaderLeaseBugs = [
  // tikv/tikv issue 964, and pull request 1127, "raftstore/peer: add clock drift bound checking for lease read". The
  // lease is a whole election time-out, so a leader that is cut off and has a slow clock reads beside its successor.
  plant('ignores-drift', { server: trusting }, 69, [
    { kind: 'drift', node: 's1', rate: -DRIFT },
    { kind: 'partition', nodes: ['s1'], at: 650, for: 500 },
  ]),
];
