import { assertScenario, progress, prove, replay, run, safety } from 'statequake';
import { expect, test } from 'vitest';
import { createActor, createMachine } from 'xstate';
import { scratch, writeFiles } from '../../support/cli.ts';
import { events, forwarder } from '../../support/toys.ts';
import { checked, idle, listener, plain, verdictOf } from './kit.ts';

const pair = { a: forwarder, b: listener };
const workload = events({ 100: 'ORDER' });
const asserted = (nodes, rest) => assertScenario(plain(nodes, rest), { runs: 100, out: scratch() });

test.each([
  [{ faults: { drop: { max: 1 } } }, /faults.drop is declared, but never struck: no message crossed/],
  [{ faults: { reject: { max: 1 } } }, /faults.reject .* no node invoked or spawned a promise/],
  [{ workload, faults: { from: 200, drop: { max: 1 } } }, /faults.drop .* between faults.from and faults.until/],
  [{ faults: { crash: { max: 1, when: () => false } } }, /faults.crash.when was false/],
  [{ workload, faults: { drop: { max: 1, types: ['ORDER', 'ODRER'] } } }, /"ODRER", which no node ever sent.*"ORDER"/],
])('%j is inconclusive, and says why', async (rest, why) => {
  expect(await checked(pair, rest)).toMatchObject({ verdict: 'inconclusive', report: expect.stringMatching(why) });
  await expect(asserted(pair, rest)).rejects.toThrow(why);
});

test('faults that strike, on types that are sent, leave no doubt', async () => {
  const faults = { drop: { max: 1, types: ['ORDER'] }, crash: { max: 1, when: ({ now }) => now > 50 } };
  expect((await asserted(pair, { workload, faults })).verdict).toBe('holds');
});

const door = createMachine({
  type: 'parallel',
  states: {
    leaf: { initial: 'shut', states: { shut: {}, open: { tags: 'draughty', initial: 'ajar', states: { ajar: {} } } } },
    lock: { initial: 'off', states: { off: {}, on: {} } },
  },
});
const doors = { a: door, b: createMachine({ invoke: { id: 'door', src: door } }) };
const never = (ask) => ({ properties: [safety('p', ({ nodes }) => !ask(nodes.a) && !ask(nodes.b.child('door')))] });

test.each([
  ['leaf.opne', 'leaf.open'],
  ['ajar', 'leaf.open.ajar'],
  [{ leaf: 'opne' }, { leaf: 'open' }],
  [{ leaf: { open: 'wide' } }, { leaf: { open: 'ajar' } }],
  [
    { leaf: 'open', bolt: 'on' },
    { leaf: 'open', lock: 'on' },
  ],
  [{ leaf: { shut: 'tight' } }, { lock: { on: {} } }],
])('matches(%j) is a mistake, and matches(%j) is not', async (wrong, right) => {
  await expect(
    asserted(
      doors,
      never((node) => node.matches(wrong)),
    ),
  ).rejects.toThrow('no machine of the scenario has');
  expect(
    await verdictOf(
      doors,
      never((node) => node.matches(right)),
    ),
  ).toBe('holds');
});

test.each([[undefined], [{ leaf: undefined }], [['leaf.open']], [{ 'leaf.open': 'ajar' }]])(
  'matches(%j) could never be true, and is a mistake',
  async (wrong) => {
    await expect(
      checked(
        doors,
        never((node) => node.matches(wrong)),
      ),
    ).rejects.toThrow('`matches`');
  },
);

const leavingBy = (always) =>
  createMachine({
    initial: 'busy',
    states: { busy: { after: { 10: 'failed' } }, failed: { tags: 'bad', always }, idle: {} },
  });
const no = () => false;

test.each([
  ['idle', false],
  [[{ guard: no, target: 'busy' }, 'idle'], false],
  [{ guard: no, target: 'idle' }, true],
  [[{ guard: () => true }, 'idle'], true],
])('a state with the `always` %j may be asked about only if XState can show it', async (always, isShown) => {
  const machine = leavingBy(always);
  const actor = createActor(machine).start();
  actor.send({ type: 'xstate.after.10.(machine).busy' });
  expect(actor.getSnapshot().matches('failed')).toBe(isShown);
  actor.stop();

  const nodes = { a: machine, b: createMachine({ invoke: { id: 'job', src: machine } }) };
  for (const ask of [({ a }) => a.matches('failed'), ({ b }) => b.child('job').hasTag('bad')]) {
    const never = { properties: [safety('p', (world) => !ask(world.nodes))] };
    const inTheEnd = { properties: [progress('p', { eventually: (world) => ask(world.nodes) })] };
    const results = [() => checked(nodes, never), () => checked(nodes, inTheEnd), () => prove(plain(nodes, never))];
    const answers = [];
    for (const result of results) answers.push(await result().then(({ verdict }) => verdict, String));
    const refused = expect.stringContaining('an `always` leaves it at once');
    expect(answers).toEqual(isShown ? ['violated', 'holds', 'violated'] : [refused, refused, refused]);
  }
});

test('a state may have a dot in its name', async () => {
  const a = createMachine({ initial: 'v1.2', states: { 'v1.2': { initial: 'on', states: { on: {} } } } });
  const properties = [safety('p', ({ nodes }) => nodes.a.matches({ 'v1.2': 'on' }))];
  expect(await verdictOf({ a }, { properties })).toBe('holds');
});

test('a tag that no machine has is a mistake', async () => {
  await expect(
    asserted(
      doors,
      never((node) => node.hasTag('drafty')),
    ),
  ).rejects.toThrow(/tag "drafty", which no machine/);
  expect(
    await verdictOf(
      doors,
      never((node) => node.hasTag('draughty')),
    ),
  ).toBe('holds');
});

test('a state that does not exist accuses no machine', async () => {
  const properties = [safety('p', ({ nodes }) => nodes.a.matches('leaf.closed'))];
  await expect(checked(doors, { properties })).rejects.toThrow('"leaf.closed", which no machine');
});

test.each([
  { kind: 'crash', node: 'bb', at: 5 },
  { kind: 'crash', node: 'a', at: { node: 'bb', nth: 1 } },
  { kind: 'drop', from: 'bb', nth: 1 },
  { kind: 'drop', from: 'a', to: 'bb', nth: 1 },
])('a schedule with %j names an unknown node', async (fault) => {
  const scenario = plain(pair, { workload, faults: { crash: { max: 1 }, drop: { max: 1 } } });
  const folder = scratch();
  writeFiles(folder, { 's.json': JSON.stringify({ format: 1, scenario: 'toy', schedule: { faults: [fault] } }) });
  await expect(run(scenario, { faults: [fault] })).rejects.toThrow(/node.*"bb"/);
  await expect(replay(`${folder}/s.json`, { scenario })).rejects.toThrow(/node.*"bb"/);
});

test('a node cannot be asked about a state that only its child has', async () => {
  const properties = [safety('p', ({ nodes }) => !nodes.b.matches('leaf.open'))];
  await expect(asserted({ b: doors.b }, { properties })).rejects.toThrow(/"leaf.open" .* only a child actor has it/);
});

test.each([
  ['matches', 'leaf.opne', 'leaf.open'],
  ['hasTag', 'drafty', 'draughty'],
])('%s(%j) is a mistake on the snapshot of a reference in a context too', async (question, wrong, right) => {
  const a = createMachine({ context: ({ spawn }) => ({ door: spawn(door) }) });
  const asking = (name) => ({
    properties: [safety('p', (w) => !w.nodes.a.context.door.getSnapshot()[question](name))],
  });
  await expect(asserted({ a }, asking(wrong))).rejects.toThrow(`"${wrong}", which no machine`);
  expect((await asserted({ a }, asking(right))).verdict).toBe('holds');
});

test('a misspelt workload event is a mistake, and one that is meant to be ignored is not', async () => {
  const a = createMachine({ on: { ORDER: {} } });
  await expect(checked({ a }, { workload: events({ 1: 'ODRER' }) })).rejects.toThrow('Did you mean "ORDER"?');
  expect(await verdictOf({ a }, { workload: events({ 1: 'ORDER', 2: 'NOISE' }) })).toBe('holds');
});

test('a tag counts although another machine differs from its own only in lacking it', async () => {
  const [plainOne, tagged] = [idle, createMachine({ tags: 'leader' })];
  const over = (src) => createMachine({ invoke: { id: 'c', src } });
  const one = (views) => safety('p', (w) => views(w.nodes).filter((view) => view.hasTag('leader')).length === 1);
  expect(await verdictOf({ a: plainOne, b: tagged }, { properties: [one(({ a, b }) => [a, b])] })).toBe('holds');
  const ofChildren = one(({ a, b }) => [a.child('c'), b.child('c')]);
  expect(await verdictOf({ a: over(plainOne), b: over(tagged) }, { properties: [ofChildren] })).toBe('holds');
});

test('an exhaustive search without faults is not doubted for their lack', async () => {
  expect(await verdictOf(pair, { faults: { crash: { max: 1 } } }, { exhaustive: 0, runs: undefined })).toBe('holds');
});
