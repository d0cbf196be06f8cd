// Cassandra's lightweight transactions on one row: each write and each serial read is a round of Paxos, whose ballot
// comes from the clock. A write that times out is not tried again. A row's value is the number of its last write.

import { broadcast, defineScenario, observer, reachable, reply, safety, sendToNode } from 'statequake';
import { and, assign, setup } from 'xstate';
import { planter } from '../bug.ts';
import { byId, FAULTS, HORIZON, including, isMajority, keepContext, monitor, type Ping } from '../kit.ts';

const REPLICAS = ['n1', 'n2', 'n3'] as const;

type Proposal = { ballot: number; value: number; committed: boolean };
type Message<Type> = { type: Type; from: string; ballot: number; proposal: Proposal };
type Request = Message<'PREPARE' | 'PROPOSE' | 'COMMIT'>;
type Row = { id: string; promised: number; proposal: Proposal };

const EMPTY: Proposal = { ballot: 0, value: 0, committed: true };

const replica = setup({
  types: { context: {} as Row, input: {} as Row, events: {} as Request | Ping },
  guards: {
    keepsPromise: ({ context, event }) => (event as Request).ballot >= context.promised,
    isNewest: ({ context, event }) => (event as Request).ballot >= context.proposal.ballot,
  },
  actions: {
    pong: sendToNode('monitor', { type: 'PONG' }),
    promise: assign({ promised: ({ context, event }) => Math.max(context.promised, (event as Request).ballot) }),
    store: assign({
      proposal: ({ event }) => ({ ...(event as Request).proposal, committed: event.type === 'COMMIT' }),
    }),
    reply: reply(({ context, event }, type: 'PROMISE' | 'ACCEPTED') => {
      const { ballot } = event as Request;
      return { type, from: context.id, ballot, proposal: context.proposal };
    }),
  },
}).createMachine({
  id: 'replica',
  context: ({ input }) => input,
  on: {
    PING: { actions: 'pong' },
    PREPARE: { guard: 'keepsPromise', actions: ['promise', { type: 'reply', params: 'PROMISE' }] },
    PROPOSE: { guard: 'keepsPromise', actions: ['promise', 'store', { type: 'reply', params: 'ACCEPTED' }] },
    COMMIT: { guard: 'isNewest', actions: ['promise', 'store'] },
  },
});

type Session = { id: string; op: number };

const coordinator = setup({
  types: {
    context: {} as Session & { ballot: number; heard: readonly string[]; proposal: Proposal },
    input: {} as Session,
    events: {} as Message<'PROMISE' | 'ACCEPTED'>,
  },
  guards: {
    isThisBallot: ({ context, event }) => event.ballot === context.ballot,
    hasQuorum: ({ context }) => isMajority(context.heard.length, REPLICAS.length),
    isWriter: ({ context }) => context.id === 'writer',
    mustPropose: () => true,
  },
  actions: {
    begin: assign(({ context }) => ({
      op: context.op + 1,
      ballot: Date.now() + (context.id === 'writer' ? 0 : 0.5),
      heard: [],
      proposal: EMPTY,
    })),
    count: assign({ heard: ({ context, event }) => including(context.heard, event.from) }),
    keepNewest: assign({
      proposal: ({ context: { proposal }, event }) =>
        event.proposal.ballot > proposal.ballot ? event.proposal : proposal,
    }),
    write: assign({ proposal: ({ context }) => ({ ...context.proposal, value: context.op }) }),
    stamp: assign({ heard: [], proposal: ({ context }) => ({ ...context.proposal, ballot: context.ballot }) }),
    ask: broadcast(REPLICAS, ({ context }, type: Request['type']) => {
      const { id: from, ballot, proposal } = context;
      return { type, from, ballot, proposal };
    }),
  },
  delays: { thinking: ({ context }) => (context.id === 'writer' ? 400 : 100) + Math.floor(Math.random() * 200) },
}).createMachine({
  id: 'coordinator',
  context: ({ input }) => ({ ...input, ballot: 0, heard: [], proposal: EMPTY }),
  initial: 'idle',
  states: {
    idle: { after: { thinking: 'busy' } },
    busy: {
      entry: 'begin',
      after: { 80: 'idle' },
      initial: 'preparing',
      states: {
        preparing: {
          entry: { type: 'ask', params: 'PREPARE' },
          always: [
            { guard: and(['hasQuorum', 'isWriter']), target: 'proposing', actions: 'write' },
            { guard: and(['hasQuorum', 'mustPropose']), target: 'proposing' },
            { guard: 'hasQuorum', target: '#coordinator.returned' },
          ],
          on: { PROMISE: { guard: 'isThisBallot', actions: ['count', 'keepNewest'] } },
        },
        proposing: {
          entry: ['stamp', { type: 'ask', params: 'PROPOSE' }],
          always: { guard: 'hasQuorum', target: '#coordinator.returned', actions: { type: 'ask', params: 'COMMIT' } },
          on: { ACCEPTED: { guard: 'isThisBallot', actions: 'count' } },
        },
      },
    },
    returned: { after: { thinking: 'busy' } },
  },
});

type Cluster = Record<'writer' | 'reader', typeof coordinator>;
/** `quietAfter` is the last write, if it had ended when the read began. `floor` is the newest value returned by then. */
type Read = { op: number; floor: number; quietAfter?: number; value?: number };

const history = observer<{ newest: number; reads: Read[] }, Cluster>(
  () => ({ newest: 0, reads: [] }),
  (state, { step, nodes: { writer, reader } }) => {
    if (step?.node === 'writer' && writer.matches('returned')) state.newest = Math.max(state.newest, writer.context.op);
    if (step?.node !== 'reader') return;
    const { op, proposal } = reader.context;
    if (state.reads.at(-1)?.op !== op) {
      const quietAfter = writer.up && writer.matches('busy') ? undefined : writer.context.op;
      state.reads.push({ op, floor: state.newest, quietAfter });
    }
    if (!reader.matches('returned')) return;
    state.reads.at(-1)!.value = proposal.value;
    state.newest = Math.max(state.newest, proposal.value);
  },
);

/** An operation takes effect before it ends, or never: so a later read shows the same value, or a later write. */
function isSerial(reads: readonly Read[]): boolean {
  const { value, floor } = reads.at(-1) ?? {};
  if (value === undefined) return true;
  return value >= floor! && reads.every((read) => (read.value ?? value) === value || value > (read.quietAfter ?? 0));
}

const plant = planter('cassandra', (name, parts: Partial<{ coordinator: typeof coordinator }>) =>
  defineScenario({
    name,
    nodes: {
      ...byId(['writer', 'reader'], (id) => ({
        machine: parts.coordinator ?? coordinator,
        input: { id, op: 0 },
        restart: keepContext<Session>,
      })),
      ...byId(REPLICAS, (id) => ({
        machine: replica,
        input: { id, promised: 0, proposal: EMPTY },
        restart: keepContext<Row>,
      })),
      monitor: { machine: monitor, input: { targets: REPLICAS } },
    },
    faults: FAULTS,
    horizon: HORIZON,
    observers: [history],
    properties: [
      safety('reads and writes are serial', ({ read }) => isSerial(read(history).reads)),
      reachable('three writes return', ({ read }) => read(history).newest >= 3),
    ],
  }),
);

const hasty = coordinator.provide({ guards: { mustPropose: ({ context }) => !context.proposal.committed } });

export const cassandraBugs = [
  // CASSANDRA-12126, read in Cassandra's tests and comments only. A read that meets no unfinished write proposes
  // nothing, so a later read can still finish a write that the first did not see.
  plant('cassandra-12126', { coordinator: hasty }, 121, []),
];
