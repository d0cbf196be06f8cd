import { broadcast, check, reply, run, sendToNode } from 'statequake';
import { expect, test } from 'vitest';
import { assign, createActor, createMachine, spawnChild } from 'xstate';
import { idle, plain } from '../verdicts/kit.ts';

const echo = createMachine({
  context: ({ input }) => ({ id: input }),
  on: { ASK: { actions: reply(({ context }) => ({ type: 'ANSWER', from: context.id })) } },
});

const asker = createMachine({
  context: { heard: [] },
  on: {
    GO: {
      actions: [
        broadcast(['a', 'b'], { type: 'ASK', from: 'asker' }),
        sendToNode('a', ({ self }) => ({ type: 'ASK', from: self })),
      ],
    },
    ANSWER: { actions: assign({ heard: ({ context, event }) => [...context.heard, event.from] }) },
  },
});

test('they reach nodes by id and by reference, on the tables', async () => {
  const scenario = plain(
    { asker: { machine: asker }, a: { machine: echo, input: 'a' }, b: { machine: echo, input: 'b' } },
    { workload: [{ at: 0, to: 'asker', event: { type: 'GO' } }] },
  );
  expect((await run(scenario)).world.nodes.asker.context.heard.toSorted()).toEqual(['a', 'a', 'b']);
  const { verdict, onStockActors } = await check(scenario, { runs: 20 });
  expect([verdict, onStockActors]).toEqual(['holds', {}]);
});

test('under plain createActor an id is a system id', () => {
  const entry = ['a', 'b'].map((id) => spawnChild(echo, { id, systemId: id, input: id }));
  const root = createMachine({ entry: [...entry, spawnChild(asker, { id: 'asker', systemId: 'asker' })] });
  const actor = createActor(root).start().system.get('asker');
  actor.send({ type: 'GO' });
  expect(actor.getSnapshot().context.heard).toEqual(['a', 'b', 'a']);
});

test.each([
  [broadcast(['other', 'othre'], { type: 'X' }), /sent a message to nobody.*"othre"/, /no node or actor.*'other'/],
  [broadcast('other', { type: 'X' }), /takes a list of nodes, not 'other'/],
  [sendToNode(() => undefined, { type: 'X' }), /was given undefined for the id of a node/],
  [reply({ type: 'X' }), /cannot answer GO: its `from` is undefined/],
])('a recipient that is not there is a mistake, and not the sender itself (%#)', async (actions, inRun, outside) => {
  const machine = createMachine({ on: { GO: { actions } } });
  const workload = [{ at: 0, to: 'one', event: { type: 'GO' } }];
  await expect(run(plain({ one: { machine }, other: { machine: idle } }, { workload }))).rejects.toThrow(inRun);

  const actor = createActor(machine);
  actor.subscribe({ error: () => {} });
  actor.start().send({ type: 'GO' });
  expect(actor.getSnapshot().error.message).toMatch(outside instanceof RegExp ? outside : inRun);
});
