// Who may connect, and what they may send.

import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { createNode } from 'statequake/net';
import { expect, onTestFinished, test } from 'vitest';
import { exec, scratch } from '../support/cli.ts';
import { expectSoon, node, portsFor, recorder, SECRET } from './kit.ts';

const greeting = (more = {}) =>
  `${JSON.stringify({ protocol: 'statequake/net 1', from: 'a', incarnation: 1, to: 'b', every: 100, ...more })}\n`;

test.each([
  [{ listen: '0.0.0.0:7000' }, /'0.0.0.0:7000' for `listen`. That is not on loopback, so it needs a `secret` or `tls`/],
  [{ listen: '[::]:7000' }, /not on loopback/],
  [{ peers: { a: 7000, b: 'b.test:7000' } }, /for the peer b. That is not on loopback/],
  [{ peers: { a: '127.0.0.1.test:7000' } }, /not on loopback/],
  [{ peers: { a: 'localhost' } }, /Give a port, or 'host:port'/],
  [{ peers: { a: undefined } }, /has undefined for the peer a/],
  [{ peers: { b: 7000 } }, /not among its `peers`, so it needs `listen`/],
  [{ secret: '' }, /16 characters or more/],
  [{ secert: SECRET }, /unknown option `secert`/],
  [{ tls: { key: 'k', cert: 'c' } }, /needs a `ca`/],
  [{ tls: { ca: 'c' } }, /needs its own `key` and `cert`/],
  [{ restart: 'snapshot' }, /both `restart` and `file`/],
  [{ warn: false }, /a function for `warn`/],
  [{ secret: null }, /16 characters or more/],
  [{ timeout: NaN }, /`timeout` from 40/],
])('it refuses the options %o', async (options, message) => {
  await expect(createNode({ id: 'a', machine: recorder, peers: { a: 7000 }, ...options })).rejects.toThrow(message);
});

test('a bare port is taken on 127.0.0.1 alone, and only once', async () => {
  const peers = await portsFor('a');
  await node('a', peers);
  await expect(node('a', peers)).rejects.toMatchObject({ code: 'EADDRINUSE', address: '127.0.0.1' });
});

test.each([
  ['a web request', 'GET / HTTP/1.1\r\n\r\n', /bad frame: it is not JSON/],
  ['an endless first line', 'x'.repeat(5000), /more than 4096 bytes/],
  ['nothing', '', /did not say who it is/],
  ['null', 'null\n', /no greeting/],
  ['a greeting of another version', greeting({ protocol: 'statequake/net 2' }), /no greeting/],
  ['a greeting from a stranger', greeting({ from: 'eve' }), /"eve", which is not among the peers/],
  ['a greeting for another node', greeting({ to: 'c' }), /meant for "c"/],
  ['an oversized frame', greeting() + 'x'.repeat(20_000), /from a, as it sent a frame of more than 10000 bytes/],
  ['half a value', `${greeting()}[{"type":1},\n`, /not JSON/],
  ['a value that points nowhere', `${greeting()}[{"type":9}]\n`, /bad frame/],
  ['no event', `${greeting()}[7]\n`, /holds no message/],
  ["XState's event to stop", `${greeting()}[{"type":1},"xstate.stop"]\n`, /holds no message/],
  ['an array of four billion holes', `${greeting()}[[-7,4294967295]]\n`, /holds no message/],
])('it closes a connection that sends %s, and goes on', async (_, text, warning) => {
  const peers = await portsFor('a', 'b');
  const b = await node('b', peers, { maxBytes: 10_000, timeout: text ? 5000 : 200 });
  const socket = connect(peers.b, '127.0.0.1').resume();
  socket.on('error', () => {}).write(text && `${text}${text.endsWith('\n') ? '[{"type":1},"AFTER"]\n' : ''}`);
  await new Promise((resolve) => socket.on('close', resolve));
  await expectSoon(() => b.warnings).toEqual([expect.stringMatching(warning)]);
  (await node('a', peers)).tell('b', { type: 'FINE' });
  await expectSoon(b.got).toEqual([{ type: 'FINE' }]);
});

/** A key and a certificate for localhost, which is its own authority. */
function certificate() {
  const cwd = scratch();
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=node';
  expect(exec(cwd, 'openssl', [...request.split(' '), '-addext', 'subjectAltName=DNS:localhost']).status).toBe(0);
  const [key, cert] = ['key', 'cert'].map((name) => readFileSync(join(cwd, name)));
  return { key, cert, ca: cert };
}

test('only those with the secret or a certificate get through, either way', async () => {
  const [tls, other] = [certificate(), certificate()];
  const pairs = [
    [{ secret: SECRET }, { secret: `${SECRET}?` }],
    [{ secret: SECRET }, {}],
    [{ secret: SECRET }, { tls }],
    [{ tls }, { tls: { ...other, ca: tls.ca } }],
    [{ tls }, {}],
  ];
  const tryOut = async ([right, wrong]) => {
    const ports = Object.entries(await portsFor('a', 'b', 'eve'));
    const peers = Object.fromEntries(ports.map(([id, port]) => [id, `localhost:${String(port)}`]));
    const [a, b, eve] = [
      await node('a', peers, right),
      await node('b', peers, { ...right, timeout: 1000 }),
      await node('eve', peers, { ...wrong, timeout: 1000 }),
    ];
    a.tell('b', { type: 'RIGHT' });
    eve.tell('b', { type: 'WRONG' });
    b.tell('eve', { type: 'PRIVATE' });
    await expectSoon(() => eve.warnings.join()).toMatch(/messages to b are lost/);
    await expectSoon(() => b.warnings.join()).toMatch(/messages to eve are lost/);
    await expectSoon(() => [b.got(), eve.got()]).toEqual([[{ type: 'RIGHT' }], []]);
  };
  await Promise.all(pairs.map(tryOut));
});

test('with a secret, nothing on the wire can be read', async () => {
  const { a, b, tap } = await portsFor('a', 'b', 'tap');
  const seen = [];
  const relay = createServer((socket) => {
    const onward = connect(b, '127.0.0.1').on('error', () => {});
    socket.on('error', () => {}).on('data', (bytes) => seen.push(bytes));
    socket.pipe(onward).pipe(socket);
  });
  await once(relay.listen(tap, '127.0.0.1'), 'listening');
  onTestFinished(() => void relay.close());
  const receiver = await node('b', { a, b }, { secret: SECRET });
  (await node('a', { a, b: tap }, { secret: SECRET })).tell('b', { type: 'PRIVATE' });
  await expectSoon(receiver.got).toEqual([{ type: 'PRIVATE' }]);
  expect(Buffer.concat(seen).toString('latin1')).not.toMatch(/PRIVATE|statequake|sixteen/);
});

test('what waits for a peer that does not read is bounded', async () => {
  const a = await node('a', await portsFor('a', 'b'), { maxBytes: 2000, timeout: 500 });
  for (let count = 0; count < 10; count++) a.tell('b', { type: 'X', text: 'x'.repeat(1900) });
  await expectSoon(() => a.warnings[0]).toMatch(/more than 8000 bytes are waiting/);
});
