// Times whole commands of this build and of another commit, in turn, by CPU.

import assert from 'node:assert/strict';
import { loadavg } from 'node:os';
import { pathToFileURL } from 'node:url';
import { Command } from 'commander';
import { geometricMean, median } from 'simple-statistics';
import { catalogue } from 'statequake/catalogue';
import { bugs } from '../bugs/index.ts';
import { figure, printTable } from '../speed/measure.ts';
import { Build } from './build.ts';

const STARTS = 9;

const program = new Command('against')
  .argument('<commit>')
  .option('--only <text>', 'only the scenarios whose names contain one of these, split by commas', '')
  .option('--runs <number>', 'of each check', '5000')
  .parse();
const options = program.opts<{ only: string; runs: string }>();
if (loadavg()[0] > 0.5) console.log(`The machine is not quiet: its load is ${loadavg()[0]}.\n`);
const builds = [Build.of(program.args[0]), new Build()];
const [theirs, ours] = builds.map(({ name }) => name);

function check(build: Build, target: string, runs: string, ...nodeOptions: string[]) {
  const command = ['dist/cli/main.js', 'check', target, '--runs', runs, '--workers', '1', '--json'];
  const timed = build.time<{ verdict: string; runs: number; steps: number }>(...nodeOptions, ...command);
  assert.notEqual(timed.output.verdict, 'violated', `${target} in ${build.name}`);
  return { ...timed, ...timed.output };
}

const startUps = ['lease', 'examples/payment.ts'].map((target) => {
  const rounds = Array.from({ length: STARTS }, () => builds.map((build) => check(build, target, '1').seconds));
  const [before, now] = builds.map((_, i) => median(rounds.map((round) => round[i])));
  return [`check ${target} --runs 1`, before, now, now / before];
});
printTable([['Seconds', theirs, ours, 'Ratio'], ...startUps]);

const targets = new Map<string, (build: Build) => string>();
for (const { name } of catalogue) if (!name.includes(':')) targets.set(name, () => name);
for (const bug of bugs) targets.set(bug.correct.name, (build) => build.target(bug, 'correct'));

const counter = pathToFileURL(`${import.meta.dirname}/distinct.mjs`).href;
const rows = [...targets]
  .filter(([name]) => options.only.split(',').some((part) => name.includes(part)))
  .map(([name, targetIn]) => {
    const [before, now] = builds.map((build) => {
      const { runs, steps, seconds, stderr } = check(build, targetIn(build), options.runs, '--import', counter);
      return {
        runs: runs / seconds,
        distinct: Number(stderr.trim().split('\n').at(-1)) / seconds,
        steps: steps / seconds,
      };
    });
    const ratios = (['runs', 'distinct', 'steps'] as const).map((rate) => now[rate] / before[rate]);
    return { name, before, now, ratios };
  });

console.log();
printTable([
  ['Runs a second', theirs, 'Distinct', ours, 'Distinct', 'Ratio', 'Of distinct runs', 'Of steps'],
  ...rows.map(({ name, before, now, ratios }) => [
    name,
    before.runs,
    before.distinct,
    now.runs,
    now.distinct,
    ...ratios,
  ]),
]);
const [runs, distinct, steps] = [0, 1, 2].map((i) => figure(geometricMean(rows.map(({ ratios }) => ratios[i]))));
console.log(`\nGeometric means of the ratios: ${runs} for runs, ${distinct} for distinct runs, ${steps} for steps.`);
