import { Chart } from '../../actors/chart/chart.ts';
import { isArbitrary } from '../../base/arbitraries.ts';
import { InputError, isSlip, unlessIntended } from '../../base/errors.ts';
import { isPlainData } from '../../base/plain.ts';
import type { Plan, PlannedNode } from '../../model/plan.ts';
import type { System } from '../../model/system.ts';
import type { FixedEvent, Generated } from '../../model/workload.ts';
import { Payloads } from './payloads.ts';

/** Whether some plain data holds an arbitrary, which would be sent as it is. */
function holdsArbitrary(payload: unknown): boolean {
  const parts = new Set([payload]);
  for (const part of parts)
    if (typeof part === 'object' && part !== null && isPlainData(part))
      for (const inner of Object.values(part)) parts.add(inner);
  return [...parts].slice(1).some(isArbitrary);
}

/** Parts the workload of a scenario that has been validated. */
export function planWorkload(name: string, system: System): Pick<Plan, 'workload' | 'workloadRanges' | 'generated'> {
  const workload: FixedEvent[] = [];
  const generated: Generated[] = [];
  const counts = new Map<string, number>();
  for (const [index, given] of (system.workload ?? []).entries()) {
    if (!('max' in given)) workload.push(given);
    else if (given.max > 0) {
      const { to, at, max, events } = given;
      const sources = Object.entries(events).map(([type, payload]): [string, Payloads] => {
        const place = `Scenario "${name}", at workload[${index}].events.${type}`;
        if (holdsArbitrary(payload))
          throw new InputError(`${place}: This holds an arbitrary. Make the whole of it one, with fc.record({ … }).`);
        return [type, new Payloads(type, payload, place)];
      });
      const entry = counts.get(to) ?? 0;
      counts.set(to, entry + 1);
      generated.push({ to, entry, at, max, sources: new Map(sources) });
    }
  }
  return { workload, workloadRanges: workload.filter(({ at }) => typeof at !== 'number'), generated };
}

function typesHandledBy(nodes: Iterable<PlannedNode>): Set<string> {
  const charts = [...new Set(Array.from(nodes, ({ chart }) => chart))].filter((chart) => chart instanceof Chart);
  return new Set(charts.flatMap(({ transitions }) => [...transitions.values()].map(({ event }) => event)));
}

/** A machine ignores an event that it does not know, so a misspelt workload would leave the properties untried. */
export function rejectMisspeltWorkload({ workload, generated, byId }: Plan, intended: readonly string[] = []): void {
  const receivers = [...workload, ...generated].map(({ to }) => byId.get(to)!);
  const handled = typesHandledBy(receivers);
  // Other logic, and a wildcard, may take any type.
  if (receivers.some(({ chart }) => !(chart instanceof Chart)) || [...handled].some((type) => type.endsWith('*')))
    return;
  const sent = new Set([
    ...workload.map(({ event }) => event.type),
    ...generated.flatMap(({ sources }) => [...sources.keys()]),
  ]);
  for (const type of sent) {
    const meant = !handled.has(type) && !intended.includes(type) && [...handled].find((known) => isSlip(type, known));
    // It is no slip if it is an event of another node, and does not take the place of the one that it is like.
    if (!meant || (sent.has(meant) && typesHandledBy(byId.values()).has(type))) continue;
    throw new InputError(
      `No receiver of the workload handles its event "${type}". Did you mean "${meant}"? ${unlessIntended(type)}`,
    );
  }
}
