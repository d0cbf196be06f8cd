// The heap that survives a full collection, through a million runs of two-phase commit. Needs --expose-gc.

import assert from 'node:assert/strict';
import { check } from 'statequake';
import { twoPhaseCommit } from '../bugs/index.ts';
import { printTable } from './measure.ts';

const marks = [10_000, 100_000, 250_000, 500_000, 750_000, 1_000_000];
const rows: number[][] = [];
const { verdict } = await check(twoPhaseCommit, {
  runs: 1_000_000,
  onProgress({ runs }) {
    if (runs < marks[rows.length]) return;
    globalThis.gc!();
    const { heapUsed, rss } = process.memoryUsage();
    rows.push([marks[rows.length], heapUsed / 2 ** 20, rss / 2 ** 20]);
  },
});
assert.equal(verdict, 'holds');
printTable([['Runs', 'Live heap, MiB', 'Resident, MiB'], ...rows]);
