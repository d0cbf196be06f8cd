// Two proposers and three acceptors. It holds; `--param bug=true` makes an acceptor forget its promise in a crash.

import { defineScenario, reachable, safety } from 'statequake';
import type { SnapshotFrom } from 'xstate';
import { acceptor, ACCEPTORS, proposer, type Votes } from './paxos.machine.ts';

type Restart = (last: SnapshotFrom<typeof acceptor>) => Votes;

const keepsAll: Restart = ({ context }) => context;

// The bug: it writes to disk when it accepts, but not when it promises.
export const forgetsPromise: Restart = ({ context }) => ({ ...context, promised: context.accepted?.ballot ?? 0 });

export default defineScenario({
  name: 'paxos',
  params: { bug: false },
  build: ({ bug }) => {
    const acceptorNode = (id: string) => ({
      machine: acceptor,
      input: { id, promised: 0 },
      restart: bug ? forgetsPromise : keepsAll,
    });
    return {
      nodes: {
        p1: { machine: proposer, input: { id: 'p1', ballot: 1 } },
        p2: { machine: proposer, input: { id: 'p2', ballot: 2 } },
        a1: acceptorNode('a1'),
        a2: acceptorNode('a2'),
        a3: acceptorNode('a3'),
      },
      workload: [
        { at: 0, to: 'p1', event: { type: 'PROPOSE' } },
        { at: [0, 50], to: 'p2', event: { type: 'PROPOSE' } },
      ],
      faults: {
        crash: { max: 1, nodes: ACCEPTORS, downFor: [1, 50] },
        drop: { max: 2 },
        delay: { max: 2, by: [1, 80] },
      },
      horizon: 500,
      interchangeable: [ACCEPTORS],
      properties: [
        safety('one value is decided', ({ nodes: { p1, p2 } }) => {
          return !p1.context.decided || !p2.context.decided || p1.context.decided === p2.context.decided;
        }),
        reachable('both proposers decide', ({ nodes: { p1, p2 } }) => p1.matches('decided') && p2.matches('decided')),
      ],
    };
  },
});
