import type { KindWithMoves } from '../../faults/kind.ts';
import { budgetOf } from '../../faults/scope.ts';
import type { Plan } from '../../model/plan.ts';

export type Counted = KindWithMoves;
export const COUNTED = [
  'crash',
  'duplicate',
  'reject',
  'drop',
  'delay',
  'stall',
  'pause',
  'partition',
  'drift',
  'jump',
] as const satisfies Counted[];
export type Amounts = Partial<Record<Counted | 'timeouts', number>>;
const AMOUNTS = ['timeouts', ...COUNTED] as const;

/** So many time-outs and faults. Equal ones are one object. */
export interface Cost {
  readonly id: number;
  readonly timeouts: number;
  readonly faults: number;
  readonly amounts: Required<Amounts>;
  /** The same, of just the kinds that have a budget. */
  readonly counts: readonly number[];
  /** By the id of another: that of their sum, or -1 if the fault model does not allow so much. */
  readonly sums: number[];
}

export class Costs {
  readonly all: Cost[] = [];
  /** The most of each kind, and the cost of one. */
  readonly budgets: Readonly<Record<Counted, number>>;
  readonly one: Readonly<Record<Counted, Cost>>;
  readonly mostFaults: number;
  private readonly byKey = new Map<string, Cost>();

  /** `kinds` are those whose faults are moves. */
  constructor(plan: Plan, kinds: readonly Counted[]) {
    const byKind = <T>(valueOf: (kind: Counted) => T): Record<Counted, T> =>
      Object.fromEntries(COUNTED.map((kind) => [kind, valueOf(kind)])) as Record<Counted, T>;
    this.budgets = byKind((kind) => (kinds.includes(kind) ? budgetOf(plan, kind) : 0));
    this.mostFaults = COUNTED.reduce((sum, kind) => sum + this.budgets[kind], 0);
    this.of({});
    this.one = byKind((kind) => this.of({ [kind]: 1 }));
  }

  of(first: Amounts, more: Amounts = {}): Cost {
    const sums = AMOUNTS.map((kind) => (first[kind] ?? 0) + (more[kind] ?? 0));
    let cost = this.byKey.get(sums.join());
    if (cost) return cost;
    const amounts = Object.fromEntries(AMOUNTS.map((kind, index) => [kind, sums[index]])) as Required<Amounts>;
    const counts = COUNTED.filter((kind) => this.budgets[kind] > 0).map((kind) => amounts[kind]);
    const faults = COUNTED.reduce((sum, kind) => sum + amounts[kind], 0);
    cost = { id: this.all.length, timeouts: amounts.timeouts, faults, amounts, counts, sums: [] };
    this.byKey.set(sums.join(), cost);
    this.all.push(cost);
    return cost;
  }

  allows({ amounts }: Cost): boolean {
    return COUNTED.every((kind) => amounts[kind] <= this.budgets[kind]);
  }

  sum(spent: number, more: Cost): number {
    const { sums, amounts } = this.all[spent];
    if (sums[more.id] === undefined) {
      const total = this.of(amounts, more.amounts);
      sums[more.id] = this.allows(total) ? total.id : -1;
    }
    return sums[more.id];
  }

  /** Whether a state at the first cost has all the runs ahead of it that it has at the second. */
  readonly isAtMost = (first: number, second: number): boolean => {
    const [a, b] = [this.all[first], this.all[second]];
    for (let i = 0; i < a.counts.length; i++) if (a.counts[i] > b.counts[i]) return false;
    return a.timeouts <= b.timeouts;
  };

  /** The same, if it has had the very same faults. */
  readonly isAsMany = (first: number, second: number): boolean =>
    this.all[first].faults === this.all[second].faults && this.isAtMost(first, second);
}
