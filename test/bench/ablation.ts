// Measures what each part of the search earns, by taking it away. Run it with `npm run bench -- ablation`.
//
// To take one part away at a time would need far more searches. So each search lacks a random fifth of the parts, and
// every search counts towards the figure of every part.

import { fork } from 'node:child_process';
import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { Command } from 'commander';
import { sum } from 'simple-statistics';
import { check } from 'statequake';
import { positiveInteger } from '../../cli/arguments.ts';
import { hashText, mix, unit } from '../../harness/base/hash.ts';
import { WEIGHTS } from '../../harness/search/guided/weights.ts';
import { sets } from './bugs/index.ts';
import { printTable } from './speed/measure.ts';

const LEFT_OUT = 0.2;
const CAP = 3000;
/** A bug is hard if a find takes more runs than this. */
const HARD = 500;

/** Without `addFault` there is no search, and without `step` nothing is kept. No bug here has milestones, or a workload to search. */
const UNMEASURED = ['addFault', 'step', 'milestone', 'moveInput', 'changeEvents', 'repeat', 'aimAtUntaken'];
const PARTS = Object.keys(WEIGHTS).filter((name) => !UNMEASURED.includes(name));
const bugs = [...sets.classic, ...sets.tuning];

interface Outcome {
  readonly bug: string;
  readonly lacks: readonly string[];
  readonly found: number;
  readonly runs: number;
}

async function search(seed: number): Promise<Outcome> {
  const { name: bug, buggy, params } = bugs[seed % bugs.length];
  const lacks = PARTS.filter((part) => unit(mix(mix(seed, 1), hashText(part))) < LEFT_OUT);
  const weights = Object.fromEntries(lacks.map((part) => [part, 0]));
  const { violation, runs } = await check(buggy, { seed, params, weights, runs: CAP, workers: 1, shrink: false });
  return { bug, lacks, found: Number(violation !== undefined), runs };
}

/** How many times as many runs a find takes without a part, and the 95% interval of that: Mantel and Haenszel's ratio of rates, by bug. */
function costOfLacking(part: string, outcomes: readonly Outcome[]): number[] {
  let [withPart, without, variance] = [0, 0, 0];
  for (const { name } of bugs) {
    const [has, lacks] = [false, true].map((isLacking) => {
      const some = outcomes.filter((outcome) => outcome.bug === name && outcome.lacks.includes(part) === isLacking);
      return { finds: sum(some.map(({ found }) => found)), runs: sum(some.map(({ runs }) => runs)) };
    });
    const runs = has.runs + lacks.runs || 1;
    withPart += (has.finds * lacks.runs) / runs;
    without += (lacks.finds * has.runs) / runs;
    variance += ((has.finds + lacks.finds) * has.runs * lacks.runs) / runs ** 2;
  }
  const spread = Math.exp(1.96 * Math.sqrt(variance / (withPart * without)));
  return [withPart / without, withPart / without / spread, (withPart / without) * spread];
}

async function main(): Promise<void> {
  const { searches, processes } = new Command()
    .option('--searches <n>', 'how many searches for each bug', positiveInteger, 32)
    .option('--processes <n>', 'how many searches run at once', positiveInteger, availableParallelism())
    .parse()
    .opts<{ searches: number; processes: number }>();
  const outcomes: Outcome[] = [];
  let seed = 0;
  const work = async () => {
    const child = fork(fileURLToPath(import.meta.url), ['--serve']);
    while (seed < searches * bugs.length) {
      child.send(++seed);
      outcomes.push(...((await once(child, 'message')).slice(0, 1) as Outcome[]));
    }
    child.disconnect();
  };
  await Promise.all(Array.from({ length: processes }, work));
  const runsToFind = (bug: string) => {
    const own = outcomes.filter((outcome) => outcome.bug === bug);
    return sum(own.map(({ runs }) => runs)) / sum(own.map(({ found }) => found));
  };
  const hardBugs = bugs.map(({ name }) => name).filter((name) => runsToFind(name) > HARD);
  const groups = [false, true].map((isHard) => outcomes.filter(({ bug }) => hardBugs.includes(bug) === isHard));
  const cell = (part: string, group: Outcome[]) => {
    const [ratio, least, most] = costOfLacking(part, group).map((value) => value.toFixed(2));
    return `${ratio} (${least}–${most})`;
  };
  printTable([
    ['Without', `${bugs.length - hardBugs.length} easy bugs`, `${hardBugs.length} hard bugs`],
    ...PARTS.map((part) => [`\`${part}\``, ...groups.map((group) => cell(part, group))]),
  ]);
}

if (process.argv.includes('--serve'))
  process.on('message', (seed: number) => void search(seed).then((outcome) => process.send!(outcome)));
else await main();
