// How bytes flow: in other pieces than were written, later than their head, and no faster than they are read.

import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { Readable } from 'node:stream';
import { buffer, text } from 'node:stream/consumers';
import { check, progress, safety, service } from 'statequake';
import { describe, expect, test } from 'vitest';
import { fromPromise } from 'xstate';
import { asClient, doing, sleep, web } from '../web/kit.ts';
import { CLIENTS, origin, SERVERS } from './kit.ts';

describe('a body that comes after its head', () => {
  const seats = (checksFirst) =>
    service({
      origin,
      state: { seats: 1 },
      start: (state) => ({
        async fetch(request) {
          const wasFree = state.seats > 0;
          await request.text();
          if (checksFirst ? wasFree : state.seats > 0) state.seats--;
          return Response.json(1);
        },
      }),
    });

  test.each(
    Object.keys(CLIENTS).flatMap((client) => [
      [client, true, 'violated'],
      [client, false, 'holds'],
    ]),
  )('from %s, with the check before the body (%s): %s', async (client, checksFirst, verdict) => {
    const buyer = { machine: fromPromise(CLIENTS[client]) };
    const properties = [safety('no overbooking', ({ nodes }) => nodes.api.context.seats >= 0)];
    const scenario = web({ api: seats(checksFirst), a: buyer, b: buyer }, { horizon: 200, properties });
    const result = await check(scenario, { runs: 150 });
    expect(result.verdict, result.report).toBe(verdict);
  });
});

describe.each(Object.keys(SERVERS))('an upload to %s that does not read yet', (server) => {
  const size = async (body) => (await sleep(1000), String((await buffer(body)).length >> 16));
  const start = () =>
    server === 'a service'
      ? { fetch: async ({ body }) => new Response(await size(body)) }
      : http.createServer((asked, answer) => void size(asked).then((read) => answer.end(read))).listen(80) && {};

  test.each([
    ['fetch', async (body) => (await fetch(origin, { method: 'PUT', body, duplex: 'half' })).text()],
    [
      'node:https',
      async (body) => text((await once(body.pipe(https.request(origin, { method: 'PUT' })), 'response'))[0]),
    ],
  ])('is held back, from %s', async (_, put) => {
    let made = 0;
    const read = function () {
      this.push(made++ < 100 ? Buffer.alloc(1 << 16) : null);
    };
    const client = () => Promise.all([sleep(900).then(() => made < 20), put(new Readable({ read }))]);
    expect((await asClient(client, { api: service({ origin, start }) })).value).toEqual([true, '100']);
  });
});

describe('bytes are split and joined', () => {
  const LINES = ['{"a":"é"}', '{"b":2}', '{"c":3}'];
  const writer = {
    machine: doing(() =>
      net
        .createServer((socket) => {
          for (const line of LINES) socket.write(`${line}\n`);
          socket.end();
        })
        .listen(7000),
    ),
  };
  const READERS = {
    'takes each piece for a line': (pieces) => pieces.map((piece) => String(piece).trim()),
    'decodes each piece by itself': (pieces) => pieces.join('').trim().split('\n'),
    'joins the pieces first': (pieces) => String(Buffer.concat(pieces)).trim().split('\n'),
  };

  test.each([
    ['takes each piece for a line', 'violated'],
    ['decodes each piece by itself', 'violated'],
    ['joins the pieces first', 'holds'],
  ])('a reader that %s: %s', async (name, verdict) => {
    const reader = fromPromise(async () => {
      const [socket, pieces] = [net.connect(7000, 'api'), []];
      await once(
        socket.on('data', (piece) => pieces.push(piece)),
        'end',
      );
      return READERS[name](pieces);
    });
    const eventually = ({ nodes }) => nodes.client.output?.join() === LINES.join();
    const scenario = web(
      { api: writer, client: { machine: reader } },
      { horizon: 100, properties: [progress('reads', { eventually })] },
    );
    const { verdict: found, violation } = await check(scenario, { runs: verdict === 'holds' ? 300 : 3000 });
    expect([found, violation?.schedule.splits]).toEqual([verdict, verdict === 'holds' ? undefined : true]);
  });
});
