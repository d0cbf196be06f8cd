import { kindNamed } from '../faults/kinds.ts';
import type { TraceInterlude } from '../model/trace.ts';
import type { FaultLog } from '../world/fault-log.ts';

/** Records what happens between the steps of a run, in its order. */
export class Interludes {
  readonly all: TraceInterlude[] = [];
  /** How many of the log's faults have been looked at. */
  private seen = 0;
  /** The indexes of the faults whose ends are still to be told. */
  private readonly open = new Set<number>();

  /** Adds the faults that have started or ended since it was last called. One may end another, as a crash ends a pause. */
  noteFaults({ strikes }: FaultLog, step: number, changes: () => Pick<TraceInterlude, 'graph' | 'files'>): void {
    const add = (kind: TraceInterlude['kind'], subject: number, at: number): void => {
      const { graph, files } = changes();
      this.all.push({ kind, subject, at, step, ...(graph && { graph }), ...(files && { files }) });
    };
    for (; this.seen < strikes.length; this.seen++) {
      const { fault, at } = strikes[this.seen];
      const kind = kindNamed(fault.kind);
      if (kind.strikes !== 'at a moment') continue;
      add('fault', this.seen, at);
      if (kind.episode(fault).ends) this.open.add(this.seen);
    }
    for (const index of this.open) {
      const { endedAt } = strikes[index];
      if (endedAt === undefined) continue;
      this.open.delete(index);
      add('recovery', index, endedAt);
    }
  }
}
