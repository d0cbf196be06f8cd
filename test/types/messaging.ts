// Checked by the compiler, not run: each @ts-expect-error fails the type check if its line is accepted.

import { enqueueActions, setup } from 'xstate';
import { broadcast, reply, sendToNode } from '../../harness/index.ts';

setup({
  types: { context: {} as { peers: string[]; term: number }, events: {} as { type: 'ASK'; from: string } },
  actions: {
    tell: broadcast(
      ({ context }) => context.peers,
      ({ context }, type: 'YES' | 'NO') => ({ type, term: context.term }),
    ),
    answer: reply(({ event }) => ({ type: 'ANSWER', to: event.from })),
    each: enqueueActions(({ context, enqueue }) => enqueue(sendToNode(context.peers[0], { type: 'HELLO' }))),
    // @ts-expect-error the context has no such field
    misspelt: reply(({ context }) => ({ type: 'ANSWER', term: context.trem })),
    // @ts-expect-error one id is not a list
    single: broadcast('a', { type: 'HELLO' }),
    // @ts-expect-error an event has a type
    untyped: sendToNode('a', { term: 1 }),
  },
}).createMachine({
  context: { peers: [], term: 0 },
  entry: [{ type: 'tell', params: 'YES' }, 'each', sendToNode('a', ({ context }) => ({ type: 'HI', n: context.term }))],
  // @ts-expect-error not one of its parameters
  exit: { type: 'tell', params: 'MAYBE' },
  on: { ASK: { actions: ['answer', reply(({ event }) => ({ type: 'ANSWER', to: event.from }))] } },
});
