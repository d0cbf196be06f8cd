// Each member of the world shows the same in a run and in a proof, and each is noticed when it is read.

import { broadcast, check, isInputError, observer, prove, reachable, run, safety, termination } from 'statequake';
import { describe, expect, test } from 'vitest';
import { assign, createMachine, emit } from 'xstate';
import { to } from '../../support/toys.ts';
import { idle, listener, plain, waiter } from './kit.ts';

const kid = createMachine({
  context: { list: [2, 1] },
  initial: 'young',
  states: { young: { after: { 20: 'old' } }, old: { tags: 'grown', entry: assign({ isOld: true }) } },
});
/** Its child grows old at 20 ms. It ends at 50 ms, with a message that reaches `a` at 55 ms. */
const parent = createMachine({
  context: { hasEnded: false },
  initial: 'busy',
  states: {
    busy: { invoke: { id: 'kid', src: kid }, after: { 50: { target: 'over', actions: to('a', { type: 'BYE' }) } } },
    over: { type: 'final', tags: 'ended', entry: [assign({ hasEnded: true }), emit({ type: 'ENDED' })] },
  },
  output: 7,
});
/** Reads `a` only once `b` has ended. */
const heard = observer(
  () => ({ text: '' }),
  (state, { nodes }) => {
    if (nodes.b.status === 'done') state.text = nodes.a.context.heard;
  },
);
const stamps = observer(
  () => ({ byNode: new Map(), none: null }),
  ({ byNode }, { step, now }) => void byNode.set(step?.node, { at: now }),
);
const nodes = { a: listener, b: parent, late: { machine: idle, startAt: 30 } };
const CRASH = { kind: 'crash', node: 'b', at: 10, downFor: 5 };

const scenarioOf = (property, rest = {}) => plain(nodes, { properties: [property], ...rest });
const never = (happens, options?) => safety('p', (world, id) => !happens(world, id), options);

describe.each([
  ['value', 50, ({ nodes }) => nodes.b.value === 'over'],
  ['matches', 50, ({ nodes }) => nodes.b.matches('over')],
  ['hasTag', 50, ({ nodes }) => nodes.b.hasTag('ended')],
  ['context', 50, ({ nodes }) => nodes.b.context.hasEnded],
  ['status', 50, ({ nodes }) => nodes.b.status === 'done'],
  [
    'output',
    50,
    ({ nodes }) =>
      !nodes.late.output &&
      !nodes.late.error &&
      !nodes.late.child('kid') &&
      !nodes.b.child('kid') &&
      nodes.b.output === 7,
  ],
  ['started', 30, ({ nodes }) => nodes.late.started],
  ['a child’s value', 20, ({ nodes }) => nodes.b.child('kid')?.value === 'old'],
  ['a child’s tag', 20, ({ nodes }) => nodes.b.child('kid')?.hasTag('grown')],
  ['a child’s context', 20, ({ nodes }) => nodes.b.child('kid')?.context.isOld],
  [
    'a child’s status',
    50,
    ({ nodes }) => `${nodes.b.child('kid')?.id} ${nodes.b.child('kid')?.status}` !== 'kid active',
  ],
  ['inFlight', 50, ({ inFlight }) => inFlight === 1],
  ['an observer', 55, ({ read }) => read(heard).text === 'BYE', { observers: [heard] }],
  ['up', 10, ({ nodes }) => !nodes.b.up, { faults: { crash: { max: 1, downFor: 5 } } }],
  ['incarnation', 15, ({ nodes }) => nodes.b.incarnation === 2, { faults: { crash: { max: 1, downFor: 5 } } }],
])('%s, which changes at %d ms,', (what, at, happens, rest = {}) => {
  test('is seen in a run, also on behalf of another node', async () => {
    for (const each of [undefined, ['a']]) {
      const { violation } = await run(scenarioOf(never(happens, { each }), rest), { faults: rest.faults && [CRASH] });
      expect([violation?.at, violation?.detail]).toEqual([at, expect.stringContaining('It is false')]);
    }
  });

  test.skipIf(what === 'inFlight')('is seen in a proof', async () => {
    const properties = [reachable('yes', happens), reachable('no', (world) => !happens(world))];
    expect((await prove(plain(nodes, { ...rest, properties }))).doubts).toEqual([]);
  });
});

test.each([
  ['starts', 10, ({ faults }) => faults.length > 0],
  ['ends with another node’s step', 15, ({ faults }) => faults[0]?.endedAt !== undefined],
])('a property with `each` that reads the faults is judged again when one %s', async (_, at, happens) => {
  const scenario = scenarioOf(never(happens, { each: ['a'] }), { faults: { crash: { max: 1, downFor: 5 } } });
  expect((await run(scenario, { faults: [CRASH] })).violation).toMatchObject({ at, node: 'a' });
});

describe.each([
  ['its event', ({ step }) => step?.event.type === 'BYE' && step.from === 'b', 'a'],
  ['what it sent', ({ step }) => step?.sent.some(({ from, to, event }) => from + to + event.type === 'baBYE'), 'b'],
  ['what it emitted', ({ step }) => step?.emitted.length > 0, 'b'],
])('a step, for %s,', (_, happens, taker) => {
  test.each([
    ['a run', run],
    ['a proof', prove],
  ])('is shown in %s to the node that took it, and to no other', async (_, judge) => {
    // `a` ignores the message, so a proof has to notice that the property does not.
    const verdictOf = async (each) =>
      (await judge(plain({ a: idle, b: parent }, { properties: [never(happens, { each })] }))).verdict;
    const verdicts = [
      await verdictOf(undefined),
      await verdictOf([taker]),
      await verdictOf([taker === 'a' ? 'b' : 'a']),
    ];
    expect(verdicts).toEqual(['violated', 'violated', 'holds']);
  });

  test('can be what a proof has to reach', async () => {
    const properties = [reachable('r', happens)];
    expect((await prove(plain({ a: idle, b: parent }, { properties }))).verdict).toBe('holds');
  });
});

test('a proof tells apart the states in which an ignored message is judged', async () => {
  const isEarly = ({ step, nodes }) => step?.event.type === 'BYE' && nodes.c.matches('waiting');
  const properties = [reachable('early', isEarly)];
  expect((await prove(plain({ a: idle, b: parent, c: waiter(900) }, { properties }))).verdict).toBe('holds');
});

test('what a predicate draws is random, and the same for one seed', async () => {
  const drawsOf = async (seed) => {
    const draws = [];
    await run(scenarioOf(safety('p', () => draws.push(Math.random()) > 0)), { seed });
    return draws;
  };
  const [first, again, other] = [await drawsOf(1), await drawsOf(1), await drawsOf(2)];
  expect(again).toEqual(first);
  expect(new Set([...first, ...other].filter((draw) => draw >= 0 && draw < 1)).size).toBe(2 * first.length);
});

describe.each([
  ['run', run],
  ['prove', prove],
])('for %s', (_, judge) => {
  const unlisted = observer(
    () => 0,
    () => {},
  );

  test.each([
    [({ read }) => read(unlisted) === 0, "not in the scenario's `observers`"],
    [({ nodes }) => nodes.a.exports === undefined, 'whose machine is not from fromModule()'],
    [({ nodes }) => !nodes.b.matches('ovre'), 'the state "ovre"'],
    [({ nodes }) => !nodes.b.hasTag('endde'), 'the tag "endde"'],
    [
      ({ nodes }) => nodes.b.child('kid')?.context.list.reverse() !== null,
      'the property "p" changed the context of kid',
    ],
    [({ read }) => (read(heard).text += '!') !== '', 'changed the state of an observer'],
    [({ step }) => (step?.sent.forEach(({ event }) => (event.seen = Symbol())), true), 'changed a BYE event'],
    [({ nodes }) => nodes.b.status === 'active' || undefined, 'but returned undefined'],
    [({ nodes }) => nodes.b.status === 'active' || null, 'but returned null'],
  ])('a mistaken predicate accuses no machine: %#', async (predicate, message) => {
    const told = await judge(scenarioOf(safety('p', predicate), { observers: [heard] })).then(
      ({ doubts }) => doubts?.join(),
      (error) => isInputError(error) && error.message,
    );
    expect(told).toContain(message);
  });

  test('an observer may read one that comes after it', async () => {
    const copy = observer(
      () => ({ text: '' }),
      (state, { read }) => void (state.text = read(heard).text),
    );
    const property = termination('p', ({ read }) => read(heard).text === 'BYE');
    expect((await judge(scenarioOf(property, { observers: [copy, heard] }))).verdict).toBe('holds');
  });

  test('a throw is a violation of what threw', async () => {
    const fragile = ({ nodes }) => nodes.b.child('kid').status === 'active';
    const observers = [
      observer(
        () => 0,
        (_, world) => fragile(world),
      ),
    ];
    expect((await judge(scenarioOf(safety('p', fragile)))).violation).toMatchObject({ kind: 'safety', property: 'p' });
    expect(
      (
        await judge(
          scenarioOf(
            never(() => false),
            { observers },
          ),
        )
      ).violation,
    ).toMatchObject({
      kind: 'error',
      property: 'no observer throws',
    });
  });
});

describe('a crash’s `when` in a proof', () => {
  const proofWith = (when) =>
    prove(
      plain(
        { a: idle, b: waiter(50) },
        {
          faults: { crash: { max: 1, nodes: ['b'], when } },
          properties: [never(({ nodes }) => !nodes.b.up && nodes.b.matches('waiting'))],
        },
      ),
    );

  test.each([
    [({ nodes }) => nodes.b.matches('waiting'), 'violated'],
    [({ nodes }) => nodes.b.matches('done'), 'inconclusive'],
    [({ step }) => step?.kind === 'start', 'violated'],
    [({ now }) => now >= 0, 'violated'],
    [() => undefined, 'inconclusive'],
  ])('has to allow the path, or else one that the closing check finds: %#', async (when, verdict) => {
    expect((await proofWith(when)).verdict).toBe(verdict);
  });

  test.each([
    [() => JSON.parse(''), 'faults.crash.when threw'],
    [() => 'yes', 'faults.crash.when must answer true or false'],
  ])('may be a mistake: %#', async (when, message) => {
    await expect(proofWith(when)).rejects.toThrow(message);
  });
});

test.each([
  ['whether a node is paused', ({ nodes }) => !nodes.a.paused],
  ['the time', ({ nodes }) => nodes.a.localNow > 0],
  ['the time', () => performance.now() >= 0],
  ['the time', ({ read }) => [...read(stamps).byNode.values()].every(({ at }) => at !== 7)],
  ['a random number', () => Math.random() < 1],
])('a proof does not judge a property that reads %s: %#', async (what, predicate) => {
  const rest = { faults: { pause: { max: 1, for: 5 } }, observers: [stamps], properties: [safety('p', predicate)] };
  expect((await prove(plain({ a: idle }, rest))).unjudged).toEqual({ p: `it reads ${what}` });
});

test('a node is not in a state that only another has', async () => {
  const property = never(({ nodes }) => nodes.a.matches('busy') || nodes.a.hasTag('ended'));
  expect((await run(scenarioOf(property))).verdict).toBe('holds');
});

test('a child that is asked for and never found leaves a doubt', async () => {
  const doubtsAbout = async (id) =>
    (await prove(scenarioOf(never(({ nodes }) => nodes[id].child('kid') === null)))).doubts;
  expect(await doubtsAbout('a')).toEqual([expect.stringContaining('the child "kid", which no node ever had')]);
  expect(await doubtsAbout('b')).toEqual([]);
});

test('a violation names the keys that were read, and a node that was looked up by its id', async () => {
  const property = never(({ nodes }) => nodes.b.context.hasEnded && nodes.late.id === 'late');
  expect((await run(scenarioOf(property))).violation?.reads).toEqual([
    { node: 'b', keys: ['hasEnded'] },
    { node: 'late', keys: [] },
  ]);
});

test('properties wait for the nodes that start at once, whatever else happens at that instant', async () => {
  const greeter = createMachine({ context: { n: 0 }, entry: broadcast(['a', 'b', 'c'], { type: 'HI' }) });
  const hasAll = ({ nodes }) => nodes.a.context.n + nodes.b.context.n + nodes.c.context.n === 0;
  const scenario = plain(
    { a: greeter, b: greeter, c: greeter },
    {
      network: { latency: 0 },
      faults: { until: 0, crash: { max: 2, downFor: 0, when: hasAll }, jump: { max: 1, by: 5 } },
      properties: [safety('p', hasAll)],
    },
  );
  expect((await check(scenario, { runs: 60 })).verdict).toBe('holds');
});

describe('in an order that no timed run has, a proof', () => {
  const racers = { a: waiter(10), b: waiter(900) };
  const isUpset = ({ nodes }) => nodes.a.matches('waiting') && nodes.b.matches('done');

  test('updates an observer from the nodes as they are then', async () => {
    const atEnd = observer(
      () => ({ ofA: 'unknown' }),
      (state, { step, nodes }) => {
        if (step?.kind === 'timer' && step.node === 'b') state.ofA = nodes.a.value;
      },
    );
    const properties = ['waiting', 'done'].map((value) => reachable(value, ({ read }) => read(atEnd).ofA === value));
    expect((await prove(plain(racers, { observers: [atEnd], properties }), { anyTiming: true })).doubts).toEqual([]);
  });

  test('notices a predicate that changes what it reads', async () => {
    const a = waiter(10, { context: () => ({ list: [1, 2] }) });
    const property = never((world) => isUpset(world) && world.nodes.a.context.list.reverse() === null);
    await expect(prove(plain({ ...racers, a }, { properties: [property] }))).rejects.toThrow(
      'changed the context of a',
    );
  });

  test('refuses an observer whose state cannot be compared', async () => {
    const hidden = observer(
      () => ({}),
      (state, world) => {
        if (isUpset(world)) state.seen = new WeakSet();
      },
    );
    await expect(prove(plain(racers, { observers: [hidden] }))).rejects.toThrow(
      /cannot follow observers\[0\].* at state.seen/,
    );
  });
});

test('a crash and a restart among the first starts do not count as starts, and a `when` waits for them too', async () => {
  const hasAll = ({ nodes }) => nodes.a.context.heard + nodes.b.context.heard + nodes.c.context.heard === '';
  const trio = { a: listener, b: listener, c: listener };
  const faults = ['a', 'b', 'c'].map((node) => ({ kind: 'crash', node, at: { node, nth: 1 }, downFor: 0 }));
  const resultOf = (when) =>
    run(plain(trio, { faults: { crash: { max: 3, downFor: 0, when } }, properties: [safety('p', hasAll)] }), {
      faults,
    });
  expect(await resultOf(undefined)).toMatchObject({ verdict: 'holds', skipped: [] });
  const reason = 'faults.crash.when cannot be judged until the nodes have started';
  expect((await resultOf(hasAll)).skipped).toMatchObject([{ reason }, { reason }]);
});
