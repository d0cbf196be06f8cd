// What the declared timing allows. Each case sits on both sides of a bound that is worked out beside it.

import { progress, prove, replay, run, safety, termination, tolerance } from 'statequake';
import { describe, expect, test } from 'vitest';
import { assign, createMachine, fromPromise, sendTo } from 'xstate';
import { scratch } from '../../support/cli.ts';
import { listener, neverHears, neverIn, scenarioOf, search, sender, sends } from './kit.ts';

/** Is `late` unless X comes within a time. */
const impatient = (wait, waiting = { on: { X: 'fine' } }) =>
  createMachine({
    initial: 'waiting',
    states: { waiting: { after: { [wait]: 'late' }, ...waiting }, late: {}, fine: {} },
  });
const sendingAt = (time, ...types) =>
  createMachine({
    initial: 'idle',
    states: { idle: { after: { [time]: 'sent' } }, sent: { entry: sends('b', ...types) } },
  });
const late = neverIn('late', 'b');

/** The verdict of the searches. A violation has to keep the declared timing, and to replay. */
async function verdictOf(scenario) {
  const { verdict, violation, report } = await search(scenario);
  const again = violation && (await run(scenario, JSON.parse(JSON.stringify(violation.schedule))));
  expect([again?.violation.property, again?.skipped ?? []]).toEqual([violation?.property, []]);
  expect(report).not.toContain('does not declare');
  return verdict;
}

const around = async (scenarioWith, violated, holds) => [
  await verdictOf(scenarioWith(violated)),
  await verdictOf(scenarioWith(holds)),
];
const BOTH = ['violated', 'holds'];

test.each([
  ['a message', 10, {}],
  ['one on a slow link', 40, { network: { latency: (from) => (from === 'a' ? [30, 40] : 1) } }],
  ['one that is delayed', 10 + 25, { faults: { delay: { max: 1, by: [5, 25] } } }],
  [
    'one whose sender pauses for 30 ms before it',
    20 + 30 + 10,
    { faults: { pause: { max: 1, for: 30, nodes: ['a'] } } },
    20,
  ],
  [
    'one whose sender restarts just before it',
    20 + 7 + 20 + 10,
    { faults: { crash: { max: 1, downFor: [1, 7], nodes: ['a'] } } },
    20,
  ],
  ['one whose sender is 20% slow', 20 / 0.8 + 10, { faults: { drift: { rate: 0.2, nodes: ['a'] } } }, 20],
])('a time-out can beat %s only up to %d ms', async (_, bound, rest, sentAt) => {
  const a = sentAt ? sendingAt(sentAt, 'X') : sender('X');
  expect(await around((wait) => scenarioOf({ a, b: impatient(wait) }, [late], rest), bound, bound + 1)).toEqual(BOTH);
});

test.each([
  ['a result', 10, {}],
  ['one that is stalled', 10 + 50, { faults: { stall: { max: 1, by: [1, 50] } } }],
])('a time-out can beat %s only up to %d ms', async (_, bound, rest) => {
  const invoke = { src: fromPromise(async () => 1), onDone: 'fine' };
  expect(
    await around((wait) => scenarioOf({ b: impatient(wait, { invoke }) }, [late], rest), bound, bound + 1),
  ).toEqual(BOTH);
});

test.each([
  ['at its own time', 20, 30 + 10],
  ['or at the restart, if that is later', 50, 29 + 50 + 10],
])('a timer that is set again after a crash goes off %s', async (_, downFor, bound) => {
  const a = { machine: sendingAt(30, 'X'), restart: 'snapshot', rearmTimers: true };
  const faults = { crash: { max: 1, downFor, nodes: ['a'] }, until: downFor === 20 ? 10 : 29 };
  const of = (wait) => scenarioOf({ a, b: impatient(wait) }, [late], { faults });
  expect(await around(of, bound, bound + 1)).toEqual(BOTH);
});

test('the detector takes its delay', async () => {
  const watch = sendTo(({ system }) => system.get('detector'), { type: 'WATCH', node: 'a' });
  const rest = { detector: { delay: [5, 30] }, faults: { crash: { max: 1, nodes: ['a'] }, until: 10 } };
  const noticed = safety('noticed', ({ nodes }) => nodes.a.up || !nodes.b.matches('late'));
  const of = (wait) =>
    scenarioOf({ a: listener, b: impatient(wait, { entry: watch, on: { SUSPECT: 'fine' } }) }, [noticed], rest);
  expect(await around(of, 10 + 30, 41)).toEqual(BOTH);
});

test('a node that has been paused takes what has come in the order in which it came', async () => {
  const faults = { pause: { max: 1, for: 500, nodes: ['b'] } };
  expect(
    await around((wait) => scenarioOf({ a: sender('X'), b: impatient(wait) }, [late], { faults }), 10, 11),
  ).toEqual(BOTH);
});

test('and takes at least one of those before it can be paused again', async () => {
  const c = createMachine({ on: { X: { actions: sends('b', 'X') }, Y: {} } });
  const faults = { pause: { max: 2, for: 50, nodes: ['c'] } };
  const of = (types) => (wait) =>
    scenarioOf({ a: createMachine({ entry: sends('c', ...types) }), b: impatient(wait), c }, [late], { faults });
  expect(await around(of(['X']), 10 + 50 + 10, 71)).toEqual(BOTH);
  expect(await around(of(['Y', 'X']), 10 + 50 + 50 + 10, 121)).toEqual(BOTH);
});

test('a message that is delayed holds back those behind it on a FIFO link', async () => {
  const rest = { network: { fifo: true }, faults: { delay: { max: 1, by: 50, types: ['W'] } } };
  expect(await around((wait) => scenarioOf({ a: sender('W', 'X'), b: impatient(wait) }, [late], rest), 60, 61)).toEqual(
    BOTH,
  );
});

test('of two timers that are due at one moment, the older fires first', async () => {
  const ticks = {
    initial: 'two',
    states: { two: { after: { 100: 'one' } }, one: { after: { 100: 'zero' } }, zero: {} },
  };
  const inTime = safety('in time', ({ nodes }) => !nodes.a.matches({ ticks: 'zero', toast: 'waiting' }));
  const of = (wait) =>
    scenarioOf({ a: createMachine({ type: 'parallel', states: { ticks, toast: impatient(wait).config } }) }, [inTime]);
  expect(await around(of, 201, 200)).toEqual(BOTH);
});

describe('a partition', () => {
  const a = createMachine({
    entry: sends('b', 'X'),
    after: { 50: { actions: sends('b', 'X') } },
  });
  const heard = termination('heard', ({ nodes }) => nodes.b.context.heard !== '');

  test('loses only what it lasts for: from the first arrival at 10 ms to the second send', async () => {
    const of = (length) => scenarioOf({ a, b: listener }, [heard], { faults: { partition: { max: 1, for: length } } });
    expect(await around(of, 40, 39)).toEqual(BOTH);
  });

  test('may start between a request and its answer, however short it is', async () => {
    const echo = createMachine({
      initial: 'up',
      states: { up: { on: { X: { target: 'asked', actions: sends('a', 'OK') } } }, asked: {} },
    });
    const answered = termination(
      'answered',
      ({ nodes }) => !nodes.b.matches('asked') || nodes.a.context.heard === 'OK',
    );
    const rest = { network: { latency: 5 }, faults: { partition: { max: 1, for: 1, oneWay: false }, until: 5 } };
    const asker = createMachine({ ...listener.config, entry: sends('b', 'X') });
    expect(await verdictOf(scenarioOf({ a: asker, b: echo }, [answered], rest))).toBe('violated');
  });

  test('loses all that crosses it, and not just some', async () => {
    const rest = { network: { fifo: true, latency: 5 }, faults: { partition: { max: 1, for: 100 } } };
    expect(await verdictOf(scenarioOf({ a: sender('X', 'Y', 'Z'), b: listener }, [neverHears('XZ')], rest))).toBe(
      'holds',
    );
  });
});

describe('faults strike only', () => {
  const b = createMachine({ context: { n: 0 }, on: { PUT: { actions: assign({ n: 1 }) } } });
  const kept = termination('kept', ({ nodes }) => nodes.b.context.n === 1);
  const crash = { max: 1, downFor: 10 };
  const putAt = (at) => [{ at, to: 'b', event: { type: 'PUT' } }];

  test('until `until`', async () => {
    const of = (until) => scenarioOf({ b }, [kept], { workload: putAt(200), faults: { crash, until } });
    expect(await around(of, 190, 189)).toEqual(BOTH);
  });

  test('from `from`', async () => {
    const of = (from) =>
      scenarioOf({ a: sendingAt(20, 'X'), b: impatient(100) }, [late], {
        faults: { crash: { max: 1, nodes: ['a'] }, from },
      });
    expect(await around(of, 20, 21)).toEqual(BOTH);
  });

  test('by the horizon', async () => {
    const nodes = { a: sendingAt(200, 'X'), b: impatient(300) };
    const of = (horizon) =>
      scenarioOf(nodes, [neverHearsTwice], { horizon, faults: { crash: { max: 1, nodes: ['a'], downFor: 1 } } });
    const neverHearsTwice = safety(
      'once',
      (world) => !(world.nodes.a.matches('idle') && world.nodes.b.matches('fine')),
    );
    expect(await around(of, 200, 199)).toEqual(BOTH);
  });
});

describe('a deadline', () => {
  /** Sends X every 30 ms until it has an answer. */
  const a = createMachine({
    initial: 'asking',
    states: {
      asking: { entry: sends('b', 'X'), after: { 30: { target: 'asking', reenter: true } }, on: { OK: 'done' } },
      done: {},
    },
  });
  const b = createMachine({ on: { X: { actions: sends('a', 'OK') } } });
  const isDone = ({ nodes }) => nodes.a.matches('done');
  const of = (property, faults) => (within) => scenarioOf({ a, b }, [property(within)], { faults });
  const answered = (more) => (within) => progress('answered', { eventually: isDone, within, ...more });

  test.each([
    ['may be met at its last moment', answered({}), {}, 20],
    ['counts from the last fault', answered({}), { drop: { max: 2 } }, 30 + 20],
    ['or from its trigger, despite faults', answered({ despiteFaults: true }), { drop: { max: 2 } }, 30 + 30 + 20],
    ['does not run while a fault is active', answered({}), { partition: { max: 1, for: 100 } }, 30 + 20],
    [
      'of tolerance begins as a fault ends',
      (within) => tolerance('back', { recovers: isDone, within }),
      { crash: { max: 1, nodes: ['a'], downFor: 500 } },
      20,
    ],
  ])('%s', async (_, property, faults, bound) => {
    expect(await around(of(property, faults), bound - 1, bound)).toEqual(BOTH);
  });
});

test('a deadline is followed past the horizon, and past the time-outs that were asked for', async () => {
  const count = assign({ n: ({ context }) => context.n + 1 });
  const a = createMachine({
    context: { n: 0 },
    initial: 'on',
    states: { on: { after: { 100: { target: 'on', reenter: true, actions: count } } } },
  });
  const of = (within) =>
    scenarioOf({ a }, [progress('counted', { eventually: ({ nodes }) => nodes.a.context.n >= 300, within })]);
  expect(await around(of, 29_999, 30_000)).toEqual(BOTH);
  expect((await search(of(29_999), { timeouts: 2 })).verdict).toBe('violated');
});

describe('the verdict', () => {
  const race = (wait, rest = {}) => scenarioOf({ a: sender('X'), b: impatient(wait) }, [late], rest);

  test('says for which timing it holds', async () => {
    expect(await prove(race(100))).toMatchObject({
      verdict: 'holds',
      timing: 'declared',
      report: expect.stringContaining('holds for the declared timing'),
    });
    expect(await prove(scenarioOf({ a: sender('X'), b: listener }, [neverHears('XX')]))).toMatchObject({
      timing: 'any',
      report: expect.stringContaining('holds for any timing'),
    });
  });

  test('is a violation under `anyTiming`, whose story lists the timing that it needs', async () => {
    const { violation, report } = await prove(race(100), { anyTiming: true });
    expect(violation.needsOtherTiming).toBe(true);
    expect(report).toContain('the 1st X from a to b has not come after 100 ms, not 1 to 10 ms');
    expect((await prove(race(5), { anyTiming: true })).violation.needsOtherTiming).toBe(false);
  });

  test.each([
    [
      'does not finish',
      {
        c: createMachine({
          context: { n: 0 },
          initial: 'on',
          states: {
            on: {
              after: { 1: { target: 'on', reenter: true, actions: assign({ n: ({ context }) => context.n + 1 }) } },
            },
          },
        }),
      },
      { horizon: 1e7, limits: { steps: 1e9 } },
      'Its time ran out',
    ],
    ['cannot be made', {}, { network: { bandwidth: 1000, size: () => 1 } }, 'its network has a `bandwidth`'],
  ])('is inconclusive, with the untimed path, if the timed search %s', async (_, more, rest, doubt) => {
    const scenario = scenarioOf({ a: sender('X'), b: impatient(100), ...more }, [late], rest);
    const { verdict, doubts, untimedStory, report } = await search(scenario, { timeMs: 300 });
    expect([verdict, doubts[0]]).toEqual(['inconclusive', expect.stringContaining(doubt)]);
    expect(untimedStory).toContain('has not come after 100 ms');
    expect(report).toContain(untimedStory);
  });

  test('does not accuse two timers of one clock of drifting apart', async () => {
    const ticks = {
      initial: 'two',
      states: { two: { after: { 100: 'one' } }, one: { after: { 100: 'zero' } }, zero: {} },
    };
    const a = createMachine({ type: 'parallel', states: { ticks, toast: impatient(195).config } });
    const inTime = safety('in time', ({ nodes }) => !nodes.a.matches({ ticks: 'zero', toast: 'waiting' }));
    expect((await search(scenarioOf({ a }, [inTime], { faults: { drift: { rate: 0.05 } } }))).verdict).not.toBe(
      'violated',
    );
  });

  test('of a saved violation is no longer one once the scenario rules its timing out', async () => {
    const { violation } = await prove(race(8), { out: scratch() });
    expect((await replay(violation.file, { scenario: race(8) })).verdict).toBe('violated');
    expect((await replay(violation.file, { scenario: race(8, { network: { latency: [1, 7] } }) })).verdict).toBe(
      'holds',
    );
  });
});
