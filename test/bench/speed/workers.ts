// One long check on one thread and on two, as a user would run it, start-up included.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { figure, printTable } from './measure.ts';

const command = [join(import.meta.dirname, '../../../dist/cli/main.js'), 'check', 'lease', '--runs', '50000', '--json'];
const [one, two] = [1, 2].map((workers) =>
  JSON.parse(
    execFileSync(process.execPath, [...command, '--workers', String(workers)], {
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'ignore'],
    }),
  ),
);
assert.deepEqual({ ...two, elapsedMs: 0 }, { ...one, elapsedMs: 0 });
printTable([
  ['Workers', 'Seconds for 50,000 runs of `lease`'],
  [1, one.elapsedMs / 1000],
  [2, two.elapsedMs / 1000],
]);
console.log(`\nTwo are ${figure(one.elapsedMs / two.elapsedMs)} times as fast, with the same result.`);
