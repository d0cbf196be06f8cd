import type { Fault, StepName } from '../model/fault.ts';
import { enters } from '../model/outline.ts';
import type { Effect, Step } from '../world/step.ts';

/** A fault that waits for one step of a node, or for one of its effects. */
export class StepTrigger {
  private seen = 0;
  // Names come in many shapes, which are slow to read at every step.
  private readonly handles: string | undefined;
  private readonly enters: string | undefined;
  private readonly nth: number;

  constructor(
    readonly fault: Fault,
    private readonly name: StepName,
  ) {
    this.handles = name.handles;
    this.enters = name.enters;
    // One that waits for an effect waits for no step.
    this.nth = name.before === undefined && name.after === undefined ? name.nth : 0;
  }

  isAt(effect: Effect, side: 'before' | 'after'): boolean {
    return this.name[side] === effect.name && this.name.nth === effect.nth;
  }

  /** Counts the step if it fits the name, and says whether it is the one meant. */
  isFor(step: Step): boolean {
    if (this.seen >= this.nth || (this.handles !== undefined && this.handles !== step.event.type)) return false;
    return (this.enters === undefined || enters(step.before, step.after, this.enters)) && ++this.seen === this.nth;
  }
}
