import type { KindWithMoves } from '../../faults/kind.ts';
import { budgetOf } from '../../faults/scope.ts';
import type { Plan } from '../../model/plan.ts';

/** The kinds of fault that a proof counts. A partition may lose any number of messages. */
type Counted = Exclude<KindWithMoves, 'partition'>;
export const COUNTED = ['crash', 'duplicate', 'reject', 'drop'] as const satisfies Counted[];
export type Amounts = Partial<Record<Counted | 'timeouts', number>>;

/** So many time-outs and faults. Equal ones are one object. */
export interface Cost extends Required<Amounts> {
  readonly id: number;
  readonly faults: number;
  /** By the id of another: that of their sum, or -1 if the fault model does not allow so much. */
  readonly sums: number[];
}

export class Costs {
  readonly all: Cost[] = [];
  /** The most of each kind. */
  readonly budgets: Readonly<Record<Counted, number>>;
  private readonly byKey = new Map<string, Cost>();

  constructor(plan: Plan, countsDrops: boolean) {
    const [crash, duplicate, reject, drop] = COUNTED.map((kind) => budgetOf(plan, kind));
    this.budgets = { crash, duplicate, reject, drop: countsDrops ? drop : 0 };
    this.of({});
  }

  of({ timeouts = 0, crash = 0, duplicate = 0, reject = 0, drop = 0 }: Amounts, more: Amounts = {}): Cost {
    const amounts = { timeouts, crash, duplicate, reject, drop };
    for (const kind of ['timeouts', ...COUNTED] as const) amounts[kind] += more[kind] ?? 0;
    const key = Object.values(amounts).join();
    let cost = this.byKey.get(key);
    if (cost) return cost;
    cost = { ...amounts, id: this.all.length, faults: COUNTED.reduce((sum, kind) => sum + amounts[kind], 0), sums: [] };
    this.byKey.set(key, cost);
    this.all.push(cost);
    return cost;
  }

  get mostFaults(): number {
    return COUNTED.reduce((sum, kind) => sum + this.budgets[kind], 0);
  }

  allows(cost: Cost): boolean {
    return COUNTED.every((kind) => cost[kind] <= this.budgets[kind]);
  }

  sum(spent: number, more: Cost): number {
    const { sums } = this.all[spent];
    if (sums[more.id] === undefined) {
      const total = this.of(this.all[spent], more);
      sums[more.id] = this.allows(total) ? total.id : -1;
    }
    return sums[more.id];
  }

  /** Whether a state at the first cost has all the runs ahead of it that it has at the second. */
  readonly isAtMost = (first: number, second: number): boolean => {
    const [a, b] = [this.all[first], this.all[second]];
    return (
      a.timeouts <= b.timeouts &&
      a.crash <= b.crash &&
      a.duplicate <= b.duplicate &&
      a.reject <= b.reject &&
      a.drop <= b.drop
    );
  };

  /** The same, if it has had the very same faults. */
  readonly isAsMany = (first: number, second: number): boolean =>
    this.all[first].faults === this.all[second].faults && this.isAtMost(first, second);
}
