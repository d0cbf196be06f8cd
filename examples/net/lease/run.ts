// Streams video to two viewers under leases, each node a real process, and kills one viewer.
// Usage: npm run net:lease

import { createSocket } from 'node:dgram';
import { setTimeout } from 'node:timers/promises';
import { folder, portsFor, start } from '../processes.ts';
import { LEASE, type Plan } from './plan.ts';

const ports = await portsFor(['grantor', 'ada', 'bob']);
const peers = Object.fromEntries(Object.entries(ports).map(([id, port]) => [id, `127.0.0.1:${port}` as const]));
const plan: Plan = { peers, folder };

console.log(`Streaming to ada and bob, under leases of ${LEASE} ms.`);
const grantor = start(new URL('grantor.ts', import.meta.url), 'grantor', plan);
const [ada, bob] = ['ada', 'bob'].map((id) => start(new URL('holder.ts', import.meta.url), id, plan));
await ada.says('has got 8 frames');
await ada.kill();
const killedAt = Date.now();
console.log('Killed ada. Nobody tells the grantor.');

// Whatever is still sent to her port arrives here.
const late: number[] = [];
createSocket('udp4', () => late.push(Date.now() - killedAt)).bind(ports.ada, '127.0.0.1');
await Promise.all([grantor.says('closes the stream to ada'), setTimeout(LEASE)]);
await setTimeout(LEASE / 2);
const count = late.length;
await Promise.all([setTimeout(LEASE), bob.says('has got 24 frames')]);

const hasStopped = late.length === count;
console.log(
  hasStopped
    ? `Her stream has stopped. It had ${count} more frames, the last ${late.at(-1) ?? 0} ms after her death. Bob's goes on.`
    : 'Her stream goes on.',
);
process.exit(hasStopped ? 0 : 1);
