import { defineScenario, reachable } from 'statequake';
import { assign } from 'xstate';
import { type Append, type Candidacy, server as exampleServer } from '../../../examples/raft.machine.ts';
import { forgetsVote, history, keepsDisk, leaderIsComplete, oneLeader, SERVERS } from '../../../examples/raft.ts';
import { planter } from './bug.ts';
import { byId, FAULTS, HORIZON, without } from './kit.ts';

// The example has three time-outs to choose from, so its servers often stand at the same moment. These seldom do.
const server = exampleServer.provide({ delays: { electionTimeout: () => 150 + Math.floor(Math.random() * 150) } });

interface Parts {
  server: typeof server;
  restart: typeof keepsDisk;
}

const plant = planter('raft', (name, parts: Partial<Parts>) =>
  defineScenario({
    name,
    nodes: byId(SERVERS, (id) => ({
      machine: parts.server ?? server,
      input: { id, peers: without(SERVERS, id), term: 0, log: [] },
      restart: parts.restart ?? keepsDisk,
    })),
    // A client offers each write to every server, and whoever leads takes it.
    workload: [400, 700, 1000, 1300, 1600].flatMap((at) =>
      SERVERS.map((to) => ({ at, to, event: { type: 'WRITE' as const, value: at } })),
    ),
    faults: FAULTS,
    horizon: HORIZON,
    observers: [history],
    properties: [
      oneLeader,
      leaderIsComplete,
      reachable('three entries are committed', (w) => w.read(history).committed.length >= 3),
    ],
  }),
);

export const raftBugs = [
  plant('vote-not-persisted', { restart: forgetsVote }, 1434, [
    { kind: 'crash', node: 's3', at: { handles: 'REQUEST_VOTE', nth: 1 }, downFor: 10 },
  ]),
  plant('counts-old-votes', { server: server.provide({ guards: { isVoteOfThisTerm: () => true } }) }, 425, [
    { kind: 'delay', from: 's3', to: 's1', type: 'VOTE', nth: 1, by: 224 },
  ]),
  plant(
    'longest-log-wins',
    {
      server: server.provide({
        guards: { isUpToDate: ({ context, event }) => (event as Candidacy).length >= context.log.length },
      }),
    },
    5,
    [
      { kind: 'partition', nodes: ['s1'], at: 390, for: 420 },
      { kind: 'crash', node: 's2', at: 800, downFor: 500 },
    ],
  ),
  plant(
    'stale-append-truncates',
    {
      server: server.provide({
        actions: {
          storeEntry: assign({
            log: ({ context, event }) => {
              const { after, entry } = event as Append;
              return [...context.log.slice(0, after), ...(entry ? [entry] : [])];
            },
          }),
        },
      }),
    },
    0,
    [
      { kind: 'delay', from: 's1', to: 's2', type: 'APPEND', nth: 3, by: 200 },
      { kind: 'partition', nodes: ['s1', 's2'], at: { node: 's2', handles: 'REQUEST_VOTE', nth: 1 }, for: 471 },
    ],
  ),
  plant('commits-entry-of-old-term', { server: server.provide({ guards: { mayCommit: () => true } }) }, 5, [
    { kind: 'crash', node: 's1', at: 400.5, downFor: 300 },
    { kind: 'crash', node: 's2', at: 700.5, downFor: 350 },
    { kind: 'crash', node: 's1', at: { handles: 'APPENDED', nth: 12 }, downFor: 500 },
  ]),
];
