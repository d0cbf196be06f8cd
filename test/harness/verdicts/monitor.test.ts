// A run judges a property only when something that it read may have changed. These tests hold that against a monitor
// that knows the world of every millisecond, and judges each as the manual says.

import { observer, progress, run, safety, script, termination, tolerance } from 'statequake';
import { expect, test } from 'vitest';
import { createMachine } from 'xstate';
import { checked, idle, plain, waiter } from './kit.ts';

const IDS = ['a', 'b', 'c'];
const HORIZON = 100;
const lamp = createMachine({ initial: 'off', states: { off: { on: { FLIP: 'on' } }, on: { on: { FLIP: 'off' } } } });
const flips = observer(
  () => ({ count: 0 }),
  (state, { step }) => {
    if (step?.event.type === 'FLIP') state.count++;
  },
);

/** Park and Miller's generator, for integers below a bound. */
function generator(seed: number): (bound: number) => number {
  let state = seed * 7919;
  return (bound) => (state = (state * 48_271) % 2_147_483_647) % bound;
}

/** A tree of questions, so that what it reads depends on the answers so far. `odds` in 8 of its leaves are true. */
function predicateOf(pick, odds: number, depth = 3) {
  if (depth === 0) {
    const answer = pick(8) < odds;
    return () => answer;
  }
  const [other, from, length] = [IDS[pick(3)], pick(HORIZON + 20), 1 + pick(40)];
  const question = [
    ({ nodes }, id = 'a') => nodes[id].matches('on'),
    ({ nodes }) => nodes[other].matches('on'),
    ({ nodes }) => nodes[other].matches('on'),
    ({ now }) => now >= from && now < from + length,
    ({ read }) => read(flips).count % 3 === 1,
    ({ faults }) => faults.length === 1,
  ][pick(6)];
  const [yes, no] = [predicateOf(pick, odds, depth - 1), predicateOf(pick, odds, depth - 1)];
  return (world, id) => (question(world, id) ? yes(world, id) : no(world, id));
}

/** Flips of lamps and two pauses of a bystander, no two at one instant, and the world that they give at any time. */
function historyOf(pick) {
  const times = new Set<number>();
  while (times.size < 12) times.add(1 + pick(HORIZON - 1));
  const [start1, end1, start2, end2] = [...times].slice(0, 4).toSorted((x, y) => x - y);
  const faults = [
    { kind: 'pause', node: 'bystander', at: start1, for: end1 - start1 },
    { kind: 'pause', node: 'bystander', at: start2, for: end2 - start2 },
  ];
  const workload = [...times].slice(4).map((at) => ({ at, to: IDS[pick(3)], event: { type: 'FLIP' } }));
  const worldAt = (now: number) => {
    const past = workload.filter(({ at }) => at <= now);
    const isOn = (id) => past.filter(({ to }) => to === id).length % 2 === 1;
    return {
      now,
      nodes: Object.fromEntries(IDS.map((id) => [id, { matches: () => isOn(id) }])),
      read: () => ({ count: past.length }),
      faults: faults.filter(({ at }) => at <= now),
      isFaulty: (now >= start1 && now < end1) || (now >= start2 && now < end2),
      lastEnd: [end1, end2].findLast((end) => end <= now) ?? -1,
    };
  };
  return { faults, workload, worlds: Array.from({ length: 4 * HORIZON + 1 }, (_, now) => worldAt(now)) };
}

/** When an obligation first runs out. `opens` says whether one is due, and `isVoid` whether an open one is cancelled. */
function expiry(worlds, goal, within: number, opens, isVoid = (_world) => false): number {
  let since: number | undefined;
  for (const world of worlds) {
    const { now, isFaulty, lastEnd } = world;
    if (now <= HORIZON && opens(world)) since ??= now;
    if (goal(world) || isVoid(world)) since = undefined;
    if (since !== undefined && !isFaulty && now >= Math.max(since, lastEnd) + within) return now;
  }
  return Infinity;
}

/** For each kind: a random property, and when one of its cases is violated. */
const KINDS = {
  safety(pick, each) {
    const goal = predicateOf(pick, 7);
    const brokenAt = (worlds, id) => worlds.find((world) => world.now <= HORIZON && !goal(world, id))?.now ?? Infinity;
    return [safety('p', goal, { each }), brokenAt];
  },
  progress(pick, each) {
    const [when, eventually, within] = [predicateOf(pick, 3), predicateOf(pick, 4), pick(30)];
    const brokenAt = (worlds, id) =>
      expiry(
        worlds,
        (world) => eventually(world, id),
        within,
        (world) => when(world, id),
      );
    return [progress('p', { when, eventually, within, each }), brokenAt];
  },
  tolerance(pick, each) {
    const [recovers, within] = [predicateOf(pick, 4), pick(30)];
    const brokenAt = (worlds, id) =>
      expiry(
        worlds,
        (world) => recovers(world, id),
        within,
        ({ now, lastEnd }) => now === lastEnd,
        ({ isFaulty }) => isFaulty,
      );
    return [tolerance('p', { recovers, within, each }), brokenAt];
  },
};

const BATCHES = Object.keys(KINDS).flatMap((kind) => [0, 1, 2, 3, 4, 5].map((batch) => [kind, batch]));

test.each(BATCHES)('a random %s property is violated just when it should be: batch %d', async (kind, batch) => {
  for (let seed = 1 + 12 * batch; seed <= 12 * (batch + 1); seed++) {
    const pick = generator(seed);
    const { faults, workload, worlds } = historyOf(pick);
    const each = seed % 4 === 0 ? undefined : IDS;
    const [property, brokenAt] = KINDS[kind](pick, each);
    const expected = Math.min(...(each ?? [undefined]).map((id) => brokenAt(worlds, id)));
    // A run that falls silent reports at once what can no longer be met, so only its verdict is compared.
    const fallsSilent = seed % 3 === 0;
    const scenario = plain(
      { a: lamp, b: lamp, c: lamp, bystander: fallsSilent ? idle : waiter(1e6) },
      {
        horizon: HORIZON,
        workload,
        faults: { until: HORIZON, pause: { max: 2, for: [1, HORIZON] } },
        observers: [flips],
        properties: [safety('another', () => true), property],
      },
    );
    const { verdict, violation } = await run(scenario, { faults });
    expect({ seed, verdict, at: violation?.at ?? Infinity }).toMatchObject({
      seed,
      verdict: expected < Infinity ? 'violated' : 'holds',
      ...(!fallsSilent && { at: expected }),
    });
  }
});

const isDone = ({ nodes }) => nodes.a.matches('done');
const ticker = createMachine({ initial: 'on', states: { on: { after: { 70: { target: 'on', reenter: true } } } } });
const pause = { kind: 'pause', node: 'b', at: 10, for: 20 };
const explain = ({ nodes }, id = 'a') => `${id} is ${nodes[id].value}`;

test.each([
  [safety('p', (world) => !isDone(world), { explain }), waiter(50), 50, 'It is false: a is done'],
  [safety('p', (world) => !isDone(world), { each: ['b'] }), waiter(50), 50, 'It is false, for b.'],
  [
    progress('p', { eventually: isDone, within: 5, each: ['a'], explain }),
    waiter(50),
    5,
    'It is still not met 5 ms after its trigger, for a: a is waiting',
  ],
  [
    tolerance('p', { recovers: isDone, within: 5 }),
    waiter(50),
    35,
    'It is still not met 5 ms after the last fault ended.',
  ],
  [
    tolerance('p', { recovers: () => false }),
    waiter(50),
    50,
    'It has been owed since 30 ms and is not met when the run falls silent at 50 ms.',
  ],
  [termination('p', () => false), waiter(50), 50, 'It is false when the run falls silent at 50 ms.'],
  [termination('p', () => false), ticker, 400, expect.stringContaining('It is false although the run was followed to')],
  [
    termination('p', ({ now }) => now < 0),
    waiter(50),
    400,
    'It is false however much time passes after the run falls silent.',
  ],
])('a violation says when and how it came about: %#', async (property, a, at, detail) => {
  const rest = { horizon: 100, faults: { pause: { max: 1, for: 20 } }, properties: [property] };
  expect((await run(plain({ a, b: idle }, rest), { faults: [pause] })).violation).toMatchObject({ at, detail });
});

test('of several obligations, the one that runs out first is violated', async () => {
  const within = (ms) => progress(`within ${ms}`, { eventually: isDone, within: ms });
  const { violation } = await run(plain({ a: waiter(500) }, { properties: [within(30), within(20), within(40)] }));
  expect(violation).toMatchObject({ property: 'within 20', at: 20, since: 0 });
});

test('after silence, what cannot change is violated at once, and what reads the time is waited for', async () => {
  const byClock = progress('by the clock', { eventually: ({ now }) => now >= 2500 });
  const stuck = (node) =>
    progress('each', { eventually: (world, id) => id !== node && world.now >= 2500, each: ['a', 'b'] });
  const resultOf = (...properties) => run(plain({ a: waiter(50), b: idle }, { properties }));
  expect((await resultOf(byClock)).verdict).toBe('holds');
  expect((await resultOf(termination('ends', ({ now }) => now >= 2500))).verdict).toBe('holds');
  for (const node of ['a', 'b'])
    expect((await resultOf(stuck(node))).violation).toMatchObject({ node, at: 50, since: 0 });
  expect((await resultOf(byClock, termination('ends'))).violation).toMatchObject({ property: 'ends', at: 50 });
});

test('a goal that was met by a step is owed again when only what its trigger reads changes', async () => {
  const when = ({ nodes }) => nodes.b.matches('off');
  const eventually = ({ step }) => step?.event.type === 'FLIP';
  const workload = [3, 5, 10, 20, 30].map((at) => ({ at, to: at === 10 ? 'a' : 'b', event: { type: 'FLIP' } }));
  const properties = [progress('p', { when, eventually, each: ['a'] })];
  expect((await run(plain({ a: lamp, b: lamp }, { workload, properties }))).violation?.since).toBe(30);
});

test('a goal that reads the time is asked at its deadline, although no sample falls there', async () => {
  const verdictAt = async (time) => {
    const properties = [progress('p', { eventually: ({ now }) => now >= time, within: 777 })];
    return (await run(plain({ a: idle }, { horizon: 1e8, properties }))).verdict;
  };
  expect([await verdictAt(777), await verdictAt(778)]).toEqual(['holds', 'violated']);
});

test('a predicate that has ceased to read the time is sampled again when it begins to', async () => {
  const workload = [10, 20].map((at) => ({ at, to: 'a', event: { type: 'FLIP' } }));
  const properties = [
    safety('always reads it', ({ now }) => now >= 0),
    safety('p', (world) => world.nodes.a.matches('on') || world.now !== 30),
  ];
  expect((await run(plain({ a: lamp }, { workload, properties }))).violation?.at).toBe(30);
});

test.each([
  ['has also answered false', ({ nodes }) => (nodes.a.matches('done') ? false : undefined)],
  ['waits for a child that never comes', ({ nodes }) => nodes.a.child('helper')?.matches('done')],
])('a goal that answers undefined does not lack its return if it %s', async (_, eventually) => {
  const { violation } = await run(plain({ a: waiter(50) }, { properties: [progress('p', { eventually })] }));
  expect(violation?.at).toBe(50);
});

test('a property that one run of a check has triggered is still judged in the next', async () => {
  const a = createMachine({ context: () => ({ isStuck: Math.random() < 0.02 }) });
  const properties = [progress('p', { eventually: ({ nodes }) => !nodes.a.context.isStuck })];
  expect((await checked({ a }, { properties }, { runs: 1000, shrink: false })).verdict).toBe('violated');
});

test('recovery is not owed while a fault is active', async () => {
  const scenario = plain({ a: idle }, { properties: [tolerance('p', { recovers: () => false })] });
  const { verdict } = await script(scenario, async (s) => {
    await s.runFor(10);
    s.pause('a');
  });
  expect(verdict).toBe('holds');
});

test('the deadline of an obligation that was met does not end the next', async () => {
  const workload = [10, 12, 15, 24].map((at) => ({ at, to: 'a', event: { type: 'FLIP' } }));
  const properties = [progress('p', { eventually: ({ nodes }) => nodes.a.matches('off'), within: 10 })];
  expect((await run(plain({ a: lamp }, { workload, properties }))).verdict).toBe('holds');
});

test.each(IDS)('a property that reads %s is judged again for that node, whatever others read', async (last) => {
  const order = [...IDS.filter((id) => id !== last), last];
  const workload = order.map((to, i) => ({ at: 10 + i, to, event: { type: 'FLIP' } }));
  const properties = IDS.map((id) =>
    safety(id, ({ nodes }) => nodes[id].matches('off') || id !== last, { each: ['d'] }),
  );
  const { violation } = await run(plain({ a: lamp, b: lamp, c: lamp, d: idle }, { workload, properties }));
  expect(violation).toMatchObject({ property: last, at: 12 });
});
