import { Coverage } from '../../model/coverage.ts';
import type { Outcome } from '../nodes/local.ts';
import type { Mail } from '../nodes/trigger.ts';

/** What the moves that were made have exercised. */
export class Usage {
  readonly coverage = new Coverage();
  readonly mail = new Set<Mail>();
  /** By node: the names of the promise actors that it has started. */
  readonly promises = new Map<number, Set<string>>();

  /** In the timed search: the ids of the costs that faults have led to. */
  readonly costs = new Set<number>();
  /** Whether a node has drawn a random number. */
  isSampled = false;

  note({ covered, sent, promises, from, isSampled }: Outcome): void {
    this.isSampled ||= isSampled;
    for (const item of covered) this.coverage.add(item);
    for (const mail of sent) this.mail.add(mail);
    if (promises.length > 0)
      this.promises.set(from.node, new Set([...(this.promises.get(from.node) ?? []), ...promises]));
  }
}
