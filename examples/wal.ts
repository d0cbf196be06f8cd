import { defineScenario, observer, progress, safety, type Scenario } from 'statequake';
import { LOG, mendedWal, wal } from './wal.machine.ts';

const committed = observer(
  () => ({ keys: [] as string[] }),
  (seen, { step }) => {
    for (const { puts } of step?.emitted ?? []) seen.keys.push(...puts.map(({ key }: { key: string }) => key));
  },
);

const storingIn = (name: string, machine: typeof wal): Scenario<{ db: typeof wal }> =>
  defineScenario({
    name,
    nodes: { db: { machine, files: { [LOG]: '' } } },
    workload: ['a', 'b', 'c', 'd'].map((key) => ({
      at: [0, 300] as const,
      to: 'db' as const,
      event: { type: 'PUT' as const, key, value: key.toUpperCase() },
    })),
    faults: { powerLoss: { max: 2, downFor: [10, 50] }, diskError: { max: 1 } },
    horizon: 500,
    observers: [committed],
    properties: [
      safety('no committed put is lost', ({ nodes: { db }, read }) => {
        return db.matches('recovering') || read(committed).keys.every((key) => key in db.context.table);
      }),
      progress('the store catches up', { eventually: ({ nodes }) => nodes.db.matches('idle'), within: 100 }),
    ],
  });

export const mended = storingIn('wal:mended', mendedWal);

export default storingIn('wal', wal);
