import { spawnSync } from 'node:child_process';
import { check, choose, prove, run, safety, script } from 'statequake';
import { expect, test } from 'vitest';
import { assign, createActor, createMachine } from 'xstate';
import { project } from '../../support/cli.ts';
import { events } from '../../support/toys.ts';
import { checked, idle, plain } from './kit.ts';

const rest = { workload: events({ 10: 'GO' }), limits: { stepMs: 100 } };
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

test('so it is in a script', async () => {
  const { violation, story } = await script(plain(doing(spin), rest), (s) => s.runFor(20));
  expect([violation.kind, story]).toEqual(['loop', expect.stringContaining('never finishes step 2 (GO)')]);
});

const block = (length) => () => void Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, length);

test.each([
  ['run', (scenario) => run(scenario, {})],
  ['script', (scenario) => script(scenario, () => {})],
])('%s does not accuse steps that pass the limit only together', async (_, verdictOf) => {
  const workload = Array.from({ length: 12 }, (_, at) => ({ at, to: 'a', event: { type: 'GO' } }));
  expect((await verdictOf(plain(doing(block(60)), { workload, limits: { stepMs: 300 } }))).verdict).toBe('holds');
});

test('nor does prove, which cannot pause between the ways that a step can go', async () => {
  const a = createMachine({ context: () => ({ digit: choose([0, 1, 2, 3, 4, 5, 6, 7]) }), entry: block(50) });
  const properties = [safety('not 7', ({ nodes }) => nodes.a.context.digit !== 7)];
  expect((await prove(plain({ a }, { properties, limits: { stepMs: 300 } }))).violation.property).toBe('not 7');
});

test('a chain of promises is stopped before it has used up the heap', () => {
  const source = `
    import { defineScenario, safety, script } from 'statequake';
    import { createMachine } from 'xstate';
    const next = (kept) => Promise.resolve().then(() => next([kept, new Array(100)]));
    const nodes = { a: { machine: createMachine({ entry: () => void next() }) } };
    const properties = [safety('p', () => true)];
    const scenario = defineScenario({ name: 'chain', nodes, horizon: 9, limits: { stepMs: 3000 }, properties });
    console.log((await script(scenario, () => {})).violation.kind);`;
  const options = { cwd: project({ 'chain.mjs': source }), encoding: 'utf8' } as const;
  expect(spawnSync(process.execPath, ['--max-old-space-size=200', 'chain.mjs'], options).stdout).toBe('loop\n');
});

test('a long chain of promises is not blamed for a heap that something else has filled', () => {
  const source = `
    import { defineScenario, run, safety } from 'statequake';
    import { createMachine } from 'xstate';
    globalThis.kept = Array.from({ length: 17 }, () => new Array(1e6).fill(1.5));
    const count = async () => { for (let i = 0; i < 300_000; i++) await i; };
    const nodes = { a: { machine: createMachine({ entry: () => void count() }) } };
    const scenario = defineScenario({ name: 'chain', nodes, horizon: 9, properties: [safety('p', () => true)] });
    console.log((await run(scenario)).verdict);`;
  const options = { cwd: project({ 'chain.mjs': source }), encoding: 'utf8' } as const;
  expect(spawnSync(process.execPath, ['--max-old-space-size=200', 'chain.mjs'], options).stdout).toBe('holds\n');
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

test.each([check, prove])('an endless predicate is a mistake that names it: %#', async (search) => {
  await expect(search(plain({ a: idle }, { ...rest, properties: [safety('patient', spin)] }))).rejects.toThrow(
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
