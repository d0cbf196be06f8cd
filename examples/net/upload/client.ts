// The client codes a file, spreads its pieces over the bistros, and ends when it hears that the server has the file.

import { readFileSync } from 'node:fs';
import { distributedClient } from 'statequake/machines/upload';
import { createNode } from 'statequake/net';
import { BISTROS, CODE, network, plan, timetable } from './plan.ts';

const { file, timeout } = plan();
const { firstRound } = timetable();

export const actor = await createNode({
  id: 'client',
  machine: distributedClient,
  input: {
    id: 'client',
    server: 'server',
    file: readFileSync(file),
    m: CODE.m,
    timeout,
    directory: [BISTROS],
    probing: 'random',
    firstRound,
  },
  ...network(),
});

actor.subscribe({
  complete: () => console.log(actor.getSnapshot().matches('done') ? 'is acknowledged' : 'is refused'),
});
actor.start().send({ type: 'SUBMIT' });
