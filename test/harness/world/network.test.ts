import { type Fault, messageHistory, run, safety } from 'statequake';
import { describe, expect, test } from 'vitest';
import { assign, createMachine, sendTo } from 'xstate';
import { ALL_FAULTS, contextOf, ENGINES, events, forwarder, got, sink, to, toy } from '../../support/toys.ts';

const M = { from: 'a', to: 'b', type: 'M' };
const three = { workload: events({ 0: 'M', 10: 'M', 20: 'M' }) };

describe.each(ENGINES)('on %s', (engine) => {
  const arrivals = async (faults: Fault[], rest = {}) =>
    got(await run(toy({ a: forwarder, b: sink }, { ...three, ...rest }), { faults }, { engine }));

  test.each<[string, Fault[], string[]]>([
    ['no fault', [], ['M@5', 'M@15', 'M@25']],
    ['a drop', [{ kind: 'drop', ...M, nth: 2 }], ['M@5', 'M@25']],
    ['a delay', [{ kind: 'delay', ...M, nth: 1, by: 100 }], ['M@15', 'M@25', 'M@105']],
    ['a duplicate', [{ kind: 'duplicate', ...M, nth: 3 }], ['M@5', 'M@15', 'M@25', 'M@25']],
    ['a partition as it leaves', [{ kind: 'partition', nodes: ['b'], at: 8, for: 4 }], ['M@5', 'M@25']],
    ['a partition as it arrives', [{ kind: 'partition', nodes: ['b'], at: 12, for: 5 }], ['M@5', 'M@25']],
    [
      'a partition the other way',
      [{ kind: 'partition', nodes: ['b'], oneWay: 'out', at: 0, for: 99 }],
      ['M@5', 'M@15', 'M@25'],
    ],
    ['a one-way partition', [{ kind: 'partition', nodes: ['b'], oneWay: 'in', at: 7, for: 99 }], ['M@5']],
    ['a paused receiver', [{ kind: 'pause', node: 'b', at: 1, for: 20 }], ['M@21', 'M@21', 'M@25']],
    ['a receiver that is down', [{ kind: 'crash', node: 'b', at: 1, downFor: 20 }], ['M@25']],
    ['a sender that dies', [{ kind: 'crash', node: 'a', at: 11 }], ['M@5', 'M@15']],
  ])('%s', async (_, faults, expected) => {
    expect(await arrivals(faults)).toEqual(expected);
  });

  test('loseInFlight takes what a crashed node had sent', async () => {
    const faults = { crash: { max: 1, loseInFlight: true } };
    expect(await arrivals([{ kind: 'crash', node: 'a', at: 11 }], { faults })).toEqual(['M@5']);
  });

  test('on a FIFO link a delay holds up later messages', async () => {
    const network = { latency: 5, fifo: true };
    expect(await arrivals([{ kind: 'delay', ...M, nth: 2, by: 100 }], { network })).toEqual(['M@5', 'M@115', 'M@115']);
  });

  test('a link transmits one message at a time', async () => {
    const network = { latency: (from: string) => (from === 'a' ? 2 : 99), bandwidth: 10, size: () => 300 };
    expect(await arrivals([], { network })).toEqual(['M@32', 'M@62', 'M@92']);
  });

  test('a reference in a message is an address on the bus, and messages are copied', async () => {
    const asker = createMachine({
      context: { list: [1] },
      entry: to('b', ({ self, context }) => ({ type: 'ASK', replyTo: self, list: context['list'] })),
      on: { ANSWER: { actions: assign({ answeredAt: () => Date.now() } as never) } },
    });
    const answerer = createMachine({
      on: {
        ASK: { actions: [({ event }) => event.list.push(2), sendTo(({ event }) => event.replyTo, { type: 'ANSWER' })] },
      },
    });
    const result = await run(toy({ a: asker, b: answerer }), {}, { engine });
    expect(contextOf(result, 'a')).toEqual({ list: [1], answeredAt: 10 });
  });

  test('a literal context and an input are copied for each node and run', async () => {
    const input = ['seed'];
    const literal = createMachine({ context: { got: [] as string[] }, entry: ({ context }) => context.got.push('x') });
    const given = createMachine({
      context: ({ input: got }) => ({ got }),
      entry: ({ context }) => context.got.push('x'),
    });
    const scenario = toy({ a: literal, b: literal, c: { machine: given, input } });
    await run(scenario, {}, { engine });
    const result = await run(scenario, {}, { engine });
    expect([got(result, 'a'), got(result, 'b'), got(result, 'c'), input]).toEqual([
      ['x'],
      ['x'],
      ['seed', 'x'],
      ['seed'],
    ]);
  });
});

test('latencies fill their inclusive range, and removing a fault leaves the others as they were', async () => {
  const workload = Array.from({ length: 60 }, (_, i) => ({ at: i * 10, to: 'a', event: { type: i % 2 ? 'M' : 'N' } }));
  const scenario = toy({ a: forwarder, b: sink }, { workload, network: { latency: [1, 4] } });
  const all = got(await run(scenario, { seed: 3 }));
  expect(new Set(all.map((entry) => Number(entry.split('@')[1]) % 10))).toEqual(new Set([1, 2, 3, 4]));
  expect(got(await run(scenario, { seed: 3, faults: [{ kind: 'drop', ...M, nth: 1 }] }))).toEqual(all.toSpliced(1, 1));
  expect(got(await run(scenario, { seed: 4 }))).not.toEqual(all);
});

test.each<[string, object, RegExp]>([
  ['undeclared', { drop: undefined }, /does not declare drop/],
  ['over max', { drop: { max: 0 } }, /max was reached/],
  ['after until', { until: 5 }, /after faults.until/],
  ['before from', { from: 11 }, /before faults.from/],
  ['on other nodes', { drop: { max: 1, nodes: ['c'] } }, /does not cover/],
  ['on other types', { drop: { max: 1, types: ['N'] } }, /does not cover/],
  ['not affirmed by when', { drop: { max: 1, when: () => undefined } }, /when was false/],
  ['refused by when', { drop: { max: 1, when: ({ now }) => now !== 10 } }, /when was false/],
])('a fault that is %s does not strike', async (_, model, reason) => {
  const scenario = toy({ a: forwarder, b: sink, c: sink }, { ...three, faults: { ...ALL_FAULTS, ...model } });
  const result = await run(scenario, { faults: [{ kind: 'drop', ...M, nth: 2 }] });
  expect(got(result)).toHaveLength(3);
  expect(result.skipped[0].reason).toMatch(reason);
});

test('a late joiner misses what was sent before it started', async () => {
  expect(got(await run(toy({ a: forwarder, b: { machine: sink, startAt: 12 } }, three)))).toEqual(['M@15', 'M@25']);
});

test('properties can read the message history, and metrics the final world', async () => {
  const rest = { ...three, observers: [messageHistory], metrics: { sent: (w) => w.read(messageHistory).length } };
  expect((await run(toy({ a: forwarder, b: sink }, rest))).metrics).toEqual({ sent: 3 });
  const properties = [safety('at most two', (w) => w.read(messageHistory).length <= 2)];
  expect((await run(toy({ a: forwarder, b: sink }, { ...rest, properties }))).violation?.at).toBe(20);
});

describe('the failure detector', () => {
  const watcher = sink.provide({});
  const watching = createMachine({
    ...watcher.config,
    entry: to('detector', { type: 'WATCH', node: 'b' }),
    on: {
      ...watcher.config.on,
      AGAIN: {
        actions: [to('detector', { type: 'UNWATCH', node: 'b' }), to('detector', { type: 'WATCH', node: 'b' })],
      },
    },
  } as never);
  const notices = async (faults: Fault[], workload = events({})) => {
    const rest = { workload, detector: { delay: 7 }, faults: { ...ALL_FAULTS, suspect: { max: 1, for: 20 } } };
    return got(await run(toy({ a: watching, b: sink }, rest), { faults }), 'a');
  };

  test('tells of each crash and restart, however short', async () => {
    expect(await notices([])).toEqual([]);
    expect(await notices([{ kind: 'crash', node: 'b', at: 10, downFor: 1 }])).toEqual(['SUSPECT@17', 'TRUST@18']);
  });

  test('errs only under a suspect fault', async () => {
    expect(await notices([{ kind: 'suspect', node: 'b', at: 10, for: 20 }])).toEqual(['SUSPECT@17', 'TRUST@37']);
  });

  test('discards the notices of a watch that has ended', async () => {
    expect(await notices([{ kind: 'crash', node: 'b', at: 10 }], events({ 12: 'AGAIN' }))).toEqual(['SUSPECT@19']);
  });
});
