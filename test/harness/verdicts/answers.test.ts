import { isInputError, progress, reachable, safety, script, termination } from 'statequake';
import { expect, test } from 'vitest';
import { createMachine, emit, fromPromise } from 'xstate';
import { to } from '../../support/toys.ts';
import { checked, idle, plain, verdictOf } from './kit.ts';

const askers = {
  safety: (predicate) => ({ properties: [safety('p', predicate)] }),
  trigger: (when) => ({ properties: [progress('p', { when, eventually: () => true })] }),
  goal: (eventually) => ({ properties: [progress('p', { eventually })] }),
  termination: (done) => ({ properties: [termination('p', done)] }),
  reachable: (predicate) => ({ properties: [reachable('p', predicate)] }),
  fault: (when) => ({ faults: { pause: { max: 1, for: 1, when } } }),
};

test.each(Object.keys(askers))('only a boolean answers for a %s', async (asker) => {
  for (const answer of [[false], 'no', 1, 0, {}, () => false, Promise.resolve(false)])
    await expect(
      checked(
        { a: idle },
        askers[asker](() => answer),
      ),
    ).rejects.toThrow('must answer true or false');
  expect(
    await verdictOf(
      { a: idle },
      askers[asker](() => true),
    ),
  ).toBe('holds');
});

test.each(['safety', 'goal', 'termination'])('a %s without a return is a mistake, not a violation', async (asker) => {
  await expect(
    checked(
      { a: idle },
      askers[asker](() => {}),
    ),
  ).rejects.toThrow('`return` missing');
});

const holder = createMachine({
  context: () => ({ list: [3, 1, 2], deep: { map: new Map([[1, { n: 1 }]]) }, set: new Set([1]) }),
  after: { 10: {} },
});
const reading = (use) => safety('careless', ({ nodes }) => (use(nodes.a.context), true));

test.each([
  ['sorts a list', ({ list }) => list.sort()],
  ['adds a field', (context) => (context.seen = true)],
  ['counts inside a map', ({ deep }) => deep.map.get(1).n++],
  ['empties a set', ({ set }) => set.clear()],
])('a predicate that %s is a mistake', async (_, change) => {
  await expect(checked({ a: holder }, { properties: [reading(change)] })).rejects.toThrow(
    /"careless" changed the context of a/,
  );
});

test('one that changes a copy is none', async () => {
  const properties = [reading((context) => structuredClone(context).list.sort())];
  expect(await verdictOf({ a: holder }, { properties })).toBe('holds');
});

const fail = () => JSON.parse('');

test.each([
  ['network.latency', { network: { latency: fail } }],
  ['network.bandwidth', { network: { bandwidth: fail, size: () => 1 } }],
  ['network.size', { network: { bandwidth: 1, size: fail } }],
  ['graph', { graph: fail, properties: [safety('p', () => false)] }],
])('a throw in %s is a mistake that names it', async (name, rest) => {
  const a = createMachine({ entry: to('b', { type: 'M' }) });
  await expect(checked({ a, b: idle }, rest)).rejects.toSatisfy(
    (error) => isInputError(error) && error.message.startsWith(`${name} threw`),
  );
});

const ending = createMachine({
  context: () => ({ list: [2, 1] }),
  entry: emit(() => ({ type: 'LISTED', list: [2, 1] })),
  initial: 'over',
  states: { over: { type: 'final' } },
  output: () => [2, 1],
});
const sorts = (list) => (list?.sort(), true);

test.each([
  ['termination', ({ nodes }) => sorts(nodes.a.context.list), /"p" changed the context of a/],
  ['fault', ({ nodes }) => sorts(nodes.a.context?.list), /faults.pause.when changed the context of a/],
  ['safety', ({ nodes }) => sorts(nodes.a.output), /changed the output of a/],
  ['safety', ({ step }) => sorts(step?.emitted[0]?.list), /changed a LISTED event/],
])('a %s cannot change what it reads: %#', async (asker, predicate, message) => {
  await expect(checked({ a: asker === 'fault' ? holder : ending }, askers[asker](predicate))).rejects.toThrow(message);
});

test('a fault’s `when` that never returns is not blamed on the node', async () => {
  const a = createMachine({ invoke: { src: fromPromise(async () => 1) } });
  const when = () => {
    for (;;);
  };
  await expect(checked({ a }, { limits: { stepMs: 200 }, faults: { reject: { max: 1, when } } })).rejects.toThrow(
    'faults.reject.when did not return',
  );
});

test('nor is it in a script', async () => {
  const a = createMachine({ invoke: { src: fromPromise(async () => 1) } });
  const when = () => {
    for (;;);
  };
  const scenario = plain({ a }, { limits: { stepMs: 200 }, faults: { reject: { max: 1, when } } });
  const faults = [{ kind: 'reject', node: 'a', nth: 1, fails: 'before' }];
  await expect(script(scenario, () => {}, { faults })).rejects.toThrow('faults.reject.when did not return');
});
