// The server pulls the pieces and decodes them. A file is in its durable state before anyone hears that it has it.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { distributedServer } from 'statequake/machines/upload';
import { createNode } from 'statequake/net';
import { waitFor } from 'xstate';
import { network, plan, timetable } from './plan.ts';

const { folder } = plan();
const config = timetable().server;

export const actor = await createNode({
  id: 'server',
  machine: distributedServer,
  input: { config },
  restart: ({ context: { files, round } }) => ({ config, estate: { files, round } }),
  file: join(folder, 'server.state'),
  ...network(),
});

/** It is written again after each restart, so it needs no sync. */
function writeCopy(bytes: Uint8Array): void {
  try {
    writeFileSync(join(folder, 'copy'), bytes);
    console.log(`has the file, of ${bytes.length} bytes`);
  } catch (error) {
    console.warn(`The server will try again to write its copy: ${(error as Error).message}`);
    setTimeout(writeCopy, 100, bytes);
  }
}

actor.start();
void waitFor(actor, ({ context }) => context.files.has('client')).then(({ context }) =>
  writeCopy(context.files.get('client')!),
);
