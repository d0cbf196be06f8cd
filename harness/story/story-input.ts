import type { ToldOperation } from '../model/history.ts';
import type { Trace } from '../model/trace.ts';
import type { RunState } from '../world/state.ts';
import type { Cycle } from './cycle.ts';
import type { Effect } from './effects.ts';
import type { Evidence } from './evidence.ts';
import type { Style } from './style.ts';

/** All that a story is made from. */
export interface StoryInput {
  readonly sim: RunState;
  readonly trace: Trace;
  /** One for each step of the trace. */
  readonly effects: readonly Effect[];
  readonly evidence: Evidence;
  /** The indexes of the steps that matter, those that matter most first. */
  readonly relevant: readonly number[];
  /** What was going round and round, if the violation is that something did not happen. */
  readonly cycle: Cycle | undefined;
  /** For a run whose order is fixed: what comes at another time than the scenario declares. */
  readonly undeclared: readonly string[];
  /** The operations, if the violation is that they are not linearizable. */
  readonly history: readonly ToldOperation[] | undefined;
  readonly style: Style;
}
