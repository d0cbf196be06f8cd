import { check, prove, run, safety } from 'statequake';
import { expect, test } from 'vitest';
import { createMachine } from 'xstate';
import { events, sink, to, toy } from '../../support/toys.ts';

const command = createMachine({
  initial: 'running',
  after: { 50: { actions: to('b', { type: 'LATE' }) } },
  states: { running: { on: { QUIT: 'quitting' } }, quitting: { entry: () => process.exit(2) } },
});
const rest = { workload: events({ 10: 'QUIT' }), faults: {} };

test.each(['tables', 'xstate'])('on %s, a node with mayExit ends at process.exit, with its timers', async (engine) => {
  const { verdict, world } = await run(toy({ a: { machine: command, mayExit: true }, b: sink }, rest), {}, { engine });
  expect([verdict, world.nodes.a.status, world.nodes.b.context.got]).toEqual(['holds', 'done', []]);
  expect((await run(toy({ a: command, b: sink }, rest), {}, { engine })).verdict).toBe('violated');
});

test('a check goes on after it, and prove refuses it', async () => {
  const nodes = { a: { machine: command, mayExit: true }, b: createMachine({}) };
  const faults = { crash: { max: 1, downFor: [1, 20] } };
  expect((await check(toy(nodes, { ...rest, faults }), { runs: 200 })).verdict).toBe('holds');
  const stays = safety('stays', ({ nodes: { a } }) => a.status !== 'done');
  expect((await check(toy(nodes, { ...rest, properties: [stays] }))).verdict).toBe('violated');
  await expect(prove(toy(nodes, rest))).rejects.toThrow('it ends its process');
});
