// Two-phase commit with cooperative termination: a participant in doubt asks the coordinator and its peers.

import { broadcast, defineScenario, reachable, reply, safety, sendToNode, termination } from 'statequake';
import { assign, setup, type SnapshotFrom } from 'xstate';
import { planter } from './bug.ts';
import { byId, FAULTS, HORIZON, including, monitor, type Ping, without } from './kit.ts';

const PARTICIPANTS = ['p1', 'p2', 'p3'] as const;

type Query = { type: 'QUERY'; from: string };
type Decision = 'COMMIT' | 'ABORT';

const coordinator = setup({
  types: {
    context: {} as { log?: string; votes: readonly string[] },
    input: {} as { log?: string },
    events: {} as Ping | Query | { type: 'BEGIN' } | { type: 'YES'; from: string } | { type: 'NO' },
  },
  guards: {
    logged: ({ context }, state: string) => context.log === state,
    hasLog: ({ context }) => context.log !== undefined && context.log !== 'idle',
    allVotedYes: ({ context }) => context.votes.length === PARTICIPANTS.length,
  },
  actions: {
    pong: sendToNode('monitor', { type: 'PONG' }),
    prepare: broadcast(({ context }) => PARTICIPANTS.filter((id) => !context.votes.includes(id)), { type: 'PREPARE' }),
    countVote: assign({ votes: ({ context, event }) => including(context.votes, (event as Query).from) }),
    announce: broadcast(PARTICIPANTS, (_, type: Decision) => ({ type })),
    answer: reply((_, type: Decision) => ({ type })),
  },
}).createMachine({
  id: 'coordinator',
  context: ({ input }) => ({ ...input, votes: [] }),
  initial: 'recovering',
  on: { PING: { actions: 'pong' } },
  states: {
    recovering: {
      always: [
        { guard: { type: 'logged', params: 'committed' }, target: 'committed' },
        { guard: 'hasLog', target: 'aborted' },
        { target: 'idle' },
      ],
    },
    idle: { on: { BEGIN: 'collecting' } },
    collecting: {
      after: { 500: 'aborted' },
      always: { guard: 'allVotedYes', target: 'committed' },
      on: { YES: { actions: 'countVote' }, NO: 'aborted' },
      initial: 'asking',
      states: { asking: { entry: 'prepare', after: { 150: { target: 'asking', reenter: true } } } },
    },
    committed: {
      entry: { type: 'announce', params: 'COMMIT' },
      on: { QUERY: { actions: { type: 'answer', params: 'COMMIT' } } },
    },
    aborted: {
      entry: { type: 'announce', params: 'ABORT' },
      on: { QUERY: { actions: { type: 'answer', params: 'ABORT' } } },
    },
  },
});

interface Ledger {
  id: string;
  log?: string;
  voted?: boolean;
}

const participant = setup({
  types: {
    context: {} as Ledger,
    input: {} as Ledger,
    events: {} as Ping | Query | { type: 'PREPARE' } | { type: 'COMMIT' } | { type: 'ABORT' },
  },
  guards: { logged: ({ context }, state: string) => context.log === state },
  actions: {
    pong: sendToNode('monitor', { type: 'PONG' }),
    markVoted: assign({ voted: true }),
    vote: sendToNode('coordinator', ({ context }, type: 'YES' | 'NO') => ({ type, from: context.id })),
    query: broadcast(
      ({ context }) => ['coordinator', ...without<string>(PARTICIPANTS, context.id)],
      ({ context }) => ({ type: 'QUERY', from: context.id }),
    ),
    answer: reply((_, type: Decision) => ({ type })),
  },
}).createMachine({
  id: 'participant',
  context: ({ input }) => input,
  initial: 'recovering',
  on: { PING: { actions: 'pong' } },
  states: {
    recovering: {
      always: [
        { guard: { type: 'logged', params: 'prepared' }, target: 'prepared' },
        { guard: { type: 'logged', params: 'committed' }, target: 'committed' },
        { guard: { type: 'logged', params: 'aborted' }, target: 'aborted' },
        { target: 'working' },
      ],
    },
    working: {
      on: {
        PREPARE: { target: 'prepared', actions: ['markVoted', { type: 'vote', params: 'YES' }] },
        QUERY: { target: 'aborted', actions: { type: 'answer', params: 'ABORT' } },
        ABORT: 'aborted',
      },
    },
    prepared: {
      after: { 100: { target: 'prepared', reenter: true, actions: 'query' } },
      on: { PREPARE: { actions: { type: 'vote', params: 'YES' } }, COMMIT: 'committed', ABORT: 'aborted' },
    },
    committed: { on: { QUERY: { actions: { type: 'answer', params: 'COMMIT' } } } },
    aborted: {
      on: {
        PREPARE: { actions: { type: 'vote', params: 'NO' } },
        QUERY: { actions: { type: 'answer', params: 'ABORT' } },
      },
    },
  },
});

interface Parts {
  coordinator: typeof coordinator;
  restartCoordinator: 'snapshot' | ((last: SnapshotFrom<typeof coordinator>) => { log?: string });
  restartParticipant: (last: SnapshotFrom<typeof participant>) => Ledger;
  monitored: boolean;
}

const SOUND: Parts = {
  coordinator,
  restartCoordinator: ({ value }) => ({ log: typeof value === 'string' ? value : 'collecting' }),
  restartParticipant: ({ context, value }) => ({ ...context, log: value }),
  monitored: true,
};

function version(name: string, changes: Partial<Parts>) {
  const parts = { ...SOUND, ...changes };
  const nodes = {
    coordinator: { machine: parts.coordinator, input: {}, restart: parts.restartCoordinator },
    ...byId(PARTICIPANTS, (id) => ({ machine: participant, input: { id }, restart: parts.restartParticipant })),
  };
  const watcher = { monitor: { machine: monitor, input: { targets: Object.keys(nodes) } } };
  return defineScenario({
    name,
    nodes: parts.monitored ? { ...nodes, ...watcher } : nodes,
    workload: [{ at: 200, to: 'coordinator', event: { type: 'BEGIN' } }],
    faults: FAULTS,
    horizon: HORIZON,
    properties: [
      safety(
        'all decide alike',
        (w) =>
          !PARTICIPANTS.some((id) => w.nodes[id].matches('committed')) ||
          !PARTICIPANTS.some((id) => w.nodes[id].matches('aborted')),
      ),
      safety(
        'a commit has every vote',
        (w) => !w.nodes.coordinator.matches('committed') || PARTICIPANTS.every((id) => w.nodes[id].context.voted),
        { each: ['coordinator'] },
      ),
      termination('nobody is left in doubt', {
        done: (w) => !PARTICIPANTS.some((id) => w.nodes[id].matches('prepared')),
      }),
      reachable('someone commits', (w) => w.nodes.p1.matches('committed')),
    ],
  });
}

/** The sound protocol with no routine traffic. */
export const twoPhaseCommit = version('two-phase-commit', { monitored: false });

const plant = planter('2pc', version);

export const commitBugs = [
  plant(
    'counts-votes-not-voters',
    {
      coordinator: coordinator.provide({
        actions: { countVote: assign({ votes: ({ context, event }) => [...context.votes, (event as Query).from] }) },
      }),
    },
    11,
    [{ kind: 'duplicate', from: 'p1', to: 'coordinator', type: 'YES', nth: 1 }],
  ),
  plant('snapshot-loses-timeout', { restartCoordinator: 'snapshot' }, 0, [
    { kind: 'crash', node: 'coordinator', at: { enters: 'collecting', nth: 1 }, downFor: 50 },
  ]),
  plant(
    'decision-not-logged',
    { restartCoordinator: ({ value }) => ({ log: value === 'idle' ? 'idle' : 'collecting' }) },
    0,
    [{ kind: 'crash', node: 'coordinator', at: { enters: 'committed', nth: 1 }, sends: 1, downFor: 10 }],
  ),
  plant(
    'abort-before-vote-not-logged',
    { restartParticipant: ({ context, value }) => (context.voted ? { ...context, log: value } : { id: context.id }) },
    0,
    [
      { kind: 'drop', from: 'coordinator', to: 'p3', type: 'PREPARE', nth: 1 },
      { kind: 'crash', node: 'p3', at: 330, downFor: 10 },
    ],
  ),
];
