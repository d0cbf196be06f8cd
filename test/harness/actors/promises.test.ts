import { check, progress, run, safety, script, termination } from 'statequake';
import { describe, expect, test } from 'vitest';
import { assign, createActor, createMachine, fromCallback, fromPromise, setup, spawnChild } from 'xstate';
import { contextOf, events, toy } from '../../support/toys.ts';

const faults = { reject: { max: 2 }, stall: { max: 1, by: [0, 500] }, crash: { max: 1, downFor: 5 } };

/** Saves on GO, gives up after 100 ms, and notes in `log` all that happens. */
function saver(log = [], wrap = (logic) => logic) {
  const note = (what) => () => void log.push(`${what}@${performance.now()}`);
  const save = fromPromise(async ({ signal }) => {
    note('body')();
    signal.addEventListener('abort', note('abort'));
    return 7;
  });
  return setup({ actors: { save: wrap(save) } }).createMachine({
    id: 'saver',
    initial: 'idle',
    states: {
      idle: { on: { GO: 'saving' } },
      saving: {
        invoke: {
          src: 'save',
          id: 'saveId',
          onDone: { target: 'idle', actions: note('done') },
          onError: { target: 'idle', actions: note('error') },
        },
        after: { 100: { target: 'idle', actions: note('timeout') } },
        on: { POKE: { actions: note('poke') } },
      },
    },
  });
}

async function logOf(schedule, rest = {}, wrap?) {
  const log = [];
  const scenario = toy({ a: saver(log, wrap) }, { workload: events({ 10: 'GO' }), promiseLatency: 5, faults, ...rest });
  const { story } = await run(scenario, schedule, { trace: true });
  return { log, story };
}

const reject = (fails) => ({ kind: 'reject', node: 'a', actor: 'save', nth: 1, fails });
const stall = (by) => ({ kind: 'stall', node: 'a', nth: 1, by });

test('a result comes 1 to 10 ms after its body has settled, and the seed decides when', async () => {
  const times = new Set();
  for (let seed = 0; seed < 100; seed++) times.add((await logOf({ seed }, { promiseLatency: undefined })).log[1]);
  expect(times).toEqual(new Set(Array.from({ length: 10 }, (_, i) => `done@${11 + i}`)));
});

test.each([
  [{ save: 30 }, 'done@40'],
  [{ saveId: 20, '*': 50 }, 'done@30'],
  [{ '*': 50 }, 'done@60'],
])('promiseLatency %j sets that time', async (promiseLatency, done) => {
  expect((await logOf({}, { promiseLatency })).log).toEqual(['body@10', done]);
});

test('with no latency a result is still a step, and nothing gets in before it', async () => {
  const workload = ['GO', 'POKE'].map((type) => ({ at: 10, to: 'a', event: { type } }));
  const scenario = toy({ a: saver() }, { workload, promiseLatency: 0 });
  const { trace } = await run(scenario, {}, { trace: true });
  expect(trace.steps.map(({ kind, state }) => `${kind} ${state}`)).toEqual([
    'start idle',
    'workload saving',
    'promise idle',
    'workload idle',
  ]);
});

test.each([
  [[], ['body@10', 'done@15'], 'save resolves with 7 → idle'],
  [[reject('before')], ['error@15'], 'save failed before it had any effect (fault 1) → idle'],
  [[reject('after')], ['body@10', 'error@15'], 'save took effect, but its result was lost (fault 1) → idle'],
  [[stall(40)], ['body@10', 'done@55'], 'save was stalled by 40 ms (fault 1), and now resolves with 7'],
  [[stall(400)], ['body@10', 'timeout@110', 'abort@110'], 'starts save, which was stalled by 400 ms (fault 1)'],
  [[stall(40), reject('after')], ['body@10', 'error@55'], 'stalled by 40 ms (fault 1) and took effect'],
  [[{ kind: 'crash', node: 'a', at: 12, downFor: 5 }], ['body@10'], 'crashes'],
])('the faults %j', async (struck, expected, told) => {
  expect(await logOf({ faults: struck })).toEqual({ log: expected, story: expect.stringContaining(told) });
});

test('under plain createActor too, a promise that is stopped before its result is aborted', async () => {
  const log = [];
  const slow = (logic) => fromPromise((args) => logic.config(args).then(() => new Promise(() => {})));
  const actor = createActor(saver(log, slow)).start();
  actor.send({ type: 'GO' });
  await expect.poll(() => log.map((line) => line.split('@')[0])).toEqual(['body', 'timeout', 'abort']);
});

test.each([
  ['transition', (logic) => ({ ...logic, transition: (...args) => logic.transition(...args) })],
  ['start', (logic) => ({ ...logic, start: (...args) => logic.start(...args) })],
])('logic with a wrapper around its %s is still a promise actor', async (_, wrap) => {
  expect((await logOf({ faults: [reject('after')] }, {}, wrap)).log).toEqual(['body@10', 'error@15']);
});

describe.each([
  ['in a child of a child', (inner) => createMachine({ invoke: { src: createMachine({ invoke: { src: inner } }) } })],
  ['in a spawned child', (inner) => createMachine({ entry: spawnChild(inner) })],
  ['in an actor that a callback keeps to itself', (inner) => fromCallback(() => void createActor(inner).start())],
  ['in an actor that an action makes', (inner) => createMachine({ entry: () => void createActor(inner).start() })],
])('a promise actor %s', (_, around) => {
  test.each([undefined, ['pay']])('is rejected under actors: %j', async (actors) => {
    const inner = setup({ actors: { pay: fromPromise(async () => {}) } }).createMachine({
      id: 'inner',
      invoke: { src: 'pay', onError: { actions: () => void setTimeout(() => void Promise.reject(new Error('seen'))) } },
    });
    const scenario = toy({ a: { machine: around(inner) } }, { faults: { reject: { max: 1, actors } } });
    expect((await check(scenario)).violation).toMatchObject({ detail: 'a threw: seen', faults: [{ actor: 'pay' }] });
  });
});

test('actors limits which promises are struck, and an invoke without onError fails its machine', async () => {
  const actors = { load: fromPromise(async () => {}), track: fromPromise(async () => {}) };
  const machine = setup({ actors }).createMachine({ invoke: [{ src: 'load', onError: {} }, { src: 'track' }] });
  const under = (names) => check(toy({ a: machine }, { faults: { reject: { max: 2, actors: names } } }), { runs: 200 });
  expect((await under(['load'])).verdict).toBe('holds');
  expect((await under(undefined)).violation).toMatchObject({
    property: 'no machine throws',
    faults: [{ actor: 'track' }],
  });
  await expect(under(['lod'])).rejects.toThrow(
    /faults.reject.actors names the promise actor "lod".*Did you mean "load"/,
  );
  await expect(under(['tarck'])).rejects.toThrow('Did you mean "track"?');
  await expect(check(toy({ a: machine }, { faults: {}, promiseLatency: { trak: 0 } }), { runs: 5 })).rejects.toThrow(
    '"track"',
  );
});

test('a state that waits for a promise lasts long enough to overlap with another', async () => {
  const both = safety('one at a time', ({ nodes }) => !(nodes.a.matches('saving') && nodes.b.matches('saving')));
  const workload = ['a', 'b'].map((to, i) => ({ at: 10 + 9 * i, to, event: { type: 'GO' } }));
  const scenario = toy({ a: saver(), b: saver() }, { workload, faults: {}, properties: [both] });
  expect((await check(scenario)).violation).toMatchObject({ at: 19, faults: [] });
});

test('a stall is active until its result is due, so it excuses a late goal', async () => {
  const when = ({ nodes }) => nodes.a.matches('saving');
  const ends = (within) => [progress('ends', { when, eventually: (w) => !when(w), within })];
  const under = (within) => toy({ a: saver() }, { workload: events({ 10: 'GO' }), faults, properties: ends(within) });
  expect((await check(under(10), { runs: 300 })).verdict).toBe('holds');
  expect((await check(under(9), { runs: 300 })).violation?.faults).toEqual([]);
});

test('a restored snapshot runs a pending promise again', async () => {
  const log = [];
  const scenario = toy(
    { a: { machine: saver(log), restart: 'snapshot' } },
    { workload: events({ 10: 'GO' }), promiseLatency: 5 },
  );
  await run(scenario, { faults: [{ kind: 'crash', node: 'a', at: 12, downFor: 5 }] });
  expect(log).toEqual(['body@10', 'body@0', 'done@5']);
});

test('an exhaustive search rejects each promise both ways, and stalls it by both ends of the range', async () => {
  const { reject: rejects, stall: stalls } = faults;
  const scenario = toy(
    { a: saver() },
    { workload: events({ 10: 'GO', 300: 'GO' }), faults: { reject: rejects, stall: stalls } },
  );
  expect(await check(scenario, { exhaustive: 1 })).toMatchObject({ runs: 1 + 2 * 4, faults: { reject: 4, stall: 4 } });
});

test('a script can reject a promise that the scenario does not let fail', async () => {
  const machine = createMachine({
    context: { failed: false },
    invoke: { src: fromPromise(async () => {}), onError: { actions: assign({ failed: true }) } },
  });
  const scenario = toy({ a: machine }, { faults: {} });
  const { schedule } = await script(scenario, (s) => s.inject({ kind: 'reject', node: 'a', nth: 1, fails: 'after' }));
  expect(contextOf(await run(scenario, schedule), 'a')).toEqual({ failed: true });
});

test('a promise that is a node ends it, and no fault rejects it', async () => {
  const scenario = toy(
    { a: { machine: fromPromise(async ({ input }) => input + 1), input: 1 }, b: saver() },
    {
      workload: [{ at: 0, to: 'b', event: { type: 'GO' } }],
      faults: { reject: { max: 2 } },
      properties: [termination('ends', ({ nodes }) => nodes.a.status === 'done' && nodes.a.output === 2)],
    },
  );
  expect((await check(scenario, { runs: 100 })).verdict).toBe('holds');
});
