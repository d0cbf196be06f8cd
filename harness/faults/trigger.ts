import type { Fault, StepName } from '../model/fault.ts';
import { enters } from '../model/outline.ts';
import type { Step } from '../world/step.ts';

/** A fault that waits for one step of a node. */
export class StepTrigger {
  private seen = 0;

  constructor(
    readonly fault: Fault,
    private readonly name: StepName,
  ) {}

  /** Counts the step if it fits the name, and says whether it is the one meant. */
  isFor(step: Step): boolean {
    const { name } = this;
    if (name.handles !== undefined && name.handles !== step.event.type) return false;
    return (name.enters === undefined || enters(step.before, step.after, name.enters)) && ++this.seen === name.nth;
  }
}
