import assert from 'node:assert';
import { lookup } from 'node:dns/promises';
import { createServer, get } from 'node:http';
import { call, check, run, send, service, windowOf } from 'statequake';
import { expect, onTestFinished, test } from 'vitest';
import { createMachine, fromPromise, fromTransition } from 'xstate';
import { asClient, doing, web } from './kit.ts';

const origin = 'https://app.test';
const others = {
  api: service({ origin, start: () => ({ calls: { charge: () => ({ undo() {} }) }, fetch: () => 'text' }) }),
  plain: { machine: doing(() => {}) },
};

test.each([
  [
    () => fetch('https://elsewhere.test/a?secret'),
    /fetched https:..elsewhere.test.a, but no service[^]*service\({ origin: 'https:..elsewhere.test'[^]*api answers to app.test/,
  ],
  [
    () => new WebSocket('wss://elsewhere.test/'),
    /opened a socket[^]*origin: 'https:..elsewhere.test', start: .* socket:/,
  ],
  [() => new EventSource('https://elsewhere.test/'), /no service answers to elsewhere.test/],
  [() => fetch(`${origin}:8080`), /no service answers to app.test:8080/],
  [() => fetch(origin), /returned 'text' for GET .* must return a Response/],
  [() => send('api', { type: 'A' }), /returns no `receive`/],
  [() => send('pali', { type: 'A' }), /Unknown node "pali"/],
  [() => call('apy', 'charge'), /Did you mean "api"/],
  [() => call('plain', 'charge'), /not a service/],
  [() => call('api', 'chrage'), /Unknown call "chrage". Did you mean "charge"/],
  [() => call('api', 'toString'), /Unknown call "toString"/],
  [() => call('api', 'charge', 1, { timeout: '5s' }), /timeout of '5s'/],
  [
    () => call('api', 'charge', { card: { onDone() {} } }),
    /gives to the call charge of "api" cannot cross .* body.card.onDone is a function/,
  ],
  [() => call('api', 'charge'), /call charge of "api" returns cannot cross .* result.undo is a function/],
  [() => windowOf('plain').postMessage(1), /"plain" is not a page/],
])('a mistake ends the run though the code catches it: %s', async (code, message) => {
  const caught = () =>
    Promise.resolve()
      .then(code)
      .catch(() => {});
  await expect(asClient(caught, others)).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringMatching(message),
  });
});

test.each([
  [() => localStorage.getItem('a'), {}, /uses `localStorage`, which only a page has. Give the node an origin/],
  [() => {}, { origin: 'app.test' }, /at nodes.client.origin: Expected a URL/],
  [() => {}, { localStorage: {} }, /Only a page has storage/],
  [() => {}, { globals: () => {} }, /`globals` of node "client" must return an object/],
])('what a node lacks is a mistake and no violation: %s %o', async (code, spec, message) => {
  await expect(asClient(code, {}, { spec })).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringMatching(message),
  });
});

test('a bug after a look for `window` is still a violation', async () => {
  const code = (order) => typeof window === 'undefined' && order.total;
  const { violation } = await run(web({ page: { machine: doing(() => {}), origin }, plain: { machine: doing(code) } }));
  expect(violation.detail).toContain("reading 'total'");
});

test.each([
  [(order) => navigator.serviceWorker && document.body && order.total, { origin }, "reading 'total'"],
  [(order) => order.writeText, { origin }, "reading 'writeText'"],
  [() => navigator.clipbaord.writeText('a'), { origin }, "reading 'writeText'"],
  [() => status, {}, 'status is not defined'],
])('what would throw in a browser too is a violation: %s', async (code, spec, detail) => {
  const { violation } = await run(web({ tab: { machine: doing(code), ...spec } }));
  expect(violation.detail).toContain(detail);
});

class Table {
  readonly #rows = [];
  add = (row) => this.#rows.push(row);
}

test.each([
  [
    () => service({ start: () => ({}), state: { tables: new Map([['a', new Table()]]) } }),
    /state.tables.a is a Table, which cannot be copied/,
  ],
  [() => service({ start: () => ({}), orign: origin }), /Did you mean "origin"/],
  [() => service({ start: () => ({}), state: 1 }), /at state: Expected an object/],
  [() => service({ start: () => {} }), /must return its handlers/],
  [() => service({ start: () => ({ call: {} }) }), /Unknown handler "call". Did you mean "calls"/],
  [() => service({ origin: `${origin}/v1`, start: () => ({}) }), /answers to every path/],
  [() => service({ origin: 'wss://app.test', start: () => ({}) }), /"api" answers to app.test already/],
])('a service that is declared wrongly: %s', async (declare, message) => {
  await expect(async () => run(web({ ...others, second: declare() }))).rejects.toThrow(message);
});

test('call and send outside a run say where they work', async () => {
  await expect(call('api', 'charge')).rejects.toThrow('only in the code of a node');
  expect(() => send('api', { type: 'A' })).toThrow('only in the code of a node');
});

test('nothing reaches a real server, however it is asked', async () => {
  let connections = 0;
  const server = createServer((_, response) => response.end()).on('connection', () => connections++);
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${server.address().port}/`;
  for (const code of [() => fetch(url), () => get(url).on('error', () => {}), () => lookup('example.test')])
    await expect(asClient(code)).rejects.toMatchObject({ name: 'InputError' });
  await (await fetch(url)).text();
  expect(connections).toBe(1);
});

test.each([
  [() => fetch('/charges'), 'relative URL /charges, which only a page has'],
  [async () => sessionStorage.clear(), '`sessionStorage`, which only a page has'],
])('an onError does not hide that a node should have been a page: %s', async (body, message) => {
  const machine = createMachine({ invoke: { src: fromPromise(body), onError: {} } });
  await expect(run(web({ tab: { machine } }))).rejects.toThrow(message);
});

test.each([
  [(request) => request.nothing.here, 'TypeError: Cannot read'],
  [() => assert.fail('Overdrawn.'), 'AssertionError'],
  [() => JSON.parse('<'), 'SyntaxError'],
])('a check says when a handler throws: %s', async (handler, error) => {
  const api = service({ start: () => ({ fetch: handler }) });
  const { report } = await check(web({ api, client: { machine: doing(() => fetch('http://api/')) } }), { runs: 5 });
  expect(report).toContain(`A handler of "api" threw, which failed its request: ${error}`);
});

test("a reducer's first context is made once, and as node code", async () => {
  const made = [];
  await run(
    web({
      a: {
        machine: fromTransition(
          (context) => context,
          () => ({ at: made.push(Date.now()) }),
        ),
        clockOffset: 7,
      },
    }),
  );
  expect(made).toEqual([7]);
});
