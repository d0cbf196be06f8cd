import { check, defineScenario, reachable, run, safety } from 'statequake';
import { expect, test } from 'vitest';
import { assign, createMachine, setup } from 'xstate';

const scenarioOf = (rest) =>
  defineScenario({ name: 'near', horizon: 100, properties: [safety('s', () => true)], ...rest });
const verdictOf = async (rest, runs = 5) => (await check(scenarioOf(rest), { runs })).verdict;

const editor = { machine: createMachine({ on: { SAVE: {} } }) };
const viewer = { machine: createMachine({ on: { SAVED: {} } }) };
const sending = (...types) => types.map((type) => ({ at: 1, to: 'editor', event: { type } }));

test.each([
  [{ editor }, ['SAVED']],
  [{ editor }, ['SAVE', 'SAVED']],
  [{ editor, viewer }, ['SAVED']],
])('a near miss in the workload is a mistake that names the way through: %#', async (nodes, types) => {
  const workload = sending(...types);
  await expect(verdictOf({ nodes, workload })).rejects.toThrow(/Did you mean "SAVE"\? .* intendedNames: \['SAVED'\]/);
  expect(await verdictOf({ nodes, workload, intendedNames: ['SAVED'] })).toBe('holds');
});

test("another node's event, beside the one that it is like, is no mistake", async () => {
  expect(await verdictOf({ nodes: { editor, viewer }, workload: sending('SAVE', 'SAVED') })).toBe('holds');
});

test('a child that only later runs spawn is no mistake, and a single run can be told of it', async () => {
  const machine = setup({ actors: { worker: createMachine({}) } }).createMachine({
    context: { heads: 0 },
    on: {
      TOSS: [
        {
          guard: ({ context }) => context.heads === 9,
          actions: assign({ child: ({ spawn }) => spawn('worker', { id: 'workerB' }) }),
        },
        { actions: assign({ heads: ({ context }) => context.heads + Number(Math.random() < 0.3) }) },
      ],
    },
  });
  const rest = {
    nodes: { editor: { machine } },
    workload: sending(...Array(10).fill('TOSS')),
    properties: [reachable('it is spawned', ({ nodes }) => nodes.editor.child('workerB') !== undefined)],
  };
  await expect(verdictOf(rest, 64)).rejects.toThrow('Did you mean "worker"?');
  expect(await verdictOf(rest, 2000)).toBe('holds');
  await expect(run(scenarioOf(rest))).rejects.toThrow("intendedNames: ['workerB']");
  expect((await run(scenarioOf({ ...rest, intendedNames: ['workerB'] }))).violation).toBeUndefined();
});

test('a state that only other parameters bring can be listed', async () => {
  const scenario = (intendedNames) =>
    defineScenario({
      name: 'near',
      intendedNames,
      params: { state: 'save' },
      build: ({ state }) => ({
        nodes: { a: { machine: createMachine({ initial: state, states: { [state]: {} } }) } },
        horizon: 100,
        properties: [safety('s', ({ nodes }) => !nodes.a.matches('saved'))],
      }),
    });
  await expect(run(scenario([]))).rejects.toThrow("intendedNames: ['saved']");
  expect((await run(scenario(['saved']))).verdict).toBe('holds');
});
