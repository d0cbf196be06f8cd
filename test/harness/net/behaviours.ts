// What the users of node:net, node:http and node:dgram can do and see. Each has a server and a client, and `say` keeps
// what the server sees. No outcome depends on timing, or on the pieces in which bytes come.

import { AsyncLocalStorage } from 'node:async_hooks';
import dgram from 'node:dgram';
import { once } from 'node:events';
import {
  existsSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { readFile } from 'node:fs/promises';
import http from 'node:http';
import net from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer, text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { WebSocket, WebSocketServer } from 'ws';
import { sleep } from '../web/kit.ts';

/** The events of a socket but `data`, once it has closed. */
function eventsOf(socket) {
  const seen = [];
  for (const name of ['connect', 'ready', 'end', 'finish', 'timeout']) socket.on(name, () => seen.push(name));
  socket.on('error', ({ code, syscall }) => seen.push(`${syscall} ${code}`));
  return new Promise((resolve) => socket.on('close', (hadError) => resolve([...seen, `close ${hadError}`])));
}

const echo = () => net.createServer((socket) => socket.pipe(socket));

function request(options, body?) {
  return new Promise((resolve) => {
    const failed = ({ code, message }) => resolve([code, message]);
    const made = http.request(options, (response) => {
      text(response).then((got) => resolve([response.statusCode, got, made.reusedSocket]), failed);
    });
    made.on('error', failed).end(body);
  });
}

const MEGABYTES = 32;
const megabytes = (made) =>
  Readable.from(
    (function* () {
      for (made.count = 0; made.count < MEGABYTES; made.count++) yield Buffer.alloc(1 << 20, made.count);
    })(),
    { objectMode: false },
  );

export const behaviours = {
  'bytes come back in order': {
    server: echo,
    async client(at) {
      const socket = net.connect(at);
      const before = [socket.connecting, socket.readyState, socket instanceof net.Socket];
      const events = eventsOf(socket);
      for (let i = 0; i < 200; i++) socket.write(`é${i} `);
      socket.end(Buffer.from([0, 255]));
      const got = await buffer(socket);
      return [before, got.toString('latin1'), socket.bytesRead, socket.bytesWritten, await events];
    },
  },
  'one side ends, and the other writes on': {
    server: (say) =>
      net.createServer({ allowHalfOpen: true }, (socket) => {
        socket.resume().on('end', () => setTimeout(() => socket.end('late'), 20));
        void eventsOf(socket).then(say);
      }),
    client: (at) => text(net.connect(at).end('a')),
  },
  'a socket that is destroyed ends its peer': {
    server: () => net.createServer((socket) => socket.write('bye', () => socket.destroy())),
    client: (at) => eventsOf(net.connect(at).resume()),
  },
  'a reset': {
    server: () => net.createServer((socket) => socket.once('data', () => socket.resetAndDestroy())),
    client(at) {
      const socket = net.connect(at).resume();
      socket.write('a');
      return eventsOf(socket);
    },
  },
  'a write to a peer that has gone': {
    server: () => net.createServer((socket) => socket.destroy()),
    async client(at) {
      const socket = net.connect({ ...at, allowHalfOpen: true }).resume();
      const events = eventsOf(socket);
      await once(socket, 'end');
      const first = await new Promise((resolve) => socket.write('a', (error) => resolve(error?.code ?? 'written')));
      await sleep(50);
      socket.write('b');
      return [first, await events];
    },
  },
  'a refusal': {
    server: echo,
    async client({ host, closedPort }) {
      const socket = net.connect(closedPort, host);
      const [events, [error]] = [eventsOf(socket), await once(socket, 'error')];
      return [error.errno, error.port === closedPort, net.isIP(error.address), await events];
    },
  },
  'bad arguments': {
    server: echo,
    client: ({ host }) =>
      [{ host }, { host, port: 70_000 }, { host, port: 'abc' }].map((options) => {
        try {
          return net.connect(options);
        } catch (error) {
          return error.code;
        }
      }),
  },
  'the addresses of both ends agree': {
    server: () =>
      net.createServer((socket) =>
        socket.end(JSON.stringify([socket.remoteAddress, socket.remotePort, socket.localPort])),
      ),
    async client(at) {
      const socket = net.connect(at);
      await once(socket, 'connect');
      const own = [socket.localAddress, socket.localPort, socket.remotePort];
      return [JSON.stringify(own) === (await text(socket)), own[2] === at.port];
    },
  },
  'an idle socket times out, and stays open': {
    server: echo,
    async client(at) {
      const socket = net.connect(at).setTimeout(60);
      await once(socket, 'timeout');
      return text(socket.end('still'));
    },
  },
  'a socket connects again': {
    server: echo,
    async client(at) {
      const socket = new net.Socket().setEncoding('utf8');
      let got = '';
      socket.on('data', (part) => (got += part));
      for (const word of ['one', 'two']) await once(socket.connect(at).end(word), 'close');
      return got;
    },
  },
  'a reader that does not read holds the writer back': {
    server: (say) =>
      net.createServer((socket) => {
        const made = {};
        void pipeline(megabytes(made), socket);
        setTimeout(() => say(made.count < MEGABYTES), 200);
      }),
    async client(at) {
      const socket = net.connect(at);
      await sleep(400);
      const got = await buffer(socket);
      return [got.length >> 20, got[0], got.at(-1)];
    },
  },
  'a port that is taken, and a server that closes': {
    server: echo,
    async client() {
      const first = echo().listen(0, 'localhost');
      await once(first, 'listening');
      const { port, address } = first.address();
      const [{ code }] = await once(echo().listen(port, address), 'error');
      const socket = net.connect(port, address);
      await once(first, 'connection');
      const closed = once(first.close(), 'close');
      const [refused] = await once(net.connect(port, address), 'error');
      return [code, refused.code, first.listening, await text(socket.end('served')), await closed];
    },
  },
  'a server takes only so many connections': {
    server: () => Object.assign(echo(), { maxConnections: 1 }),
    async client(at) {
      const first = net.connect(at);
      first.write('a');
      await once(first, 'data');
      const seen = await eventsOf(net.connect(at).resume());
      first.destroy();
      return seen;
    },
  },
  'requests share a connection': {
    server: () =>
      http.createServer((asked, answer) => void text(asked).then((body) => answer.end(`${asked.url} ${body}`))),
    async client(at) {
      const options = { ...at, method: 'POST', agent: new http.Agent({ keepAlive: true }) };
      const answers = [await request({ ...options, path: '/a?b' }, 'é'), await request({ ...options, path: '/c' })];
      options.agent.destroy();
      return answers;
    },
  },
  'a server closes a connection that is idle': {
    server: (say) =>
      http
        .createServer({ keepAliveTimeout: 50 }, (_, answer) => answer.end())
        .on('connection', (socket) => socket.on('close', () => say('closed'))),
    async client(at) {
      const socket = net.connect(at);
      socket.write('GET / HTTP/1.1\r\nHost: a\r\n\r\n');
      return (await text(socket))
        .split('\r\n')
        .map((line) => line.replace(/^Date: \w+, .* GMT$/, 'Date'))
        .sort();
    },
  },
  'a server gives up on a request that does not end': {
    server: () =>
      http.createServer({ requestTimeout: 300, headersTimeout: 100, connectionsCheckingInterval: 20 }, () => {}),
    client: (at) =>
      Promise.all(
        ['GET / HT', 'POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\nhalf'].map(async (start) => {
          const [socket, began] = [net.connect(at), performance.now()];
          socket.write(start);
          return [await text(socket), performance.now() - began > 299];
        }),
      ).then(([head, body]) => [head[0], body]),
  },
  'a server that hangs up, before and in its answer': {
    server: () =>
      http.createServer((asked, answer) =>
        asked.url === '/' ? answer.destroy() : answer.write('half', () => answer.destroy()),
      ),
    client: async (at) => [await request(at), await request({ ...at, path: '/body' })],
  },
  'a client that gives up': {
    server: (say) =>
      http.createServer((asked, answer) => {
        asked.on('error', ({ code }) => say([code, asked.complete, answer.writableEnded]));
        answer.flushHeaders();
      }),
    async client(at) {
      const made = http.request({ ...at, method: 'POST' });
      made.write('half');
      const [response] = await once(made, 'response');
      made.destroy();
      return (await once(response, 'error'))[0].code;
    },
  },
  'what is not HTTP': {
    server: () => http.createServer(),
    client: (at) => text(net.connect(at).end('hello\r\n\r\n')),
  },
  'a client waits to be told to continue': {
    server: () => http.createServer((asked, answer) => asked.pipe(answer)),
    async client(at) {
      const made = http.request({ ...at, method: 'PUT', headers: { expect: '100-continue' }, agent: false });
      made.on('continue', () => made.end('then'));
      return text((await once(made, 'response'))[0]);
    },
  },
  'a request keeps its store': {
    server: () => http.createServer((_, answer) => answer.end()),
    client(at) {
      const storage = new AsyncLocalStorage();
      const get = (resolve) => http.get({ ...at, agent: false }, (got) => resolve(got.resume() && storage.getStore()));
      return Promise.all(['a', 'b'].map((name) => storage.run(name, () => new Promise(get))));
    },
  },
  'ws at both ends': {
    server(say) {
      const server = http.createServer();
      new WebSocketServer({ server, perMessageDeflate: { threshold: 0 } }).on('connection', (ws) => {
        ws.on('message', (data, binary) => ws.send(data, { binary }));
        ws.on('close', (code, reason) => say([code, String(reason)]));
      });
      return server;
    },
    async client({ host, port }) {
      const ws = new WebSocket(`ws://${host}:${port}/room`);
      await once(ws, 'open');
      ws.send('x'.repeat(200_000));
      const [data, isBinary] = await once(ws, 'message');
      ws.ping('p');
      const [pong] = await once(ws, 'pong');
      ws.close(4000, 'bye');
      return [data.length, isBinary, String(pong), (await once(ws, 'close'))[0]];
    },
  },
  'a Unix socket has a file': {
    server: echo,
    async client() {
      const folder = mkdtempSync(join(tmpdir(), 'statequake-'));
      const path = join(folder, 'socket');
      const codeOf = async (emitter) => (await once(emitter, 'error'))[0].code;
      const seen = [await codeOf(net.connect(path))];
      const server = echo().listen(path);
      seen.push(
        [
          statSync(path).isSocket(),
          statSync(path).isFile(),
          readdirSync(folder, { withFileTypes: true })[0].isSocket(),
        ],
        await readFile(path).catch(({ code }) => code),
        await text(net.connect(path).end('a')),
        await once(server.close(), 'close'),
        existsSync(path),
      );
      writeFileSync(path, '');
      seen.push(await codeOf(echo().listen(path)), await codeOf(net.connect(path)));
      rmSync(folder, { recursive: true });
      return seen;
    },
  },
  'a Unix socket is found by its file': {
    server: echo,
    async client() {
      const folder = mkdtempSync(join(tmpdir(), 'statequake-'));
      const [first, second, link] = ['first', 'second', 'link'].map((name) => join(folder, name));
      const ask = (path) => text(net.connect(path)).catch(({ code }) => code);
      const saying = (word) => net.createServer((socket) => socket.end(word)).listen(first);
      const old = saying('old');
      symlinkSync(first, link);
      const seen = [await ask(link), await ask(`${folder}/./first`), await ask(join(first, 'below'))];
      renameSync(first, second);
      seen.push(await ask(first), await ask(second));
      const next = saying('new');
      seen.push(await ask(first), await ask(second));
      rmSync(first);
      seen.push(await ask(first));
      await Promise.all([old, next].map((server) => once(server.close(), 'close')));
      seen.push(await ask(second));
      rmSync(folder, { recursive: true });
      return seen;
    },
  },
  'a datagram that is refused': {
    server: echo,
    async client({ host, closedPort }) {
      const socket = dgram.createSocket('udp4');
      socket.connect(closedPort, host, () => socket.send('a'));
      const [{ code, syscall }] = await once(socket, 'error');
      socket.close();
      return [code, syscall];
    },
  },
  datagrams: {
    server() {
      const socket = dgram.createSocket('udp4', (bytes, { port, address, size }) =>
        socket.send([bytes, ` ${size}`], port, address),
      );
      return Object.assign(socket, { listen: socket.bind });
    },
    async client({ host, port }) {
      const socket = dgram.createSocket('udp4');
      const sent = await new Promise((resolve) => socket.send('a héllo', 2, 6, port, host, (_, size) => resolve(size)));
      const [first, from] = await once(socket, 'message');
      const tooBig = await new Promise((resolve) => socket.send(Buffer.alloc(70_000), port, host, resolve));
      socket.connect(port, host, () => socket.send('again'));
      const [second] = await once(socket, 'message');
      const [{ code }] = await once(dgram.createSocket('udp4').bind(socket.address().port).unref(), 'error');
      await once(socket.close(), 'close');
      return [
        sent,
        String(first),
        from.port === port,
        tooBig.code,
        String(second),
        code,
        socket instanceof dgram.Socket,
      ];
    },
  },
};
