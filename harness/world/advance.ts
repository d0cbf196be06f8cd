import type { Cue } from '../model/fault.ts';
import type { Due, FaultEnd, FaultStart } from './due.ts';
import { excessOf } from './ending.ts';
import type { RunState } from './state.ts';
import { takeStep } from './take-step.ts';

/** Moves the clock on, unless the judge ends the run on the way. Returns whether it got there. */
export function moveTo(run: RunState, time: number): boolean {
  if (time > run.judge.nextStop && !run.judge.letTimePass(time)) return false;
  run.now = time;
  run.firstStepOfInstant = run.steps;
  run.turn = run.instantSteps = 0;
  return true;
}

/** Lets a fault start or end between steps, and then judges the outcome. */
export function betweenSteps(run: RunState, change: () => void): void {
  const { version } = run.faultLog;
  change();
  if (run.faultLog.version !== version) run.judge.judge(undefined);
}

/** What is due next. The timers of a node that has crashed are left in the queue, and dropped here. */
function nextDue({ queue }: RunState): Due | undefined {
  for (let next = queue.entries[0]; ; next = queue.entries[0]) {
    if (next?.kind !== 'timer' || next.owner.alive) return next;
    queue.remove(next);
  }
}

/** Does the next thing that is due, or else ends the run. */
export function advance(run: RunState): void {
  const { queue } = run;
  const { limits } = run.plan;
  if (queue.entries.length > limits.pending) return run.end(excessOf(run, 'pending'));
  if (run.instantSteps > limits.stepsPerInstant) return run.end(excessOf(run, 'stepsPerInstant'));
  const due = nextDue(run);
  if (!due) return run.judge.fellSilent();
  if (due.at !== run.now && !moveTo(run, due.at)) return;
  queue.remove(due);
  run.turn++;
  if (due.cause >= run.firstStepOfInstant) run.instantSteps++;
  if (due.kind === 'fault starts' || due.kind === 'fault ends') actOn(run, due);
  else if (run.steps < limits.steps) takeStep(run, due);
  else run.end(excessOf(run, 'steps'));
}

function actOn(run: RunState, due: FaultStart | FaultEnd): void {
  betweenSteps(run, () => run.injector.act(due));
}

/** Whether the run has come to a cue. If nothing is due before it, the clock is moved there. */
export function hasReached(run: RunState, [at, turn]: Cue): boolean {
  if (run.now === at && run.turn >= turn) return true;
  return (nextDue(run)?.at ?? Infinity) > at && (run.now >= at || moveTo(run, at));
}
