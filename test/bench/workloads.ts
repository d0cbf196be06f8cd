// How many transitions a generated workload takes, with and without each part of its search, and how near to the
// fewest events its violations shrink. Run it with `npm run bench -- workloads`.

import { sum } from 'simple-statistics';
import { check, safety } from 'statequake';
import { distancesOf, randomApp } from '../support/random-app.ts';
import { printTable } from './speed/measure.ts';

const MACHINES = Array.from({ length: 20 }, (_, index) => index + 1);
const RUNS = [100, 1000];
const SEARCHES = {
  'The whole search': {},
  'Without `aimAtUntaken`': { aimAtUntaken: 0 },
  'Without `changeEvents`': { changeEvents: 0 },
  'Without both': { aimAtUntaken: 0, changeEvents: 0 },
};

async function takenBy(weights, runs: number): Promise<string> {
  const marks = [];
  for (const seed of MACHINES) {
    const scenario = randomApp(seed, { size: 30, max: 16, timed: true }).scenarioOf();
    const { coverage } = await check(scenario, { seed, runs, weights, workers: 1 });
    marks.push(...Object.values(Object.values(coverage)[0].transitions));
  }
  return `${((100 * sum(marks.map(Number))) / marks.length).toFixed(1)}%`;
}

const rows = [['Transitions taken', ...RUNS.map((runs) => `${runs} runs`)]];
for (const [name, weights] of Object.entries(SEARCHES)) {
  rows.push([name]);
  for (const runs of RUNS) rows.at(-1)!.push(await takenBy(weights, runs));
}
printTable(rows);

let least = 0;
for (const seed of MACHINES) {
  const { machine, scenarioOf } = randomApp(seed, { size: 16, max: 12 });
  const [state, distance] = [...distancesOf(machine, 12)].at(-1)!;
  const never = safety('never', ({ nodes }) => !nodes.a.matches(state));
  const { violation } = await check(scenarioOf(never), { seed, workers: 1 });
  least += Number(violation?.schedule.workloadEvents.length === distance);
}
console.log(
  `\nThe farthest state is found, and shrunk to the fewest events, in ${least} of ${MACHINES.length} machines.`,
);
