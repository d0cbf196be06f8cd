// Nodes that share a disk share their ports too, as the processes of one computer do.

import dgram from 'node:dgram';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import net from 'node:net';
import { hostname } from 'node:os';
import { text } from 'node:stream/consumers';
import { check, progress, run, service } from 'statequake';
import { expect, test } from 'vitest';
import { running, scenarioOf } from '../disk/kit.ts';
import { sleep } from '../web/kit.ts';

const codeOf = ({ code }) => code;

/** A server that answers with `name`, and with where its client is. */
function listen(place, name = '') {
  const server = net.createServer((socket) => socket.end(`${name} ${socket.remoteAddress}`)).listen(place);
  return once(server, 'listening').then(() => 'listens', codeOf);
}

const bind = (port) => once(dgram.createSocket('udp4').bind(port), 'listening').then(() => 'listens', codeOf);
const ask = (place) => text(net.connect(place)).catch(codeOf);

function echo() {
  const socket = dgram.createSocket('udp4', (bytes, { port, address }) => socket.send(bytes, port, address));
  socket.bind(7000);
}

async function askEcho(host) {
  const socket = dgram.createSocket('udp4');
  socket.connect(7000, host, () => socket.send('hello'));
  return String((await once(socket, 'message'))[0]);
}

/** A node that says what `body` gives, and stays up. */
const saying = (said, body, disk, startAt = 0) =>
  running(async () => (said.push(await body()), sleep(900)), { disk, startAt });

test.each([
  ['a TCP port', () => listen(7000), 'EADDRINUSE'],
  ['a UDP port', () => bind(7000), 'EADDRINUSE'],
  ['an abstract socket', () => listen('\0one'), 'EADDRINUSE'],
  ['any free port', () => listen(0), 'listens'],
])('a second process asks for %s', async (_, body, second) => {
  const said = [];
  const nodes = { a: saying(said, body, 'one'), b: saying(said, body, 'one', 10), c: saying(said, body, 'two', 20) };
  await run(scenarioOf(nodes));
  expect(said.slice(0, 3)).toEqual(['listens', second, 'listens']);
});

test('localhost leads to whoever has the port now', async () => {
  const asking = async () => {
    const answers = [];
    for (let times = 0; times < 3; times++) answers.push(await ask(7000), await sleep(100));
    return answers.filter(Boolean);
  };
  const nodes = {
    client: running(asking, { disk: 'one' }),
    a: saying([], () => listen(7000, 'a'), 'one', 50),
    b: saying([], () => listen(7000, 'b'), 'one', 180),
  };
  const scenario = scenarioOf(nodes, { faults: { crash: { max: 1 } } });
  const { world } = await run(scenario, { faults: [{ kind: 'crash', node: 'a', at: 170 }] });
  expect(world.nodes.client.output).toEqual(['ECONNREFUSED', 'a 127.0.0.1', 'b 127.0.0.1']);
});

test('a client that waits for its server on localhost holds', async () => {
  const waiting = async () => {
    while ((await ask(7000)) === 'ECONNREFUSED') await sleep(20);
  };
  const nodes = { client: running(waiting, { disk: 'one' }), a: saying([], () => listen(7000), 'one', 50) };
  const properties = [progress('is answered', { eventually: (world) => world.nodes.client.status === 'done' })];
  const { verdict, doubts } = await check(scenarioOf(nodes, { properties }), { runs: 10 });
  expect([verdict, doubts]).toEqual(['holds', []]);
});

test('a service does not answer what it asks of localhost itself', async () => {
  const forward = () => fetch('http://localhost:7000').catch(({ cause }) => new Response(cause.code));
  const nodes = {
    proxy: service({ disk: 'one', start: () => ({ fetch: forward }) }),
    late: saying([], () => listen(7000), 'one', 500),
    client: running(() => fetch('http://proxy').then((answer) => answer.text()), { startAt: 1 }),
  };
  expect((await run(scenarioOf(nodes))).world.nodes.client.output).toBe('ECONNREFUSED');
});

test("a path leads to the socket on the client's own computer", async () => {
  const serving = (name) => saying([], () => listen('/tmp/app.sock', name), name);
  const client = running(() => ask('/tmp/app.sock'), { disk: 'b', startAt: 10 });
  const { world } = await run(scenarioOf({ a: serving('a'), b: serving('b'), c: serving('c'), client }));
  expect(world.nodes.client.output).toMatch(/^b /);
  const elsewhere = await run(scenarioOf({ a: serving('a'), client }));
  expect(elsewhere.world.nodes.client.output).toBe('ENOENT');
});

test('a process is reached under the host name that it tells others', async () => {
  const names = [];
  const serving = async () => (await listen(7000, 'b'), echo(), hostname());
  const asking = async () => [await ask({ host: names[0], port: 7000 }), await askEcho(names[0])];
  const nodes = {
    a: saying([], () => {}, 'one'),
    b: saying(names, serving, 'one'),
    client: running(asking, { startAt: 10 }),
  };
  expect((await run(scenarioOf(nodes))).world.nodes.client.output).toEqual(['b 10.0.0.3', 'hello']);
});

test('two processes have one port at different addresses', async () => {
  const said = [];
  const at = (last) => ({ host: `127.0.0.${last}`, port: 7000 });
  const nodes = {
    a: saying(said, () => listen(at(1), 'a'), 'one'),
    b: saying(said, () => listen(at(2), 'b'), 'one', 10),
    c: saying(said, async () => [await listen(7000), await ask(at(1)), await ask(at(2))], 'one', 20),
  };
  await run(scenarioOf(nodes));
  expect(said).toEqual(['listens', 'listens', ['EADDRINUSE', 'a 127.0.0.1', 'b 127.0.0.1']]);
});

test('a process that exits frees its ports', async () => {
  const said = [];
  const both = async () => [await listen(7000), await bind(7000)];
  const a = running(async () => (await both(), process.exit(0)), { disk: 'one', mayExit: true });
  await run(scenarioOf({ a, b: saying(said, both, 'one', 10) }));
  expect(said).toEqual([['listens', 'listens']]);
});

test.each([
  [false, 'violated'],
  [true, 'holds'],
])('a crash leaves the file of a socket behind, which the server removes (%s): %s', async (removes, verdict) => {
  const serving = async () => {
    if (removes) rmSync('/tmp/app.sock', { force: true });
    await once(net.createServer().listen('/tmp/app.sock'), 'listening');
  };
  const faults = { crash: { max: 1, downFor: 10 }, powerLoss: { max: 1, downFor: 10 } };
  const a = running(async () => (await serving(), sleep(900)));
  expect((await check(scenarioOf({ a }, { faults }), { runs: 60 })).verdict).toBe(verdict);
});

test('a datagram to localhost reaches another process, and so does its answer', async () => {
  const nodes = {
    a: saying([], echo, 'one'),
    client: running(() => askEcho('localhost'), { disk: 'one', startAt: 10 }),
  };
  expect((await run(scenarioOf(nodes))).world.nodes.client.output).toBe('hello');
});
