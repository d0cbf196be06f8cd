// Scenarios that use real libraries. Those keep state in their modules, so the scenarios stand outside the tests.

import { Hono } from 'hono';
import { streamSSE } from 'hono/streaming';
import ky from 'ky';
import { WebSocket as ReconnectingSocket } from 'partysocket';
import { call, progress, reachable, safety, service } from 'statequake';
import { assign, createActor, createMachine, fromCallback, fromPromise, toPromise } from 'xstate';
import { web } from './kit.ts';

const order = createMachine({
  context: ({ input }) => input,
  initial: 'storing',
  states: {
    storing: {
      invoke: {
        src: fromPromise(({ input }) => call('db', 'insert', input, { timeout: 300 })),
        input: ({ context }) => context,
        onDone: 'stored',
        onError: 'failed',
      },
    },
    stored: { type: 'final' },
    failed: { type: 'final' },
  },
  output: ({ event }) => event.type.endsWith('stored'),
});
const app = new Hono().put('/orders/:id', async (c) => {
  const actor = createActor(order, { input: { id: c.req.param('id'), ...(await c.req.json()) } }).start();
  return (await toPromise(actor)) ? c.json({ ok: true }, 201) : c.text('Try later.', 503);
});
const tab = createMachine({
  initial: 'ordering',
  states: {
    ordering: {
      invoke: {
        id: 'order',
        src: fromPromise(() =>
          ky
            .put(`/orders/${crypto.randomUUID()}`, {
              json: { item: 'tea' },
              timeout: 500,
              retry: { limit: 9, retryOnTimeout: true, backoffLimit: 400 },
            })
            .json(),
        ),
        onDone: 'ordered',
      },
    },
    ordered: {},
  },
});
const shop = (insert) =>
  web(
    {
      tab: { machine: tab, origin: 'https://shop.test/cart' },
      api: service({ origin: 'https://shop.test', start: () => app }),
      db: service({ state: { rows: [] }, start: ({ rows }) => ({ calls: { insert: (row) => insert(rows, row) } }) }),
    },
    {
      horizon: 3000,
      faults: {
        drop: { max: 1 },
        crash: { max: 2, nodes: ['api', 'db'], downFor: [1, 400] },
        partition: { max: 1, for: [1, 500] },
      },
      properties: [
        safety('one row', ({ nodes }) => nodes.db.context.rows.length <= 1),
        safety(
          'ordered means stored',
          ({ nodes }) => !nodes.tab.matches('ordered') || nodes.db.context.rows.length > 0,
        ),
        progress('it is ordered', { eventually: ({ nodes }) => nodes.tab.matches('ordered') }),
        reachable('the server answers 503', ({ step }) => step?.event.status === 503),
      ],
    },
  );

export const shopThatRepeats = shop((rows, row) => void rows.push(row));
export const shopThatKnowsRepeats = shop((rows, row) => rows.some(({ id }) => id === row.id) || rows.push(row));

const client = fromCallback(() => {
  const ws = new ReconnectingSocket('wss://server/room', [], {
    minReconnectionDelay: 100,
    maxReconnectionDelay: 400,
  });
  let acked = 0;
  ws.onmessage = ({ data }) => (acked = Number(data));
  setInterval(() => acked < 5 && ws.send(String(acked + 1)), 200);
});
const server = service({
  state: { last: 0, sockets: 0 },
  start: (state) => ({
    socket(ws) {
      state.sockets++;
      ws.onmessage = ({ data }) => ws.send(String((state.last = Math.max(state.last, Number(data)))));
    },
  }),
});
export const reconnecting = web(
  { client: { machine: client, origin: 'https://app.test' }, server },
  {
    horizon: 1500,
    faults: { disconnect: { max: 2 }, crash: { max: 1, nodes: ['server'], downFor: [1, 500] } },
    properties: [
      progress('all are acknowledged', { eventually: ({ nodes }) => nodes.server.context.last === 5, within: 2000 }),
      reachable('it reconnects twice', ({ nodes }) => nodes.server.context.sockets > 2),
    ],
  },
);

function feed(resumes) {
  const app = new Hono().get('/feed', (c) =>
    streamSSE(c, async (stream) => {
      for (let id = (resumes && Number(c.req.header('last-event-id'))) || 0; ++id <= 4; await stream.sleep(50))
        await stream.writeSSE({ id: String(id), data: String(id), retry: 100 });
    }),
  );
  const machine = createMachine({
    context: { seen: [] },
    entry({ self }) {
      const source = new EventSource('/feed');
      source.onmessage = ({ data }) => (self.send({ type: 'DATA', data }), data === '4' && source.close());
    },
    on: { DATA: { actions: assign({ seen: ({ context, event }) => [...context.seen, event.data] }) } },
  });
  return web(
    { tab: { machine, origin: 'https://feed.test' }, api: service({ origin: 'https://feed.test', start: () => app }) },
    {
      horizon: 1000,
      faults: { disconnect: { max: 1 }, crash: { max: 1, nodes: ['api'], downFor: [1, 300] } },
      properties: [
        safety('once each', ({ nodes }) => nodes.tab.context.seen.every((n, i) => n === String(i + 1))),
        progress('all', { eventually: ({ nodes }) => nodes.tab.context.seen.length === 4, within: 4000 }),
      ],
    },
  );
}

export const feedThatResumes = feed(true);
export const feedThatRestarts = feed(false);
