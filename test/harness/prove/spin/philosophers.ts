// Polite dining philosophers: one who cannot have her second fork puts the first down, and tries again later. Each eats
// once. `philosophers.pml` is the same in Promela.
//
// The bug: all begin with their left fork, so they can pick up and put down in step for ever. The cure: each begins with
// the lower of her two forks.

import { defineScenario, reply, sendToNode, termination } from 'statequake';
import { setup } from 'xstate';

const SEATS = 3;

const fork = setup({
  actions: { give: reply({ type: 'YOURS' }), refuse: reply({ type: 'IN_USE' }) },
}).createMachine({
  id: 'fork',
  initial: 'lying',
  states: {
    lying: { on: { TAKE: { target: 'held', actions: 'give' } } },
    held: { on: { TAKE: { actions: 'refuse' }, PUT_DOWN: 'lying' } },
  },
});

const tell = (which: 'first' | 'second', type: string) =>
  sendToNode(
    ({ context }) => context[which],
    ({ context }) => ({ type, from: context.id }),
  );

const philosopher = setup({
  actions: {
    takeFirst: tell('first', 'TAKE'),
    takeSecond: tell('second', 'TAKE'),
    putDownFirst: tell('first', 'PUT_DOWN'),
    putDownSecond: tell('second', 'PUT_DOWN'),
  },
}).createMachine({
  id: 'philosopher',
  context: ({ input }) => input,
  initial: 'thinking',
  states: {
    thinking: { after: { 10: 'wantsFirst' } },
    wantsFirst: { entry: 'takeFirst', on: { YOURS: 'wantsSecond', IN_USE: 'thinking' } },
    wantsSecond: {
      entry: 'takeSecond',
      on: { YOURS: 'eating', IN_USE: { target: 'thinking', actions: 'putDownFirst' } },
    },
    eating: { after: { 5: { target: 'fed', actions: ['putDownFirst', 'putDownSecond'] } } },
    fed: {},
  },
});

export default defineScenario({
  name: 'philosophers',
  params: { bug: false },
  build: ({ bug }) => {
    const ids = Array.from({ length: SEATS }, (_, seat) => `p${seat}`);
    const nodesAt = (id: string, seat: number) => {
      const beside = [seat, (seat + 1) % SEATS];
      const [first, second] = (bug ? beside : beside.toSorted((a, b) => a - b)).map((place) => `f${place}`);
      return [
        [id, { machine: philosopher, input: { id, first, second } }],
        [`f${seat}`, { machine: fork }],
      ];
    };
    return {
      nodes: Object.fromEntries(ids.flatMap(nodesAt)),
      network: { latency: 1, fifo: true },
      horizon: 300,
      properties: [termination('all have eaten', ({ nodes }) => ids.every((id) => nodes[id].matches('fed')))],
    };
  },
});
