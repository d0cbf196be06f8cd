import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { type AnyScenario, check, type CheckOptions } from 'statequake';

export const figure = (value: number) => Number(value.toPrecision(3)).toLocaleString('en');

export function printTable(rows: (string | number)[][]): void {
  const [head, ...body] = rows;
  for (const row of [head, head.map((_, i) => (i === 0 ? '---' : '--:')), ...body]) {
    console.log(`| ${row.map((cell) => (typeof cell === 'number' ? figure(cell) : cell)).join(' | ')} |`);
  }
}

/** A whole default `check` on one thread, after a second's warm-up: search, properties and confirming runs included. */
export async function timeCheck(scenario: AnyScenario, options: CheckOptions) {
  await check(scenario, { ...options, runs: undefined, timeMs: 1000, seed: 99, workers: 1 });
  const { verdict, report, runs, steps, elapsedMs } = await check(scenario, { ...options, workers: 1 });
  assert.notEqual(verdict, 'violated', report);
  return { runs, steps, seconds: elapsedMs / 1000, rate: (1000 * steps) / elapsedMs };
}

/** Runs this script again with arguments and reads its JSON, so that one measurement's compiled code does not shape another's. */
export function inFreshProcess<T>(...args: (string | number)[]): T {
  const command = [...process.execArgv, process.argv[1], ...args.map(String)];
  return JSON.parse(
    execFileSync(process.execPath, command, { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] }),
  );
}
