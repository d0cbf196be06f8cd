// The mended guestbook and the mended write-ahead log of the examples, under their faults, with default settings.

import { join } from 'node:path';
import { mended } from '../../../examples/wal.ts';
import { loadScenario } from '../../../dist/harness/run/index.js';
import { printTable, timeCheck } from './measure.ts';

const guestbook = await loadScenario({ module: join(import.meta.dirname, '../../../examples/guestbook/scenario.ts') });
const rows = [];
for (const [scenario, params] of [
  [guestbook, { mended: true }],
  [mended, {}],
] as const) {
  const { runs, steps, seconds } = await timeCheck(scenario, { timeMs: 8000, params });
  rows.push([scenario.name, steps / runs, runs / seconds]);
}
printTable([['Scenario', 'Steps a run', 'Runs a second'], ...rows]);
