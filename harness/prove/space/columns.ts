import type { Model } from '../model.ts';

/** A state of the system is a row of integers. It begins with the part of each node. A column that it lacks is -1. */
export interface Columns {
  readonly nodes: number;
  /** The stage of the workload or, with time, the list of all that is pending. */
  readonly outside: number;
  readonly observers: number;
  /** The obligations that are open, a bit each. */
  readonly owed: number;
  /** These two are not part of what it is. One state may stand for another with a narrower zone and a higher cost. */
  readonly zone: number;
  readonly cost: number;
  readonly width: number;
}

export function columnsOf({ plan, judge, timing }: Model): Columns {
  const nodes = plan.nodes.length;
  let width = nodes + 2;
  const owed = judge.obligations.cases.length > 0 ? width++ : -1;
  const zone = timing === 'any' ? -1 : width++;
  return { nodes, outside: nodes, observers: nodes + 1, owed, zone, cost: width, width: width + 1 };
}
