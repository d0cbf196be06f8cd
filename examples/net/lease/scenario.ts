// The programs that run.ts starts, `statequake/net` included, under every kind of fault that can strike them.
// The machines read the date, so with `--param anyJump=true` a clock that is set the wrong way breaks a lease.

import { defineScenario, defineSystem, program, progress, safety, tolerance } from 'statequake';
import type * as Grantor from './grantor.ts';
import type * as Holder from './holder.ts';
import { DRIFT, LEASE, type Plan } from './plan.ts';

const HOLDERS = ['ada', 'bob'] as const;
const plan: Plan = { peers: { grantor: 'grantor:7000', ada: 'ada:7000', bob: 'bob:7000' }, folder: '/data' };
const options = { env: { PLAN: JSON.stringify(plan), SECRET: 'known to all the nodes' }, files: { '/data/': '' } };
const holder = (id: string) => program<typeof Holder>('./holder.ts', { ...options, argv: [id] });
const outage = [10, 2 * LEASE] as const;

export default defineScenario({
  name: 'lease-programs',
  params: { anyJump: false },
  build: ({ anyJump }) =>
    defineSystem({
      nodes: { grantor: program<typeof Grantor>('./grantor.ts', options), ada: holder('ada'), bob: holder('bob') },
      faults: {
        crash: { max: 2, downFor: outage, orForever: HOLDERS, loseInFlight: true },
        powerLoss: { max: 1, downFor: outage },
        diskError: { max: 2, shortWrites: true },
        disconnect: { max: 2 },
        partition: { max: 1, for: outage },
        drop: { max: 2 },
        delay: { max: 2, by: [1, LEASE] },
        duplicate: { max: 1 },
        pause: { max: 1, for: outage },
        jump: {
          max: 1,
          by: [-500, 500],
          when: (_, fault) => anyJump || (fault.kind === 'jump' && (fault.node === 'grantor') === fault.by < 0),
        },
        drift: { rate: DRIFT },
      },
      horizon: 2 * LEASE,
      properties: [
        safety(
          'a holder that trusts its lease has a stream',
          ({ nodes }, id) => {
            const { grantor, [id]: holder } = nodes;
            const snapshot = holder.exports?.actor.getSnapshot();
            const trusts =
              holder.up && snapshot?.matches({ watching: 'holding' }) && holder.localNow < snapshot.context.trustUntil;
            return !trusts || !grantor.up || !grantor.exports || grantor.exports.streams.has(id);
          },
          { each: HOLDERS },
        ),
        progress('the stream of a dead holder closes', {
          when: ({ nodes }, id) => !nodes[id].up,
          eventually: ({ nodes }, id) => nodes[id].up || nodes.grantor.exports?.streams.has(id) === false,
          within: 1.5 * LEASE,
          each: HOLDERS,
        }),
        tolerance('a live holder gets a lease again', {
          recovers: ({ nodes }, id) =>
            !nodes[id].up || nodes[id].exports?.actor.getSnapshot().matches({ watching: 'holding' }),
          within: 8000,
          each: HOLDERS,
        }),
      ],
    }),
});
