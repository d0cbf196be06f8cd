// Starts the nodes of an example as real processes on this computer, and follows what they print.

import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

export interface Started {
  /** Resolves once it has printed this, and fails if it ends first. */
  says(text: string): Promise<void>;
  kill(): Promise<void>;
}

const secret = randomUUID();

/** A folder for the nodes' files, which goes when this process ends. */
export const folder = mkdtempSync(join(tmpdir(), 'statequake-net-'));

const children: ChildProcess[] = [];

process.on('exit', () => {
  for (const child of children) child.kill('SIGKILL');
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
});
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

/** A free port on loopback for each node. */
export async function portsFor(ids: readonly string[]): Promise<Record<string, number>> {
  const servers = ids.map(() => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return Object.fromEntries(ids.map((id, index) => [id, ports[index]]));
}

/** The program gets its id as an argument, and `PLAN` and `SECRET` in its environment. It ends with this process. */
export function start(program: URL, id: string, plan: object): Started {
  const child = spawn(process.execPath, [...process.execArgv, fileURLToPath(program), id], {
    env: { ...process.env, PLAN: JSON.stringify(plan), SECRET: secret },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  children.push(child);
  const said: string[] = [];
  let hasEnded = false;
  const closed = once(child, 'close').then(() => void (hasEnded = true));
  createInterface(child.stdout).on('line', (line) => {
    said.push(line);
    console.log(`  ${id.padEnd(8)}${line}`);
  });
  return {
    async says(text) {
      while (!said.some((line) => line.includes(text))) {
        if (hasEnded) throw new Error(`${id} ended before it said "${text}".`);
        await setTimeout(5);
      }
    },
    async kill() {
      child.kill('SIGKILL');
      await closed;
    },
  };
}
