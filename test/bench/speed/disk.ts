// The mended write-ahead log of the examples, under losses of power and disk errors, with default settings.

import { mended } from '../../../examples/wal.ts';
import { printTable, timeCheck } from './measure.ts';

const { runs, steps, seconds } = await timeCheck(mended, { timeMs: 4000 });
printTable([
  ['Scenario', 'Steps a run', 'Runs a second'],
  [mended.name, steps / runs, runs / seconds],
]);
