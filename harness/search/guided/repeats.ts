// Many batches build on the same kept schedule. They need its run only to aim at, so it is made and counted once.

import { hashText } from '../../base/hash.ts';
import type { LoggedRun } from '../trials/logged-run.ts';
import type { Candidate } from '../trials/trials.ts';
import type { Batch } from './batch.ts';

/** A run that others can be made from. Its schedule has only the faults that struck. */
export interface Base {
  readonly candidate: Candidate;
  readonly run: LoggedRun;
}

const keyOf = ({ schedule }: Candidate): string => JSON.stringify(schedule);

/** Knows the schedules that the batches of a check have started from. */
export class Repeats {
  private readonly firstRuns = new Map<number, number>();

  /** Batches must come in their order. */
  marked(batch: Batch): Batch {
    if (batch.start === 'fresh') return batch;
    const hash = hashText(keyOf(batch.start));
    const repeats = this.firstRuns.get(hash);
    if (repeats === undefined) this.firstRuns.set(hash, batch.firstRun);
    return { ...batch, repeats };
  }
}

/** A log keeps the nodes of its run alive, with their modules. */
const MAX_BASES = 32;
const MAX_STEPS = 200_000;

/** The runs that a thread has lately built on. */
export class RecentBases {
  private readonly bases = new Map<string, Base>();

  get(start: Candidate): Base | undefined {
    return this.bases.get(keyOf(start));
  }

  keep(start: Candidate, base: Base): void {
    const { bases } = this;
    const key = keyOf(start);
    bases.delete(key);
    bases.set(key, base);
    while (bases.size > Math.min(MAX_BASES, MAX_STEPS / base.run.log.steps)) bases.delete(bases.keys().next().value!);
  }
}
