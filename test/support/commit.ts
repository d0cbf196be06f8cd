import { defineScenario, reachable, safety, termination } from 'statequake';
import { enqueueActions, setup } from 'xstate';

const PARTICIPANTS = ['p1', 'p2'];

const coordinator = setup({
  actions: {
    broadcast: enqueueActions(({ enqueue, system }, type: string) => {
      for (const id of PARTICIPANTS) enqueue.sendTo(system.get(id), { type });
    }),
  },
}).createMachine({
  id: 'coordinator',
  initial: 'idle',
  states: {
    idle: { on: { BEGIN: 'committed' } },
    committed: { entry: { type: 'broadcast', params: 'COMMIT' } },
    unused: {},
  },
});

const participant = setup({ guards: { isImpatient: () => true } }).createMachine({
  id: 'participant',
  initial: 'prepared',
  states: {
    prepared: { on: { COMMIT: 'committed' }, after: { 100: { guard: 'isImpatient', target: 'aborted' } } },
    committed: { type: 'final' },
    aborted: { type: 'final' },
  },
});

/** The second half of a commit, in which a participant that times out aborts. One lost or late COMMIT splits it. */
export function commit(faults: object, name = 'commit') {
  return defineScenario({
    name,
    nodes: { coordinator: { machine: coordinator }, p1: { machine: participant }, p2: { machine: participant } },
    workload: [{ at: 0, to: 'coordinator', event: { type: 'BEGIN' } }],
    faults,
    horizon: 1000,
    properties: [
      safety('all decide alike', ({ nodes }) => !(nodes.p1.matches('committed') && nodes.p2.matches('aborted'))),
      termination('all decide', { done: ({ nodes }) => nodes.p1.status === 'done' && nodes.p2.status === 'done' }),
      reachable('someone commits', ({ nodes }) => nodes.p1.matches('committed')),
    ],
  });
}
