import { run, safety } from 'statequake';
import { expect, test } from 'vitest';
import { assign, createActor, createMachine } from 'xstate';
import { events } from '../../support/toys.ts';
import { checked, idle, plain } from './kit.ts';

const rest = { workload: events({ 10: 'GO' }), limits: { stepMs: 150 } };
const doing = (actions) => ({ a: createMachine({ on: { GO: { actions } } }) });
const flipper = createMachine({ initial: 'heads', states: { heads: { always: 'tails' }, tails: { always: 'heads' } } });

function spin() {
  for (;;);
}

async function chain() {
  for (;;) await Promise.resolve();
}

test.each([
  ['a loop', spin],
  ['a chain of promises', () => void chain()],
  ['a loop in an actor of its own', () => createActor(createMachine({ entry: spin })).start()],
])('%s is a violation that names the node and the step', async (_, action) => {
  const { violation } = await run(plain(doing(action), rest), {});
  expect(violation).toMatchObject({ kind: 'loop', node: 'a', at: 10, detail: expect.stringContaining('step 2 (GO)') });
});

test('a check finds a loop that needs a fault, and keeps only that fault', async () => {
  const machine = createMachine({
    context: ({ input }) => ({ ...input }),
    entry: ({ context }) => context.torn && spin(),
  });
  const faults = { crash: { max: 1, downFor: 1 }, pause: { max: 2, for: 5 } };
  const { violation } = await checked({ a: { machine, restart: () => ({ torn: true }) } }, { ...rest, faults });
  expect(violation).toMatchObject({ kind: 'loop', faults: [{ kind: 'crash' }] });
}, 20_000);

test.each([
  ['a node', { a: flipper }],
  ['a child', { a: createMachine({ invoke: { src: flipper } }) }],
  ['an actor of its own', doing(() => createActor(flipper).start())],
])('the story of an `always` loop in %s names the states', async (_, nodes) => {
  const { violation } = await checked(nodes, { workload: rest.workload });
  expect([violation.kind, violation.story]).toEqual(['loop', expect.stringMatching(/heads|tails/)]);
});

test('an endless predicate is a mistake that names it', async () => {
  await expect(checked({ a: idle }, { ...rest, properties: [safety('patient', spin)] })).rejects.toThrow(
    /"patient".* did not return/,
  );
});

test.each([Date, performance].map((clock) => [() => clock.now()]))('a busy wait on a clock ends', async (now) => {
  const wait = () => {
    const start = now();
    while (now() < start + 40);
    return { waited: now() - start };
  };
  const { verdict, world } = await run(plain(doing(assign(wait)), { workload: rest.workload }), {});
  expect([verdict, Math.floor(world.nodes.a.context.waited)]).toEqual(['holds', 40]);
});
