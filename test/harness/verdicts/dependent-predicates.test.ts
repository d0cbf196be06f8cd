import { observer, progress, reachable, run, safety, START_DATE } from 'statequake';
import { expect, test } from 'vitest';
import { createMachine } from 'xstate';
import { checked, idle, plain, verdictOf, waiter } from './kit.ts';

const lastNode = observer(
  () => ({ at: 0 }),
  (state, { now }) => void (state.at = now),
);
const parent = createMachine({ invoke: { id: 'kid', src: waiter(70) } });
const faults = { crash: { max: 1 }, pause: { max: 1, for: 5 }, jump: { max: 1, by: 9000 } };

test.each([
  ['state', 50, ({ nodes }) => !nodes.b.matches('done')],
  ['state, among all nodes', 50, ({ nodes }) => Object.values(nodes).every(({ value }) => value !== 'done')],
  ['child', 70, ({ nodes }) => nodes.c.child('kid').matches('waiting')],
  [
    'child, once a third has moved',
    70,
    ({ nodes }) => !nodes.b.matches('done') || nodes.c.child('kid').matches('waiting'),
  ],
  ['step, in an observer', 50, ({ read }) => read(lastNode).at === 0],
  ['crash', 20, ({ nodes }) => nodes.b.up, { kind: 'crash' }],
  ['pause', 20, ({ nodes }) => !nodes.b.paused, { kind: 'pause', for: 5 }],
  ['clock', 20, ({ nodes }) => nodes.b.localNow < START_DATE + 5000, { kind: 'jump', by: 9000 }],
])('an `each` predicate sees another node’s %s change at %d', async (_, at, predicate, fault) => {
  const properties = [safety('p', predicate, { each: ['a'] })];
  const scenario = plain({ a: idle, b: waiter(50), c: parent }, { faults, properties, observers: [lastNode] });
  const { violation } = await run(scenario, { faults: fault ? [{ ...fault, node: 'b', at: 20 }] : [] });
  expect(violation).toMatchObject({ at, node: 'a' });
});

test.each([
  [50, 'holds'],
  [49, 'violated'],
])('an `each` goal that another node meets at 50, within %d: %s', async (within, verdict) => {
  const properties = [progress('p', { each: ['a'], eventually: ({ nodes }) => nodes.b.matches('done'), within })];
  expect(await verdictOf({ a: idle, b: waiter(50) }, { properties })).toBe(verdict);
});

test.each([
  ['now', ({ now }) => now],
  ['localNow', ({ nodes }) => nodes.a.localNow - START_DATE],
  ['Date', () => Date.now() - START_DATE],
  ['performance', () => performance.now()],
])('a predicate that reads %s is judged where no step is', async (_, timeOf) => {
  const between = (from, to) => (world) => timeOf(world) >= from && timeOf(world) < to;
  const verdicts = [];
  for (const property of [
    safety('p', (world) => !between(613, 615)(world)),
    safety('p', (world) => !between(613, 615)(world), { each: ['a'] }),
    progress('p', { when: between(613, 615), eventually: () => false }),
    safety('p', (world) => !between(613, 613)(world)),
    reachable('p', between(613, 615)),
    progress('p', { eventually: between(613, 2000), within: 613 }),
  ])
    verdicts.push(await verdictOf({ a: idle }, { properties: [property] }));
  expect(verdicts).toEqual(['violated', 'violated', 'violated', 'holds', 'holds', 'holds']);
});

test('the runs of a check sample the time seldom, each at other moments, and the one that is told samples it in full', async () => {
  // Only a run with a crash shows it, and only for 3 ms, which one run's 8 samples would hardly meet.
  const breaks = ({ nodes, now }) => nodes.a.incarnation === 2 && now >= 900 && now < 903;
  let evaluations = 0;
  const rest = (predicate) => ({ faults: { crash: { max: 1, downFor: 5 } }, properties: [safety('p', predicate)] });
  expect(
    (
      await checked(
        { a: idle },
        rest((world) => !breaks(world)),
      )
    ).violation?.at,
  ).toBe(900);
  await checked(
    { a: idle },
    rest(({ now }) => now + ++evaluations > 0),
    { runs: 100 },
  );
  // All 100 in full would take 100,000.
  expect(evaluations).toBeLessThan(30_000);
});

test('a check reports the violation that a replay would, although its own samples met only a later one', async () => {
  const a = createMachine({ context: () => ({ isRare: Math.random() < 0.02 }) });
  const falseFor = (name, from, to) =>
    safety(name, ({ nodes, now }) => !(nodes.a.context.isRare && now >= from && now < to));
  const properties = [falseFor('brief', 101, 102), falseFor('lasting', 500, 1000)];
  expect((await checked({ a }, { properties }, { runs: 1000 })).violation).toMatchObject({
    property: 'brief',
    at: 101,
  });
});
