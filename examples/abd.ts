// Two clients and three replicas. It holds; `--param bug=true` makes a read return without storing what it found.

import { defineScenario, observer, reachable, safety } from 'statequake';
import { client, compare, EMPTY, replica, type Version } from './abd.machine.ts';

const CLIENTS = ['c1', 'c2'] as const;
type Clients = Record<(typeof CLIENTS)[number], typeof client>;

/** The newest version that any operation has returned: now, and when each client's operation began. */
const returned = observer<{ newest: Version; began: Record<string, { op: number; after: Version }> }, Clients>(
  () => ({ newest: EMPTY, began: {} }),
  (state, { step, nodes }) => {
    const id = CLIENTS.find((other) => other === step?.node);
    if (!id) return;
    const { op, version } = nodes[id].context;
    if (state.began[id]?.op !== op) state.began[id] = { op, after: state.newest };
    if (nodes[id].matches('returned') && compare(version, state.newest) > 0) state.newest = version;
  },
);

// The bug: a read that has found a version returns it at once.
export const neverWritesBack = { guards: { mustWriteBack: () => false } };

export default defineScenario({
  name: 'abd',
  params: { bug: false },
  build: ({ bug }) => {
    const machine = bug ? client.provide(neverWritesBack) : client;
    const replicaNode = (id: string) => ({
      machine: replica,
      input: { id, version: EMPTY },
      restart: 'snapshot' as const,
    });
    return {
      nodes: {
        c1: { machine, input: { id: 'c1', rank: 1, op: 0 } },
        c2: { machine, input: { id: 'c2', rank: 2, op: 0 } },
        r1: replicaNode('r1'),
        r2: replicaNode('r2'),
        r3: replicaNode('r3'),
      },
      faults: { drop: { max: 3 }, delay: { max: 2, by: [1, 100] } },
      horizon: 300,
      observers: [returned],
      properties: [
        safety(
          'a read is never older than what has been returned before it',
          ({ nodes, read }, id) => {
            const { writing, version } = nodes[id].context;
            return !nodes[id].matches('returned') || writing || compare(version, read(returned).began[id].after) >= 0;
          },
          { each: CLIENTS },
        ),
        reachable('a write returns', ({ read }) => read(returned).newest.value !== ''),
      ],
    };
  },
});
