import type { CheckResult } from 'statequake';
import { takenOnRigs } from './rig.ts';

/** The states and transitions that neither some checks nor this file's rigs exercised, as `machine: name`. */
export function unexercised(results: CheckResult[]): string[] {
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
