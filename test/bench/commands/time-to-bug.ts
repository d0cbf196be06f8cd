// The CPU seconds from the start of a process to the report of each planted bug, not shrunk, on ten seeds.

import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { geometricMean, median } from 'simple-statistics';
import { type Bug, sets } from '../bugs/index.ts';
import { printTable } from '../speed/measure.ts';
import { Build } from './build.ts';

const SEEDS = 10;
const LIMIT_SECONDS = 60;
/** A bug that so many seeds have missed cannot be found on nine of ten, so its other seeds are not tried. */
const MISSES = 2;

const program = new Command('time-to-bug')
  .argument('[commit]', 'measure that commit, and not this build')
  .option('--only <text>', 'only the bugs whose names contain one of these, split by commas', '')
  .option('--keep <file>', 'add each search to this file, and do not make again those that it has')
  .parse();
const { only, keep } = program.opts<{ only: string; keep?: string }>();
const build = program.args[0] ? Build.of(program.args[0]) : new Build();

interface Search {
  readonly bug: string;
  readonly seed: number;
  readonly found: boolean;
  readonly runs: number;
  readonly seconds: number;
}

function search(bug: Bug, seed: number): Search {
  const lines = keep && existsSync(keep) ? readFileSync(keep, 'utf8').trim().split('\n') : [];
  const kept = lines.map((line): Search => JSON.parse(line)).find((one) => one.bug === bug.name && one.seed === seed);
  if (kept) return kept;
  const job = { target: build.target(bug, 'buggy'), params: bug.params, seed, limit: LIMIT_SECONDS };
  const { output, seconds } = build.time<Search>(join(import.meta.dirname, 'find.mjs'), JSON.stringify(job));
  const made = { bug: bug.name, seed, runs: output.runs, seconds, found: output.found && seconds <= LIMIT_SECONDS };
  if (keep) appendFileSync(keep, `${JSON.stringify(made)}\n`);
  return made;
}

function measure(bug: Bug) {
  const searches: Search[] = [];
  const misses = () => searches.filter(({ found }) => !found).length;
  while (searches.length < SEEDS && misses() < MISSES) searches.push(search(bug, searches.length + 1));
  const seconds = median(searches.map((one) => Math.min(one.seconds, LIMIT_SECONDS)));
  const seeds = `${searches.length - misses()} of ${searches.length}`;
  return { name: bug.name, seeds, seconds, isReliable: misses() < MISSES };
}

for (const [set, bugs] of Object.entries(sets)) {
  const rows = bugs.filter(({ name }) => only.split(',').some((part) => name.includes(part))).map(measure);
  if (rows.length === 0) continue;
  printTable([['Bug', 'Seeds', 'Median seconds'], ...rows.map(({ name, seeds, seconds }) => [name, seeds, seconds])]);
  console.log(
    `\n${set}: ${rows.filter(({ isReliable }) => isReliable).length} of ${rows.length} are found within a minute on ` +
      `nine seeds of ten. The geometric mean is ${geometricMean(rows.map(({ seconds }) => seconds)).toFixed(2)} s.\n`,
  );
}
