// Each behaviour runs on loopback and between two simulated nodes, and must see the same.

import { once } from 'node:events';
import net from 'node:net';
import { expect, test, vi } from 'vitest';
import { asClient, doing } from '../web/kit.ts';
import { behaviours } from './behaviours.ts';

async function listening(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

test.concurrent.each(Object.entries(behaviours))('%s', async (_, { server, client }) => {
  const real = [];
  const [served, closed] = [server((seen) => real.push(seen)), net.createServer()];
  const at = { host: '127.0.0.1', port: await listening(served), closedPort: await listening(closed) };
  closed.close();
  const expected = await client(at);

  for (const seed of [1, 2, 3, 4]) {
    const said = [];
    const { value } = await asClient(
      () => client({ host: 'api', port: 3000, closedPort: 3001 }),
      { api: { machine: doing(() => server((seen) => said.push(seen)).listen(3000)) } },
      { spec: { startAt: 1 }, schedule: { seed, ties: seed, splits: seed > 1 } },
    );
    expect(value).toEqual(expected);
    // The real server may have more to see once its client is done.
    await vi.waitFor(() => expect(said).toEqual(real), 5000);
  }
  served.close();
});
