import { readFileSync } from 'node:fs';
import { createTestMachine, createTestModel } from '@xstate/test';
import * as fc from 'fast-check';
import {
  check,
  choose,
  defineScenario,
  progress,
  replay,
  run,
  safety,
  scheduleArbitrary,
  termination,
} from 'statequake';
import { describe, expect, test } from 'vitest';
import { assign, createActor, createMachine, fromPromise, fromTransition } from 'xstate';
import { scratch } from '../../support/cli.ts';
import { distancesOf, randomApp } from '../../support/random-app.ts';
import { toy } from '../../support/toys.ts';

const never = (state: string) => safety(`never ${state}`, ({ nodes }) => !nodes.a.matches(state));
const used = (machine, events, { max = 6, at = [0, 1000], ...rest } = {}) =>
  toy({ a: machine }, { workload: [{ to: 'a', at, max, events }], faults: {}, ...rest });
const eventsIn = ({ violation }) => violation.schedule.workloadEvents.map(({ event }) => event);
const inputsOf = ({ trace }) => trace.steps.filter(({ kind }) => kind === 'workload');

/** It goes to `bad` on the first event that passes a guard. */
const gate = (guard) =>
  createMachine({ initial: 'good', states: { good: { on: { GO: { guard, target: 'bad' } } }, bad: {} } });

describe('what the search sends', () => {
  const account = createMachine({
    context: { balance: 0 },
    initial: 'open',
    on: { FREEZE: '.frozen', PAY_IN: { actions: assign({ balance: ({ context }) => context.balance + 5 }) } },
    states: {
      open: {
        on: {
          TAKE: {
            guard: ({ context, event }) => event.amount <= context.balance,
            actions: assign({ balance: ({ context, event }) => context.balance - event.amount }),
          },
          'close.*': 'closed',
        },
      },
      frozen: { on: { THAW: 'open', PAY_IN: {} } },
      closed: { type: 'final' },
    },
  });
  const events = { PAY_IN: {}, FREEZE: {}, THAW: {}, 'close.now': {}, TAKE: fc.record({ amount: fc.nat(12) }) };

  test.each(['tables', 'xstate'])(
    'on %s: at most `max` events, in the range, that a real actor can take',
    async (engine) => {
      const counts = new Set();
      for (let seed = 0; seed < 60; seed++) {
        const inputs = inputsOf(
          await run(used(account, events, { max: 4, at: [100, 300] }), { seed }, { trace: true, engine }),
        );
        const real = createActor(account).start();
        for (const { event, at } of inputs) {
          expect([real.getSnapshot().status, real.getSnapshot().can(event), at >= 100 && at <= 300]).toEqual([
            'active',
            true,
            true,
          ]);
          real.send(event);
        }
        counts.add(inputs.length);
      }
      expect(counts).toEqual(new Set([1, 2, 3, 4]));
    },
  );

  test('an event that a guard refuses is no step, so a property about each event accuses nobody', async () => {
    const paysOut = safety(
      'pays out',
      ({ step, nodes }) => step?.event.type !== 'TAKE' || nodes.a.context.balance >= 0,
    );
    const overdraws = safety(
      'takes what is there',
      ({ step }) => step?.event.type !== 'TAKE' || step.event.amount <= 10,
    );
    const faults = { crash: { max: 1, downFor: [1, 200] }, pause: { max: 1, for: [1, 200] } };
    const result = await check(used(account, events, { max: 3, faults, properties: [paysOut, overdraws] }), {
      runs: 500,
    });
    expect(result.verdict, result.report).toBe('holds');
    const more = await check(used(account, events, { max: 4, properties: [overdraws] }));
    expect(eventsIn(more).at(-1)).toEqual({ type: 'TAKE', amount: 11 });
  });

  test('a guard that refuses by chance may pass the next time', async () => {
    const scenario = used(
      gate(() => choose([false, true])),
      { GO: {} },
    );
    const draws = [0, 0.9].map((value, index) => ({ node: 'a', nth: index + 1, value }));
    const workloadEvents = [1, 2].map((at) => ({ at, to: 'a' }));
    expect(inputsOf(await run(scenario, { draws, workloadEvents }, { trace: true })).map(({ state }) => state)).toEqual(
      ['good', 'bad'],
    );
    expect((await check(scenario, { runs: 200 })).verdict).toBe('holds');
  });

  test('each event has a payload of its own, even one that cannot be copied', async () => {
    const machine = createMachine({
      on: { GO: { actions: ({ event }) => (event.job.signal.throwIfAborted(), event.job.abort()) } },
    });
    const GO = fc.record({ job: fc.constant(0).map(() => new AbortController()) });
    expect((await check(used(machine, { GO }), { runs: 100 })).verdict).toBe('holds');
  });

  test.each([
    [{ 'key.a': { guard: () => false }, '*': 'bad' }],
    [{ '*': {}, 'key.*': 'bad' }],
    [{ '*': 'bad', 'key.*': {} }],
    [{ 'key.a': {}, '*': 'bad' }],
  ])('among wildcards, an event comes just if a real actor can take it: %j', async (on) => {
    const machine = createMachine({ initial: 'good', states: { good: { on }, bad: {} } });
    const inputs = inputsOf(await run(used(machine, { 'key.a': {} }), {}, { trace: true }));
    expect(inputs.length > 0).toBe(createActor(machine).getSnapshot().can({ type: 'key.a' }));
  });

  test('logic that is no machine takes any event', async () => {
    const counter = { machine: fromTransition((count, { type }) => count + (type === 'UP' ? 1 : -1), 0) };
    const properties = [safety('low', ({ nodes }) => nodes.a.context < 3)];
    expect(eventsIn(await check(used(counter, { UP: {}, DOWN: {} }, { properties })))).toEqual(
      Array(3).fill({ type: 'UP' }),
    );
  });

  test('an event that is never taken leaves the check inconclusive', async () => {
    const { verdict, doubts } = await check(used(account, { THAW: {}, PAY_IN: {} }), { runs: 50 });
    expect([verdict, doubts]).toEqual(['inconclusive', [expect.stringContaining('"THAW"')]]);
  });

  test('it is not enough that another machine without an id has taken it', async () => {
    const workload = ['a', 'b'].map((to) => ({ to, at: 0, max: 1, events: { GO: {} } }));
    const { doubts } = await check(toy({ a: gate(undefined), b: account }, { workload, faults: {} }), { runs: 20 });
    expect(doubts).toEqual(['The workload lists the event "GO", but b never took it.']);
  });

  test('each entry keeps its own range, count and payloads', async () => {
    const entry = (at, max, amount) => ({ to: 'a', at, max, events: { PAY_IN: { amount } } });
    const scenario = toy({ a: account }, { workload: [entry([0, 50], 1, 1), entry([40, 90], 2, 2)], faults: {} });
    const seen = new Set();
    for (let seed = 0; seed < 40; seed++) {
      const inputs = inputsOf(await run(scenario, { seed }, { trace: true }));
      expect(inputs.filter(({ at, event }) => (event.amount === 1 ? at > 50 : at < 40))).toEqual([]);
      seen.add(
        inputs
          .map(({ event }) => event.amount)
          .sort()
          .join(''),
      );
    }
    expect(seen).toEqual(new Set(['12', '122']));
  });

  test('the user may stop, so a goal that needs one more event is violated', async () => {
    const thaws = progress('thaws', {
      when: ({ nodes }) => nodes.a.matches('frozen'),
      eventually: ({ nodes }) => nodes.a.matches('open'),
    });
    expect(eventsIn(await check(used(account, events, { properties: [thaws] })))).toEqual([{ type: 'FREEZE' }]);
  });

  test('schedules from scheduleArbitrary have events too', async () => {
    const scenario = used(account, events, { properties: [never('closed')] });
    const holds = fc.asyncProperty(
      scheduleArbitrary(scenario),
      async (one) => (await run(scenario, one)).verdict === 'holds',
    );
    expect((await fc.check(holds, { seed: 1 })).failed).toBe(true);
  });
});

describe.each([1, 2])('what it finds (seed %i)', (seed) => {
  test('an event in a window of 2 ms, five seconds after another', async () => {
    const machine = createMachine({
      initial: 'idle',
      states: {
        idle: { on: { ARM: 'waiting' } },
        waiting: { after: { 5000: 'open' }, on: { FIRE: 'idle' } },
        open: { after: { 2: 'idle' }, on: { FIRE: 'bad' } },
        bad: {},
      },
    });
    const scenario = used(
      machine,
      { ARM: {}, FIRE: {} },
      { at: [0, 600_000], horizon: 600_000, properties: [never('bad')] },
    );
    const [arm, fire] = (await check(scenario, { seed, runs: 300 })).violation.schedule.workloadEvents;
    expect([arm.at, [5000, 5001].includes(fire.at)]).toEqual([0, true]);
  });

  test('an event during the second try of a request that has failed', async () => {
    const save = (onError) => ({ src: fromPromise(async () => {}), onDone: 'idle', onError });
    const machine = createMachine({
      initial: 'idle',
      states: {
        idle: { on: { SAVE: 'first' } },
        first: { invoke: save('waiting'), on: { CANCEL: 'idle' } },
        waiting: { after: { 400: 'second' }, on: { CANCEL: 'idle' } },
        second: { invoke: save('idle'), on: { CANCEL: 'bad' } },
        bad: {},
      },
    });
    const rest = { faults: { reject: { max: 2 } }, properties: [never('bad')] };
    const result = await check(used(machine, { SAVE: {}, CANCEL: {} }, rest), { seed, runs: 300 });
    expect([eventsIn(result), result.violation.faults.length]).toEqual([[{ type: 'SAVE' }, { type: 'CANCEL' }], 1]);
  });

  test('the one series of 12 events in 5¹², by aiming at the transitions that no run has taken', async () => {
    const code = 'CADBEEACBDAB'.split('');
    const wrong = Object.fromEntries('ABCDE'.split('').map((key) => [key, 's0']));
    const steps = code.map((key, index) => [`s${index}`, { on: { ...wrong, [key]: `s${index + 1}` } }]);
    const machine = createMachine({ initial: 's0', states: { ...Object.fromEntries(steps), s12: {} } });
    const events = Object.fromEntries('ABCDE'.split('').map((key) => [key, {}]));
    const scenario = used(machine, events, { max: 20, properties: [never('s12')] });
    expect(eventsIn(await check(scenario, { seed, runs: 3000 })).map(({ type }) => type)).toEqual(code);
    const weights = { aimAtUntaken: 0, changeEvents: 0 };
    expect((await check(scenario, { seed, runs: 300, weights })).verdict).toBe('holds');
  });

  test('two events about one random id, which shrink together', async () => {
    const machine = createMachine({
      context: { id: undefined },
      initial: 'good',
      states: {
        good: {
          on: {
            ADD: { guard: ({ event }) => event.id.length > 1, actions: assign({ id: ({ event }) => event.id }) },
            REMOVE: [{ guard: ({ context, event }) => event.id === context.id, target: 'bad' }, { actions: () => {} }],
          },
        },
        bad: {},
      },
    });
    const item = fc.record({ id: fc.uuid() });
    const result = await check(used(machine, { ADD: item, REMOVE: item }, { properties: [never('bad')] }), {
      seed,
      runs: 200,
    });
    expect(eventsIn(result).map(({ id }) => id)).toEqual(Array(2).fill('00000000-0000-1000-8000-000000000000'));
  });

  test('the fewest events to the farthest state of a random machine', async () => {
    const { machine, scenarioOf } = randomApp(seed, { max: 8 });
    const [state, distance] = [...distancesOf(machine, 8)].at(-1);
    expect(eventsIn(await check(scenarioOf(never(state)), { seed }))).toHaveLength(distance);
  });
});

describe('a violation', () => {
  const large = gate(({ event }) => event.n >= 1234);
  const withPayload = (GO, machine = large) => used(machine, { GO }, { properties: [never('bad')] });

  test('has the plainest payload, and replays after its arbitrary has changed', async () => {
    const found = await check(withPayload(fc.record({ n: fc.nat(), text: fc.string() })), { out: scratch() });
    const { file } = found.violation;
    expect(JSON.parse(readFileSync(file, 'utf8')).schedule.workloadEvents).toMatchObject([
      { at: 0, to: 'a', event: { type: 'GO', n: 1234, text: '' } },
    ]);
    for (const changed of [fc.record({ n: fc.nat(5) }), { n: 0 }])
      expect(await replay(file, { scenario: withPayload(changed) })).toMatchObject({
        verdict: 'violated',
        departure: undefined,
      });
    const without = await replay(file, { scenario: used(large, { OTHER: {} }, { properties: [never('bad')] }) });
    expect([without.verdict, without.report]).toEqual(['holds', expect.stringContaining('Not sent: GO at 0 ms')]);
  });

  test.each([
    ['a date', new Date(5)],
    ['a map of sets', new Map([[1n, new Set(['x'])]])],
    ['bytes', new Uint8Array([1, 2])],
    ['NaN', NaN],
    ['-0', -0],
    ['a list with undefined', [undefined]],
    ['a key that objects inherit', JSON.parse('{"__proto__":{"a":1}}')],
  ])('keeps %s', async (_, value) => {
    const text = fc.stringify(value);
    const machine = gate(({ event }) => fc.stringify(event.value) === text);
    const { violation } = await check(withPayload(fc.constant({ value }), machine), { out: scratch() });
    expect((await replay(violation.file, { scenario: withPayload({ value: 0 }, machine) })).verdict).toBe('violated');
  });

  test('whose payload has been damaged is a mistake', async () => {
    const workloadEvents = [{ at: 0, to: 'a', event: { type: 'GO' }, serialized: 'AAAA' }];
    await expect(run(withPayload({}), { workloadEvents })).rejects.toThrow("`serialized` of the schedule's GO event");
  });

  test('takes a payload that is no data from the scenario', async () => {
    const machine = gate(({ event }) => event.answer() === 2);
    const scenario = withPayload(fc.record({ answer: fc.constantFrom(...[0, 1, 2, 3].map((n) => () => n)) }), machine);
    const { violation } = await check(scenario, { out: scratch() });
    expect(await replay(violation.file, { scenario })).toMatchObject({ verdict: 'violated', departure: undefined });
  });

  test('keeps the refused events that it needs, if a guard counts them', async () => {
    const machine = createMachine({
      context: () => ({ tries: 0 }),
      initial: 'good',
      states: { good: { on: { GO: { guard: ({ context }) => ++context.tries === 3, target: 'bad' } } }, bad: {} },
    });
    expect(eventsIn(await check(withPayload({}, machine)))).toHaveLength(3);
  });

  test('may be a guard that throws, or one that never returns', async () => {
    const throws = gate(({ event }) => event.items[0].price > 100);
    const items = fc.record({ items: fc.array(fc.record({ price: fc.nat(9) })) });
    expect(eventsIn(await check(withPayload(items, throws)))).toEqual([{ type: 'GO', items: [] }]);
    const loops = gate(({ event }) => {
      for (;;) if (event.n !== 3) return false;
    });
    const scenario = used(loops, { GO: fc.record({ n: fc.nat(3) }) }, { limits: { stepMs: 200 } });
    const { violation } = await check(scenario, { shrink: false });
    expect([violation.kind, eventsIn({ violation }).at(-1)]).toEqual(['loop', { type: 'GO', n: 3 }]);
  });

  test('shrinks to a smaller cluster', async () => {
    const scenario = defineScenario({
      name: 'cluster',
      params: { size: fc.integer({ min: 1, max: 5 }) },
      build: ({ size }) => {
        const ids = 'abcde'.split('').slice(0, size);
        return {
          nodes: Object.fromEntries(ids.map((id) => [id, { machine: gate(undefined) }])),
          workload: ids.map((to) => ({ to, at: [0, 10], max: 2, events: { GO: {} } })),
          horizon: 10,
          properties: [safety('good', ({ nodes }, id) => nodes[id].matches('good'), { each: ids })],
        };
      },
    });
    for (const seed of [1, 2, 3])
      expect((await check(scenario, { seed })).violation.schedule).toMatchObject({
        params: { size: 1 },
        workloadEvents: [{ to: 'a' }],
      });
  });
});

test('the paths of a test model serve as single events, under faults', async () => {
  const config = { initial: 'off', states: { off: { on: { PRESS: 'on' } }, on: { on: { HOLD: 'dim' } }, dim: {} } };
  const paths = createTestModel(createTestMachine(config)).getShortestPaths();
  const { steps, state } = paths.at(-1);
  const workload = steps.map(({ event }, index) => ({ at: 100 * index, to: 'a', event }));
  const properties = [termination('as predicted', ({ nodes }) => nodes.a.matches(state.value))];
  const verdictWith = async (restart) => {
    const faults = { crash: { max: 1, downFor: 0 } };
    return (
      await check(toy({ a: { machine: createMachine(config), restart } }, { workload, faults, properties }), {
        runs: 100,
      })
    ).verdict;
  };
  expect([await verdictWith('snapshot'), await verdictWith(undefined)]).toEqual(['holds', 'violated']);
});

test.each([
  [{ events: { GO: {} } }, 'workload[0].max: Expected the most events'],
  [{ max: 2 }, 'workload[0].events: Expected the rest of each event'],
  [{ max: 2, events: ['GO'] }, 'workload[0].events: Expected the rest of each event'],
  [{ max: 2, events: {} }, 'none to choose from'],
  [{ max: 2, events: { GO: {} }, event: { type: 'GO' } }, '"event"'],
  [{ max: 2, events: { GO: {} }, at: [0, 2000] }, 'past the horizon'],
  [{ max: 2, events: { SUBMITT: {} } }, 'Did you mean "SUBMIT"?'],
  [{ max: 2, events: { GO: true } }, 'workload[0].events.GO: Expected the rest of the event'],
  [{ max: 2, events: { GO: fc.nat() } }, 'workload[0].events.GO: Expected the rest of the event'],
  [{ max: 2, events: { GO: { n: fc.nat() } } }, 'fc.record'],
  [{ max: 2, events: { GO: fc.nat().map((n) => n.missing.field) } }, 'workload[0].events.GO: The arbitrary threw'],
])('mistake %#', async (entry, message) => {
  const machine = createMachine({ on: { GO: { actions: () => {} }, SUBMIT: {} } });
  const scenario = toy({ a: machine }, { workload: [{ to: 'a', at: [0, 10], ...entry }], faults: {} });
  await expect(check(scenario, { runs: 20 })).rejects.toThrow(message);
});
