// A test runner loads a scenario under the real clock. A `Date.now()` at the top of a module is then years away from
// what the nodes' clocks show, and every comparison with it comes out wrong.

import { performance } from 'node:perf_hooks';
import { Chart } from '../../actors/chart/chart.ts';
import { InputError } from '../../base/errors.ts';
import { kindOf } from '../../base/parts.ts';
import { fieldOf } from '../../base/plain.ts';
import { realMs } from '../../base/real-time.ts';
import { START_DATE } from '../../model/host.ts';
import type { PlannedNode } from '../../model/plan.ts';
import type { System } from '../../model/system.ts';

const { timeOrigin } = performance;
const MAX_VALUES = 2000;
const NEAR_MS = 31 * 86_400_000;

/** The path of the first time in some data for which `isReal` is true. */
function findTime(data: unknown, name: string, isReal: (time: number) => boolean): string | undefined {
  const values: [unknown, string][] = [[data, name]];
  for (const [value, path] of values) {
    if (typeof value === 'number' && isReal(value)) return path;
    if (typeof value !== 'object' || value === null || kindOf(value).isLeaf) continue;
    for (const part of kindOf(value).contents?.(value, MAX_VALUES) ?? [])
      if (values.push([part, path]) > MAX_VALUES) break;
    for (const key in value) if (values.push([fieldOf(value, key), `${path}.${key}`]) > MAX_VALUES) break;
    if (values.length > 2 * MAX_VALUES) break;
  }
  return undefined;
}

/** Throws an `InputError` if a literal context, an input or a workload event holds a reading of the real clock. */
export function rejectRealTimes(
  { workload = [], clockOffset: usual = 0 }: System,
  nodes: readonly PlannedNode[],
): void {
  const now = timeOrigin + realMs();
  const isSinceStart = (time: number): boolean => time >= timeOrigin - 1000 && time <= now + 1000;
  // A reading plus a lifetime is seldom a whole second, and a date that someone has typed nearly always is.
  const isReal = (time: number): boolean =>
    isSinceStart(time) || isSinceStart(time * 1000) || (Math.abs(time - now) < NEAR_MS && time % 1000 !== 0);
  // A node whose clock is set to about now can make sense of such a time.
  const farOff = nodes.filter(({ spec: { clockOffset = usual } }) => Math.abs(clockOffset - now) > NEAR_MS);
  const machines = new Set(
    [...new Set(farOff.map(({ chart }) => chart))]
      .flatMap((chart) => [chart, ...chart.descendants.map(({ outline }) => outline)])
      .flatMap((outline) => (outline instanceof Chart ? [outline.original] : [])),
  );
  const suspects: [unknown, string][] = [
    ...[...machines].map(({ config, id }): [unknown, string] => [config.context, `machine "${id}": context`]),
    [farOff.length > 0 && workload.slice(0, 100), 'workload'],
    ...farOff.slice(0, 20).map(({ id, spec: { input } }): [unknown, string] => [input, `nodes.${id}.input`]),
  ];
  for (const [data, name] of suspects) {
    const path = findTime(data, name, isReal);
    if (path === undefined) continue;
    throw new InputError(
      `In ${path} is a time that was read from the real clock as a module loaded, and a node's clock starts at ` +
        `${new Date(START_DATE).toISOString()}. Read it in a function, as in context: () => ({ at: Date.now() }), or count from START_DATE.`,
    );
  }
}
