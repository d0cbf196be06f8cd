import type { StateInfo } from '../actors/chart.ts';
import type { StepName, TimedFault } from '../model/schedule.ts';
import type { Task } from '../world/task.ts';

/** Whether a state is active after a step and was not before it. */
export function enters(before: StateInfo | undefined, after: StateInfo | undefined, path: string): boolean {
  return after !== before && after!.paths.includes(path) && !before?.paths.includes(path);
}

/** A fault that waits for one step of a node. */
export class StepTrigger {
  private seen = 0;

  constructor(
    readonly fault: TimedFault,
    private readonly name: StepName,
  ) {}

  /** Counts the step if it fits the name, and says whether it is the one meant. */
  isFor(step: Task): boolean {
    const { name } = this;
    if (name.handles !== undefined && name.handles !== step.event.type) return false;
    return (name.enters === undefined || enters(step.before, step.after, name.enters)) && ++this.seen === name.nth;
  }
}
