// A bistro holds a piece of each file until the server has pulled it. It keeps nothing on disk.

import { distributedBistro } from 'statequake/machines/upload';
import { createNode } from 'statequake/net';
import { BISTROS, CODE, network, plan } from './plan.ts';

const id = process.argv[2];
const input = { id, server: 'server', room: CODE.m, group: 0, members: BISTROS, timeout: plan().timeout };

export const actor = await createNode({ id, machine: distributedBistro, input, ...network() });

let held = 0;
actor.subscribe(({ context: { shelf } }) => {
  for (const { piece } of shelf.slice(held))
    console.log(`holds piece ${piece.index + 1}, of ${piece.bytes.length} bytes`);
  held = shelf.length;
});
actor.start();
console.log('listens');
