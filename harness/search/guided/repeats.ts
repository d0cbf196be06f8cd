// Many batches build on the same kept schedule. They need its run only to aim at, so it is counted once, and made again
// only by a thread that does not have it.

import { hashText } from '../../base/hash.ts';
import type { Batch } from './batch.ts';

/** Knows the schedules that the batches of a check have started from. */
export class Repeats {
  private readonly firstRuns = new Map<number, number>();

  /** Batches must come in their order. */
  marked(batch: Batch): Batch {
    if (batch.start === 'fresh') return batch;
    const hash = hashText(JSON.stringify(batch.start.schedule));
    const repeats = this.firstRuns.get(hash);
    if (repeats === undefined) this.firstRuns.set(hash, batch.firstRun);
    return { ...batch, repeats };
  }
}
