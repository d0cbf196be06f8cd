import { type AnyScenario, check, type CheckOptions, type CheckResult } from 'statequake';
import { takenOnRigs } from './rig.ts';

const MAX_SEEDS = 20;

function missedBy(results: CheckResult[]): string[] {
  const exercised = new Map<string, boolean>();
  for (const { machine, states, transitions } of results.flatMap(({ coverage }) => Object.values(coverage))) {
    const onRigs = [...(takenOnRigs.get(machine) ?? [])];
    const touched = onRigs.flatMap((name) => [name.split(': ')[0], ...(name.split(' → ')[1]?.split(', ') ?? [])]);
    for (const [name, done] of Object.entries({ ...states, ...transitions })) {
      const onRig = onRigs.includes(name) || touched.some((path) => path === name || path.startsWith(`${name}.`));
      const key = `${machine}: ${name}`;
      exercised.set(key, done || onRig || exercised.get(key) === true);
    }
  }
  return [...exercised].filter(([, done]) => !done).map(([key]) => key);
}

/**
 * The states and transitions that neither some checks nor this file's rigs exercise, as `machine: name`. The checks are
 * made with one seed after another, for as long as something is left. Call it in the last test of a file.
 */
export async function unexercised(...checks: [AnyScenario, CheckOptions][]): Promise<string[]> {
  const results: CheckResult[] = [];
  let [seed, missed] = [0, [] as string[]];
  do {
    seed++;
    for (const [scenario, options] of checks) results.push(await check(scenario, { ...options, seed, shrink: false }));
    missed = missedBy(results);
  } while (missed.length > 0 && seed < MAX_SEEDS);
  // The next file may run in the same process.
  takenOnRigs.clear();
  return missed;
}
