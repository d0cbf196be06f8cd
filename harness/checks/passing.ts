// In the middle of a step, the nodes have moved on, but the observers have yet to hear of the step. So an answer that
// rests on an observer counts only if it would be the same once they had.

import { copyInput, copyTree, Uncopyable } from '../base/copy.ts';
import type { Predicate } from '../model/properties.ts';
import type { RunState } from '../world/state.ts';
import { Evaluator } from './evaluator.ts';
import { Read } from './reads.ts';
import type { RunSource } from './source.ts';

/** Copies of the observers' states, as they would be if the step in progress were over. Undefined if there is no telling. */
function observedAhead(run: RunState, source: RunSource): unknown[] | undefined {
  const real = source.observerStates;
  try {
    // Only this copy refuses what it would otherwise have to share.
    copyTree(real);
  } catch (error) {
    if (error instanceof Uncopyable) return undefined;
    throw error;
  }
  const states = (source.observerStates = copyInput([...real]));
  const evaluator = new Evaluator(source);
  evaluator.reads.isPassing = true;
  try {
    for (run.step of [...source.starts, source.unfinished]) {
      for (const [index, state] of states.entries()) {
        evaluator.update(index, state);
        if (evaluator.reads.has(Read.hidden)) return undefined;
      }
    }
    return states;
  } finally {
    run.step = undefined;
    source.observerStates = real;
  }
}

/** What a predicate says of a passing snapshot. `harmless` is the answer that has no consequences. */
export function askPassing(
  run: RunState,
  evaluator: Evaluator<RunSource>,
  predicate: Predicate,
  harmless: boolean,
): unknown {
  const { reads, source } = evaluator;
  try {
    const answer = evaluator.callPassing(predicate, harmless);
    if ((answer ?? false) === harmless || !reads.has(Read.observer)) return answer;
  } catch (error) {
    if (!reads.has(Read.observer)) throw error;
  }
  const real = source.observerStates;
  const ahead = observedAhead(run, source);
  if (!ahead) return harmless;
  source.observerStates = ahead;
  try {
    return evaluator.callPassing(predicate, harmless);
  } finally {
    source.observerStates = real;
  }
}
