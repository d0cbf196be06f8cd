import { Chart } from '../../actors/chart/chart.ts';
import { InputError, isSlip } from '../../base/errors.ts';
import type { PlannedNode } from '../../model/plan.ts';
import type { System } from '../../model/system.ts';

/** A machine ignores an event that it does not know, so a misspelt workload would leave the properties untried. */
export function rejectMisspeltWorkload({ workload = [] }: System, byId: ReadonlyMap<string, PlannedNode>): void {
  const charts = [...new Set(workload.map(({ to }) => byId.get(to)!.chart))];
  // Other logic, and a wildcard, may take any type.
  if (!charts.every((chart) => chart instanceof Chart)) return;
  const handled = [
    ...new Set(charts.flatMap(({ transitions }) => [...transitions.values()].map(({ event }) => event))),
  ];
  if (handled.some((type) => type.endsWith('*'))) return;
  for (const type of new Set(workload.map(({ event }) => event.type))) {
    const meant = !handled.includes(type) && handled.find((known) => isSlip(type, known));
    if (meant)
      throw new InputError(`No receiver of the workload handles its event "${type}". Did you mean "${meant}"?`);
  }
}
