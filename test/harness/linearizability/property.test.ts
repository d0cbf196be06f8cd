import {
  call,
  check,
  linearizable,
  linearize,
  mapModel,
  registerModel,
  run,
  safety,
  script,
  sendToNode,
  service,
  storeClient,
} from 'statequake';
import { describe, expect, test } from 'vitest';
import { createMachine, emit, enqueueActions, fromCallback } from 'xstate';
import { idle, plain } from '../verdicts/kit.ts';
import { readsAndWrites, registerServer, storeOf } from './stores.ts';

const model = registerModel();
const EVERY_FAULT = {
  drop: { max: 2 },
  duplicate: { max: 2 },
  delay: { max: 2, by: [1, 150] },
  crash: { max: 2, downFor: [1, 40] },
};
const witnessOf = ({ history }) => history.filter(({ isWitness }) => isWitness).map(({ text }) => text);

const messages = {
  request: ({ id, input }) => ({ id, input }),
  reply: ({ id, output }) => ({ id, output }),
};

describe.each([
  ['events', {}],
  ['messages', { clients: ['c1', 'c2'], messages }],
])('from %s', (_, source) => {
  const properties = [linearizable('it is a register', { model, ...source })];

  test('a sound store holds under retries, duplicates, late replies and crashes', async () => {
    const { verdict, report, onStockActors } = await check(storeOf('sound', { faults: EVERY_FAULT, properties }), {
      runs: 300,
    });
    expect([verdict, onStockActors], report).toEqual(['holds', {}]);
  });

  test.each([
    ['repeats', { drop: { max: 2 }, delay: { max: 1, by: [1, 150] } }],
    ['repeats', { duplicate: { max: 2 } }],
    ['forgets', { crash: { max: 1, nodes: ['s1'], downFor: [1, 20] } }],
  ])('a store that %s is caught under %j', async (flaw, faults) => {
    const { violation } = await check(
      storeOf(
        flaw,
        { faults, properties, network: { latency: [1, 35] } },
        { retries: faults.duplicate ? 0 : 2, pause: 1 },
      ),
      { runs: 3000, shrink: false },
    );
    expect(violation.property).toBe('it is a register');
  });

  test('all at one instant, a sound store holds and two copies do not', async () => {
    const rest = { network: { latency: 0 }, properties };
    const verdicts = [];
    for (const flaw of ['sound', 'copies'])
      verdicts.push((await check(storeOf(flaw, rest, { pause: 0 }), { runs: 50, shrink: false })).verdict);
    expect(verdicts).toEqual(['holds', 'violated']);
  });
});

test('a failure shrinks to the operations that it needs, and tells them', async () => {
  const { violation } = await check(storeOf('copies', {}, { turns: 12 }));
  expect(violation.history).toHaveLength(2);
  expect(violation.story).toMatch(
    /What cannot be put in order \(2 of 2 operations\):\n {2}c\d {2}\[==\]·{8} {2}write\('c\d.\d+'\) +\d+ to \d+ ms\n {2}c\d {2}·{6}\[==\]·· {2}read\(\) → null/,
  );
});

describe('scripted clients', () => {
  /** Sends, or emits, the events that it is told to. */
  const puppet = createMachine({
    on: {
      SEND: {
        actions: sendToNode(
          ({ event }) => event.to,
          ({ event }) => event.event,
        ),
      },
      EMIT: { actions: enqueueActions(({ event, enqueue }) => event.events.forEach((one) => enqueue.emit(one))) },
    },
  });
  const nodes = { c1: { machine: puppet }, c2: { machine: puppet }, s: { machine: puppet } };
  const source = { clients: ['c1', 'c2'], messages: { ...messages, reply: ({ id, answer }) => ({ id, ...answer }) } };
  const ask = (client, id, ...input) => [client, { type: 'SEND', to: 's', event: { type: 'ASK', id, input } }];
  const say = (to, id, answer) => ['s', { type: 'SEND', to, event: { type: 'SAY', id, answer } }];
  const reads = (id, output) => [ask('c2', id, 'read'), say('c2', id, { output })];
  const writes = (client, id, value) => [ask(client, id, 'write', value), say(client, id)];
  const emits = (...events) => [
    'c1',
    { type: 'EMIT', events: events.map(([type, rest]) => ({ type: `operation.${type}`, ...rest })) },
  ];
  const play = (moves, options = source) =>
    script(plain(nodes, { horizon: 1000, properties: [linearizable('it', { model, ...options })] }), async (s) => {
      for (const [node, event] of moves) {
        await s.runFor(20);
        if (event) s.send(node, event);
        else for (const what of ['crash', 'restart']) s[what](node);
      }
    });

  test.each([
    [
      'a retry is the same operation, and may not take effect twice',
      'violated',
      [
        ask('c1', 1, 'write', 'a'),
        ...reads(1, 'a'),
        ...writes('c2', 2, 'b'),
        ...writes('c1', 1, 'a'),
        ...reads(3, 'a'),
      ],
    ],
    [
      'a retried read may have the answer of its first try',
      'holds',
      [ask('c2', 1, 'read'), ...writes('c1', 1, 'a'), ...reads(1, null)],
    ],
    [
      'a request and a reply that come again after the end are nothing new',
      'holds',
      [...reads(1, null), ...writes('c1', 1, 'a'), ...reads(1, null)],
    ],
    [
      'a late reply ends its own operation and no other',
      'holds',
      [
        ask('c2', 1, 'read'),
        ...writes('c1', 1, 'a'),
        ask('c2', 2, 'read'),
        say('c2', 1, { output: null }),
        say('c2', 2, { output: 'a' }),
      ],
    ],
    [
      'a late reply is still judged',
      'violated',
      [ask('c2', 1, 'read'), ...reads(2, null), say('c2', 1, { output: 'x' })],
    ],
    [
      'the write of a client that crashed may come at any time',
      'holds',
      [ask('c1', 1, 'write', 'a'), ['c1'], ...reads(1, null), ...reads(2, 'a')],
    ],
    [
      'a write that failed may not',
      'violated',
      [ask('c1', 1, 'write', 'a'), say('c1', 1, { failed: true }), ...reads(1, 'a')],
    ],
    [
      'a reply that comes twice, differs the second time or follows a restart is ordinary',
      'holds',
      [ask('c2', 1, 'read'), ['c2'], say('c2', 1, { output: null }), ['c2'], say('c2', 1, { output: 'x' })],
    ],
    [
      'so is a failure that comes twice',
      'holds',
      [ask('c1', 1, 'write', 'a'), say('c1', 1, { failed: true }), say('c1', 1, { failed: true }), ...reads(1, null)],
    ],
    [
      'the order of the keys in an id makes no difference',
      'violated',
      [ask('c2', { a: 1, b: 2 }, 'read'), say('c2', { b: 2, a: 1 }, { output: 'x' })],
    ],
    [
      'nor does it in the input of a retry',
      'holds',
      [ask('c1', 1, 'write', { a: 1, b: 2 }), ...writes('c1', 1, { b: 2, a: 1 }), ...reads(1, { a: 1, b: 2 })],
    ],
  ])('%s', async (_, verdict, moves) => {
    expect((await play(moves)).verdict).toBe(verdict);
  });

  test('a write that is seen and then said to have failed is in the witness', async () => {
    const { violation } = await play([ask('c1', 1, 'write', 'a'), ...reads(1, 'a'), say('c1', 1, { failed: true })]);
    expect(violation.detail).toContain("c1 was told that write('a') failed");
    expect(witnessOf(violation)).toEqual(["write('a')", "read() → 'a'"]);
  });

  const read = (id) => ['call', { id, input: ['read'] }];
  const gets = (id, output) => ['return', { id, output }];

  test.each([
    ['comes twice', [read(1), gets(1, null), read(2), gets(1, 'x'), gets(2, null)]],
    ['comes twice without an id', [read(), gets(undefined, null), gets(undefined, null)]],
    ['comes after its client gave up', [['unknown'], read(1), ['unknown', { id: 1 }], gets(1, null), read(2), gets(2)]],
  ])('an emitted return that %s is ordinary', async (_, events) => {
    expect((await play([emits(...events)], {})).verdict).toBe('holds');
  });

  test('`reply` can leave out the answers that a client overhears', async () => {
    const reply = ({ id, answer }, client) => id === client && { id, ...answer };
    const moves = [...reads('c2', null), say('c1', 'c2', { output: null })];
    expect((await play(moves, { ...source, messages: { ...messages, reply } })).verdict).toBe('holds');
  });

  test('a return and a call in one step keep their order', async () => {
    const events = emits(['call', { input: ['write', 1] }], ['return'], ['call', { input: ['read'] }], ['return']);
    expect(witnessOf((await play([events], {})).violation)).toEqual(['write(1)', 'read() → undefined']);
  });

  test.each([
    [[...reads(1, null), ask('c2', 1, 'write', 1)], source, /id 1, which is that of an operation with another input/],
    [[...reads(1, null), ['c2'], ask('c2', 1, 'read')], source, /an operation from before its restart/],
    [[ask('c1', undefined, 'read')], source, /`messages.request` must give { id, input } or nothing/],
    [[ask('c1', 1, 'read'), say('c1', 1, { value: 1 })], source, /`messages.reply` must give { id, output }/],
    [[ask('c1', 1, 'get'), say('c1', 1)], source, /registerModel\(\) takes the inputs/],
    [[], { ...source, clients: ['c3'] }, /clients: Unknown node "c3"/],
    [[emits(['call', { input: ['read'] }], ['call', { input: ['read'] }])], {}, /give each an `id`/],
    [[ask('c1', 1, 'read'), say('c1', '1')], source, /the id "1". That matches no request of c1. It has used the id 1/],
    [[ask('c1', 1, 'read'), say('c2', 1, { failed: true })], source, /no request of c2. It has asked for no operation/],
    [[emits(read(), gets(1))], {}, /matches no operation.call. It has used no id/],
    [[emits(read(1), ['failed', { id: 2 }])], {}, /matches no operation.call/],
    [[emits(read(1), ['failed', { id: 1 }], gets(1))], {}, /after operation.failed/],
    [[emits(read(), gets(undefined, null), gets(undefined, 'x'))], {}, /has returned another output/],
    [[emits(['retrun'])], {}, /Did you mean "operation.return"/],
  ])('a history that cannot be read is a mistake (%#)', async (moves, options, message) => {
    await expect(play(moves, options)).rejects.toThrow(message);
  });

  test.each([
    [{ model, messages }, /needs `clients`/],
    [{ model, client: ['a'] }, /Did you mean "clients"/],
    [{ model, clients: ['a'], messages, calls: messages }, /not both/],
    [{}, /model/],
  ])('bad options are a mistake (%#)', (options, message) => {
    expect(() => linearizable('it', options)).toThrow(message);
  });
});

describe('from calls', () => {
  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const api = (remembers) =>
    service({
      state: { values: {}, done: {} },
      start: ({ values, done }) => ({
        calls: {
          async get({ key, wait = 0 }) {
            const value = values[key];
            await sleep(wait);
            return value;
          },
          put({ key, value, token }) {
            if (!(remembers && done[token])) values[key] = value;
            done[token] = true;
          },
        },
      }),
    });
  const calls = {
    request: (name, { key, value, token }) => ({ id: token, input: name === 'put' ? [name, key, value] : [name, key] }),
  };
  const client = storeClient({
    operations: ({ value }) => [
      ['get', 'k'],
      ['put', 'k', value],
    ],
    perform: ({ from, id, input: [name, key, value], signal }) =>
      call('api', name, { key, value, token: `${from} ${id}` }, { signal }),
    retries: 2,
    timeout: 40,
  });

  test.each([
    ['the calls themselves', { clients: ['c1', 'c2'], calls }],
    ['what clients perform', {}],
  ])('%s show whether a retry is applied twice', async (_, source) => {
    const faults = { ...EVERY_FAULT, reject: { max: 2 } };
    const rest = { faults, horizon: 500, properties: [linearizable('it', { model: mapModel(), ...source })] };
    const checked = (remembers, runs) =>
      check(plain({ api: api(remembers), c1: client, c2: client }, rest), { runs, shrink: false });
    expect([(await checked(true, 150)).verdict, (await checked(false, 2000)).violation.property]).toEqual([
      'holds',
      'it',
    ]);
  });

  test('answers that overtake each other, or follow a time-out, are paired with their own calls', async () => {
    const machine = fromCallback(() => {
      void (async () => {
        await call('api', 'put', { key: 'a', value: 1 });
        await call('api', 'get', { key: 'b', wait: 500 }, { timeout: 30 }).catch(() => {});
        await Promise.all([call('api', 'get', { key: 'b', wait: 50 }), call('api', 'get', { key: 'a' })]);
      })();
    });
    const properties = [linearizable('it', { model: mapModel(), clients: ['c'], calls })];
    expect(
      (await check(plain({ api: api(false), c: { machine } }, { horizon: 1000, properties }), { runs: 5 })).verdict,
    ).toBe('holds');
  });
});

test.each([
  ['no operation returns', { machine: idle }, readsAndWrites],
  ['only writes return', registerServer('sound'), [['write', 1]]],
  [
    'the model says false for undefined',
    registerServer('sound'),
    [['read']],
    { init: null, step: (state, _, output) => output === state && state },
  ],
])('a check in which %s proves nothing', async (_, s1, operations, own = model) => {
  const nodes = { s1, c1: storeClient({ to: 's1', operations }) };
  const { verdict, doubts } = await check(plain(nodes, { properties: [linearizable('it', { model: own })] }), {
    runs: 20,
  });
  expect([verdict, doubts]).toEqual(['inconclusive', [expect.stringContaining('"it: an output is put to the test"')]]);
});

test('a history that is too hard makes a check inconclusive', async () => {
  const ids = [...Array(40).keys()];
  const entry = [
    ...ids.map((id) => ({ type: 'operation.call', id, input: ['write', id] })),
    ...ids.map((id) => ({ type: 'operation.return', id })),
    { type: 'operation.call', input: ['read'] },
    { type: 'operation.return', output: -1 },
  ].map((event) => emit(event));
  const own = plain({ c: { machine: createMachine({ entry }) } }, { properties: [linearizable('it', { model })] });
  expect(await run(own)).toMatchObject({ verdict: 'inconclusive', limit: expect.stringContaining('too hard') });

  const history = [
    ...ids.map((id) => ({ call: 0, return: 1, input: ['write', id] })),
    { call: 2, return: 3, input: ['read'] },
  ];
  const properties = [safety('by hand', () => linearize(model, history, { budget: 1000 }).linearizable)];
  const { verdict, doubts } = await check(plain({ c: { machine: idle } }, { properties }));
  expect([verdict, doubts]).toEqual(['inconclusive', [expect.stringContaining('too hard')]]);
});

test.each([
  [{ operations: [['read']] }, /either `to`/],
  [{ operations: [['read']], to: 's', perform() {} }, /either `to`/],
  [{ operations: [], to: 's' }, /a list of inputs/],
  [{ operations: [['read']], to: 's', retrys: 1 }, /Did you mean "retries"/],
])('bad options of a client are a mistake (%#)', (options, message) => {
  expect(() => storeClient(options)).toThrow(message);
});

test.each([
  [{ to: 's1', reply: ({ id, output }) => ({ id, value: output }) }, /`reply` of c1 must give { id, output }/],
  [{ to: 's1', reply: ({ id }) => ({ id: `${id}` }) }, /the id '\d', which matches none of its requests/],
  [{ to: 's1', operations: () => 'read' }, /`operations` of c1 must give a list/],
  [{ perform: () => Promise.reject(new ReferenceError('x is not defined')) }, /`perform` of c1 threw: x is not/],
])('so are bad functions of a client (%#)', async (options, message) => {
  const nodes = { s1: registerServer('sound'), c1: storeClient({ operations: [['read']], ...options }) };
  await expect(check(plain(nodes, { properties: [linearizable('it', { model })] }))).rejects.toThrow(message);
});
