// Published protocols over TCP. Upload and the lease run as whole programs in test/examples/net.test.ts.

import { expect, test } from 'vitest';
import { EQUAL_WEIGHTS, relay, root } from '../../machines/overlay/index.ts';
import { bearer, client, parseModes, sender, server } from '../../machines/repair/index.ts';
import { intervals, replica, source } from '../../machines/staleness/index.ts';
import { expectSoon, node, portsFor } from './kit.ts';

test('clients repair what a broadcast has lost, although one of two servers is not there', async () => {
  const peers = await portsFor('sender', 'bearer', 's1', 's2', 'c1', 'c2');
  const file = ['a', 'b', 'c', 'd', 'e', 'f'];
  const times = { fewBlocks: 1, short: 10, long: 20 };
  await node('s1', peers, { machine: server, input: { file, times, capacity: 1, responseBlocks: 2 } });
  const listeners = [1, 2].map((n) => ({ id: `c${n}`, loses: 2 * n - 1 }));
  await node('bearer', peers, { machine: bearer, input: { listeners } });
  const clientOf = ({ id }) =>
    node(id, peers, { machine: client, input: { id, tier: 0, grace: 1000, timeout: 300, rounds: 5 }, timeout: 1000 });
  const clients = await Promise.all(listeners.map(clientOf));
  const modes = parseModes('backoff-mode:(20, 0.1, 0.1, 0.1)');
  const input = { bearer: 'bearer', file, burst: 3, interval: 10, modes, servers: ['s1', 's2'] };
  (await node('sender', peers, { machine: sender, input })).actor.send({ type: 'DELIVER' });
  await expectSoon(() => clients.map(({ actor }) => actor.getSnapshot().value)).toEqual(['complete', 'complete']);
  expect(clients.map(({ actor }) => actor.getSnapshot().context.blocks)).toEqual([file, file]);
});

test('a replica catches up with its source', async () => {
  const peers = await portsFor('s', 'r');
  const updates = intervals('constant', 10);
  const s = await node('s', peers, {
    machine: source,
    input: { config: { id: 's', updates, settlesAt: Date.now() + 500 } },
  });
  const feeds = [{ source: 's', pulls: intervals('constant', 30) }];
  const r = await node('r', peers, { machine: replica, input: { config: { id: 'r', feeds } } });
  await expectSoon(() => s.actor.getSnapshot().value).toBe('settled');
  const { version } = s.actor.getSnapshot().context;
  expect(version).toBeGreaterThan(0);
  await expectSoon(() => r.actor.getSnapshot().context.versions).toEqual({ s: version });
});

test('an overlay carries bytes to its relays, and mends itself when one of them dies', async () => {
  const peers = await portsFor('root', 'big', 'leaf');
  const timing = { slot: 100, patience: 2000, doubt: 0 };
  const config = {
    root: 'root',
    sizes: [1],
    policy: 'metrics',
    weights: EQUAL_WEIGHTS,
    backups: 1,
    queue: 9,
    ...timing,
  };
  const start = (id, capacity) =>
    node(id, peers, { machine: id === 'root' ? root : relay, input: { config, id, capacity }, timeout: 1000 });
  const parentOf = ({ actor }) => actor.getSnapshot().context.uplinks.find(({ role }) => role === 'parent')?.node;
  // The root has room for one child and one backup.
  const [source, big] = [await start('root', 6), await start('big', 6)];
  await expectSoon(() => parentOf(big)).toBe('root');
  const leaf = await start('leaf', 0);
  const got = [];
  leaf.actor.on('batch', ({ data }) => got.push(data));
  await expectSoon(() => parentOf(leaf)).toBe('big');
  const batches = [Uint8Array.of(0, 255), Uint8Array.of(10)];
  source.actor.send({ type: 'PUBLISH', feed: 0, data: batches[0] });
  await expectSoon(() => got).toHaveLength(1);
  await big.stop();
  source.actor.send({ type: 'PUBLISH', feed: 0, data: batches[1] });
  await expectSoon(() => [parentOf(leaf), got]).toEqual(['root', batches]);
});
