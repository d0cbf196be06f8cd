// What faults do to connections, whichever client and server are at their ends.

import dgram from 'node:dgram';
import dns from 'node:dns';
import { once } from 'node:events';
import http from 'node:http';
import http2 from 'node:http2';
import https from 'node:https';
import net from 'node:net';
import { text } from 'node:stream/consumers';
import { check, progress, service } from 'statequake';
import { describe, expect, test } from 'vitest';
import { WebSocket as NodeSocket, WebSocketServer } from 'ws';
import { fromPromise } from 'xstate';
import { asClient, doing, sleep, web } from '../web/kit.ts';
import { CLIENTS, FAULTS, options, origin, SERVERS } from './kit.ts';

describe.each([
  ['fetch', 'node:http'],
  ['node:https', 'node:http'],
  ['node:https', 'a service'],
])('from %s to %s', (client, server) => {
  // Each message takes 10 ms, and Node's client needs two of those to connect.
  const sent = client === 'fetch' ? 0 : 20;
  const request = { from: 'client', type: 'POST /add', nth: 1 };
  const answer = { from: 'api', type: 'answer to POST /add', nth: 1 };
  const handling = { node: 'api', at: { handles: 'POST /add', nth: 1 } };
  const timeOut = client === 'fetch' ? 'UND_ERR_HEADERS_TIMEOUT' : 'ETIMEDOUT';

  test.each([
    ['no fault', [], 1, 20, 1],
    ['a lost request', { kind: 'drop', ...request }, timeOut, 300_000, 0],
    ['a lost answer', { kind: 'drop', ...answer }, timeOut, client === 'fetch' ? 300_000 : 300_010, 1],
    ['a request that arrives twice', { kind: 'duplicate', ...request }, expect.any(Number), 20, 2],
    ['a late answer', { kind: 'delay', ...answer, by: 500 }, 1, 520, 1],
    [
      'a partition, which holds the answer',
      { kind: 'partition', nodes: ['api'], at: handling.at, for: 100 },
      1,
      120,
      1,
    ],
    ['a crash before the answer leaves', { kind: 'crash', ...handling, sends: 0, downFor: 9 }, 'ECONNRESET', 20, 1],
    ['a disconnect', { kind: 'disconnect', ...handling, peerNoticed: 70 }, 'ECONNRESET', 80, 1],
    [
      'a failure after',
      { kind: 'reject', node: 'client', actor: 'POST /add', nth: 1, fails: 'after' },
      'ECONNRESET',
      20,
      1,
    ],
    ['a stall', { kind: 'stall', node: 'client', nth: 1, by: 300 }, 1, 320, 1],
  ])('under %s', async (_, fault, got, took, count) => {
    const ask = async () => [
      await CLIENTS[client]().catch(({ code, cause }) => cause?.code ?? code),
      performance.now() - sent,
    ];
    const { value, world, skipped } = await asClient(ask, { api: SERVERS[server] }, options([fault].flat()));
    expect([value, world.nodes.api.context.count, skipped]).toEqual([[got, took], count, []]);
  });

  test('a request that fails before it leaves has no effect', async () => {
    const fault = { kind: 'reject', node: 'client', nth: 1, fails: 'before' };
    const ask = () => CLIENTS[client]().catch(({ code, cause }) => cause?.code ?? code);
    const { value, world } = await asClient(ask, { api: SERVERS[server] }, options([fault], { promiseLatency: 50 }));
    expect([value, world.nodes.api.context.count]).toEqual(['ECONNRESET', 0]);
  });

  test('a story names the request and its answer', async () => {
    const fault = { kind: 'drop', ...answer };
    const { story } = await asClient(
      () => CLIENTS[client]().catch(() => {}),
      { api: SERVERS[server] },
      options([fault]),
    );
    expect(story).toContain('gets POST /add one from client → answers 200; the answer is lost (fault 1)');
  });

  test('a client that tries again after every failure gets its answer, whatever strikes', async () => {
    const retrying = fromPromise(async () => {
      while (!(await CLIENTS[client]().catch(() => sleep(50))));
    });
    const scenario = web(
      { api: SERVERS[server], client: { machine: retrying } },
      {
        faults: FAULTS,
        horizon: 500,
        properties: [progress('done', { eventually: ({ nodes }) => nodes.client.status === 'done' })],
      },
    );
    expect((await check(scenario, { runs: 150 })).verdict).toBe('holds');
  });
});

test('a node that refuses every connection earns no pass', async () => {
  const doubtsFor = async (port) => {
    const api = { machine: doing(() => http.createServer((_, answer) => answer.end()).listen(3000)) };
    const client = { machine: doing(() => fetch(`http://api:${port}`).catch(() => {})) };
    return (await check(web({ api, client }), { runs: 5 })).doubts;
  };
  expect([await doubtsFor(3000), await doubtsFor(3001)]).toEqual([
    [],
    [expect.stringContaining('"api" refused every connection')],
  ]);
});

describe('a connection that is silent', () => {
  const forGood = {
    faults: { partition: { max: 1 } },
    schedule: { faults: [{ kind: 'partition', nodes: ['api'], at: 100 }] },
  };
  const listener = { machine: doing(() => net.createServer((socket) => socket.on('error', () => {})).listen(7000)) };

  test.each([
    ['that only waits never learns of it', () => {}, 'pending'],
    ['that writes fails in the end', (socket) => setTimeout(() => socket.write('a'), 190), ['ETIMEDOUT', 300_200]],
    ['with keep-alive fails too', (socket) => socket.setKeepAlive(true), ['ETIMEDOUT', 300_100]],
  ])('a socket %s', async (_, use, expected) => {
    const client = async () => {
      const socket = net.connect(7000, 'api');
      use(socket);
      return [(await once(socket, 'error'))[0].code, performance.now()];
    };
    expect((await asClient(client, { api: listener }, options([], forGood))).value).toEqual(expected);
  });

  test('a socket whose handshake is never answered fails in the end', async () => {
    const client = async () => (await once(net.connect(7000, 'api'), 'error'))[0].code;
    const schedule = { faults: [{ kind: 'partition', nodes: ['api'], at: 15 }] };
    expect((await asClient(client, { api: listener }, options([], { ...forGood, schedule }))).value).toBe('ETIMEDOUT');
  });

  test.each([
    ['that only waits never learns of it', () => {}, 'pending'],
    ['that writes is reset', (socket) => setTimeout(() => socket.write('a'), 500), 'ECONNRESET'],
    ['with keep-alive gives up', (socket) => socket.setKeepAlive(true), 'ETIMEDOUT'],
  ])('when its peer loses power, a socket %s', async (_, use, expected) => {
    const client = () => {
      const socket = net.connect(7000, 'api');
      use(socket);
      return text(socket).catch(({ code }) => code);
    };
    const faults = [{ kind: 'powerLoss', node: 'api', at: 100, downFor: 1 }];
    const given = options(faults, { faults: { powerLoss: { max: 1, downFor: 1 } } });
    expect((await asClient(client, { api: listener }, given)).value).toBe(expected);
  });

  test('a socket whose peer loses power in the handshake is not left waiting', async () => {
    const client = async () => (await once(net.connect(7000, 'api'), 'error'))[0].syscall;
    const faults = [{ kind: 'powerLoss', node: 'api', at: { handles: 'connect', nth: 1 }, sends: 0, downFor: 1 }];
    const given = options(faults, { faults: { powerLoss: { max: 1, downFor: 1 } } });
    expect((await asClient(client, { api: listener }, given)).value).toBe('connect');
  });

  test.each([
    ['Node', {}, 'UND_ERR_HEADERS_TIMEOUT'],
    ['a page', { origin }, 'pending'],
  ])('a handler that never answers, to the fetch of %s', async (_, spec, expected) => {
    const api = service({ origin, start: () => ({ fetch: () => new Promise(() => {}) }) });
    const { value } = await asClient(
      () => fetch(origin).catch(({ cause }) => cause.code),
      { api },
      options([], { spec }),
    );
    expect(value).toBe(expected);
  });
});

test('a page may send a request again after a reset, but only on a connection that it has used', async () => {
  const counts = async (isReused, spec) => {
    const api = service({
      origin,
      state: { posts: 0 },
      start: (state) => ({
        fetch: ({ method }) => (method === 'POST' && ++state.posts ? Response.error() : new Response()),
      }),
    });
    const post = async () => {
      if (isReused) await fetch(origin);
      await fetch(origin, { method: 'POST' }).catch(() => {});
    };
    const seen = new Set();
    for (let seed = 0; seed < 12; seed++)
      seen.add((await asClient(post, { api }, { spec, schedule: { seed } })).world.nodes.api.context.posts);
    return seen;
  };
  expect([await counts(true, { origin }), await counts(false, { origin }), await counts(true, {})]).toEqual(
    [[1, 2], [1], [1]].map((posts) => new Set(posts)),
  );
});

describe.each([
  ['WebSocket', (url) => new WebSocket(url)],
  ['ws', (url) => new NodeSocket(url)],
])('a handshake from %s', (_, open) => {
  const isAllowed = (url) => url.endsWith('?token=1');
  const servers = {
    'a service': service({
      origin,
      start: () => ({
        handshake: ({ url }) => sleep(5).then(() => (isAllowed(url) ? undefined : new Response(null, { status: 401 }))),
        socket: (ws) => ws.addEventListener('message', ({ data }) => ws.close(4000, data)),
      }),
    }),
    ws: service({
      origin,
      start() {
        const server = new WebSocketServer({ port: 80, verifyClient: ({ req }) => isAllowed(req.url) });
        server.on('connection', (ws) => ws.on('message', (data) => ws.close(4000, data)));
        return {};
      },
    }),
  };

  test.each(Object.entries(servers))('is accepted or refused by %s', async (__, api) => {
    const attempt = (query) =>
      new Promise((resolve) => {
        const [ws, seen] = [open(`wss://api.test/room${query}`), []];
        ws.onopen = () => ws.send('hello');
        ws.onerror = () => seen.push('error');
        ws.onclose = ({ code, reason }) => resolve([...seen, code, reason]);
      });
    const { value, story } = await asClient(async () => [await attempt('?token=1'), await attempt('')], { api });
    expect(value).toEqual([
      [4000, 'hello'],
      ['error', 1006, ''],
    ]);
    expect(story).toMatch(/gets hello from client[^]*answers 401/);
  });
});

test('a heartbeat of ws finds a page that a partition has cut off, and no other', async () => {
  const api = service({
    origin,
    state: { dropped: 0 },
    start(state) {
      new WebSocketServer({ port: 80 }).on('connection', (ws) => {
        let isAlive = true;
        ws.on('pong', () => (isAlive = true));
        const beat = setInterval(() => {
          if (!isAlive && ++state.dropped) clearInterval(beat);
          isAlive = false;
          ws.ping();
        }, 100);
      });
      return {};
    },
  });
  const dropped = async (faults) =>
    (await asClient(() => new WebSocket(origin), { api }, options(faults, { spec: { origin }, horizon: 1000 }))).world
      .nodes.api.context.dropped;
  expect([await dropped([]), await dropped([{ kind: 'partition', nodes: ['api'], at: 250, for: 300 }])]).toEqual([
    0, 1,
  ]);
});

test('a crash ends a connection as closing it would, unless something was left unread', async () => {
  const api = { machine: doing(() => net.createServer({ pauseOnConnect: true }).listen(7000)) };
  const after = async (written) => {
    const client = () => {
      const socket = net.connect(7000, 'api');
      socket.write(written);
      return text(socket).then(
        () => 'end',
        ({ code }) => code,
      );
    };
    return (await asClient(client, { api }, options([{ kind: 'crash', node: 'api', at: 100, downFor: 1 }]))).value;
  };
  expect([await after(''), await after('unread')]).toEqual(['end', 'ECONNRESET']);
});

// A server on Linux does the same when it has been stopped with SIGSTOP.
describe('the computer of a paused server accepts a connection', () => {
  const pause = { kind: 'pause', node: 'api', at: 5, for: 1000 };
  const echo = () => net.createServer((socket) => socket.on('error', () => {}).pipe(socket)).listen(7000);
  const closing = () => {
    const server = echo();
    setTimeout(() => server.close(), 7);
  };
  const client = async () => {
    const events = [];
    const socket = net.connect(7000, 'api').end('hi');
    for (const name of ['connect', 'data', 'error'])
      socket.on(name, (what) => events.push(`${what?.code ?? what ?? name} ${Math.round(performance.now())}`));
    await new Promise((resolve) => socket.on('close', resolve));
    return events;
  };

  // Each message takes 10 ms.
  test.each([
    ['which it serves later', echo, [pause], 'hi 1015'],
    ['which a crash resets', echo, [pause, { kind: 'crash', node: 'api', at: 500, downFor: 1 }], 'ECONNRESET 510'],
    ['which is reset if the server closes first', closing, [pause], 'ECONNRESET 1015'],
    ['and answers once if the pause is short', echo, [{ ...pause, for: 6 }], 'hi 40'],
  ])('%s', async (_, serve, faults, then) => {
    const declared = { faults: { ...FAULTS, pause: { max: 1, for: [1, 1000] } } };
    const { value, story } = await asClient(client, { api: { machine: doing(serve) } }, options(faults, declared));
    expect(value).toEqual(['connect 20', then]);
    expect(story).toMatch(/20 ms +client +is connected to api/);
  });

  test('so a check does not blame a client for a time-out in connecting', async () => {
    const machine = doing(async () => {
      await once(net.connect(7000, 'api'), 'connect', { signal: AbortSignal.timeout(100) });
    });
    const faults = { pause: { max: 1, for: [200, 1000], nodes: ['api'] }, from: 1 };
    const scenario = web({ api: { machine: doing(echo) }, client: { machine } }, { faults, network: { latency: 10 } });
    const { verdict, report } = await check(scenario, { runs: 100 });
    expect(verdict, report).toBe('holds');
  });
});

test('TLS is left out, and needs no true certificate', async () => {
  const serve = () =>
    https
      .createServer({ key: 'none', cert: 'none' }, ({ socket }, answer) => answer.end(String(socket.encrypted)))
      .listen(8443);
  const client = async () => [
    await (await fetch('https://api:8443')).text(),
    await text((await once(https.get('https://api:8443'), 'response'))[0]),
  ];
  expect((await asClient(client, { api: { machine: doing(serve) } })).value).toEqual(['true', 'true']);
});

test.each([
  ['HTTP/2', () => http2.connect('http://api:7000').on('error', () => {})],
  ['a query of the DNS', () => dns.resolve4('api', () => {})],
  ['a datagram to another host', () => dgram.createSocket('udp4').send('a', 53, 'elsewhere.test')],
  ['a server on a descriptor', () => net.createServer().listen({ fd: 3 })],
])('%s is a mistake', async (_, code) => {
  const api = { machine: doing(() => net.createServer().listen(7000)) };
  await expect(asClient(code, { api })).rejects.toMatchObject({ name: 'InputError' });
});

test('datagrams are lost, repeated and overtaken, and reach each member of a group', async () => {
  const got = { a: [], b: [], c: [] };
  const member = (id) => ({
    machine: doing(() => {
      const socket = dgram.createSocket('udp4', (bytes) => got[id].push(String(bytes)));
      socket.bind(5000, () => id !== 'c' && socket.addMembership('239.1.1.1'));
    }),
  });
  const sender = () => {
    const socket = dgram.createSocket('udp4');
    for (const word of ['1', '2', '3']) socket.send(word, 5000, 'a');
    socket.send('group', 5000, '239.1.1.1');
    socket.send('all', 5000, '255.255.255.255');
  };
  const nth = (n) => ({ from: 'client', to: 'a', type: 'datagram', nth: n });
  const faults = [
    { kind: 'delay', ...nth(1), by: 50 },
    { kind: 'drop', ...nth(2) },
    { kind: 'duplicate', ...nth(3) },
  ];
  await asClient(sender, { a: member('a'), b: member('b'), c: member('c') }, options(faults, { spec: { startAt: 1 } }));
  expect(got).toEqual({ a: ['3', '3', 'group', 'all', '1'], b: ['group', 'all'], c: ['all'] });
});
