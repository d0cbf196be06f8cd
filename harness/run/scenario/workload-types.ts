import { Chart } from '../../actors/chart/chart.ts';
import { InputError, isSlip, unlessIntended } from '../../base/errors.ts';
import type { PlannedNode } from '../../model/plan.ts';
import type { System } from '../../model/system.ts';

function typesHandledBy(nodes: Iterable<PlannedNode>): Set<string> {
  const charts = [...new Set(Array.from(nodes, ({ chart }) => chart))].filter((chart) => chart instanceof Chart);
  return new Set(charts.flatMap(({ transitions }) => [...transitions.values()].map(({ event }) => event)));
}

/** A machine ignores an event that it does not know, so a misspelt workload would leave the properties untried. */
export function rejectMisspeltWorkload(
  { workload = [] }: System,
  byId: ReadonlyMap<string, PlannedNode>,
  intended: readonly string[] = [],
): void {
  const receivers = workload.map(({ to }) => byId.get(to)!);
  const handled = typesHandledBy(receivers);
  // Other logic, and a wildcard, may take any type.
  if (receivers.some(({ chart }) => !(chart instanceof Chart)) || [...handled].some((type) => type.endsWith('*')))
    return;
  const sent = new Set(workload.map(({ event }) => event.type));
  for (const type of sent) {
    const meant = !handled.has(type) && !intended.includes(type) && [...handled].find((known) => isSlip(type, known));
    // It is no slip if it is an event of another node, and does not take the place of the one that it is like.
    if (!meant || (sent.has(meant) && typesHandledBy(byId.values()).has(type))) continue;
    throw new InputError(
      `No receiver of the workload handles its event "${type}". Did you mean "${meant}"? ${unlessIntended(type)}`,
    );
  }
}
