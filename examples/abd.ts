// Two clients and three replicas. It holds; `--param bug=true` makes a read return without storing what it found.

import { defineScenario, linearizable, registerModel } from 'statequake';
import { client, EMPTY, replica } from './abd.machine.ts';

// The bug: a read that has found a version returns it at once.
const neverWritesBack = { guards: { mustWriteBack: () => false } };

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
      interchangeable: [['r1', 'r2', 'r3'] as const],
      properties: [linearizable('the replicas act as one register', { model: registerModel(EMPTY.value) })],
    };
  },
});
