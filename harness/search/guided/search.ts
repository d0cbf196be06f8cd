import { RandomSource } from '../../base/random-source.ts';
import { FAULT_KINDS } from '../../faults/kinds.ts';
import type { Knowledge } from '../trials/features.ts';
import { addTally, type Tally } from '../trials/tally.ts';
import type { Candidate, Stop } from '../trials/trials.ts';
import type { Batch, BatchResult } from './batch.ts';
import { Corpus } from './corpus.ts';
import type { Weights } from './weights.ts';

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

/** Small generations learn quickly, and large ones keep many threads busy. The size depends only on the runs so far. */
function shapeOf(runsSoFar: number): { batches: number; runs: number } {
  if (runsSoFar < 5000) return { batches: 8, runs: 8 };
  return runsSoFar < 50_000 ? { batches: 32, runs: 32 } : { batches: 64, runs: 64 };
}

export interface SearchOptions {
  readonly seed: number;
  readonly weights: Weights;
  /** The first batches extend these. */
  readonly starts?: readonly Candidate[];
  /** Whether later batches that would start anew go back to those too. */
  readonly keepsToStarts?: boolean;
  /** Features that are known to lie on the way. */
  readonly favourites?: ReadonlySet<number>;
}

/** Searches in generations. Each is planned from the results of those before it, merged in order, into `tally`. */
export async function search(
  { seed, weights, starts = [], keepsToStarts, favourites }: SearchOptions,
  budget: Pick<Budget, 'runs' | 'isOver'>,
  execute: Executor,
  tally: Tally,
): Promise<Stop | undefined> {
  const random = RandomSource.seeded(seed);
  const corpus = new Corpus(weights, favourites);
  const startOf = (batch: number): Pick<Batch, 'start' | 'slot'> => {
    if (batch < starts.length) return { start: starts[batch] };
    const isFresh = weights.kept === 0 || random.chance(weights.fresh / (weights.fresh + weights.kept));
    const kept = isFresh ? undefined : corpus.pick(random);
    return kept ?? { start: keepsToStarts ? random.pick(starts) : 'fresh' };
  };
  let planned = 0;
  do {
    const shape = shapeOf(tally.runs);
    const struck = FAULT_KINDS.filter((kind) => tally.faults[kind]);
    const batches: Batch[] = [];
    for (let firstRun = tally.runs; batches.length < shape.batches && firstRun < budget.runs; firstRun += shape.runs) {
      const runs = Math.min(shape.runs, budget.runs - firstRun);
      batches.push({ ...startOf(planned++), seed: random.seed(), firstRun, runs, struck, weights });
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
