// How many transitions a generated workload takes, with and without each part of its search, and how near to the
// fewest events its violations shrink. Run it with `npm run bench -- workloads`.

import { sum } from 'simple-statistics';
import { check, defineScenario, safety } from 'statequake';
import { assign, createMachine } from 'xstate';
import { distancesOf, randomApp } from '../support/random-app.ts';
import { printTable } from './speed/measure.ts';

const MACHINES = Array.from({ length: 20 }, (_, index) => index + 1);
const RUNS = 1000;
const SEARCHES = {
  'The whole search': {},
  'Without `aimAtUntaken`': { aimAtUntaken: 0 },
  'Without `changeEvents`': { changeEvents: 0 },
  'Without both': { aimAtUntaken: 0, changeEvents: 0 },
  'Without `repeat`': { repeat: 0 },
};

async function takenBy(weights): Promise<string> {
  const marks = [];
  for (const seed of MACHINES) {
    const scenario = randomApp(seed, { size: 30, max: 16, timed: true }).scenarioOf();
    const { coverage } = await check(scenario, { seed, runs: RUNS, weights, workers: 1 });
    marks.push(...Object.values(Object.values(coverage)[0].transitions));
  }
  return `${((100 * sum(marks.map(Number))) / marks.length).toFixed(1)}%`;
}

const change = (by: (depth: number) => number) => ({ actions: assign({ depth: ({ context }) => by(context.depth) }) });
const on = { PUSH: change((n) => n + 1), POP: change((n) => Math.max(0, n - 1)), CLEAR: change(() => 0) };
const stack = defineScenario({
  name: 'stack',
  nodes: {
    a: { machine: createMachine({ context: { depth: 0 }, on: { ...on, A: change((n) => n), B: change((n) => n) } }) },
  },
  workload: [{ to: 'a', at: [0, 5000], max: 12, events: { PUSH: {}, POP: {}, CLEAR: {}, A: {}, B: {} } }],
  horizon: 5000,
  properties: [safety('no deep pop', ({ nodes, step }) => step?.event.type !== 'POP' || nodes.a.context.depth < 7)],
});

async function runsToDeepPop(weights): Promise<string> {
  const results = [];
  for (const seed of MACHINES) results.push(await check(stack, { seed, weights, workers: 1, shrink: false }));
  return (sum(results.map(({ runs }) => runs)) / results.filter(({ violation }) => violation).length).toFixed(0);
}

const rows = [['Search', 'Transitions taken', 'Runs to the deep pop']];
for (const [name, weights] of Object.entries(SEARCHES))
  rows.push([name, await takenBy(weights), await runsToDeepPop(weights)]);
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
