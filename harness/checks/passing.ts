// In the middle of a step, an observer that reads `step` has to wait until that is over, and so lags behind the nodes.
// A predicate that reads observers is therefore shown copies of them, which have heard of the step so far.

import { copyInput, copyTree, Uncopyable } from '../base/copy.ts';
import type { Predicate } from '../model/properties.ts';
import type { RunState } from '../world/state.ts';
import type { Step } from '../world/step.ts';
import { Evaluator } from './evaluator.ts';
import { Read } from './reads.ts';
import type { RunSource } from './source.ts';

/** To copy a growing history each time would make a long run quadratic. After so many, copies only confirm an answer. */
const MANY_COPIES = 200;

/** Asks predicates about the passing snapshots of one run. */
export class Passing {
  private copies = 0;
  /** For the present snapshot. It is null if there is no telling what the observers would make of the step. */
  private ahead: readonly unknown[] | null | undefined = undefined;

  constructor(
    private readonly run: RunState,
    private readonly evaluator: Evaluator<RunSource>,
  ) {}

  /** Shows the world in the middle of a step, while `judge` runs. */
  during(step: Step, judge: () => void): void {
    const { run, evaluator } = this;
    evaluator.source.unfinished = step;
    evaluator.reads.isPassing = true;
    run.step = this.ahead = undefined;
    try {
      judge();
    } finally {
      run.step = step;
      evaluator.source.unfinished = undefined;
    }
  }

  /** `harmless` is the answer that has no consequences. */
  ask(predicate: Predicate, harmless: boolean): unknown {
    const { evaluator } = this;
    const { reads, source } = evaluator;
    try {
      const answer = evaluator.callPassing(predicate, harmless);
      if (!reads.has(Read.observer) || (this.copies > MANY_COPIES && (answer ?? false) === harmless)) return answer;
    } catch (error) {
      if (!reads.has(Read.observer)) throw error;
    }
    const real = source.observerStates;
    try {
      if (this.ahead === undefined) this.ahead = this.observeAhead();
      if (!this.ahead) return harmless;
      source.observerStates = this.ahead;
      return evaluator.callPassing(predicate, harmless);
    } finally {
      source.observerStates = real;
      this.run.step = undefined;
    }
  }

  private observeAhead(): readonly unknown[] | null {
    const { run } = this;
    const { source } = this.evaluator;
    this.copies++;
    try {
      // Only this copy refuses what it would otherwise have to share.
      copyTree(source.observerStates);
    } catch (error) {
      if (error instanceof Uncopyable) return null;
      throw error;
    }
    const states = (source.observerStates = copyInput(source.observerStates));
    const evaluator = new Evaluator(source);
    evaluator.reads.isPassing = true;
    for (run.step of [...source.starts, source.unfinished].filter(Boolean)) {
      for (const [index, state] of states.entries()) {
        evaluator.update(index, state);
        if (evaluator.reads.has(Read.hidden)) return null;
      }
    }
    run.step = undefined;
    return states;
  }
}
