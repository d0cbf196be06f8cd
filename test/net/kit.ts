// Real nodes on loopback, in the process of the test.

import { once } from 'node:events';
import { createServer } from 'node:net';
import { createNode } from 'statequake/net';
import { expect, onTestFinished } from 'vitest';
import { assign, createMachine } from 'xstate';

export const SECRET = 'sixteen characters or more';

export async function portsFor(...ids) {
  const servers = ids.map(() => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = Object.fromEntries(ids.map((id, index) => [id, servers[index].address().port]));
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

/** Keeps every event that it gets. */
export const recorder = createMachine({
  context: { got: [] as Record<string, string>[] },
  on: { '*': { actions: assign({ got: ({ context, event }) => [...context.got, event] }) } },
});

/** A started node, with its `warnings`, what it has `got`, and `tell` to send as its machine would. */
export async function node(id, peers, options = {}) {
  const warnings = [];
  const actor = await createNode({ id, machine: recorder, peers, warn: (text) => warnings.push(text), ...options });
  onTestFinished(() => void actor.stop());
  actor.start();
  return {
    actor,
    warnings,
    got: () => actor.getSnapshot().context.got,
    tell: (to, event) => actor.system.get(to).send(event),
    /** Resolves once its port is free. */
    stop: () => (actor.stop(), Promise.resolve()),
  };
}

export const expectSoon = (read) => expect.poll(read, { timeout: 20_000, interval: 5 });
