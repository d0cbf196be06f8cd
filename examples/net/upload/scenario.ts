// The programs that run.ts starts, `statequake/net` included, under every kind of fault that can strike them.

import { defineScenario, program, reachable, safety, START_DATE, termination } from 'statequake';
import type * as Bistro from './bistro.ts';
import type * as Client from './client.ts';
import { BISTROS, type Plan } from './plan.ts';
import type * as Server from './server.ts';

const TEXT = 'A file of an odd length, so that the code has to pad it: é.\n';
const peers = Object.fromEntries(['server', 'client', ...BISTROS].map((id) => [id, `${id}:7000`]));
const plan: Plan = { peers, file: '/data/file', folder: '/data', opensAt: START_DATE, timeout: 100 };
const env = { PLAN: JSON.stringify(plan), SECRET: 'known to all the nodes' };
const bistro = (id: string) => program<typeof Bistro>('./bistro.ts', { env, argv: [id] });
const outage = [10, 3000] as const;

const stored = ({ actor }: typeof Server): Uint8Array | undefined => actor.getSnapshot().context.files.get('client');

export default defineScenario({
  name: 'upload-programs',
  nodes: {
    server: program<typeof Server>('./server.ts', { env, files: { '/data/': '' } }),
    client: program<typeof Client>('./client.ts', { env, files: { '/data/file': TEXT } }),
    b1: bistro('b1'),
    b2: bistro('b2'),
    b3: bistro('b3'),
  },
  faults: {
    crash: { max: 2, downFor: outage, orForever: BISTROS, loseInFlight: true },
    powerLoss: { max: 1, downFor: outage },
    diskError: { max: 2, shortWrites: true },
    disconnect: { max: 2 },
    partition: { max: 1, for: outage },
    drop: { max: 2 },
    delay: { max: 2, by: [1, 1000] },
    duplicate: { max: 1 },
    pause: { max: 1, for: outage },
    jump: { max: 1, by: [-500, 500] },
    drift: { rate: 0.02 },
  },
  horizon: 3000,
  properties: [
    safety('what the server stores is the file', ({ nodes: { server } }) => {
      const bytes = server.exports && stored(server.exports);
      return !bytes || Buffer.from(TEXT).equals(bytes);
    }),
    safety('once the client is acknowledged, the server has the file', ({ nodes: { server, client } }) => {
      return (
        !client.exports?.actor.getSnapshot().matches('done') ||
        !server.up ||
        !server.exports ||
        !!stored(server.exports)
      );
    }),
    termination('the client has ended, and the server has a copy', {
      done: ({ nodes: { server, client } }) => client.status === 'done' && server.disk.read('/data/copy') === TEXT,
    }),
    reachable('the file gets through without b1', ({ nodes: { server, b1 } }) => {
      return !b1.up && server.exports?.actor.getSnapshot().context.round.number === 1 && !!stored(server.exports);
    }),
  ],
});
