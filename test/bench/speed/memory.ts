// The heap that survives a full collection, through a long check. Needs --expose-gc.

import assert from 'node:assert/strict';
import { check } from 'statequake';
import { mended as checkout } from '../../../examples/checkout.ts';
import notes from '../../../examples/notes/scenario.ts';
import { twoPhaseCommit } from '../bugs/index.ts';
import { printTable } from './measure.ts';

const rows: (string | number)[][] = [];
for (const [scenario, most, params] of [
  [checkout, 100_000, {}],
  [notes, 50_000, { mended: true }],
  [twoPhaseCommit, 1_000_000, {}],
] as const) {
  if (!scenario.name.includes(process.argv[2] ?? '')) continue;
  const marks = [0.01, 0.1, 0.5, 1].map((share) => share * most);
  const { verdict } = await check(scenario, {
    runs: most,
    params,
    onProgress({ runs, elapsedMs }) {
      if (!(runs >= marks[0])) return;
      globalThis.gc!();
      const { heapUsed, rss } = process.memoryUsage();
      rows.push([scenario.name, marks.shift()!, elapsedMs / 1000, heapUsed / 2 ** 20, rss / 2 ** 20]);
    },
  });
  assert.equal(verdict, 'holds');
}
printTable([['Scenario', 'Runs', 'Seconds', 'Live heap, MiB', 'Resident, MiB'], ...rows]);
