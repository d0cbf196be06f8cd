// Three-phase commit. If the coordinator dies, the participants take turns to bring the others to their own state,
// and then decide by it.

import { broadcast, defineScenario, reachable, safety, sendToNode, termination } from 'statequake';
import { assign, setup, stateIn } from 'xstate';
import { planter } from './bug.ts';
import { byId, FAULTS, HORIZON, including, monitor, type Ping, without } from './kit.ts';

const PARTICIPANTS = ['p1', 'p2', 'p3'] as const;

type Order = 'CAN_COMMIT' | 'PRECOMMIT' | 'PREABORT' | 'COMMIT' | 'ABORT';
type Yes = { type: 'YES'; from: string };

const order = <Type extends Order>(params: Type) => ({ type: 'order', params }) as const;

const coordinator = setup({
  types: { context: {} as { votes: readonly string[] }, events: {} as Ping | Yes | { type: 'BEGIN' } },
  guards: { allVotedYes: ({ context }) => context.votes.length === PARTICIPANTS.length },
  actions: {
    pong: sendToNode('monitor', { type: 'PONG' }),
    countVote: assign({ votes: ({ context, event }) => including(context.votes, (event as Yes).from) }),
    order: broadcast(PARTICIPANTS, (_, type: Order) => ({ type })),
  },
}).createMachine({
  id: 'coordinator',
  context: { votes: [] },
  initial: 'idle',
  on: { PING: { actions: 'pong' } },
  states: {
    idle: { on: { BEGIN: 'collecting' } },
    collecting: {
      entry: order('CAN_COMMIT'),
      after: { 100: 'aborted' },
      always: { guard: 'allVotedYes', target: 'precommitting' },
      on: { YES: { actions: 'countVote' } },
    },
    precommitting: { entry: order('PRECOMMIT'), after: { 100: 'committed' } },
    committed: { tags: 'commit', entry: order('COMMIT') },
    aborted: { tags: 'abort', entry: order('ABORT') },
  },
});

type Seat = { id: string; rank: number };

const peersOf = ({ id }: Seat) => without<string>(PARTICIPANTS, id);

const participant = setup({
  types: { context: {} as Seat, input: {} as Seat, events: {} as Ping | { type: Order } },
  guards: { mayStepBack: () => true },
  actions: {
    pong: sendToNode('monitor', { type: 'PONG' }),
    vote: sendToNode('coordinator', ({ context }) => ({ type: 'YES', from: context.id })),
    order: broadcast(
      ({ context }) => peersOf(context),
      (_, type: Order) => ({ type }),
    ),
    alignToCommit: broadcast(({ context }) => peersOf(context), { type: 'PRECOMMIT' }),
  },
  delays: { ownTurn: ({ context }) => 300 * context.rank },
}).createMachine({
  id: 'participant',
  context: ({ input }) => input,
  initial: 'working',
  on: { PING: { actions: 'pong' } },
  states: {
    working: { after: { 400: 'aborted' }, on: { CAN_COMMIT: { target: 'voted', actions: 'vote' } } },
    voted: {
      after: { ownTurn: [{ guard: stateIn({ voted: 'precommitted' }), target: 'committing' }, { target: 'aborting' }] },
      on: { COMMIT: 'committed', ABORT: 'aborted' },
      initial: 'uncertain',
      states: {
        uncertain: { on: { PRECOMMIT: 'precommitted' } },
        precommitted: { on: { PREABORT: { guard: 'mayStepBack', target: 'uncertain' } } },
      },
    },
    committing: { entry: 'alignToCommit', after: { 100: { target: 'committed', actions: order('COMMIT') } } },
    aborting: { entry: order('PREABORT'), after: { 100: { target: 'aborted', actions: order('ABORT') } } },
    committed: { tags: 'commit' },
    aborted: { tags: 'abort' },
  },
});

const SITES = ['coordinator', ...PARTICIPANTS] as const;

const plant = planter('3pc', (name, parts: Partial<{ participant: typeof participant }>) =>
  defineScenario({
    name,
    nodes: {
      coordinator: { machine: coordinator },
      ...byId(PARTICIPANTS, (id, index) => ({
        machine: parts.participant ?? participant,
        input: { id, rank: index + 1 },
      })),
      monitor: { machine: monitor, input: { targets: SITES } },
    },
    workload: [{ at: 200, to: 'coordinator', event: { type: 'BEGIN' } }],
    // The protocol is for sites that crash for good, on a network that loses nothing else and is never very late.
    faults: {
      until: FAULTS.until,
      crash: { max: 3, loseInFlight: true },
      delay: { max: 3, by: [1, 20] },
      duplicate: FAULTS.duplicate,
      pause: { max: 2, for: [1, 10] },
    },
    horizon: HORIZON,
    properties: [
      safety(
        'all decide alike',
        ({ nodes }) =>
          !SITES.some((id) => nodes[id].hasTag('commit')) || !SITES.some((id) => nodes[id].hasTag('abort')),
      ),
      termination('the survivors decide', {
        done: ({ nodes }) =>
          SITES.every((id) => !nodes[id].up || nodes[id].hasTag('commit') || nodes[id].hasTag('abort')),
      }),
      reachable('someone commits', ({ nodes }) => nodes.p1.hasTag('commit')),
    ],
  }),
);

export const threePhaseBugs = [
  plant('stand-in-skips-precommit', { participant: participant.provide({ actions: { alignToCommit: () => {} } }) }, 1, [
    { kind: 'crash', node: 'coordinator', at: { node: 'p1', handles: 'PRECOMMIT', nth: 1 } },
    { kind: 'crash', node: 'p1', at: { enters: 'committed', nth: 1 } },
  ]),
  plant('precommit-never-undone', { participant: participant.provide({ guards: { mayStepBack: () => false } }) }, 0, [
    { kind: 'crash', node: 'coordinator', at: { node: 'p2', handles: 'PRECOMMIT', nth: 1 } },
    { kind: 'crash', node: 'p1', at: { enters: 'aborted', nth: 1 } },
  ]),
];
