// A viewer. It renews its lease for as long as it lives.

import { createSocket } from 'node:dgram';
import { join } from 'node:path';
import { holder } from 'statequake/machines/lease';
import { createNode } from 'statequake/net';
import { addressOf, DRIFT, plan } from './plan.ts';

const id = process.argv[2];
const { peers, folder } = plan();
const config = { id, grantor: 'grantor', ask: 'any', retry: 300, backOff: 500, drift: DRIFT } as const;

export const actor = await createNode({
  id,
  machine: holder,
  input: { config },
  restart: ({ context: { serial } }) => ({ config, serial }),
  file: join(folder, `${id}.state`),
  peers,
  secret: process.env.SECRET,
});

let frames = 0;
createSocket('udp4', () => ++frames % 8 === 0 && console.log(`has got ${frames} frames`)).bind(addressOf(id));
actor.start().send({ type: 'WATCH' });
