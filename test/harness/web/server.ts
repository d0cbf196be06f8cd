// One server, as standard handlers. It runs as a service, and on loopback under @hono/node-server and ws.

import { createServer } from 'node:http';
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import { getRequestListener } from '@hono/node-server';
import { WebSocketServer } from 'ws';
import { sleep } from './kit.ts';

const bytes = (text) => new TextEncoder().encode(text);

const PACKED = {
  gzip: ['gzip', gzipSync('packed')],
  capitals: ['X-GZIP', gzipSync('packed')],
  deflate: ['deflate', deflateSync('packed')],
  raw: ['deflate', deflateRawSync('packed')],
  brotli: ['br', brotliCompressSync('packed')],
  twice: ['gzip, br', brotliCompressSync(gzipSync('packed'))],
  long: ['gzip', gzipSync('packed'.repeat(20_000))],
  unknown: ['other', 'plain'],
  short: ['gzip', gzipSync('packed').subarray(0, -6)],
  empty: ['gzip', ''],
  wrong: ['br', 'this is plain text'],
};

/** `reset(request)` and `cut(ws)` drop a connection, which no standard handler can do. */
export function handlers({ reset, cut }) {
  const marks = new Map();
  const markOf = (url) => {
    const id = url.searchParams.get('id');
    if (!marks.has(id)) {
      const mark = {};
      mark.made = new Promise((resolve) => (mark.make = resolve));
      marks.set(id, mark);
    }
    return marks.get(id);
  };
  /** A body whose second part waits until the client has asked for /mark. */
  const inTwoParts = (url, second, headers = {}) =>
    new Response(
      new ReadableStream({
        start(controller) {
          controller.enqueue(bytes(url.searchParams.get('first') ?? 'one'));
          void markOf(url).made.then(() => second(controller));
        },
        cancel: () => markOf(new URL(`?id=cancelled-${url.searchParams.get('id')}`, url)).make('cancelled'),
      }),
      { headers: { 'content-type': 'text/event-stream', ...headers } },
    );
  const routes = {
    '/': () => new Response('<title>A page</title>', { headers: { 'content-type': 'text/html' } }),
    '/text': () => new Response('héllo', { headers: { 'x-kind': 'greeting' } }),
    '/bom': () => new Response(bytes('\uFEFF{"a":1}')),
    '/bytes': () => new Response(new Uint8Array([0, 255, 128])),
    '/packed': (_, url) => {
      const [coding, body] = PACKED[url.searchParams.get('as')];
      return new Response(body, { headers: { 'content-encoding': coding } });
    },
    '/headers': (request) =>
      Response.json(Object.fromEntries(request.headers), {
        headers: {
          'access-control-allow-origin': request.headers.get('origin') ?? '*',
          'access-control-allow-credentials': 'true',
        },
      }),
    '/status': (_, url) => new Response(null, { status: Number(url.searchParams.get('is')) }),
    '/echo': async (request, url) =>
      Response.json({
        method: request.method,
        path: url.pathname + url.search + url.hash,
        body: await request.text(),
        headers: ['content-type', 'content-length', 'accept', 'x-mine', 'authorization', 'origin', 'cookie'].map(
          (name) => request.headers.get(name),
        ),
      }),
    '/upload': async (request, url) => {
      let text = '';
      for await (const part of request.body) {
        text += Buffer.from(part).toString();
        markOf(url).make(' two');
      }
      return new Response(text);
    },
    '/form': async (request) => {
      const form = await request.formData();
      return Response.json([form.get('name'), await form.get('file').text()]);
    },
    '/redirect': (_, url) =>
      new Response(null, {
        status: Number(url.searchParams.get('with') ?? 302),
        headers: url.searchParams.has('to')
          ? { location: url.searchParams.get('to'), 'access-control-allow-origin': '*' }
          : {},
      }),
    '/loop': () => new Response(null, { status: 302, headers: { location: '/loop' } }),
    '/cookies': (_, url) =>
      new Response(null, {
        headers: [...url.searchParams].map(([name, text]) => [name === 'set' ? 'set-cookie' : name, text]),
      }),
    '/throw': () => Promise.reject(new Error('A bug in the handler.')),
    '/reset': reset,
    '/mark': (_, url) => (markOf(url).make('marked'), new Response('')),
    '/await': async (_, url) => new Response(await markOf(url).made),
    '/hang': (request, url) => {
      request.signal.addEventListener('abort', () =>
        markOf(new URL(`?id=gone-${url.searchParams.get('id')}`, url)).make('aborted'),
      );
      markOf(url).make('arrived');
      return new Promise(() => {});
    },
    '/parts': (_, url) => inTwoParts(url, (controller) => (controller.enqueue(bytes('two')), controller.close())),
    '/breaks': (_, url) => inTwoParts(url, (controller) => controller.error(new Error('The source has failed.'))),
    '/lines': (request, url) => {
      const id = request.headers.get('last-event-id');
      const body = id === null ? url.searchParams.get('are') : `event: resumed\ndata: ${id}\n\n`;
      return new Response(body, { headers: { 'content-type': 'text/event-stream; charset=utf-8' } });
    },
    '/events': (request) => {
      const next = Number(request.headers.get('last-event-id') ?? 0) + 1;
      const body = `retry: 10\nid: ${next}\ndata: line ${next}\n\n`;
      return next > 2
        ? new Response(null, { status: 204 })
        : new Response(body, { headers: { 'content-type': 'text/event-stream' } });
    },
  };
  return {
    fetch(request, ...rest) {
      const url = new URL(request.url);
      return routes[url.pathname]?.(request, url, ...rest) ?? new Response('Nothing here.', { status: 404 });
    },
    socket(ws, request) {
      const url = new URL(request.url);
      ws.binaryType = 'arraybuffer';
      const heard = [];
      ws.addEventListener('close', ({ code, reason }) => markOf(url).make(JSON.stringify([heard, code, reason])));
      ws.addEventListener('message', async ({ data }) => {
        heard.push(typeof data === 'string' ? data : [...new Uint8Array(data)]);
        const [order, code, reason] = typeof data === 'string' ? data.split(' ') : [];
        if (order === 'close') ws.close(code && Number(code), reason);
        else if (order === 'cut') await sleep(10).then(() => cut(ws));
        else ws.send(data);
      });
      if (url.searchParams.has('greet')) ws.send(`welcome to ${url.pathname}`);
    },
  };
}

async function listening(server) {
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return `http://127.0.0.1:${server.address().port}`;
}

/** The handlers under Node's HTTP server and ws. */
export function nodeServer() {
  const { fetch, socket } = handlers({
    reset: (_, __, { incoming }) => (incoming.socket.resetAndDestroy(), new Promise(() => {})),
    cut: (ws) => ws.terminate(),
  });
  const listener = getRequestListener(fetch, { overrideGlobalObjects: false });
  const server = createServer((...exchange) => void listener(...exchange));
  const sockets = new WebSocketServer({ server });
  sockets.on('connection', (ws, { url, headers }) => socket(ws, { url: `http://${headers.host}${url}` }));
  return Object.assign(server, { sockets });
}

/** The server at two origins on loopback, and an address at which nothing listens. */
export async function realServer() {
  const [server, twin] = [nodeServer(), nodeServer()];
  const [base, other, closed] = [await listening(server), await listening(twin), createServer()];
  const down = await listening(closed);
  closed.close();
  return {
    base,
    other,
    down,
    close() {
      for (const ws of server.sockets.clients) ws.terminate();
      for (const one of [server, twin]) one.close().closeAllConnections();
    },
  };
}
