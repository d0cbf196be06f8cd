import fc from 'fast-check';
import { check, defineScenario, progress, requireRange, run, safety, termination } from 'statequake';
import { expect, test } from 'vitest';
import { and, createMachine, enqueueActions, fromCallback, sendTo } from 'xstate';
import { ENGINES, sink, to, toy } from '../../support/toys.ts';

const mistake = (message: RegExp) =>
  expect.objectContaining({ name: 'InputError', message: expect.stringMatching(message) });
const machine = (config: object) => ({
  nodes: { a: { machine: createMachine(config as never) }, peer: { machine: sink } },
});

test.each<[string, object, RegExp]>([
  ['a misspelt key', { horizon: undefined, horizn: 5 }, /Unknown key "horizn". Did you mean "horizon"/],
  ['a misspelt fault', { faults: { crahs: { max: 1 } } }, /at faults: Unknown key "crahs". Did you mean "crash"/],
  ['a misspelt node key', { nodes: { a: { machine: sink, inptu: 1 } } }, /nodes.a: .*Did you mean "input"/],
  [
    'a misspelt option of a property',
    { properties: [progress('p', { eventually: () => true, witin: 5 } as never)] },
    /Did you mean "within"/,
  ],
  [
    'an inverted range',
    { network: { latency: [10, 1] } },
    /network.latency: The range \[10, 1\] is inverted. Write \[1, 10\]/,
  ],
  ['a negative length', { faults: { delay: { max: 1, by: [-1, 5] } } }, /faults.delay.by: .*not negative/],
  ['until past the horizon', { faults: { until: 2000 } }, /faults.until: 2000 is past the horizon, 1000/],
  ['one property that is not in a list', { properties: safety('p', () => true) }, /properties: Expected a list/],
  ['no nodes', { nodes: {} }, /There are no nodes/],
  ['a bare function as a property', { properties: [() => true] }, /properties\[0\]: .*safety\(/],
  [
    'an async predicate',
    { properties: [safety('p', (async () => false) as never)] },
    /properties\[0\].goal: .*Remove `async`/,
  ],
  [
    'an async goal',
    { properties: [progress('p', { eventually: (async () => false) as never })] },
    /properties\[0\].goal: .*Remove `async`/,
  ],
  [
    'a promise from a predicate',
    { properties: [safety('p', (() => Promise.resolve(false)) as never)] },
    /"p" returned a promise/,
  ],
  [
    'an option of another kind of property',
    { properties: [termination('p', { within: 5 } as never)] },
    /Unknown key "within"/,
  ],
  [
    'a misspelt state',
    {
      ...machine({ initial: 'committed', states: { committed: {} } }),
      properties: [safety('p', (w) => !w.nodes.a.matches('commited'))],
    },
    /state "commited".*Did you mean "committed"/,
  ],
  [
    'an unknown node in a broadcast',
    machine({
      entry: enqueueActions(({ enqueue, system }) =>
        ['per', 'peer'].forEach((id) => enqueue.sendTo(system.get(id), { type: 'X' })),
      ),
    }),
    /Unknown node "per"/,
  ],
  [
    'a direct send to an unknown node',
    machine({ entry: ({ system }) => system.get('per').send({ type: 'X' }) }),
    /Unknown node "per"/,
  ],
  [
    'a node addressed as a child',
    machine({ entry: sendTo('peer', { type: 'X' }) }),
    /write sendTo.*system.get\('peer'\)/,
  ],
  [
    'a delay that is undefined',
    {
      nodes: {
        a: {
          machine: createMachine(
            { after: { patience: {} } },
            { delays: { patience: ({ context }) => context.missing } },
          ),
        },
      },
    },
    /delay "patience" .* is undefined/,
  ],
  [
    'an unimplemented action in a child',
    machine({ invoke: { src: createMachine({ entry: enqueueActions(({ enqueue }) => enqueue('save' as never)) }) } }),
    /action "save"/,
  ],
  [
    'an unknown receiver',
    { workload: [{ at: 0, to: 'aa', event: { type: 'X' } }] },
    /workload\[0\].to: Unknown node "aa". Did you mean "a"/,
  ],
  ['an unknown victim', { faults: { crash: { max: 1, nodes: ['z'] } } }, /faults.crash.nodes: Unknown node "z"/],
  ['an XState 4 machine', { nodes: { a: { machine: { withConfig() {}, __xstatenode: true } } } }, /XState 4/],
  ['a config for a machine', { nodes: { a: { machine: { initial: 'x' } } } }, /not a state machine/],
  [
    'an unimplemented action',
    machine({ on: { NEVER: { actions: 'save' } } }),
    /action "save", which has no implementation/,
  ],
  ['an unimplemented delay', machine({ after: { patience: {} } }), /delay "patience"/],
  ['an unimplemented guard', machine({ on: { NEVER: { guard: and(['ready'] as never) } } }), /guard "ready"/],
  ['an unimplemented actor', machine({ invoke: { src: 'fetcher' } }), /actor "fetcher"/],
  [
    'an unimplemented action that is enqueued',
    machine({ entry: enqueueActions(({ enqueue }) => enqueue('save' as never)) }),
    /action "save"/,
  ],
  [
    'a send to an unknown node at the start',
    machine({ entry: to('per', { type: 'X' }) }),
    /Node "a" sent.*Unknown node "per". Did you mean "peer"/,
  ],
  [
    'a send to an unknown node later',
    machine({ after: { 1: { actions: to('per', { type: 'X' }) } } }),
    /Unknown node "per"/,
  ],
  [
    'a function in a message',
    machine({ entry: to('peer', { type: 'X', inner: { reply() {} } }) }),
    /X message that cannot be copied: event.inner.reply is a function/,
  ],
  [
    'a peek at another node',
    machine({ entry: ({ system }) => system.get('peer').getSnapshot() }),
    /state of "peer".*share no memory/,
  ],
])('%s is named', async (_, change, message) => {
  for (const engine of ENGINES)
    await expect(check(toy({ a: sink }, change), { engine })).rejects.toEqual(mistake(message));
});

test('looking for an actor that is not there is no mistake', async () => {
  const careful = machine({
    after: {
      1: {
        actions: enqueueActions(({ system, enqueue, self }) =>
          enqueue.sendTo(system.get('logger') ?? self, { type: 'Y' }),
        ),
      },
    },
  });
  for (const engine of ENGINES) expect((await run(toy({}, careful), {}, { engine })).verdict).toBe('holds');
});

test.each([
  ['a Set', { context: { seen: new Set() } }, /"seen" is a Set/],
  ['a function', { context: { call() {} } }, /"call" is a function/],
  ['a BigInt', { context: { big: 1n } }, /BigInt/],
  [
    'an inline child',
    { entry: enqueueActions(({ enqueue }) => enqueue.spawnChild(fromCallback(() => {}))) },
    /inline child/,
  ],
])('%s in a persisted snapshot is named', async (_, config, message) => {
  const scenario = toy({ a: { machine: createMachine(config as never), restart: 'snapshot' } });
  await expect(check(scenario)).rejects.toEqual(
    mistake(new RegExp(`node "a" cannot be persisted: .*${message.source}`)),
  );
});

const sized = defineScenario({
  name: 'sized',
  params: { size: fc.integer({ min: 1, max: 3 }) },
  build: ({ size }) => {
    requireRange('size', size, { min: 1, max: 9, integer: true });
    return toy({ a: sink }).build({});
  },
});

test.each<[object, RegExp]>([
  [{ rusn: 5 }, /Unknown key "rusn". Did you mean "runs"/],
  [{ runs: 0 }, /at runs/],
  [{ params: { sise: 1 } }, /"sise". Did you mean "size"/],
  [{ params: { size: 'big' } }, /"size" must be a number, not "big"/],
  [{ params: { size: 10 } }, /"size" must be a whole number from 1 to 9, not 10/],
  [{ params: { size: Infinity } }, /"size" holds Infinity, which JSON cannot keep/],
  [{ workers: 2 }, /Export it from a module that is not a test file/],
])('the option %j is named', async (options, message) => {
  await expect(check(sized, options)).rejects.toEqual(mistake(message));
});

test.each([fc.uint8Array(), fc.bigInt(), fc.date(), fc.constant(undefined), [new Set()]])(
  'a parameter that JSON would change is named',
  async (value) => {
    const scenario = defineScenario({ name: 'odd', params: { value }, build: () => toy({ a: sink }).build({}) });
    await expect(check(scenario)).rejects.toEqual(mistake(/"value" holds .*, which JSON cannot keep/));
  },
);
