import { high } from '../../base/range.ts';
import { Coverage } from '../../model/coverage.ts';
import type { ChosenEvent } from '../../model/schedule.ts';
import type { Outcome } from '../nodes/local.ts';
import type { Mail } from '../nodes/trigger.ts';

/** What the moves that were made have exercised. */
export class Usage {
  readonly coverage = new Coverage();
  readonly mail = new Set<Mail>();
  readonly chosen = new Set<ChosenEvent>();
  /** By node: the names of the promise actors that it has started. */
  readonly promises = new Map<number, Set<string>>();
  /** How long each distinct timer of each node is set for. */
  private readonly timers = new Map<string, number>();
  /** In the timed search: the ids of the costs that faults have led to. */
  readonly costs = new Set<number>();
  /** Whether a node has drawn a random number. */
  isSampled = false;

  /** As many time-outs as all the timers could have by a horizon, or by the end of the longest. */
  timeoutsBy(horizon: number): number {
    const waits = [...this.timers.values()];
    const span = waits.reduce((a, b) => Math.max(a, b), horizon);
    return Math.ceil(waits.reduce((total, wait) => total + span / Math.max(wait, 1), 0));
  }

  note({ act, covered, sent, promises, from, next, waits, isSampled }: Outcome): void {
    for (const [index, wait] of waits.entries())
      if (typeof wait !== 'number' && next.waits[index].trigger.kind === 'timer')
        this.timers.set(`${from.node} ${high(wait.range)}`, high(wait.range));
    if (act.trigger.chosen) this.chosen.add(act.trigger.chosen);
    this.isSampled ||= isSampled;
    for (const item of covered) this.coverage.add(item);
    for (const mail of sent) this.mail.add(mail);
    if (promises.length > 0)
      this.promises.set(from.node, new Set([...(this.promises.get(from.node) ?? []), ...promises]));
  }
}
