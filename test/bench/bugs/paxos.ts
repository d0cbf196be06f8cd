// Single-decree Paxos: three proposers, each with a value of its own, and three acceptors.

import { defineScenario, reachable, safety } from 'statequake';
import { assign, createMachine, type SnapshotFrom } from 'xstate';
import * as example from '../../../examples/paxos.machine.ts';
import { ACCEPTORS, type Answer, proposer, type Votes } from '../../../examples/paxos.machine.ts';
import { forgetsPromise } from '../../../examples/paxos.ts';
import { planter } from './bug.ts';
import { byId, FAULTS, HORIZON, monitor, pong } from './kit.ts';

const PROPOSERS = ['p1', 'p2', 'p3'] as const;

/** The example's acceptor, which here also answers the monitor. */
const { config, implementations } = example.acceptor;
const acceptor: typeof example.acceptor = createMachine(
  { ...config, on: { PING: { actions: pong }, ...config.on } },
  implementations,
);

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
    interchangeable: [ACCEPTORS],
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
        actions: { adoptPrior: assign({ prior: ({ context, event }) => (event as Answer).accepted ?? context.prior }) },
      }),
    },
    0,
    [{ kind: 'partition', nodes: ['p1', 'a1'], at: { enters: 'accepting', nth: 1 }, for: 90 }],
  ),
  plant('counts-old-promises', { proposer: proposer.provide({ guards: { promisesThisBallot: () => true } }) }, 3, [
    { kind: 'delay', from: 'a1', to: 'p1', type: 'PROMISE', nth: 1, by: 92 },
    { kind: 'delay', from: 'a2', to: 'p1', type: 'PROMISE', nth: 1, by: 92 },
  ]),
  plant('promise-not-persisted', { restartAcceptor: forgetsPromise }, 1, [
    { kind: 'delay', from: 'p1', to: 'a2', type: 'ACCEPT', nth: 1, by: 80 },
    { kind: 'drop', from: 'p1', to: 'a3', type: 'ACCEPT', nth: 1 },
    { kind: 'crash', node: 'a2', at: { handles: 'PREPARE', nth: 2 }, downFor: 25 },
  ]),
  plant(
    'accept-keeps-old-promise',
    {
      acceptor: acceptor.provide({
        actions: {
          accept: assign(({ event: { ballot, value } }) => ({ accepted: { ballot, value } })),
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
