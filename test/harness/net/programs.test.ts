// `program`, against `node path` and with the libraries that servers are made of.

import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { check, run } from 'statequake';
import { describe, expect, test } from 'vitest';
import { loadScenario } from '../../../harness/run/index.ts';
import { exec, project, ROOT } from '../../support/cli.ts';

const LIBRARIES = ['axios', 'express', 'fastify', 'socket.io', 'socket.io-client', 'ws'];

/** A project whose scenario has `system` in its definition. */
function projectOf(files, system, head = '') {
  const cwd = project({
    ...files,
    's.js': `import { defineScenario, fromModule, program, progress, safety, termination } from 'statequake';
      import { fromPromise } from 'xstate';
      ${head}
      export default defineScenario({ name: 's', horizon: 1000, properties: [safety('true', () => true)], ${system} });`,
  });
  for (const name of LIBRARIES) symlinkSync(join(ROOT, 'node_modules', name), join(cwd, 'node_modules', name));
  return cwd;
}

const load = (cwd) => loadScenario({ module: join(cwd, 's.js') });
const logsOf = ({ trace }) => trace.steps.flatMap(({ logs = [] }) => logs);

describe('a program prints what it prints under Node, and ends when it would', () => {
  test.each(
    Object.entries({
      'main.js': `import { fileURLToPath } from 'node:url';
        console.log([process.argv[1] === fileURLToPath(import.meta.url), ...process.argv.slice(2), process.env.WHO].join());
        console.log([process.env.VITEST, process.env.NODE_ENV].join('|'));`,
      'main.cjs': `require('./other.cjs'); console.log(String(require.main === module));`,
      'input.js': `for await (const part of process.stdin) console.log(part); console.log('no input');`,
      'channels.js': `const [{ port1, port2 }, idle] = [new MessageChannel(), new MessageChannel()];
        idle.port1.on('message', () => {}).unref();
        new BroadcastChannel('idle').unref();
        port1.onmessage = () => {
          const channel = new BroadcastChannel('open');
          port1.close();
          setTimeout(() => (console.log('both have kept it running'), channel.close()), 20).unref();
        };
        setTimeout(() => port2.postMessage(1), 20).unref();`,
      'timers.js': `setInterval(() => console.log('never'), 500).unref();
        setTimeout(() => process.stdout.write('late\\n'), 20);
        process.once('beforeExit', () => setTimeout(() => console.log('once more'), 1));
        process.on('exit', (code) => console.log('exit ' + code));`,
      'exit.js': `setInterval(() => console.log('never'), 500);
        await new Promise((resolve) => setTimeout(resolve, 5));
        process.on('exit', () => console.log('bye'));
        process.exit(0);
        console.log('never');`,
      'server.js': `import http from 'node:http';
        const server = http.createServer((_, answer) => answer.end('mine')).listen(0, '127.0.0.1', async () => {
          console.log(await (await fetch('http://127.0.0.1:' + server.address().port)).text());
          server.close(() => console.log('closed'));
        });`,
    }),
  )('%s', async (name, code) => {
    const files = { [name]: code, 'other.cjs': 'console.log(String(require.main === module));' };
    const cwd = projectOf(files, `nodes: { p: program('./${name}', { argv: ['a', 'b'], env: { WHO: 'ada' } }) }`);
    const { stdout, status } = exec(cwd, 'env', ['WHO=ada', process.execPath, name, 'a', 'b']);
    const result = await run(await load(cwd), {}, { trace: true });
    expect([logsOf(result), result.verdict, result.world.nodes.p.status, status]).toEqual([
      stdout.trim().split('\n'),
      'holds',
      'done',
      0,
    ]);
  });
});

const SERVER = `import http from 'node:http';
  export const seen = [];
  export const server = http.createServer(({ url }, answer) => answer.end(String(seen.push(url)))).listen(3000);`;

test.each([
  ['throws as it loads', `JSON.parse('')`, /p threw: Unexpected end of JSON/],
  ['waits at its top level for nothing', 'await new Promise(() => {});', /exits with the code 13/],
  ['exits with a failure', 'process.exit(3)', /process.exit\(3\) ended its process/],
  [
    'throws in a handler',
    `${SERVER}; server.on('request', () => null.a); fetch('http://p:3000');`,
    /p threw: Cannot read/,
  ],
])('a program that %s is a violation', async (_, code, detail) => {
  const { violation } = await run(await load(projectOf({ 'p.js': code }, `nodes: { p: program('./p.js') }`)));
  expect(violation.detail).toMatch(detail);
});

test.each([
  [`nodes: { p: program('./none.js') }`, /Cannot find the module ".\/none.js"/],
  [`nodes: { p: program('./p.js', { env: { PORT: 3000 } }) }`, /env.PORT/],
  [`nodes: { p: program('./p.js', { orign: 'https://a.test' }) }`, /Did you mean "origin"/],
  [`nodes: { p: program('./p.js') }, workload: [{ at: 5, to: 'p', event: { type: 'GO' } }]`, /takes only signals/],
  [`nodes: { p: program('./out.js') }`, /connected to db.example:5432, but no service answers[^]*program\(/],
])('a mistake: %s', async (system, message) => {
  const cwd = projectOf(
    { 'p.js': SERVER, 'out.js': `require('node:net').connect(5432, 'db.example').on('error', () => {})` },
    system,
  );
  await expect(load(cwd).then(run)).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringMatching(message),
  });
});

test.each([
  ['has closed', `socket.once('data', () => socket.destroy())`],
  ['does not wait for', `socket.on('data', () => socket.unref())`],
])('a program ends although bytes are on their way to a socket that it %s', async (_, code) => {
  const files = {
    'talker.js': `import { createServer } from 'node:net';
      createServer((socket) => {
        const timer = setInterval(() => socket.write('more'), 1);
        socket.on('error', () => {}).on('close', () => clearInterval(timer));
      }).listen(7000);`,
    'p.js': `import { connect } from 'node:net'; const socket = connect(7000, 'talker'); ${code};`,
  };
  const nodes = `nodes: { talker: program('./talker.js'), p: program('./p.js') }, network: { latency: 10 }`;
  const { world } = await run(await load(projectOf(files, nodes)));
  expect(world.nodes.p.status).toBe('done');
});

test('a signal lets a server finish, and a restart gives it new modules and a new process id', async () => {
  const code = `${SERVER}; console.log('pid ' + process.pid); process.on('SIGTERM', () => server.close(() => console.log('closed')));`;
  const cwd = projectOf(
    { 'p.js': code },
    `nodes: { p: program('./p.js'), c: { machine: fromPromise(() => fetch('http://p:3000/a')) } },
     workload: [{ at: 500, to: 'p', event: { type: 'SIGTERM' } }], faults: { crash: { max: 1, downFor: 10 } }`,
  );
  const result = await run(
    await load(cwd),
    { faults: [{ kind: 'crash', node: 'p', at: 100, downFor: 10 }] },
    { trace: true },
  );
  const [first, second, last] = logsOf(result);
  const { nodes } = result.world;
  expect([first === second, last, nodes.c.status, nodes.p.exports.seen, nodes.p.status]).toEqual([
    false,
    'closed',
    'done',
    [],
    'done',
  ]);
});

test('a server that no run reaches earns no pass, and a bare termination waits only for a program that does not listen', async () => {
  const verdictOf = async (client) => {
    const system = `nodes: { p: program('./p.js'), c: program('./c.js') }, properties: [termination('ends'), safety('once', ({ nodes }) => nodes.p.exports.seen.length < 2)]`;
    return (await check(await load(projectOf({ 'p.js': SERVER, 'c.js': client }, system)), { runs: 5 })).verdict;
  };
  const asks = `await fetch('http://p:3000');`;
  expect([await verdictOf(asks), await verdictOf(''), await verdictOf(`${asks} setInterval(() => {}, 100);`)]).toEqual([
    'holds',
    'inconclusive',
    'violated',
  ]);
});

test('a program that loops at its top level shows its exports, and hears a signal', async () => {
  const code = `export const beats = []; process.on('SIGTERM', () => process.exit());
    for (;;) beats.push(await new Promise((resolve) => setTimeout(resolve, 100, 'beat')));`;
  const system = `nodes: { p: program('./p.js') }, workload: [{ at: 250, to: 'p', event: { type: 'SIGTERM' } }],
    properties: [safety('few', ({ nodes }) => nodes.p.exports.beats.length < 3)]`;
  const { verdict, world } = await run(await load(projectOf({ 'p.js': code }, system)));
  expect([verdict, world.nodes.p.exports.beats, world.nodes.p.status]).toEqual(['holds', ['beat', 'beat'], 'done']);
});

test('a server that the scenario imports opens no real port', async () => {
  const cwd = projectOf(
    { 'p.js': SERVER },
    `nodes: { p: program('./p.js') }`,
    `import { server } from './p.js'; if (server.listening) throw new Error('It listens.');`,
  );
  expect((await run(await load(cwd))).verdict).toBe('holds');
});

describe('unmodified libraries', () => {
  const ORDERS = `export const orders = [];
    const place = (key) => (process.env.KEYS && orders.includes(key)) || orders.push(key);`;
  const SERVERS = {
    Express: `import express from 'express'; ${ORDERS}
      express().use(express.json()).post('/orders', ({ body }, res) => { place(body.key); res.status(201).json({}); }).listen(3000);`,
    Fastify: `import Fastify from 'fastify'; ${ORDERS}
      await Fastify({ logger: true }).post('/orders', async ({ body }) => (place(body.key), {})).listen({ port: 3000 });`,
  };
  const AXIOS = `import axios from 'axios';
    const post = () => axios.post('https://shop.test/orders', { key: 'a' }, { timeout: 200 });
    while (!(await post().catch(() => new Promise((resolve) => setTimeout(resolve, 50)))));`;

  test.each(Object.entries(SERVERS))('axios orders twice from %s, unless that knows the key', async (_, code) => {
    const shop = (env) =>
      load(
        projectOf(
          { 'api.js': code, 'client.js': AXIOS },
          `nodes: { api: program('./api.js', { origin: 'https://shop.test', env: ${env} }), client: program('./client.js') },
           faults: { drop: { max: 1, types: ['answer to POST /orders'] } },
           properties: [safety('once', ({ nodes }) => !(nodes.api.exports?.orders.length > 1)), termination('ends')]`,
        ),
      );
    const schedule = { splits: true, faults: [{ kind: 'drop', from: 'api', type: 'answer to POST /orders', nth: 1 }] };
    const scenario = await shop('{}');
    const { violation, story } = await run(scenario, schedule, { trace: true });
    expect(violation.property).toBe('once');
    expect(story).toContain(`exports { orders: [ 'a', 'a' ] }`);
    expect(story).toMatch(/→ answers 20\d; the answer is lost/);
    expect((await run(scenario, schedule, { trace: true })).story).toBe(story);
    expect((await check(await shop(`{ KEYS: '1' }`), { runs: 25 })).verdict).toBe('holds');
  });

  test.each(['', `origin: 'https://chat.test',`])(
    'socket.io upgrades, and comes back after a crash, with { %s }',
    async (page) => {
      const cwd = projectOf(
        {
          'api.js': `import { Server } from 'socket.io';
          new Server(3000).on('connection', (socket) => socket.on('how', (answer) => answer(socket.conn.transport.name)));`,
          'client.js': `import { io } from 'socket.io-client';
          export const ways = [];
          export function main() {
            const socket = io('https://chat.test');
            const ask = async () => ways.push(await socket.emitWithAck('how'));
            socket.on('connect', () => (ways.push(socket.io.engine.transport.name), setTimeout(ask, 300)));
            return new Promise(() => {});
          }`,
        },
        `nodes: {
         api: program('./api.js', { origin: 'https://chat.test' }),
         client: { ${page} startAt: 1, machine: fromModule('./client.js', ({ main }) => fromPromise(main)) },
       }, horizon: 10_000, faults: { crash: { max: 1, downFor: 10 } }`,
      );
      const scenario = await load(cwd);
      for (const seed of [1, 2, 3]) {
        const { world, story } = await run(
          scenario,
          { seed, splits: true, faults: [{ kind: 'crash', node: 'api', at: 1000, downFor: 10 }] },
          { trace: true },
        );
        expect(world.nodes.client.exports.ways, story).toEqual(['polling', 'websocket', 'polling', 'websocket']);
      }
    },
  );
});
