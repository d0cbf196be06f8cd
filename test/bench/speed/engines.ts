// Both engines on the sound catalogue and on the correct twins of the planted bugs, with default settings.

import { geometricMean } from 'simple-statistics';
import { catalogue } from 'statequake/catalogue';
import { bugs } from '../bugs/index.ts';
import { figure, inFreshProcess, printTable, timeCheck } from './measure.ts';

const scenarios = [
  ...new Set([...catalogue.filter(({ name }) => !name.includes(':')), ...bugs.map(({ correct }) => correct)]),
];
const names = [...new Set(scenarios.map(({ name }) => name))];

const [chosen, engine] = process.argv.slice(2);
if (engine) {
  const options = engine === 'xstate' ? { engine, timeMs: 2000 } : { timeMs: 4000 };
  console.log(
    JSON.stringify(
      await timeCheck(
        scenarios.find(({ name }) => name === chosen)!,
        options,
      ),
    ),
  );
} else {
  const rows = names
    .filter((name) => name.includes(chosen ?? ''))
    .map((name) => {
      const [tables, stock] = ['tables', 'xstate'].map((way) =>
        inFreshProcess<{ runs: number; steps: number; rate: number }>(name, way),
      );
      return [name, tables.steps / tables.runs, tables.rate, stock.rate, tables.rate / stock.rate] as const;
    });
  printTable([
    ['Scenario', 'Steps a run', 'Tables, steps a second', 'Stock actors', 'Ratio'],
    ...rows.map((row) => [...row]),
  ]);
  const ratios = rows.map((row) => row[4]);
  console.log(`\nGeometric mean ${figure(geometricMean(ratios))}, lowest ${figure(Math.min(...ratios))}.`);
}
