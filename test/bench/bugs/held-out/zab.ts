// ZooKeeper's Zab on three servers: election, discovery, synchronisation and broadcast.
// The election is one round of comparing histories. It only picks a candidate, and discovery makes that safe.

import { broadcast, defineScenario, reply, sendToNode } from 'statequake';
import { and, assign, enqueueActions, not, setup } from 'xstate';
import { planter } from '../bug.ts';
import { byId, FAULTS, HORIZON, keepContext, without } from '../kit.ts';
import {
  type Entry,
  epochAt,
  keepsCommittedEntries,
  type Log,
  withWrite,
  type Write,
  writes,
} from '../replicated-log.ts';

const SERVERS = ['z1', 'z2', 'z3'] as const;

/** `epoch` is ZooKeeper's currentEpoch, and `accepted` its acceptedEpoch. `link` numbers the connections to leaders. */
type Disk = { id: string; accepted: number; epoch: number; log: readonly Entry[]; link: number };
/** The current epoch, then the last zxid. */
type Rank = readonly number[];
type Vote = { from: string; rank: Rank };
type Context = Disk & Log & { best?: Vote; leader: string; history: readonly Entry[] };

type Header<Type> = { type: Type; from: string; epoch: number; link: number };
type EpochAck = Header<'ACK_EPOCH'> & { rank: Rank; isFirst: boolean };
type NewLeader = Header<'NEW_LEADER'> & { log: readonly Entry[] };
type Proposal = Header<'PROPOSE'> & { length: number; last?: Entry };
type Ack = Header<'ACK'> & { length: number };
type Message = Header<'LEADING' | 'FOLLOWER_INFO' | 'NEW_EPOCH'> | EpochAck | NewLeader | Proposal | Ack;

const rankOf = ({ epoch, log }: Disk): Rank => [epoch, epochAt(log, log.length), log.length];
const compare = (a: Rank, b: Rank) => a[0] - b[0] || a[1] - b[1] || a[2] - b[2];
const beats = (a: Vote, b: Vote) => (compare(a.rank, b.rank) || (a.from > b.from ? 1 : -1)) > 0;
const voteOf = (disk: Disk): Vote => ({ from: disk.id, rank: rankOf(disk) });
const headerOf = ({ id, accepted, link }: Disk) => ({ from: id, epoch: accepted, link });

type Writing = { context: Context };
const writeHistory = ({ context }: Writing) => ({ log: context.history });
const writeEpoch = ({ context }: Writing) => ({ epoch: context.accepted });

const server = setup({
  types: { context: {} as Context, input: {} as Disk, events: {} as Message | ({ type: 'VOTE' } & Vote) | Write },
  guards: {
    hasHeardPeer: ({ context }) => context.best !== undefined,
    hasWon: ({ context }) => context.best !== undefined && beats(voteOf(context), context.best),
    isOnThisLink: ({ context, event }) => (event as Message).link === context.link,
    isLaterEpoch: ({ context, event }) => (event as Message).epoch > context.accepted,
    isThisEpoch: ({ context, event }) => (event as Message).epoch === context.accepted,
    isFirstPromise: ({ event }) => (event as EpochAck).isFirst,
    isAhead: ({ context, event }) => compare((event as EpochAck).rank, rankOf(context)) > 0,
    leavesGap: ({ context, event }) => (event as Proposal).length > context.log.length + 1,
    waitsForDisk: () => true,
  },
  actions: {
    canvass: broadcast(
      ({ context }) => without<string>(SERVERS, context.id),
      ({ context }) => ({ type: 'VOTE', ...voteOf(context) }),
    ),
    forgetVotes: assign({ best: undefined, committed: 0 }),
    keepBest: assign({
      best: ({ context: { best }, event }) => (best && beats(best, event as Vote) ? best : (event as Vote)),
    }),
    followBest: assign({ leader: ({ context }) => context.best!.from }),
    followSender: assign({ leader: ({ event }) => (event as Message).from }),
    openLink: assign({ link: ({ context }) => context.link + 1 }),
    introduce: sendToNode(
      ({ context }) => context.leader,
      ({ context }) => ({ type: 'FOLLOWER_INFO', ...headerOf(context) }),
    ),
    acceptEpoch: assign({ accepted: ({ event }) => (event as Message).epoch }),
    promise: enqueueActions((args, isFirst: boolean) => {
      const { context } = args;
      args.enqueue(
        sendToNode(context.leader, { type: 'ACK_EPOCH', ...headerOf(context), rank: rankOf(context), isFirst }),
      );
    }),
    receiveHistory: assign({ history: ({ event }) => (event as NewLeader).log }),
    firstWrite: assign(writeHistory),
    secondWrite: assign(writeEpoch),
    acknowledge: sendToNode(
      ({ context }) => context.leader,
      ({ context }, what: 'log' | 'history') => ({ type: 'ACK', ...headerOf(context), length: context[what].length }),
    ),
    accept: assign({
      log: ({ context: { log }, event }) =>
        (event as Proposal).length > log.length ? [...log, (event as Proposal).last!] : log,
    }),
    pickEpoch: assign({ accepted: ({ context, event }) => Math.max(context.accepted, (event as Message).epoch) + 1 }),
    enterEpoch: assign(writeEpoch),
    answer: reply(({ context, event }, type: 'LEADING' | 'NEW_EPOCH' | 'NEW_LEADER') => {
      const { link } = event as Message;
      return {
        type,
        ...headerOf(context),
        link,
        ...(type === 'NEW_LEADER' && { log: context.log }),
      };
    }),
    appendWrite: assign({ log: withWrite }),
    propose: enqueueActions((args) => {
      const { id, log } = args.context;
      const event = { type: 'PROPOSE', ...headerOf(args.context), length: log.length, last: log.at(-1) };
      args.enqueue(broadcast(without<string>(SERVERS, id), event));
    }),
    commit: assign({ committed: ({ context, event }) => Math.max(context.committed, (event as Ack).length) }),
  },
  delays: { ballot: () => 40 + Math.floor(Math.random() * 30), diskWrite: 5, patience: 200 },
}).createMachine({
  id: 'zab',
  context: ({ input }) => ({ ...input, committed: 0, leader: input.id, history: [] }),
  initial: 'looking',
  states: {
    looking: {
      entry: ['forgetVotes', 'canvass'],
      after: {
        ballot: [
          { guard: 'hasWon', target: 'leading' },
          { guard: 'hasHeardPeer', target: 'following', actions: 'followBest' },
          { target: 'looking', reenter: true },
        ],
      },
      on: {
        VOTE: [{ guard: 'hasHeardPeer', actions: 'keepBest' }, { actions: ['keepBest', 'canvass'] }],
        LEADING: { target: 'following', actions: 'followSender' },
      },
    },
    following: {
      entry: 'openLink',
      initial: 'connecting',
      states: {
        connecting: {
          initial: 'asking',
          states: { asking: { entry: 'introduce', after: { 40: { target: 'asking', reenter: true } } } },
          after: { 110: '#zab.looking' },
          on: {
            NEW_EPOCH: [
              {
                guard: and(['isOnThisLink', 'isLaterEpoch']),
                target: 'promised',
                actions: ['acceptEpoch', { type: 'promise', params: true }],
              },
              {
                guard: and(['isOnThisLink', 'isThisEpoch']),
                target: 'promised',
                actions: { type: 'promise', params: false },
              },
            ],
          },
        },
        promised: {
          after: { patience: '#zab.looking' },
          on: {
            NEW_LEADER: { guard: and(['isOnThisLink', 'isThisEpoch']), target: 'received', actions: 'receiveHistory' },
          },
        },
        received: {
          always: [
            { guard: 'waitsForDisk', target: 'writing' },
            { target: 'writing', actions: { type: 'acknowledge', params: 'history' } },
          ],
        },
        writing: { after: { diskWrite: { target: 'halfWritten', actions: 'firstWrite' } } },
        halfWritten: { after: { diskWrite: { target: 'synced', actions: 'secondWrite' } } },
        synced: {
          entry: { type: 'acknowledge', params: 'log' },
          after: { patience: '#zab.looking' },
          on: {
            PROPOSE: [
              { guard: and(['isThisEpoch', not('leavesGap')]), target: 'synced', reenter: true, actions: 'accept' },
              { guard: 'isThisEpoch', target: '#zab.looking' },
            ],
          },
        },
      },
    },
    leading: {
      initial: 'gathering',
      on: {
        VOTE: { actions: { type: 'answer', params: 'LEADING' } },
        FOLLOWER_INFO: [
          { guard: 'isLaterEpoch', target: 'looking' },
          { actions: { type: 'answer', params: 'NEW_EPOCH' } },
        ],
        ACK_EPOCH: { guard: 'isThisEpoch', actions: { type: 'answer', params: 'NEW_LEADER' } },
      },
      states: {
        gathering: {
          after: { patience: '#zab.looking' },
          on: {
            FOLLOWER_INFO: { target: 'discovering', actions: ['pickEpoch', { type: 'answer', params: 'NEW_EPOCH' }] },
            ACK_EPOCH: {},
          },
        },
        discovering: {
          after: { patience: '#zab.looking' },
          on: {
            ACK_EPOCH: [
              { guard: and(['isThisEpoch', 'isAhead']), target: '#zab.looking' },
              {
                guard: and(['isThisEpoch', 'isFirstPromise']),
                target: 'syncing',
                actions: ['enterEpoch', { type: 'answer', params: 'NEW_LEADER' }],
              },
              {},
            ],
          },
        },
        syncing: {
          after: { patience: '#zab.looking' },
          on: { ACK: { guard: 'isThisEpoch', target: 'broadcasting', actions: 'commit' } },
        },
        broadcasting: {
          tags: 'leads',
          type: 'parallel',
          states: {
            proposals: {
              initial: 'beating',
              states: {
                beating: {
                  entry: 'propose',
                  after: { 60: { target: 'beating', reenter: true } },
                  on: { WRITE: { target: 'beating', reenter: true, actions: 'appendWrite' } },
                },
              },
            },
            quorum: {
              initial: 'supported',
              states: {
                supported: {
                  after: { patience: '#zab.looking' },
                  on: { ACK: { guard: 'isThisEpoch', target: 'supported', reenter: true, actions: 'commit' } },
                },
              },
            },
          },
        },
      },
    },
  },
});

const plant = planter('zab', (name, parts: Partial<{ server: typeof server }>) =>
  defineScenario({
    name,
    nodes: byId(SERVERS, (id) => ({
      machine: parts.server ?? server,
      input: { id, accepted: 0, epoch: 0, log: [], link: 0 },
      restart: keepContext<Disk>,
    })),
    workload: writes(SERVERS),
    faults: FAULTS,
    horizon: HORIZON,
    ...keepsCommittedEntries(SERVERS),
  }),
);

const epochFirst = server.provide({ actions: { firstWrite: assign(writeEpoch), secondWrite: assign(writeHistory) } });

export const zabBugs = [
  // ZOOKEEPER-4643, read in apache/zookeeper pull request 2028. A follower writes the new epoch before the history,
  // crashes in between, and wins an election with its old log.
  plant('zookeeper-4643', { server: epochFirst }, 1, [
    { kind: 'partition', nodes: ['z3'], oneWay: 'out', at: 504, for: 500 },
    { kind: 'crash', node: 'z1', at: { enters: 'following.halfWritten', nth: 2 }, downFor: 10 },
    { kind: 'crash', node: 'z2', at: { node: 'z1', enters: 'following.halfWritten', nth: 2 }, downFor: 500 },
  ]),
  // ZOOKEEPER-4646, read in apache/zookeeper pull request 1993. A follower acknowledges a history that is not yet on
  // its disk.
  plant('zookeeper-4646', { server: server.provide({ guards: { waitsForDisk: () => false } }) }, 24, [
    { kind: 'crash', node: 'z3', at: { handles: 'WRITE', nth: 1 }, sends: 0, downFor: 10 },
    { kind: 'crash', node: 'z2', at: { node: 'z3', enters: 'leading.broadcasting', nth: 2 }, downFor: 10 },
    { kind: 'crash', node: 'z3', at: { enters: 'leading.broadcasting', nth: 2 }, downFor: 500 },
  ]),
];
