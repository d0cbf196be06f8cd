// A check that finds no violation says what would reach the states, the events and the properties that no run did.
// Where a line names a cure, the test applies it, and the state must then be reached.

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { check, defineScenario, progress, reachable } from 'statequake';
import { describe, expect, onTestFinished, test } from 'vitest';
import { and, assign, createMachine, fromCallback, fromPromise, not, raise, sendParent, setup } from 'xstate';
import { mergeShards } from '../../../harness/search/parallel/merge.ts';
import { beginShard } from '../../../harness/search/parallel/shard-file.ts';
import { events, to } from '../../support/toys.ts';
import { checked, idle, plain } from '../verdicts/kit.ts';

const fail = () => {
  throw new Error('no key');
};
const chart = (states: object, more: object = {}) =>
  setup({
    actors: {
      charge: fromPromise(async () => 1),
      broken: fromPromise(async () => fail()),
      hangs: fromPromise(() => new Promise(() => {})),
      deaf: fromCallback(fail),
      early: fromCallback(({ sendBack }) => sendBack({ type: 'PAY' })),
    },
    guards: {
      never: () => false,
      ever: () => true,
      isLarge: ({ event }) => event.amount > 100,
      isTwo: ({ event }) => event.output === 2,
    },
    delays: { patience: 500 },
  }).createMachine({ initial: Object.keys(states)[0], states: { ...states, goal: {} }, ...more });

const user = (listed: object, more: object = {}) => ({
  workload: [{ to: 'a', at: [0, 100], max: 4, events: listed, ...more }],
});
const linesOf = async (nodes, rest = {}, options = {}) =>
  (await checked(nodes, { properties: [], ...rest }, { runs: 40, ...options })).blockers;

const onPay = { ready: { on: { PAY: 'goal' } } };
const loading = { loading: { after: { 20: 'ready' } } };
const busy = (invoke: object, more: object = {}) => ({
  busy: { invoke: { src: 'charge', ...invoke }, ...more },
  over: {},
});
const PAY = 'a needs PAY in ready, to reach goal.';
const ADD = "If a user sends it, add it to the workload's `events`.";
const LATE = 'No run stayed there for that long. The state was left on the result of charge.';

describe.each(['tables', 'xstate'])('on the engine %s', (engine) => {
  test.each([
    ['is not listed', onPay, {}, `${PAY} It never came. ${ADD}`, user({ PAY: {} })],
    [
      'comes too early',
      { ...loading, ...onPay },
      { workload: events({ 5: 'PAY' }) },
      `${PAY} It came only in loading. ${ADD}`,
      user({ PAY: {} }),
    ],
    [
      'has the wrong payload',
      { ready: { on: { PAY: { guard: and(['isLarge', not('never')]), target: 'goal' } } } },
      user({ PAY: fc.record({ amount: fc.nat(100) }) }),
      `${PAY} It came, but the guard and(isLarge, not(never)) never passed. Try another payload or input, or more events before it.`,
      user({ PAY: { amount: 101 } }),
    ],
    [
      'is one too many',
      { first: { on: { NEXT: 'ready' } }, ...onPay },
      user({ NEXT: {}, PAY: {} }, { max: 1 }),
      `${PAY} The workload's \`max\` was always used up by then. Raise it.`,
      user({ NEXT: {}, PAY: {} }, { max: 2 }),
    ],
    [
      'is wanted after `at`',
      { ...loading, ...onPay },
      user({ PAY: {} }, { at: [0, 10] }),
      `${PAY} While the workload had events left, the node was there only outside its \`at\`. Widen that.`,
      user({ PAY: {} }),
    ],
    [
      'is a failure',
      busy({ onDone: 'over', onError: 'goal' }),
      {},
      'a needs charge to fail in busy, to reach goal. It never did. Declare faults: { reject: { max: 1 } }.',
      { faults: { reject: { max: 1 } } },
    ],
    [
      'is a failure that `reject` does not cover',
      {
        first: { invoke: { src: 'charge', id: 'one', onDone: 'busy', onError: 'busy' } },
        ...busy({ src: 'hangs', onError: 'goal' }, { after: { 9: 'over' } }),
      },
      { faults: { reject: { max: 1, actors: ['one'] } } },
      'a needs hangs to fail in busy, to reach goal. It never did. Add "hangs" to faults.reject.actors.',
      { faults: { reject: { max: 1, actors: ['one', 'hangs'] } } },
    ],
    [
      'is a time-out',
      busy({ onDone: 'over' }, { after: { patience: 'goal' } }),
      {},
      `a needs the timer "after patience" in busy, to reach goal. ${LATE} Declare \`stall\` for charge, with a \`by\` over 500 ms.`,
      { faults: { stall: { max: 1, by: 501 } } },
    ],
    [
      'is a time-out that `stall` is too short for',
      busy({ onDone: 'over' }, { after: { 500: 'goal' } }),
      { faults: { stall: { max: 1, by: [1, 100] } } },
      `a needs the timer "after 500" in busy, to reach goal. ${LATE} Give \`stall\` a \`by\` over 500 ms.`,
      { faults: { stall: { max: 1, by: [1, 900] } } },
    ],
  ])('the cure works if the event %s', async (_, states, before, line, after) => {
    expect(await linesOf({ a: chart(states) }, before, { engine })).toEqual([line]);
    expect(await linesOf({ a: chart(states) }, after, { engine })).toBeUndefined();
  });

  test.each([
    [
      'a promise always fails',
      busy({ src: 'broken', onDone: 'goal', onError: 'over' }),
      { faults: { reject: { max: 1 } } },
      'a needs broken to finish in busy, to reach goal. It never did, and failed with Error: no key. Give it',
    ],
    [
      'a promise never settles',
      busy({ src: 'hangs', onDone: 'goal' }, { after: { 9: 'over' } }),
      {},
      'It never did. The state was left on after 9. If it waits for the real world',
    ],
    [
      'no result passes a guard',
      busy({ onDone: [{ guard: 'isTwo', target: 'goal' }, 'over'] }),
      {},
      'It did, but the guard isTwo never passed. Have its stub',
    ],
    [
      'an earlier guard always passes',
      busy({ onDone: [{ guard: 'ever', target: 'over' }, 'goal'] }),
      {},
      'It did, but an earlier or inner transition was taken instead, by the guard ever.',
    ],
    [
      'a guard that would pass is never asked',
      {
        ready: {
          initial: 'in',
          states: { in: { on: { PAY: { actions: () => {} } } } },
          on: { PAY: { guard: 'ever', target: 'goal' } },
        },
      },
      user({ PAY: {} }),
      'It came, but the guard ever was false, or an earlier or inner transition was taken instead.',
    ],
    [
      'an outer state takes what a guard has refused',
      {
        out: {
          initial: 'ready',
          on: { PAY: '.other' },
          states: { ready: { on: { PAY: { guard: 'never', target: '#(machine).goal' } } }, other: {} },
        },
      },
      { workload: events({ 5: 'PAY' }) },
      'It came, but the guard never never passed.',
    ],
    [
      'a raised event is refused in the middle of a step',
      {
        first: { after: { 1: 'ready' } },
        ready: { entry: raise({ type: 'PAY' }), on: { PAY: { guard: () => false, target: 'goal' } } },
      },
      {},
      `${PAY} It came, but its guard never passed.`,
    ],
    [
      'the guard of an `always` is false',
      { ready: { always: { guard: 'never', target: 'goal' } } },
      {},
      'The state was reached, but the guard never',
    ],
    [
      'a state is left at once',
      { first: { after: { 1: 'ready' } }, ready: { always: 'over', on: { PAY: 'goal' } }, over: {} },
      user({ PAY: {} }),
      `${PAY} The node never waited there for it`,
    ],
    [
      'a timer always loses',
      { ready: { after: { 10: 'over', 50: 'goal' } }, over: {} },
      {},
      'No run stayed there for that long. The state was left on after 10. Hold that back',
    ],
    [
      'a child sends it too early',
      {
        out: {
          invoke: { src: 'early' },
          initial: 'loading',
          states: { ...loading, ready: { on: { PAY: '#(machine).goal' } } },
        },
      },
      {},
      'It came only in out.loading. If a user sends it, and not early, add',
    ],
    [
      'another region overrules it',
      {
        both: {
          type: 'parallel',
          states: { x: { on: { PAY: '#(machine).over' } }, y: { on: { PAY: '#(machine).goal' } } },
        },
        over: {},
      },
      user({ PAY: {} }),
      'It was chosen, but a history or a transition of another region led elsewhere.',
    ],
    [
      'only a state that is cut off leads there',
      { ready: {}, lost: { on: { PAY: 'goal' } } },
      {},
      'a has no way to lost, goal:',
    ],
  ])('when %s', async (_, states, rest, line) => {
    expect(await linesOf({ a: chart(states) }, rest, { engine })).toEqual([expect.stringContaining(line)]);
  });
});

test('a timer that is longer than the horizon needs no cure', async () => {
  expect(await linesOf({ a: chart({ ready: { after: { 3_600_000: 'goal' } } }) })).toBeUndefined();
});

test('states that lie behind one transition share its line, through initial and final states', async () => {
  const work = { initial: 'one', states: { one: { on: { NEXT: 'end' } }, end: { type: 'final' } }, onDone: 'goal' };
  const result = await checked({ a: chart({ ready: { on: { PAY: 'work' } }, work }) }, { properties: [] }, { runs: 5 });
  const line = `a needs PAY in ready, to reach work, goal. It never came. ${ADD}`;
  expect(result).toMatchObject({ verdict: 'holds', blockers: [line] });
  expect(result.report).toContain(`  What blocked the way:\n    ${line}`);
});

test('a state that is done only by a final state that was never reached is behind that', async () => {
  const work = { initial: 'one', states: { one: { on: { NEXT: 'end' } }, end: { type: 'final' } }, onDone: 'goal' };
  expect(await linesOf({ a: chart({ work }) })).toEqual([
    `a needs NEXT in work.one, to reach work.end, goal. It never came. ${ADD}`,
  ]);
});

test('a transition within one region does not lead to the first state of another', async () => {
  const x = { initial: 'skipped', states: { skipped: {}, used: {} } };
  const y = { initial: 'one', states: { one: { on: { NEXT: 'two' } }, two: {} } };
  const a = createMachine({
    initial: 'start',
    states: { start: { always: 'both.x.used' }, both: { type: 'parallel', states: { x, y } } },
  });
  expect(await linesOf({ a })).toEqual([
    expect.stringContaining('a needs NEXT in both.y.one, to reach both.y.two.'),
    expect.stringContaining('a has no way to both.x.skipped:'),
  ]);
});

describe('children and other nodes', () => {
  const form = (open: object) =>
    createMachine({
      id: 'form',
      initial: 'open',
      states: { open, sent: { type: 'final', entry: sendParent({ type: 'PAY' }) } },
    });

  test('a child that has to finish, or to send the event', async () => {
    const src = form({ on: { OK: 'sent' } });
    const lines = await linesOf({
      a: chart({ ready: { invoke: { id: 'f', src, onDone: 'over' }, on: { PAY: 'goal' } }, over: {} }),
    });
    expect(lines!.toSorted()).toEqual([
      `${PAY} It never came. An action of form sends it.`,
      'a needs f to finish in ready, to reach over. It never did.',
      'form needs OK in open, to reach sent. It never came. A workload reaches only nodes, so other code has to send it.',
    ]);
  });

  test('a child that throws on its way is not said to have lacked the event', async () => {
    const src = form({ after: { 5: { actions: assign(fail), target: 'sent' } } });
    expect(await linesOf({ a: chart({ ready: { invoke: { src, onError: 'goal' } } }) })).toEqual([
      expect.stringContaining('the machine has failed in that state. Its first error was Error: no key.'),
    ]);
  });

  test('a child that never ran', async () => {
    const lines = await linesOf({
      a: chart({ ready: { on: { PAY: 'paying' } }, paying: { invoke: { src: form({}), onDone: 'goal' } } }),
    });
    expect(lines![1]).toBe('form never ran. It is invoked in paying of a, which no run reached.');
  });

  test('the actor that would send it fails', async () => {
    expect(
      await linesOf({ a: chart({ ready: { ...onPay.ready, invoke: { src: 'deaf', onError: 'over' } }, over: {} }) }),
    ).toContain('In a, deaf failed without any fault, with Error: no key.');
  });

  test('it goes to another node', async () => {
    const nodes = { a: chart(onPay), b: createMachine({ id: 'till', entry: to('c', { type: 'PAY' }) }), c: idle };
    expect(await linesOf(nodes)).toEqual([expect.stringContaining(`${PAY} It never came, but c got one.`)]);
  });
});

describe('a doubt', () => {
  test('about an event that leads to no new state, or that waits for one', async () => {
    const a = chart({
      ready: { on: { ADD: { guard: 'never', actions: () => {} }, PAY: 'paying' } },
      paying: { on: { CANCEL: 'ready', HELP: 'goal' } },
    });
    const result = await checked({ a }, { properties: [], ...user({ ADD: {}, CANCEL: {}, HELP: {} }) }, { runs: 10 });
    expect(result).toMatchObject({
      verdict: 'inconclusive',
      blockers: [
        expect.stringContaining('a needs PAY in ready, to reach paying, goal. It never came.'),
        expect.stringContaining('a needs ADD in ready. It came, but the guard never never passed.'),
        'a takes CANCEL, HELP only in paying, which no run reached.',
      ],
    });
  });

  test('about a property comes first, and the report has only a few lines', async () => {
    const names = Array.from({ length: 10 }, (_, i) => `s${i}`);
    const on = Object.fromEntries([...names, 'goal'].map((name) => [name.toUpperCase(), name]));
    const a = chart({ ready: { on }, ...Object.fromEntries(names.map((name) => [name, {}])) });
    const properties = [reachable('there', ({ nodes }) => nodes.a.matches('goal'))];
    const { blockers, report } = await checked({ a }, { properties }, { runs: 5 });
    expect([blockers!.length, blockers![0]]).toEqual([11, expect.stringContaining('a needs GOAL in ready')]);
    expect(report).toContain('… and 4 more');
  });

  test('about the trigger of a progress property, in a child that is asked for by a tag', async () => {
    const src = createMachine({
      initial: 'blank',
      states: { blank: { on: { TYPE: 'edited' } }, edited: { tags: 'dirty' } },
    });
    const when = ({ nodes }) => nodes.a.child('form')?.hasTag('dirty');
    const lines = await linesOf(
      { a: chart(onPay, { invoke: { id: 'form', src } }) },
      { properties: [progress('saved', { when, eventually: () => true })] },
    );
    expect(lines![0]).toContain('form needs TYPE in blank, to reach edited.');
  });

  test('about a predicate that reads only a context', async () => {
    const a = createMachine({ context: { n: 0 }, on: { ADD: { actions: assign({ n: 1 }) } } });
    const properties = [reachable('one', ({ nodes }) => nodes.a.context.n > 0)];
    expect(await linesOf({ a }, { properties })).toEqual([`a may need ADD. It never came. ${ADD}`]);
  });
});

test('a scenario with parameters gets no lines unless there is a doubt', async () => {
  const build = () => ({ nodes: { a: { machine: chart(onPay) } }, horizon: 100 });
  const { report, blockers } = await check(defineScenario({ name: 'sized', params: { n: fc.nat(3) }, build }), {
    runs: 5,
  });
  expect([report, blockers]).toEqual([expect.stringContaining('States never reached'), undefined]);
});

test('merged shards have the lines of the whole, and a shard has none', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'blockers-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const a = chart({ first: { on: { NEXT: 'busy' } }, ...busy({ src: 'broken', onDone: 'goal', onError: 'over' }) });
  const scenario = plain({ a }, { properties: [], ...user({ NEXT: {} }) });
  for (const index of [1, 2]) {
    const result = await check(scenario, { runs: 20, shard: [index, 2] });
    expect(result.blockers).toBeUndefined();
    await beginShard(folder, undefined, {})(result);
  }
  const merged = await mergeShards([folder], folder);
  expect(merged.blockers).toEqual([expect.stringContaining('It never did, and failed with Error: no key.')]);
  expect(merged).not.toHaveProperty('evidence');
});

test('with a generated workload, a transition that leads to no new state gets a line too', async () => {
  const machine = chart({
    ready: { on: { GO: 'goal', PAY: [{ guard: 'isLarge', target: 'goal' }, { target: 'goal' }] } },
  });
  expect(await linesOf({ a: machine }, user({ PAY: { amount: 1 }, GO: {} }))).toEqual([
    expect.stringMatching(/no run took. It needs PAY in ready. .*isLarge never passed/),
  ]);
  expect(await linesOf({ a: machine }, user({ PAY: fc.record({ amount: fc.nat(200) }), GO: {} }))).toBeUndefined();
});
