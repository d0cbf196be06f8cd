import type { Host } from '../model/host.ts';
import type { Outline } from '../model/outline.ts';
import type { PlannedNode } from '../model/plan.ts';
import type { Engine, Origin, Process } from '../model/process.ts';
import { running } from '../platform/scope.ts';
import { watchRoots } from './chart/adapter.ts';
import { Chart } from './chart/chart.ts';
import { type Inspector, StockProcess } from './stock/stock-process.ts';
import { type Table, tableOf } from './tables/table.ts';
import { TableProcess } from './tables/table-process.ts';

// A node's code may make actors of its own, as a class that wraps a machine does. They belong to the node like any child.
watchRoots((root) => {
  const { process } = (running.scope?.host ?? {}) as { process?: Process };
  if (process instanceof StockProcess) process.adopt(root);
  else if (process instanceof TableProcess) process.refuse('it makes actors of its own');
});

/** Chooses the engine of each machine, for one check. */
export class Engines {
  /** The machines that did something in this check that the tables do not cover, and what. */
  private readonly demoted = new Map<Outline, string>();

  /** Why a machine cannot run on the tables, if it cannot. */
  reasonForStock(chart: Outline): string | undefined {
    const table = this.tableFor(chart);
    return typeof table === 'string' ? table : undefined;
  }

  createProcess(node: PlannedNode, host: Host, origin: () => Origin, engine: Engine, inspector?: Inspector): Process {
    const table = engine === 'tables' && this.tableFor(node.chart);
    return typeof table === 'object'
      ? new TableProcess(table, host, origin, this.demoted)
      : new StockProcess(node.spec.machine, node.chart, host, origin, inspector);
  }

  private tableFor(chart: Outline): Table | string {
    if (!(chart instanceof Chart)) return 'it is not a machine';
    return this.demoted.get(chart) ?? tableOf(chart);
  }
}
