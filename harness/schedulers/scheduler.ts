import type { RunJudge } from '../checks/judge.ts';
import type { FaultInjector } from '../faults/injector.ts';
import type { Due, FaultEnd, FaultStart } from '../world/due.ts';
import type { RunState } from '../world/state.ts';
import { takeStep } from '../world/take-step.ts';

/** A run with the parts that a scheduler needs. */
export type Scheduled = RunState & { readonly judge: RunJudge; readonly injector: FaultInjector };

/** Picks what happens next in a run, and moves its clock. The world only puts things in the queue. */
export interface Scheduler {
  /** Does the next thing, or else ends the run. */
  next(): void;
  /** What it has made happen at another time than the scenario declares, in words. */
  undeclaredTiming(): string[];
}

/** Lets a fault start or end between steps, and then judges the outcome. */
export function betweenSteps(run: RunState, change: () => void): void {
  const { version } = run.faultLog;
  change();
  if (run.faultLog.version !== version) run.judge.judge(undefined);
}

/** Has something happen now that has been taken from the queue. */
export function execute(run: RunState, due: Due): void {
  if (due.kind === 'fault starts' || due.kind === 'fault ends') actOn(run, due);
  else takeStep(run, due);
}

/** It is a function by itself so that a step allocates no closure. */
function actOn(run: RunState, due: FaultStart | FaultEnd): void {
  betweenSteps(run, () => run.injector.act(due));
}
