// A promise actor that waits for something is real code. Only a stub takes time, or fails, by itself.

import { call, check, choose, progress, reachable, run, safety, scheduleArbitrary, script, service } from 'statequake';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { assign, createActor, createMachine, fromCallback, fromPromise, setup, toPromise } from 'xstate';
import { neverIn, scenarioOf, verdictOf as proven } from '../prove/kit.ts';

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Runs `load` once, and keeps its error. */
const loader = (load, more = {}) =>
  setup({ actors: { load: fromPromise(load) } }).createMachine({
    context: { error: undefined },
    initial: 'loading',
    states: {
      loading: {
        invoke: {
          src: 'load',
          onDone: 'loaded',
          onError: { target: 'failed', actions: assign(({ event }) => ({ error: event.error })) },
        },
        ...more,
      },
      loaded: {},
      failed: {},
      late: {},
    },
  });

const api = service({
  state: { hits: 0 },
  start: (state) => ({
    fetch: () => new Response(`${++state.hits}`),
    calls: { hit: () => ++state.hits },
    socket: (ws) => ws.send('hello'),
  }),
});
const checked = (a, properties, rest) => check(scenarioOf({ a, api }, properties, rest), { runs: 150 });
const catching = async () => {
  await sleep(5);
  try {
    return (await fetch('http://api/x')).ok;
  } catch {
    return false;
  }
};

describe('the result of an actor that has waited', () => {
  test.each(['tables', 'xstate'] as const)(
    'comes in the same microtask as under plain XState, on %s',
    async (engine) => {
      const body = async ({ self }) => {
        await sleep(2);
        let chain = Promise.resolve();
        for (const n of [1, 2, 3, 4]) chain = chain.then(() => self._parent.send({ type: `${n}` }));
      };
      const machine = createMachine({
        context: { heard: '' },
        invoke: { id: 'p', src: fromPromise(body) },
        initial: 'listening',
        states: { listening: { after: { 30: 'over' } }, over: { type: 'final' } },
        on: { '*': { actions: assign({ heard: ({ context, event }) => `${context.heard} ${event.type}` }) } },
        output: ({ context }) => context.heard,
      });
      const real = await toPromise(createActor(machine).start());
      expect(real).toMatch(/1 xstate.done.actor.p 2/);
      const { world } = await run(scenarioOf({ a: machine }, [safety('any', () => true)]), {}, { engine });
      expect(world.nodes.a.output).toBe(real);
    },
  );

  test('is there before the greeting of the socket that it has opened, whatever stalls', async () => {
    const connect = fromPromise(
      () => new Promise((resolve) => (new WebSocket('ws://api/').onopen = ({ target }) => resolve(target))),
    );
    const listen = fromCallback(({ input, sendBack }) => void (input.onmessage = () => sendBack({ type: 'HELLO' })));
    const a = createMachine({
      invoke: { src: fromPromise(async () => {}), onError: {} },
      initial: 'connecting',
      states: {
        connecting: { invoke: { src: connect, onDone: 'open' } },
        open: { invoke: { src: listen, input: ({ event }) => event.output }, on: { HELLO: 'ready' } },
        ready: {},
      },
      on: { 'xstate.error.actor.*': {} },
    });
    const ready = progress('ready', { eventually: ({ nodes }) => nodes.a.matches('ready') });
    const faults = { stall: { max: 1, by: 50 }, reject: { max: 1 } };
    expect((await checked(a, [ready], { faults })).verdict).toBe('holds');
  });

  test('beats a time-out that is 1 ms later, unless it is stalled', async () => {
    const a = loader(() => sleep(20), { after: { 21: 'late' } });
    expect((await check(scenarioOf({ a }, [neverIn('late')]), { runs: 50 })).verdict).toBe('holds');
    const stalled = scenarioOf({ a }, [neverIn('late')], { faults: { stall: { max: 1, by: 5 } } });
    expect((await check(stalled, { runs: 50 })).verdict).toBe('violated');
    expect(await proven(stalled)).toBe('violated');
  });
});

test('a stall ends if its node crashes in the step in which it strikes', async () => {
  const faults = { stall: { max: 1, by: 50 }, crash: { max: 1 } };
  const scenario = scenarioOf({ a: loader(() => sleep(20)) }, [neverIn('failed')], { faults });
  const { world } = await run(scenario, {
    faults: [
      { kind: 'stall', node: 'a', nth: 1, by: 50 },
      { kind: 'crash', node: 'a', at: { nth: 2 } },
    ],
  });
  expect(world.faults.map(({ endedAt }) => endedAt)).toEqual([20, 20]);
});

describe('reject', () => {
  const gotThrough = reachable('a request has got through', ({ nodes }) => nodes.api.context.hits > 0);

  test.each([undefined, ['load']])(
    'strikes the request, and not the actor that catches its failure: %j',
    async (actors) => {
      const faults = { reject: { max: 2, actors } };
      expect((await checked(loader(catching), [neverIn('failed'), gotThrough], { faults })).verdict).toBe('holds');
      const { violation } = await checked(
        loader(() => call('api', 'hit')),
        [neverIn('failed')],
        { faults },
      );
      expect(violation.faults).toMatchObject([{ kind: 'reject', actor: 'hit' }]);
    },
  );

  test('strikes an actor that waits for a lock only if `actors` names it', async () => {
    const tab = { machine: loader(() => navigator.locks.request('x', () => sleep(5))), origin: 'https://app.test' };
    const verdictWith = async (actors) =>
      (
        await check(scenarioOf({ a: tab }, [neverIn('failed')], { faults: { reject: { max: 1, actors } } }), {
          runs: 50,
        })
      ).verdict;
    expect([await verdictWith(undefined), await verdictWith(['load'])]).toEqual(['inconclusive', 'violated']);
  });

  test('spares an actor that waits for a request which began before it', async () => {
    const load = ({ self }) => self._parent.getSnapshot().context.answer.catch(() => {});
    const a = loader(load, { entry: assign({ answer: () => fetch('http://api/x') }) });
    expect((await checked(a, [neverIn('failed')], { faults: { reject: { max: 2 } } })).verdict).toBe('holds');
  });

  test('spares an actor that answers from what another tab has fetched', async () => {
    const machine = loader(async () => void (localStorage.answer ??= await catching()));
    const origin = 'https://app.test';
    const nodes = { a: { machine, origin, startAt: 200 }, b: { machine, origin }, api };
    const scenario = scenarioOf(nodes, [neverIn('failed')], { faults: { reject: { max: 2 } } });
    expect((await check(scenario, { runs: 100 })).verdict).toBe('holds');
  });

  test('strikes a stub that does not wait for its request', async () => {
    const a = loader(async () => void call('api', 'hit').catch(() => {}));
    const notLost = safety('not lost', ({ nodes }) => !nodes.a.matches('failed') || nodes.api.context.hits === 0);
    const { violation } = await checked(a, [notLost], { faults: { reject: { max: 1, actors: ['load'] } } });
    expect(violation.faults).toMatchObject([{ actor: 'load', fails: 'after' }]);
  });

  test('spares an actor that catches the failure of its request, in blind schedules too', async () => {
    const scenario = scenarioOf({ a: loader(catching), api }, [neverIn('failed')], { faults: { reject: { max: 2 } } });
    const results = [];
    for (const schedule of fc.sample(scheduleArbitrary(scenario), { seed: 1, numRuns: 40 }))
      results.push(await run(scenario, schedule));
    expect(new Set(results.map(({ verdict }) => verdict))).toEqual(new Set(['holds']));
    expect(results.some(({ world }) => world.faults.length > 0)).toBe(true);
  });

  test('leaves the requests of other actors alone, if `actors` names one', async () => {
    const other = fromPromise(() => call('api', 'hit'));
    const a = loader(catching, { entry: assign({ other: ({ spawn }) => spawn(other, { id: 'other' }) }) });
    const faults = { reject: { max: 2, actors: ['load'] } };
    expect((await checked(a, [neverIn('failed')], { faults })).verdict).toBe('holds');
  });

  test('that a schedule or a script aims at an actor strikes its request', async () => {
    const scenario = scenarioOf({ a: loader(() => call('api', 'hit')), api }, [neverIn('failed')], {
      faults: { reject: { max: 1 } },
    });
    const fault = { kind: 'reject', node: 'a', actor: 'load', nth: 1, fails: 'after' } as const;
    for (const { world } of [await run(scenario, { faults: [fault] }), await script(scenario, (s) => s.inject(fault))])
      expect([world.nodes.a.context.error.code, world.nodes.api.context.hits]).toEqual(['ECONNRESET', 1]);
  });

  test.each([
    ['settles at once', async () => {}],
    ['only sleeps', () => sleep(20)],
  ])('strikes a stub that %s, with the errors that the scenario names', async (_, stub) => {
    const error = (actor) => new RangeError(`${actor} ${choose(['declined', 'timed out'])}`);
    const never = safety('never', ({ nodes }) => String(nodes.a.context.error) !== 'RangeError: load timed out');
    const faults = { reject: { max: 1, error } };
    expect((await checked(loader(stub), [never], { faults })).verdict).toBe('violated');
    expect(await proven(scenarioOf({ a: loader(stub) }, [never], { faults }))).toBe('violated');
  });

  test('tells its `error` whether the stub has had its effect', async () => {
    const pay = fromPromise(async ({ self }) => self._parent.send({ type: 'CHARGED' }));
    const isDeclined = ({ event }) => event.error.message === 'declined';
    const a = setup({ actors: { pay } }).createMachine({
      context: { charges: 0 },
      on: { CHARGED: { actions: assign({ charges: ({ context }) => context.charges + 1 }) } },
      initial: 'paying',
      states: {
        paying: {
          invoke: {
            src: 'pay',
            onDone: 'over',
            onError: [{ guard: isDeclined, target: 'paying', reenter: true }, 'over'],
          },
        },
        over: {},
      },
    });
    const verdictsIfDeclined = async (when) => {
      const error = (_, fails) => new Error(fails === when ? 'declined' : 'timeout');
      const once = safety('once', ({ nodes }) => nodes.a.context.charges <= 1);
      const scenario = scenarioOf({ a }, [once], { faults: { reject: { max: 1, error } } });
      return [(await check(scenario, { runs: 50 })).verdict, await proven(scenario)];
    };
    expect(await verdictsIfDeclined('before')).toEqual(['holds', 'holds']);
    expect(await verdictsIfDeclined('after')).toEqual(['violated', 'violated']);
  });

  test('has an `error` that must not throw', async () => {
    const error = () => {
      throw new Error('declined');
    };
    await expect(
      checked(
        loader(async () => {}),
        [neverIn('failed')],
        { faults: { reject: { max: 1, error } } },
      ),
    ).rejects.toThrow('faults.reject.error must return the error, but it threw: declined');
  });
});
