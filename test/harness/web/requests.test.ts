import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { call, check, safety, script, send, service } from 'statequake';
import { describe, expect, test } from 'vitest';
import { listener } from '../verdicts/kit.ts';
import { asClient, doing, outcome, sleep, web } from './kit.ts';
import { shopThatKnowsRepeats, shopThatRepeats } from './libraries.ts';

/** Counts what it is asked, and answers after `wait`. */
const counter = (wait = 0) =>
  service({
    state: { count: 0 },
    start(state) {
      const add = async () => {
        const count = ++state.count;
        if (wait) await sleep(wait);
        return count;
      };
      return { calls: { add }, fetch: async () => Response.json(await add()) };
    },
  });

const WAYS = {
  fetch: {
    type: 'POST /add',
    ask: (timeout) =>
      fetch('http://api/add', { method: 'POST', signal: timeout && AbortSignal.timeout(timeout) }).then((answer) =>
        answer.json(),
      ),
  },
  call: { type: 'add', ask: (timeout) => call('api', 'add', undefined, { timeout }) },
};

const FAULTS = {
  drop: { max: 1 },
  duplicate: { max: 1 },
  delay: { max: 1, by: [1, 1000] },
  partition: { max: 1, for: [1, 1000] },
  pause: { max: 1, for: [1, 1000] },
  crash: { max: 1, downFor: [1, 1000], loseInFlight: true },
  reject: { max: 1 },
  stall: { max: 1, by: [1, 1000] },
};

describe.each(Object.entries(WAYS))('%s', (_, { type, ask }) => {
  const request = { from: 'client', type, nth: 1 };
  const answer = { from: 'api', type: `answer to ${type}`, nth: 1 };
  const crash = { kind: 'crash', node: 'api', downFor: 100 };

  /** What the caller gets and when, and how often the service was asked. Each message takes 10 ms. */
  async function under(fault, { timeout, wait } = {}) {
    const asked = async () => [
      await ask(timeout).catch(({ name, code, cause }) => (name === 'TimeoutError' ? name : (cause?.code ?? code))),
      performance.now(),
    ];
    const options = {
      faults: FAULTS,
      network: { latency: 10 },
      promiseLatency: 3,
      schedule: { faults: [fault ?? []].flat() },
    };
    const { value, world, skipped } = await asClient(asked, { api: counter(wait) }, options);
    expect(skipped).toEqual([]);
    return [value, world.nodes.api.context.count];
  }

  test.each([
    ['no fault', undefined, [1, 20], 1],
    ['a lost request', { kind: 'drop', ...request }, 'pending', 0],
    ['a lost answer', { kind: 'drop', ...answer }, 'pending', 1],
    ['a request that arrives twice', { kind: 'duplicate', ...request }, [1, 20], 2],
    ['an answer that arrives twice', { kind: 'duplicate', ...answer }, [1, 20], 1],
    ['a late answer', { kind: 'delay', ...answer, by: 500 }, [1, 520], 1],
    ['a partition', { kind: 'partition', nodes: ['api'], at: 15, for: 10 }, [1, 35], 1],
    ['a paused service', { kind: 'pause', node: 'api', at: 5, for: 100 }, [1, 115], 1],
    ['a service that is down', { ...crash, at: 5 }, ['ECONNREFUSED', 20], 0],
    ['a crash before the answer leaves', { ...crash, at: { handles: type, nth: 1 }, sends: 0 }, ['ECONNRESET', 20], 1],
    ['a crash that takes the answer with it', { ...crash, at: 15 }, ['ECONNRESET', 25], 1],
    ['a crash that the answer survives', { ...crash, at: 15, spares: [{}] }, [1, 20], 1],
    [
      'a failure before',
      { kind: 'reject', node: 'client', actor: type, nth: 1, fails: 'before' },
      ['ECONNRESET', 3],
      0,
    ],
    ['a failure after', { kind: 'reject', node: 'client', nth: 1, fails: 'after' }, ['ECONNRESET', 20], 1],
    ['a stall', { kind: 'stall', node: 'client', nth: 1, by: 300 }, [1, 320], 1],
  ])('under %s', async (__, fault, got, asked) => {
    expect(await under(fault)).toEqual([got, asked]);
  });

  test('a crash resets a request that is being handled, and the state survives', async () => {
    expect(await under({ ...crash, at: 50 }, { wait: 200 })).toEqual([['ECONNRESET', 60], 1]);
  });

  test('a request that has been handled is not refused because its copy is', async () => {
    const faults = [
      { kind: 'duplicate', ...request },
      { kind: 'delay', ...answer, by: 500 },
      { ...crash, at: { handles: type, nth: 1 }, spares: [{}] },
    ];
    expect(await under(faults)).toEqual([[1, 520], 1]);
  });

  test('a request that is given up still has its effect', async () => {
    expect(await under({ kind: 'delay', ...request, by: 500 }, { timeout: 100 })).toEqual([['TimeoutError', 100], 1]);
  });

  test('a script can hold an answer, and its schedule does the same', async () => {
    const got = [];
    const scenario = web({
      api: counter(),
      client: { machine: doing(async () => got.push(await ask(), performance.now())) },
    });
    const { story } = await script(scenario, async (s) => {
      s.hold({ from: 'api' });
      await s.runFor(700);
      s.releaseAll();
    });
    expect(got).toEqual([1, 700]);
    expect(story).toContain('the answer is delayed (fault 1)');
  });

  test.each(['drop', 'duplicate', 'delay', 'partition', 'pause', 'crash', 'reject', 'stall'])(
    'a %s makes a client that tries again count twice, and an exhaustive search finds that too',
    async (kind) => {
      const retrying = async () => {
        while ((await outcome(() => ask(100))).toString().startsWith('throws')) await sleep(50);
      };
      const scenario = web(
        { api: counter(), client: { machine: doing(retrying) } },
        {
          horizon: 2000,
          faults: { [kind]: { ...FAULTS[kind], nodes: [kind === 'reject' || kind === 'stall' ? 'client' : 'api'] } },
          properties: [safety('once', ({ nodes }) => nodes.api.context.count <= 1)],
        },
      );
      for (const options of [{ runs: 500 }, { exhaustive: 1 }])
        expect((await check(scenario, options)).violation).toMatchObject({ property: 'once', faults: [{ kind }] });
    },
  );
});

test('copies of a request abort with it, as those of a request with a signal do in Node', async () => {
  const copiesOf = (request) => [request, request.clone(), new Request(request), new Request(request.clone(), {})];
  const controller = new AbortController();
  const real = copiesOf(new Request('http://api/', { signal: controller.signal }));
  controller.abort();
  let copies;
  const api = service({ start: () => ({ fetch: (request) => ((copies = copiesOf(request)), new Promise(() => {})) }) });
  await asClient(() => fetch('http://api/', { signal: AbortSignal.timeout(100) }).catch(() => {}), { api });
  const aborted = (requests) => requests.map(({ signal }) => signal.aborted);
  expect([aborted(copies), aborted(real)]).toEqual([Array(4).fill(true), Array(4).fill(true)]);
});

test('what a call returns and throws crosses as a copy', async () => {
  const api = service({
    state: { list: [1] },
    start: (state) => ({
      calls: {
        list: (body, { from }) => (body.push('theirs'), { list: state.list, from }),
        fail: () => Promise.reject(Object.assign(new RangeError('Too much.'), { code: 7, retry() {} })),
      },
    }),
  });
  const { value, world } = await asClient(
    async () => {
      const body = ['mine'];
      const answer = await call('api', 'list', body);
      answer.list.push(2);
      return [
        body,
        answer,
        await call('api', 'fail').catch((error) => [error instanceof Error, String(error), { ...error }]),
      ];
    },
    { api },
  );
  expect(value).toEqual([
    ['mine'],
    { list: [1, 2], from: 'client' },
    [true, 'RangeError: Too much.', { name: 'RangeError', code: 7 }],
  ]);
  expect(world.nodes.api.context).toEqual({ list: [1] });
});

test('a signal gives a call up, and its handler learns of it', async () => {
  const api = service({
    state: { left: false },
    start: (state) => ({
      calls: { wait: (_, { signal }) => new Promise(() => (signal.onabort = () => (state.left = true))) },
    }),
  });
  const { value, world } = await asClient(
    () => outcome(() => call('api', 'wait', 1, { signal: AbortSignal.timeout(50) })),
    { api },
  );
  expect([value, world.nodes.api.context.left]).toEqual(['throws TimeoutError', true]);
});

test('an abort reaches a copy of a request, whatever has been collected meanwhile', async () => {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc');
  const ask = async () => {
    const controller = new AbortController();
    const answer = fetch(new Request(new Request('http://api/', { signal: controller.signal })));
    // A weak reference holds until the event loop has turned, which it does for work in the thread pool.
    await crypto.subtle.digest('SHA-256', new Uint8Array(1));
    collect();
    controller.abort();
    return outcome(() => answer);
  };
  expect((await asClient(ask, { api: counter(1000) })).value).toBe('throws AbortError');
});

test('a story says that an answer which has arrived is kept back', async () => {
  const schedule = { faults: [{ kind: 'stall', node: 'client', nth: 1, by: 300 }] };
  const { story } = await asClient(() => call('api', 'add'), { api: counter() }, { faults: FAULTS, schedule });
  expect(story).toContain('gets 1 for add, but a fault keeps that from its code');
});

test('send reaches a machine and a service, from any code', async () => {
  const api = service({ start: () => ({ receive: ({ type }) => send('other', { type: `${type}!` }) }) });
  const { world } = await asClient(() => send('api', { type: 'A' }), { api, other: { machine: listener } });
  expect(world.nodes.other.context.heard).toBe('A!');
});

test('a service refuses until its start has finished, and all that its start made dies in a crash', async () => {
  const api = service({
    state: { ticks: 0 },
    async start(state) {
      let asked = 0;
      setInterval(() => state.ticks++, 400);
      await sleep(100);
      return { calls: { ask: () => ++asked } };
    },
  });
  const poll = async () => {
    const seen = [];
    for (const wait of [0, 200, 200, 200, 200])
      seen.push(await sleep(wait).then(() => call('api', 'ask').catch(({ code }) => code)));
    return seen;
  };
  const schedule = { faults: [{ kind: 'crash', node: 'api', at: 550, downFor: 1 }] };
  const { value, world } = await asClient(
    poll,
    { api },
    { faults: FAULTS, network: { latency: 1 }, horizon: 1000, schedule },
  );
  expect(value).toEqual(['ECONNREFUSED', 1, 2, 'ECONNREFUSED', 1]);
  // At 400 ms, and 400 ms after the restart.
  expect(world.nodes.api.context.ticks).toBe(2);
});

describe('ky, against a Hono app that runs an actor for each request and has a database of its own', () => {
  test('a retry stores the order twice', async () => {
    const { violation } = await check(shopThatRepeats);
    expect(violation).toMatchObject({ property: 'one row', faults: [expect.anything()] });
    expect(violation.story).toMatch(/api +gets PUT \/orders\/[\w-]{36} {"item":"tea"} from tab/);
  });

  test('it holds if the database knows a repeat', async () => {
    const { verdict, report } = await check(shopThatKnowsRepeats, { runs: 80 });
    expect(verdict, report).toBe('holds');
  });
});
