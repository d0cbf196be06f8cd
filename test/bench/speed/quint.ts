// Quint's simulator on the same two-phase commit, as an outside peer. Quint is installed into a temporary folder.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { twoPhaseCommit } from '../bugs/index.ts';
import { printTable, timeCheck } from './measure.ts';

const QUINT = '@informalsystems/quint@0.35.0';
const SAMPLES = 5000;

const ours = await timeCheck(twoPhaseCommit, { runs: 50_000 });
const stepsPerRun = Math.round(ours.steps / ours.runs);
const folder = mkdtempSync(join(tmpdir(), 'quint-'));
try {
  execFileSync('npm', ['install', '--prefix', folder, '--ignore-scripts', '--silent', QUINT]);
  const model = join(import.meta.dirname, 'two_phase_commit.qnt');
  const flags = [
    '--backend=typescript',
    '--invariant=safe',
    '--seed=1',
    `--max-samples=${SAMPLES}`,
    `--max-steps=${stepsPerRun}`,
  ];
  const output = execFileSync(join(folder, 'node_modules/.bin/quint'), ['run', model, ...flags], {
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  // Quint's own time for the simulation, without parsing and type checking.
  const elapsed = /No violation found \((\d+)ms/.exec(output);
  assert(elapsed, output);
  const seconds = Number(elapsed[1]) / 1000;
  printTable([
    ['Tool', 'Steps a run', 'Runs a second', 'Steps a second'],
    ['Statequake', ours.steps / ours.runs, ours.runs / ours.seconds, ours.rate],
    [QUINT, stepsPerRun, SAMPLES / seconds, (SAMPLES * stepsPerRun) / seconds],
  ]);
} finally {
  rmSync(folder, { recursive: true, force: true });
}
