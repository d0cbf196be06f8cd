import { RandomSource } from '../../base/random-source.ts';
import { FAULT_KINDS } from '../../faults/kinds.ts';
import type { Knowledge } from '../trials/features.ts';
import { addTally, type Tally } from '../trials/tally.ts';
import type { Candidate, Stop } from '../trials/trials.ts';
import type { Batch, BatchResult } from './batch.ts';
import { Corpus } from './corpus.ts';

/** Runs a generation's batches, and returns the results of the first so many, in order. */
export type Executor = (batches: readonly Batch[], knowledge: Knowledge) => Promise<readonly BatchResult[]>;

export interface Budget {
  readonly runs: number;
  /** Whether time is up or the user has interrupted. */
  isOver(): boolean;
  report(runs: number): void;
}

/** A search stops once limits have cut this many runs short, since each of them is as slow as a run can be. */
export const MAX_CUTS = 3;

/** One batch in this many starts from new parameters and latencies instead of a kept schedule. */
const FRESH_EVERY = 4;

/** Small generations learn quickly, and large ones keep many threads busy. The size depends only on the runs so far. */
function shapeOf(runsSoFar: number): { batches: number; runs: number } {
  if (runsSoFar < 5000) return { batches: 4, runs: 16 };
  return runsSoFar < 50_000 ? { batches: 32, runs: 32 } : { batches: 64, runs: 64 };
}

/**
 * Searches in generations. Each is planned from the results of those before it, merged in order, into `tally`. The
 * first batches extend `starts`.
 */
export async function search(
  seed: number,
  budget: Pick<Budget, 'runs' | 'isOver'>,
  execute: Executor,
  tally: Tally,
  starts: readonly Candidate[] = [],
): Promise<Stop | undefined> {
  const random = RandomSource.seeded(seed);
  const corpus = new Corpus();
  do {
    const shape = shapeOf(tally.runs);
    const struck = FAULT_KINDS.filter((kind) => tally.faults[kind]);
    const batches: Batch[] = [];
    for (let firstRun = tally.runs; batches.length < shape.batches && firstRun < budget.runs; firstRun += shape.runs) {
      const start = starts[firstRun / shape.runs];
      const kept = start ? { candidate: start } : batches.length % FRESH_EVERY > 0 && corpus.pick(random);
      const { candidate: parent, slot }: { candidate?: Candidate; slot?: number } = kept || {};
      batches.push({
        seed: random.seed(),
        firstRun,
        runs: Math.min(shape.runs, budget.runs - firstRun),
        parent,
        slot,
        struck,
      });
    }
    const results = await execute(batches, corpus.knowledge);
    for (const result of results) {
      addTally(tally, result.tally);
      if (result.stop || tally.cuts.length >= MAX_CUTS) return result.stop;
    }
    corpus.absorb(results);
  } while (tally.runs < budget.runs && !budget.isOver());
  return undefined;
}
