import {
  check,
  emittedHistory,
  type Fault,
  observer,
  progress,
  reachable,
  run,
  safety,
  termination,
  tolerance,
} from 'statequake';
import { describe, expect, test } from 'vitest';
import { assign, createMachine, emit, raise, sendTo } from 'xstate';
import { ENGINES, events, forwarder, sink, to, toy } from '../../support/toys.ts';

/** Is `ready` after a wait, and then falls silent unless it has a heartbeat. */
const readyAfter = (wait: number, heartbeat = false) =>
  createMachine({
    initial: 'waiting',
    ...(heartbeat && { entry: () => void setInterval(() => {}, 100) }),
    states: { waiting: { after: { [wait]: 'ready' } }, ready: {} },
  });
const ready = (w) => w.nodes.a.matches('ready');
const brokenAt = async (machine, property, faults: Fault[] = []) =>
  (await run(toy({ a: machine, b: sink }, { properties: [property] }), { faults })).violation?.at;

test('safety is first checked once all initial nodes have started, and then after every step', async () => {
  expect(
    await brokenAt(
      readyAfter(30),
      safety('all up', (w) => w.nodes.a.up && w.nodes.b.up),
    ),
  ).toBeUndefined();
  expect(
    await brokenAt(
      readyAfter(30),
      safety('never ready', (w) => !ready(w)),
    ),
  ).toBe(30);
  expect(
    await brokenAt(
      readyAfter(30),
      safety('b is up', (w) => w.nodes.b.up),
      [{ kind: 'crash', node: 'b', at: 7 }],
    ),
  ).toBe(7);
});

test('a property with each that reads only its node is judged only when that steps', async () => {
  const judged: string[] = [];
  const each = safety('counted', (w, id) => judged.push(`${id} ${String(w.nodes[id].value)}`) > 0, {
    each: ['a', 'b'],
  });
  await run(toy({ a: readyAfter(30), b: readyAfter(5000) }, { properties: [each] }));
  expect(judged.toSorted()).toEqual(['a ready', 'a waiting', 'b waiting']);
  const slow = progress('ready', { eventually: (w, id) => w.nodes[id].matches('ready'), within: 40, each: ['a', 'b'] });
  const { violation } = await run(toy({ a: readyAfter(30), b: readyAfter(50) }, { properties: [slow] }));
  expect(violation).toMatchObject({ node: 'b', at: 40 });
});

describe('progress', () => {
  const within = (limit?: number) => progress('gets ready', { eventually: ready, within: limit });

  test('within is inclusive', async () => {
    expect(await brokenAt(readyAfter(100), within(100))).toBeUndefined();
    expect(await brokenAt(readyAfter(101), within(100))).toBe(100);
  });

  test('within counts from the end of the last fault', async () => {
    const pause: Fault[] = [{ kind: 'pause', node: 'b', at: 50, for: 200 }];
    expect(await brokenAt(readyAfter(350), within(100), pause)).toBeUndefined();
    expect(await brokenAt(readyAfter(351), within(100), pause)).toBe(350);
  });

  test('a fault after the deadline is no excuse, and drift is none at all', async () => {
    expect(await brokenAt(readyAfter(200), within(100), [{ kind: 'pause', node: 'b', at: 150, for: 200 }])).toBe(100);
    expect(await brokenAt(readyAfter(200), within(100), [{ kind: 'drift', node: 'b', rate: 0.1 }])).toBe(100);
  });

  test('an obligation open at the horizon has far longer', async () => {
    const readyAt = (time: number) => progress('gets ready', { eventually: (w) => w.nodes.a.context.last >= time });
    const ticker = createMachine({
      context: { last: 0 },
      initial: 'ticking',
      states: {
        ticking: { after: { 100: { target: 'ticking', reenter: true, actions: assign({ last: () => Date.now() }) } } },
      },
    });
    expect(await brokenAt(ticker, readyAt(400_000))).toBeUndefined();
    expect(await brokenAt(ticker, readyAt(Infinity))).toBe(4000);
  });

  test('even if only a long timer can meet it', async () => {
    expect(await brokenAt(readyAfter(60_000, true), within())).toBeUndefined();
  });

  test('a timer that is too many steps away leaves it undecided', async () => {
    const { verdict, limit } = await run(toy({ a: readyAfter(1e9, true) }, { properties: [within()] }));
    expect([verdict, limit]).toEqual(['inconclusive', expect.stringMatching(/"gets ready" was not yet met.*`within`/)]);
  });

  test('a run with nothing owed ends at the horizon, and no obligation opens after it', async () => {
    const late = progress('late', { when: (w) => w.now > 1000, eventually: () => false });
    expect((await run(toy({ a: readyAfter(5, true) }, { properties: [late] }))).world.now).toBe(1000);
    const extended = await run(toy({ a: readyAfter(1550, true) }, { properties: [late, within()] }));
    expect([extended.verdict, extended.world.now]).toEqual(['holds', 1550]);
  });

  test('silence with an obligation open is a violation', async () => {
    expect(await brokenAt(readyAfter(30), progress('never', { eventually: () => false }))).toBe(30);
  });
});

describe('tolerance', () => {
  const recovers = tolerance('recovers', { recovers: ready, within: 100 });
  const crash = (at: number): Fault => ({ kind: 'crash', node: 'a', at, downFor: 10 });

  test('is owed from the end of a fault, and not without one', async () => {
    expect(await brokenAt(readyAfter(500), recovers)).toBeUndefined();
    expect(await brokenAt(readyAfter(100), recovers, [crash(5)])).toBeUndefined();
    expect(await brokenAt(readyAfter(101), recovers, [crash(5)])).toBe(115);
  });

  test('starts again when another fault comes first', async () => {
    expect(await brokenAt(readyAfter(101), recovers, [crash(5), crash(100)])).toBe(210);
  });

  test('a permanent crash ends at once, and a delay on delivery', async () => {
    expect(await brokenAt(readyAfter(500), recovers, [{ kind: 'crash', node: 'b', at: 20 }])).toBe(120);
    const scenario = toy(
      { c: readyAfter(900), a: forwarder, b: sink },
      { workload: events({ 0: 'M' }), properties: [tolerance('t', { recovers: () => false, within: 10 })] },
    );
    expect((await run(scenario, { faults: [{ kind: 'delay', from: 'a', nth: 1, by: 300 }] })).violation?.at).toBe(315);
  });
});

test('termination by default asks that every node that is up be final', async () => {
  const finishing = createMachine({ initial: 'a', states: { a: { after: { 10: 'end' } }, end: { type: 'final' } } });
  const scenario = toy({ a: finishing, b: sink }, { properties: [termination('ends')] });
  expect((await run(scenario)).violation?.property).toBe('ends');
  expect((await run(scenario, { faults: [{ kind: 'crash', node: 'b', at: 1 }] })).verdict).toBe('holds');
});

test.each([
  ['a reachable that no run reaches', reachable('vacuous', () => false)],
  ['a trigger that never fires', progress('vacuous', { when: () => false, eventually: () => true })],
  ['a property of no nodes', safety('vacuous', () => false, { each: [] })],
  ['tolerance without faults', tolerance('vacuous', { recovers: () => true, within: 1 })],
])('%s makes a check inconclusive', async (_, property) => {
  const { verdict, report } = await check(toy({ a: sink }, { faults: {}, properties: [property] }), { runs: 5 });
  expect([verdict, report]).toEqual(['inconclusive', expect.stringContaining('"vacuous"')]);
});

describe.each(ENGINES)('on %s', (engine) => {
  const boom = () => {
    throw new Error('boom');
  };
  test.each([
    ['an action', { on: { GO: { actions: boom } } }, /a threw: boom/],
    ['a guard', { on: { GO: { guard: boom } } }, /boom/],
    ['a context factory', { context: boom }, /a threw: boom/],
    ['a timer', { entry: () => void setTimeout(boom, 3) }, /a threw: boom/],
    ['process.nextTick', { entry: () => process.nextTick(boom) }, /a threw: boom/],
    ['an async action', { entry: (async () => boom()) as unknown }, /a threw: boom/],
    [
      'an always loop',
      { initial: 'x', states: { x: { always: 'y' }, y: { always: 'x' } } },
      /more than 10000 transitions/,
    ],
    ['a raise loop', { on: { GO: { actions: raise({ type: 'GO' }) } } }, /more than 10000 transitions/],
    [
      'sends to itself',
      { on: { GO: { actions: sendTo(({ self }) => self, { type: 'GO' }) } } },
      /more than 10000 transitions/,
    ],
  ])('a throw or a loop in %s is a violation', async (_, config, detail) => {
    const { violation } = await run(
      toy({ a: createMachine(config as never) }, { workload: events({ 1: 'GO' }) }),
      {},
      { engine },
    );
    expect(violation?.detail).toMatch(detail);
  });

  test('messages that go back and forth in no time are a violation', async () => {
    const echo = (peer: string) => createMachine({ on: { GO: { actions: to(peer, { type: 'GO' }) } } });
    const scenario = toy({ a: echo('b'), b: echo('a') }, { workload: events({ 1: 'GO' }), network: { latency: 0 } });
    expect((await run(scenario, {}, { engine })).violation?.detail).toMatch(/Time stands still.*busiest node is/);
  });

  test('a throw in a property is a violation of that property', async () => {
    const { violation } = await run(toy({ a: sink }, { properties: [safety('fragile', boom)] }), {}, { engine });
    expect(violation).toMatchObject({ property: 'fragile', detail: 'It threw: boom' });
  });
});

test('a limit cuts a run short and names itself and the busiest node', async () => {
  const { verdict, report } = await check(
    toy({ b: sink, a: readyAfter(5, true) }, { faults: {}, limits: { steps: 8 } }),
  );
  expect([verdict, report]).toEqual([
    'inconclusive',
    expect.stringMatching(/8 steps \(limits.steps\).*busiest node is a/),
  ]);
});

test('termination takes its predicate directly too', async () => {
  expect(
    await brokenAt(
      readyAfter(30),
      termination('never', () => false),
    ),
  ).toBe(30);
});

test('observers see each start, but only once every initial node has a context', async () => {
  const starts = observer(
    () => [] as string[],
    (seen, w) => void seen.push(`${w.step?.node} ${w.nodes.b.context.got.length}`),
  );
  expect((await run(toy({ a: sink, b: sink }, { observers: [starts] }))).world.read(starts)).toEqual(['a 0', 'b 0']);
});

test('many steps at one instant are no loop if none caused another', async () => {
  const workload = Array.from({ length: 50 }, () => ({ at: 0, to: 'a', event: { type: 'X' } }));
  expect((await run(toy({ a: sink }, { workload, limits: { stepsPerInstant: 10 } }))).verdict).toBe('holds');
});

test('a history keeps numbers that JSON has no form for', async () => {
  const event = { type: 'TOTAL', sum: NaN, big: 2n };
  const { world } = await run(toy({ a: createMachine({ entry: emit(event) }) }, { observers: [emittedHistory] }));
  expect(world.read(emittedHistory)[0].event).toEqual(event);
});
