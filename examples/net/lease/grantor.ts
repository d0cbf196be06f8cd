// A video server. It sends frames over UDP, so only the end of a lease tells it that a viewer has died.

import { createSocket } from 'node:dgram';
import { join } from 'node:path';
import { grantor } from 'statequake/machines/lease';
import { createNode } from 'statequake/net';
import { addressOf, FRAME, LEASE, plan } from './plan.ts';

const { peers, folder } = plan();
const policy = { minLease: LEASE, maxLease: LEASE, streamKbps: 1, capacityKbps: 10, loadedAt: 1, turn: Infinity };

export const actor = await createNode({
  id: 'grantor',
  machine: grantor,
  input: { policy },
  restart: ({ context: { leases, spent } }) => ({ policy, records: { leases, spent } }),
  file: join(folder, 'grantor.state'),
  peers,
  secret: process.env.SECRET,
});

const video = createSocket('udp4').on('error', (error) => console.warn(error.message));
/** By holder. */
export const streams = new Map<string, NodeJS.Timeout>();

actor.subscribe(({ context }) => {
  const holders = context.streams.map(({ holder }) => holder);
  for (const holder of holders) {
    if (streams.has(holder)) continue;
    const { address, port } = addressOf(holder);
    streams.set(
      holder,
      setInterval(() => video.send('a frame', port, address), FRAME),
    );
    console.log(`opens the stream to ${holder}`);
  }
  for (const [holder, timer] of streams) {
    if (holders.includes(holder)) continue;
    clearInterval(timer);
    streams.delete(holder);
    console.log(`closes the stream to ${holder}`);
  }
});
actor.start();
