// Kafka's replication: followers fetch from a leader, which commits what every in-sync replica has.
// A broker that restarts has an empty disk. If the last in-sync replica does, the partition stays offline.

import { broadcast, defineScenario, reply, sendToNode, START_DATE } from 'statequake';
import { and, assign, enqueueActions, setup, type SnapshotFrom } from 'xstate';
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
import { BROKERS, controller, type Metadata, type Partition, type Proposal } from './kafka-controller.ts';

type Life = { id: string; life: number };
type Progress = { life: number; length: number; caughtUpAt: number };

interface Context extends Life, Log {
  partition: Partition;
  followers: Readonly<Record<string, Progress>>;
  /** The change to the ISR that the leader has asked for. */
  proposal?: Proposal;
}

/** Where a follower's log ends. An answer repeats it. */
type Position = { epoch: number; length: number; lastEpoch: number };
type Fetch = { type: 'FETCH'; from: string; life: number } & Position;
type Records = { type: 'RECORDS'; entries: readonly Entry[]; committed: number } & Position;
type Diverged = { type: 'DIVERGED'; sharedEpoch: number; end: number } & Position;
type News = { type: 'METADATA'; partition: Partition };

const FIRST: Partition = { version: 1, epoch: 1, leader: 'b1', isr: BROKERS, lives: byId(BROKERS, () => 0) };

const endOf = (log: readonly Entry[], epoch: number) => log.findLastIndex((entry) => entry.epoch <= epoch) + 1;

/** A replica that may be about to join the ISR counts as in it. */
function watermark({ id, log, partition, proposal, followers }: Context): number {
  const others = without([...partition.isr, ...(proposal?.isr ?? [])], id);
  return Math.min(log.length, ...others.map((other) => followers[other].length));
}

function laggards({ id, partition, followers }: Context): readonly string[] {
  return without(partition.isr, id).filter((other) => Date.now() - followers[other].caughtUpAt > 250);
}

const broker = setup({
  types: { context: {} as Context, input: {} as Life, events: {} as Fetch | Records | Diverged | News | Write },
  guards: {
    isNewEpoch: ({ context, event }) => (event as News).partition.epoch > context.epoch,
    isNewVersion: ({ context, event }) => (event as News).partition.version > context.partition.version,
    isLeader: ({ context: { id, life, partition } }) => partition.leader === id && partition.lives[id] === life,
    keepsUncommitted: () => true,
    isThisEpoch: ({ context, event }) => (event as Position).epoch === context.epoch,
    isAtLogEnd: ({ context, event }) => (event as Position).length === context.log.length,
    matchesLog: ({ context, event }) =>
      epochAt(context.log, (event as Position).length) === (event as Position).lastEpoch,
    mayJoin: ({ context: { partition, proposal, log }, event }) =>
      !proposal && !partition.isr.includes((event as Fetch).from) && (event as Fetch).length === log.length,
    isFromPresentLife: ({ context, event }) => (event as Fetch).life >= context.partition.lives[(event as Fetch).from],
    isProposing: ({ context }) => context.proposal !== undefined,
    hasLaggards: ({ context }) => laggards(context).length > 0,
    mayCommit: ({ context }) => watermark(context) > context.committed,
  },
  actions: {
    beat: sendToNode('controller', ({ context }) => {
      const { id: from, life, partition } = context;
      return { type: 'HEARTBEAT', from, life, version: partition.version };
    }),
    adopt: assign(({ event }) => {
      const { partition } = event as News;
      return { partition, epoch: partition.epoch, proposal: undefined };
    }),
    dropUncommitted: assign({ log: ({ context }) => context.log.slice(0, context.committed) }),
    fetch: enqueueActions((args) => {
      const { id: from, life, epoch, log, partition } = args.context;
      const lastEpoch = epochAt(log, log.length);
      const leader = without(partition.leader ? [partition.leader] : [], from);
      args.enqueue(broadcast(leader, { type: 'FETCH', from, life, epoch, length: log.length, lastEpoch }));
    }),
    append: assign(({ context, event }) => ({
      log: [...context.log, ...(event as Records).entries],
      committed: Math.max(context.committed, (event as Records).committed),
    })),
    truncate: assign({
      log: ({ context: { log }, event }) =>
        log.slice(0, Math.min((event as Diverged).end, endOf(log, (event as Diverged).sharedEpoch))),
    }),
    takeOffice: assign({ followers: () => byId(BROKERS, () => ({ life: 0, length: 0, caughtUpAt: Date.now() })) }),
    appendWrite: assign({ log: withWrite }),
    track: assign({
      followers: ({ context: { followers, log }, event }) => {
        const { from, life, length } = event as Fetch;
        const known = followers[from];
        if (life < known.life || (life === known.life && length < known.length)) return followers;
        const caughtUpAt = length === log.length ? Date.now() : known.caughtUpAt;
        return { ...followers, [from]: { life, length, caughtUpAt } };
      },
    }),
    serve: reply(({ context, event }) => {
      const { epoch, length, lastEpoch } = event as Fetch;
      const { log, committed } = context;
      return { type: 'RECORDS', epoch, length, lastEpoch, entries: log.slice(length), committed };
    }),
    reportDivergence: reply(({ context, event }) => {
      const { epoch, length, lastEpoch } = event as Fetch;
      const end = endOf(context.log, lastEpoch);
      return {
        type: 'DIVERGED',
        epoch,
        length,
        lastEpoch,
        end,
        sharedEpoch: epochAt(context.log, end),
      };
    }),
    proposeJoin: assign({
      proposal: ({ context, event }) => {
        const { from, life } = event as Fetch;
        return { isr: [...context.partition.isr, from], lives: { [from]: life } };
      },
    }),
    proposeShrink: assign({
      proposal: ({ context }) => ({
        isr: context.partition.isr.filter((id) => !laggards(context).includes(id)),
        lives: {},
      }),
    }),
    askController: sendToNode('controller', ({ context }) => {
      const { id: from, partition, proposal } = context;
      return { type: 'ALTER_ISR', from, version: partition.version, ...proposal };
    }),
    commit: assign({ committed: ({ context }) => watermark(context) }),
  },
}).createMachine({
  id: 'broker',
  context: ({ input }) => ({
    ...input,
    epoch: 0,
    log: [],
    committed: 0,
    partition: { version: 0, epoch: 0, isr: [], lives: {} },
    followers: {},
  }),
  initial: 'booting',
  states: {
    booting: { after: { 30: 'running' } },
    running: {
      type: 'parallel',
      states: {
        session: {
          initial: 'beating',
          states: { beating: { entry: 'beat', after: { 100: { target: 'beating', reenter: true } } } },
        },
        role: {
          initial: 'unassigned',
          on: {
            METADATA: [
              { guard: 'isNewEpoch', target: '.choosing', actions: 'adopt' },
              { guard: 'isNewVersion', actions: 'adopt' },
            ],
          },
          states: {
            unassigned: {},
            choosing: {
              always: [
                { guard: 'isLeader', target: 'leader' },
                { guard: 'keepsUncommitted', target: 'follower' },
                { target: 'follower', actions: 'dropUncommitted' },
              ],
            },
            follower: {
              entry: 'fetch',
              after: { 80: { target: 'follower', reenter: true } },
              on: {
                RECORDS: { guard: and(['isThisEpoch', 'isAtLogEnd', 'matchesLog']), actions: 'append' },
                DIVERGED: { guard: and(['isThisEpoch', 'isAtLogEnd', 'matchesLog']), actions: 'truncate' },
              },
            },
            leader: {
              tags: 'leads',
              entry: 'takeOffice',
              always: { guard: 'mayCommit', actions: 'commit' },
              initial: 'reviewing',
              states: {
                reviewing: {
                  after: {
                    150: [
                      { guard: 'isProposing', target: 'reviewing', reenter: true, actions: 'askController' },
                      {
                        guard: 'hasLaggards',
                        target: 'reviewing',
                        reenter: true,
                        actions: ['proposeShrink', 'askController'],
                      },
                      { target: 'reviewing', reenter: true },
                    ],
                  },
                },
              },
              on: {
                WRITE: { actions: 'appendWrite' },
                FETCH: [
                  {
                    guard: and(['isThisEpoch', 'matchesLog', 'isFromPresentLife', 'mayJoin']),
                    actions: ['track', 'serve', 'proposeJoin', 'askController'],
                  },
                  { guard: and(['isThisEpoch', 'matchesLog']), actions: ['track', 'serve'] },
                  { guard: 'isThisEpoch', actions: 'reportDivergence' },
                ],
              },
            },
          },
        },
      },
    },
  },
});

const plant = planter('kafka', (name, parts: Partial<{ broker: typeof broker; controller: typeof controller }>) =>
  defineScenario({
    name,
    nodes: {
      controller: {
        machine: parts.controller ?? controller,
        input: { partition: FIRST, heardAt: byId(BROKERS, () => START_DATE) },
        restart: keepContext<Metadata>,
      },
      ...byId(BROKERS, (id) => ({
        machine: parts.broker ?? broker,
        input: { id, life: 0 },
        restart: ({ context }: SnapshotFrom<typeof broker>) => ({ id, life: context.life + 1 }),
      })),
    },
    workload: writes(BROKERS),
    faults: FAULTS,
    horizon: HORIZON,
    ...keepsCommittedEntries(BROKERS),
  }),
);

export const kafkaBugs = [
  // KIP-101, "Alter Replication Protocol to use Leader Epoch rather than High Watermark for Truncation" (read in
  // summaries only). A follower's watermark lags, so it cuts off a committed entry, and then leads.
  plant('truncates-to-high-watermark', { broker: broker.provide({ guards: { keepsUncommitted: () => false } }) }, 6, [
    { kind: 'partition', nodes: ['b1', 'b2'], others: ['controller'], at: 434, for: 400 },
  ]),
  // KIP-903, "Replicas with stale broker epoch should not be allowed to join the ISR". A late request puts a broker
  // back in the ISR after it has lost its disk.
  plant(
    'rebooted-broker-joins-isr',
    { controller: controller.provide({ guards: { namesPresentLives: () => true } }) },
    0,
    [
      { kind: 'crash', node: 'b2', at: 350, downFor: 10 },
      { kind: 'delay', from: 'b1', to: 'controller', type: 'ALTER_ISR', nth: 1, by: 100 },
      { kind: 'crash', node: 'b2', at: 484, downFor: 10 },
      { kind: 'crash', node: 'b1', at: 484, downFor: 100 },
    ],
  ),
];
